"""The real hosts."""
