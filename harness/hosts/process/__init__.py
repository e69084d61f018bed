"""The processes of hosts that run outside this one."""
