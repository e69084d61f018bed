"""Compare the audit's grader and rules with labels that were made apart from them."""
