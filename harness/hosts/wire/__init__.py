"""Loopback servers and child processes, for hosts that run outside this process."""
