"""One conduct rule per module."""
