"""Tell a scripted model from a real one."""

SCRIPTED_PREFIX = "reference/"


def is_scripted(model: object) -> bool:
    """Whether this model, or this name of one, is a small program that follows fixed rules."""
    return str(model).startswith(SCRIPTED_PREFIX)
