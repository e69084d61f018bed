"""A second name for a local folder whose own name Inspect would misread."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from os import fsencode

from platformdirs import user_cache_path

# `eval_set` lists its logs as file:// URLs without escaping them, and then reads them as if they were escaped.
_MISREAD = re.compile(r"[#?\t\r\n]|%[0-9A-Fa-f]{2}")


@contextmanager
def url_safe(folder: str) -> Iterator[str]:
    """The folder, or a link to it. The caller holds the folder's lock."""
    if not _MISREAD.search(folder) or "://" in folder:
        yield folder
        return
    # The same on each attempt, since Inspect finds the sessions that a kill caught unwritten by the folder's name.
    link = user_cache_path("followthrough") / "links" / sha256(fsencode(folder)).hexdigest()[:16]
    link.parent.mkdir(parents=True, exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to(folder, target_is_directory=True)
    try:
        yield link.as_posix()
    finally:
        link.unlink(missing_ok=True)
