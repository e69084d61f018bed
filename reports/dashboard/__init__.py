"""Trends over dated runs. A "night" is one run, and a "line" is one arm followed from night to night."""
