"""Replace generated files whole, in a folder that may hold other files too."""

import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from followthrough.harness.scenario.errors import InputError

ENTRY_PAGE = "index.html"

logger = logging.getLogger(__name__)


@contextmanager
def replacing(out: Path, owner: str = "report") -> Iterator[Path]:
    """Give a folder to write in. Its files move into `out` only if the block succeeds, the entry page last.

    Of the files already there, only those that the same owner wrote are replaced or removed.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; the {owner} needs a folder")
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f".{owner}-", dir=out) as scratch:
        staged = Path(scratch, "files")
        staged.mkdir()
        yield staged
        names = {path.relative_to(staged).as_posix() for path in staged.rglob("*") if path.is_file()}
        earlier = written_before(out, owner)
        _make_room(out, names, earlier)
        # Listing both sets first lets the next call tidy up after a kill between here and the end.
        _record(out, owner, names | earlier, Path(scratch))
        for name in sorted(names, key=lambda name: (name == ENTRY_PAGE, "/" not in name, name)):
            (staged / name).replace(out / name)
        _remove(out, earlier - names)
        _record(out, owner, names, Path(scratch))


def written_before(out: Path, owner: str = "report") -> set[str]:
    try:
        listed = json.loads(_manifest(out, owner).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return set()
    names = [name for name in listed if isinstance(name, str)] if isinstance(listed, list) else []
    return {name for name in names if not Path(name).is_absolute() and ".." not in Path(name).parts}


def _manifest(out: Path, owner: str) -> Path:
    return out / f".followthrough-{owner}"


def _record(out: Path, owner: str, names: set[str], scratch: Path) -> None:
    draft = scratch / "manifest"
    draft.write_text(json.dumps(sorted(names)), encoding="utf-8")
    draft.replace(_manifest(out, owner))


def _make_room(out: Path, names: set[str], earlier: set[str]) -> None:
    for folder in sorted({out / parent for name in names for parent in Path(name).parents}):
        if folder.exists() and not folder.is_dir():
            _set_aside(folder)
        folder.mkdir(exist_ok=True)
    for name in sorted(names):
        if (out / name).is_dir() or (name not in earlier and (out / name).exists()):
            _set_aside(out / name)


def _set_aside(path: Path) -> None:
    candidates = (path.with_name(f"{path.name}.orig{number or ''}") for number in count())
    spare = next(candidate for candidate in candidates if not candidate.exists())
    path.rename(spare)
    logger.warning("%s was in the way and is kept as %s", path, spare.name)


def _remove(out: Path, names: set[str]) -> None:
    for name in names:
        if (out / name).is_file():
            (out / name).unlink()
    for folder in sorted({out / parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # It still holds something.
            folder.rmdir()
