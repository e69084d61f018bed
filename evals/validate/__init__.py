"""Whether a scenario is fair."""
