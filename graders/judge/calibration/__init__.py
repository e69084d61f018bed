"""Measure a judge against labelled cases."""
