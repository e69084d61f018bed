"""The Inspect tasks, and running a set of arms."""
