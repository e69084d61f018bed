"""Reference agents: deterministic stand-ins for a model."""
