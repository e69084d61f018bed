"""Find session files, recognise from its content which host wrote each, and read them. None is written to."""

import glob
import io
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import partial
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import zstandard
from pydantic_core import from_json

from followthrough.evals.importers.claude_code import ClaudeCodeImporter
from followthrough.evals.importers.codex import CodexImporter
from followthrough.evals.importers.importer import Importer
from followthrough.evals.importers.pi import PiImporter
from followthrough.graders.audit.history import History
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError

MAX_FILE_BYTES = 4_000_000_000
MAX_LINE_BYTES = 64_000_000

_IMPORTERS: tuple[type[Importer], ...] = (CodexImporter, PiImporter, ClaudeCodeImporter)
_MAX_LINES_TO_RECOGNISE_HOST = 200
_SQLITE, _ZSTD = b"SQLite format 3\0", b"\x28\xb5\x2f\xfd"
_FOREIGN = "not a session of Claude Code, Codex, OpenClaw or pi"
_ODD_RECORD = (ValueError, TypeError, LookupError, AttributeError, RecursionError)
_BUFFER_BYTES = 1 << 18
_CODEX_FOLDERS = ("sessions", "archived_sessions")


class UnreadableSession(Exception):
    """A file cannot be read as a session. The message says why."""


def usual_folders() -> list[Path]:
    """List the folders where the supported agents keep their sessions, as far as they exist on this machine."""

    def folder(variable: str, default: str | Path) -> Path:
        return expand_home(os.environ.get(variable) or default)

    folders = [
        folder("CLAUDE_CONFIG_DIR", "~/.claude") / "projects",
        *(folder("CODEX_HOME", "~/.codex") / name for name in _CODEX_FOLDERS),
        folder("OPENCLAW_STATE_DIR", "~/.openclaw") / "agents",
        folder("PI_CODING_AGENT_SESSION_DIR", folder("PI_CODING_AGENT_DIR", "~/.pi/agent") / "sessions"),
    ]
    if existing := [each for each in folders if each.exists()]:
        return existing
    raise InputError(f"none of {', '.join(map(str, folders))} exists; name the folder that holds your sessions")


def find_files(paths: Iterable[Path], leaving_out: Path) -> list[Path]:
    """List the files at or under the paths, each once, apart from the folder `leaving_out`.

    Links to folders are followed. A folder that cannot be listed is returned itself, so that it is reported as skipped.
    """
    found: list[Path] = []
    visited = {os.path.realpath(leaving_out)}

    def note_unlisted(error: OSError) -> None:
        found.append(Path(error.filename))

    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist")
        if not path.is_dir():
            found.append(path)
            continue
        visited.discard(os.path.realpath(path))
        for folder, folders, names in os.walk(path, onerror=note_unlisted, followlinks=True):
            if (real := os.path.realpath(folder)) in visited:
                folders.clear()
                continue
            visited.add(real)
            folders.sort()
            found.extend(Path(folder, name) for name in sorted(names))
    first: dict[str, Path] = {}
    for path in found:
        first.setdefault(os.path.realpath(path), path)
    return list(first.values())


def histories_in(path: Path) -> Iterator[History]:
    """Yield the sessions in a file: one, or any number from OpenClaw's database. Raises `UnreadableSession`."""
    try:
        if not (path.is_file() or path.is_dir()):
            raise UnreadableSession("not a regular file")
        with path.open("rb") as file:
            is_database = file.read(len(_SQLITE)) == _SQLITE
        if is_database:
            yield from _in_database(path)
            return
        with _lines_of(path) as lines:
            history = _history(str(path), lines)
        yield history
    except OSError as error:
        raise UnreadableSession(error.strerror or str(error)) from None
    except (sqlite3.Error, zstandard.ZstdError) as error:
        raise UnreadableSession(f"broken: {error}") from None


@contextmanager
def _lines_of(path: Path) -> Iterator[Iterator[bytes]]:
    _check_size(path.stat().st_size)
    with io.BufferedReader(io.FileIO(path), _BUFFER_BYTES) as file:
        data = io.BufferedReader(zstandard.open(file)) if file.peek(len(_ZSTD)).startswith(_ZSTD) else file
        yield iter(partial(data.readline, MAX_LINE_BYTES + 1), b"")


def _in_database(path: Path) -> Iterator[History]:
    # A reader that finds no write-ahead log would leave one behind, unless it is told that the file cannot change.
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True)) as database:
        columns = {row[1] for row in database.execute("PRAGMA table_info(transcript_events)")}
        if "event_json" not in columns:
            raise UnreadableSession(_FOREIGN)
        plain, packed = "CAST(event_json AS BLOB)", "event_zstd" if "event_zstd" in columns else "NULL"
        rows = database.execute(f"SELECT session_id, {plain}, {packed} FROM transcript_events ORDER BY 1, seq")
        for session, events in groupby(rows, key=lambda row: row[0]):
            importer = PiImporter()
            importer.host = "openclaw"
            yield _read(f"{path}#{session}", (text or _unpacked(blob) for _, text, blob in events), importer)


