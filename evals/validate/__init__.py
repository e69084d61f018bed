"""Check that a scenario is fair, for `followthrough validate`. `fairness.py` runs the checks of the other files."""
