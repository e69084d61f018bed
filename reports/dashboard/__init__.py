"""Trends over dated runs."""