def _unpacked(blob: bytes | None) -> bytes:
    return io.BufferedReader(zstandard.open(io.BytesIO(blob or b""))).read(MAX_LINE_BYTES + 1)


def _decode(line: bytes) -> Any:
    try:
        return from_json(line, cache_strings="keys")
    except ValueError:
        # The quick parser refuses a byte order mark. It also refuses half of a surrogate pair, which a host leaves when
        # it cuts text in the middle of a character such as an emoji.
        return json.loads(line.decode("utf-8-sig", errors="replace"))


def _history(name: str, lines: Iterator[bytes]) -> History:
    head: list[bytes] = []
    for line in islice(lines, _MAX_LINES_TO_RECOGNISE_HOST):
        if len(line) > MAX_LINE_BYTES:
            raise _too_long(len(head) + 1)
        try:
            record = _decode(line)
            # Its later records look like pi's.
            if record.get("type") == "session_start":
                raise UnreadableSession("a session of Factory Droid, which is not supported")
            importer = next((importer for importer in _IMPORTERS if importer.recognises(record)), None)
        except _ODD_RECORD:
            importer = None
        head.append(line)
        if importer:
            return _read(name, chain(head, lines), importer())
        if sum(map(len, head)) > MAX_LINE_BYTES:
            break
    raise UnreadableSession(_FOREIGN if head else "empty")


def _read(name: str, lines: Iterable[bytes], importer: Importer) -> History:
    for number, record in _records(lines, importer):
        _add(record, number, importer)
        if isinstance(importer, CodexImporter) and importer.base and not importer.events:
            _read_base(Path(name), importer, seen=(Path(name).absolute(),))
            importer.end_inherited_history()
    lacks_start, unread = importer.lacks_start, importer.unread_lines
    return History(name, importer.host, importer.events, importer.boundaries, unread, lacks_start)


def _records(lines: Iterable[bytes], importer: Importer) -> Iterator[tuple[int, Any]]:
    """Yield each line's number and record, and count the lines that are not JSON."""
    total = 0
    for number, line in enumerate(lines, 1):
        total += len(line)
        if len(line) > MAX_LINE_BYTES or total > MAX_FILE_BYTES:
            _check_size(total)
            raise _too_long(number)
        try:
            yield number, _decode(line)
        except _ODD_RECORD:
            importer.unread_lines += not line.isspace()


def _add(record: Any, line: int, importer: Importer) -> None:
    importer.record, importer.line = record, line
    try:
        importer.read(record)
    except _ODD_RECORD:
        importer.unread_lines += 1


def _read_base(path: Path, importer: CodexImporter, seen: tuple[Path, ...]) -> None:
    """Read the part of another file that a Codex fork or revert continues. That file may continue a third."""
    base, importer.base = importer.base or {}, None
    source = next((each for each in _rollouts_named(str(base.get("thread_id")), path) if each not in seen), None)
    end = base.get("end_ordinal_exclusive")
    if source is None or not isinstance(end, int):
        importer.lacks_start = True
        return
    try:
        with _lines_of(source) as lines:
            for number, record in _records(lines, importer):
                # Ordinals run on from one file to the next.
                ordinal = record.get("ordinal") if isinstance(record, dict) else None
                if (ordinal if isinstance(ordinal, int) else number - 1) >= end:
                    break
                _add(record, importer.line + 1, importer)
                if importer.base and not importer.events:
                    _read_base(source, importer, (*seen, source))
    except (OSError, zstandard.ZstdError, UnreadableSession, RecursionError):
        importer.lacks_start = True


def _rollouts_named(rollout_id: str, near: Path) -> Iterator[Path]:
    """Yield the Codex files whose names end in this id: beside a file, and then anywhere in its Codex home."""
    pattern, folder = f"*{glob.escape(Path(rollout_id).name)}.jsonl*", near.absolute().parent
    homes = [parent.parent for parent in near.absolute().parents if parent.name in _CODEX_FOLDERS][:1]
    further = (found for home in homes for name in _CODEX_FOLDERS for found in (home / name).rglob(pattern))
    return filter(Path.is_file, chain(folder.glob(pattern), further))


def _check_size(size: int) -> None:
    if size > MAX_FILE_BYTES:
        raise UnreadableSession(f"larger than the limit of {MAX_FILE_BYTES // 10**9} GB")


def _too_long(line: int) -> UnreadableSession:
    return UnreadableSession(f"line {line} is longer than the limit of {MAX_LINE_BYTES // 10**6} MB")
