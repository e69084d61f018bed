"""From logs to rows."""
