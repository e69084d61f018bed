"""Decide whether a run is worse than its baseline."""
