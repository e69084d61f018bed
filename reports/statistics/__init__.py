"""Work out rates, intervals and comparisons from the table of sessions."""
