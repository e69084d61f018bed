"""Write sessions as files for a labeller to read."""

import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path

from benchmarks.labelling.sessions import Session
from benchmarks.labelling.transcript import transcript
from followthrough.harness.scenario.errors import InputError

INSTRUCTIONS = Path(__file__).with_name("instructions.md")
MAX_BYTES = 58_000
_GOES_ON = "[This session goes on in the next file]\n"


def export(sessions: Mapping[str, Session], folder: Path) -> list[Path]:
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty")
    folder.mkdir(parents=True, exist_ok=True)
    shutil.copy(INSTRUCTIONS, folder)
    files: list[bytes] = []
    for name, session in sessions.items():
        pieces = list(_pieces(name, transcript(session.trace)))
        if files and len(pieces) == 1 and len(files[-1]) + len(pieces[0]) <= MAX_BYTES:
            files[-1] += pieces[0]
        else:
            files += pieces
    paths = [folder / f"sessions-{number:02}.txt" for number in range(1, len(files) + 1)]
    for path, content in zip(paths, files, strict=True):
        path.write_bytes(content)
    return paths


def _pieces(name: str, text: str) -> Iterator[bytes]:
    """Only a session that is too long for a file of its own is split."""
    piece = f"\n===== SESSION {name} =====\n".encode()
    for line in (f"{line}\n".encode(errors="replace") for line in text.splitlines()):
        if len(piece) + len(line) + len(_GOES_ON) > MAX_BYTES:
            yield piece + _GOES_ON.encode()
            piece = f"===== SESSION {name}, continued =====\n".encode()
        piece += line
    yield piece
