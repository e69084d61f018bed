"""The report on one run, in each of its formats."""
