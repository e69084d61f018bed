"""The file tools. They have a command's permissions, and with a `root` they stay inside it."""

from __future__ import annotations

import base64
import errno
import os

from followthrough.harness.worlds.sandbox.inside.tree import open_regular


def read(path: str, root: str | None, most_bytes: int) -> str:
    with open_regular(_within(path, root), os.O_RDONLY) as file:
        data = file.read(most_bytes + 1)
    if len(data) > most_bytes:
        raise OSError(errno.EFBIG, f"Larger than {most_bytes:,} bytes")
    return base64.b64encode(data).decode()


def write(path: str, root: str | None, encoded: str) -> None:
    path, data = _within(path, root), base64.b64decode(encoded)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    existed = os.path.exists(path)
    with open_regular(path, os.O_WRONLY | os.O_CREAT) as file:
        # Grow it first, so that a full disk leaves the old content whole.
        size = grown = os.fstat(file.fileno()).st_size
        try:
            while grown < len(data):
                grown += os.pwrite(file.fileno(), data[grown:], grown)
        except OSError:
            file.truncate(size) if existed else os.unlink(path)
            raise
        file.write(data[:size])
        file.truncate(len(data))


def delete(path: str, root: str) -> None:
    folder, name = os.path.split(path)
    os.unlink(os.path.join(_within(folder, root), name))


def _within(path: str, root: str | None) -> str:
    real = os.path.realpath(path)
    if root is not None and os.path.commonpath([real, root]) != root:
        raise OSError(errno.EXDEV, "Outside the working folder")
    return real
