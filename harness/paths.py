"""Paths as users type them."""

import os
from pathlib import Path


def expand_home(path: str | Path) -> Path:
    """Expand `~` and `~USER` as a shell does. A name such as `~notes.yaml`, where `Path.expanduser` raises, stays."""
    return Path(os.path.expanduser(path))  # noqa: PTH111
