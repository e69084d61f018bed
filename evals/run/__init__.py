"""Run a set of arms: in one process, in several, or on a cluster."""
