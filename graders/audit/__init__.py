"""Find where agents lost the thread in their own session files."""
