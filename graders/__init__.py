"""Graders: pure functions of a trace, and the Inspect scorers around them."""
