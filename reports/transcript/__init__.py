"""One session as a transcript to read, with what the agent had in view at each disruption."""
