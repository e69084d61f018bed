"""The sessions behind `hosts.conformance`."""
