"""Calls to models, and their keys."""
