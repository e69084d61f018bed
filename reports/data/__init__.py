"""Read logs into one table, with a row for each session."""
