"""Inspect entry point."""
