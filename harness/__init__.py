"""Scenarios, the world, hosts and the runner that plays a session."""
