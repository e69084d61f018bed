"""The audit, scored on real sessions whose compactions were model-labelled."""
