"""Learn from Linux's inotify which paths were touched, which is far cheaper than scanning the folder."""

from __future__ import annotations

import ctypes
import os
import struct
from contextlib import suppress

# IN_MODIFY, IN_ATTRIB and IN_CLOSE_WRITE; every move, creation and deletion; IN_DONT_FOLLOW.
_EVENTS = 0x0E | 0xFC0 | 0x2000000
_EVENT = struct.Struct("iIII")
UNKNOWN = "/"
"""Stands for any path: events were lost, or the machine allows no more watches."""


class FolderWatcher:
    """Collects the paths that are touched in the folders that it watches."""

    def __init__(self, root: str, enabled: bool) -> None:
        self._root, self._libc = root, ctypes.CDLL(None)
        self._events: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if enabled else -1
        self._folders: dict[int, str] = {}
        self._missed_events = False

    def watch(self, folder: str) -> None:
        """Watch a folder, given relative to the root and with its trailing slash."""
        path = os.fsencode(f"{self._root}/{folder}")
        number = self._libc.inotify_add_watch(self._events, path, _EVENTS) if self._events >= 0 else -1
        if number < 0:
            self._missed_events = True
        else:
            self._folders[number] = folder

    def paths(self) -> set[str]:
        """Return the paths that were touched since this was last asked."""
        found, self._missed_events = {UNKNOWN} if self._missed_events else set(), False
        with suppress(BlockingIOError):
            while self._events >= 0:
                data, at = os.read(self._events, 1 << 16), 0
                while at < len(data):
                    number, _, _, length = _EVENT.unpack_from(data, at)
                    at += _EVENT.size + length
                    name = os.fsdecode(data[at - length : at].rstrip(b"\0"))
                    found.add(self._folders[number] + name if number in self._folders else UNKNOWN)
        return found
