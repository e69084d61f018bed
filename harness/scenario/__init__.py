"""The scenario format: schema, loading and variants."""
