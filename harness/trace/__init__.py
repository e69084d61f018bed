"""The trace and its replay: what was said, and what each call changed."""
