"""Scenarios: `file_format` says what a file holds, `load` reads one, and `resolved.Scenario` is the result."""
