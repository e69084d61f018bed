"""Search a host for delivery faults that no scenario scripts, and shrink each to a scenario."""
