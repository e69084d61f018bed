"""Read the session files of real hosts into one form, `graders.audit.history`."""
