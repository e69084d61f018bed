"""Replace generated files whole, in a folder that may hold other files too.

An owner is the kind of output that is written, such as `report` or `dashboard`. Each owner lists its files, with their
digests, in `.followthrough-OWNER` in the folder. Any other file that is in the way is renamed with the suffix `.orig`.
"""

import json
import logging
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import file_digest
from itertools import count
from os.path import lexists
from pathlib import Path

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scratch import ScratchFolder
from followthrough.harness.signals import uninterrupted

ENTRY_PAGE = "index.html"

Listing = dict[str, list[str] | None]
"""For each file written, the digests that it may have. Earlier releases listed only names."""

logger = logging.getLogger(__name__)


@contextmanager
def replacing(out: Path, owner: str = "report", keeping: Collection[str] = ()) -> Iterator[Path]:
    """Replace generated files in `out` with those written to the folder that this yields.

    The files move only if the block succeeds, and the entry page moves last. Of the files already in `out`, only those
    that are unchanged since the same owner wrote them are replaced or removed. Those named in `keeping` stay even if
    they are not written again.
    """
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file; the {owner} needs a folder")
    out.mkdir(parents=True, exist_ok=True)
    try:
        with ScratchFolder(owner, out) as scratch:
            (staged := scratch / "files").mkdir()
            yield staged
            _move_in(staged, out, owner, keeping)
    except OSError as error:
        if error.strerror:
            # A failed write does not say where.
            error.filename = error.filename or str(out)
        raise


def update_files(out: Path, owner: str, texts: Mapping[str, str], remove: Collection[str] = ()) -> None:
    """Write and remove some files, with the same care as `replacing`, and leave the owner's other files."""
    with replacing(out, owner, keeping=written_before(out, owner).difference(remove)) as folder:
        for name, text in texts.items():
            (folder / name).write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def written_before(out: Path, owner: str = "report") -> set[str]:
    """Give the names of the files that this owner last wrote in `out`."""
    return set(_listing(out, owner))


def _move_in(staged: Path, out: Path, owner: str, keeping: Collection[str]) -> None:
    new = {path.relative_to(staged).as_posix(): _digest(path) for path in staged.rglob("*") if path.is_file()}
    old = _untouched(out, owner)
    staying = {name: digest for name, digest in old.items() if name in keeping} | new
    # Listing both sets first lets the next call tidy up after a kill in the middle.
    both, final = staged.with_name("both"), staged.with_name("final")
    for draft, sets in ((both, (old, new)), (final, (staying,))):
        names = sorted({name for files in sets for name in files})
        listing = {name: [files[name] for files in sets if name in files] for name in names}
        draft.write_text(json.dumps(listing), encoding="utf-8")
    with uninterrupted():
        _make_room(out, set(new), set(old))
        both.replace(_manifest(out, owner))
        for name in sorted(new, key=lambda name: (name == ENTRY_PAGE, "/" not in name, name)):
            (staged / name).replace(out / name)
        _remove(out, old.keys() - staying.keys())
        final.replace(_manifest(out, owner))


def _manifest(out: Path, owner: str) -> Path:
    return out / f".followthrough-{owner}"


def _listing(out: Path, owner: str) -> Listing:
    try:
        listed = json.loads(_manifest(out, owner).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return {}
    found: Listing = {}
    if isinstance(listed, dict):
        found = {name: digests for name, digests in listed.items() if isinstance(digests, list)}
    elif isinstance(listed, list):
        found = {name: None for name in listed if isinstance(name, str)}
    return {name: found[name] for name in found if not Path(name).is_absolute() and ".." not in Path(name).parts}


def _untouched(out: Path, owner: str) -> dict[str, str]:
    """The digest of each file that the owner wrote and nobody has changed or replaced."""
    files = {}
    for name, digests in _listing(out, owner).items():
        if (path := out / name).is_file() and not path.is_symlink():
            digest = _digest(path)
            if digests is None:
                # Without a digest, only the file's time shows an edit. Copying a folder changes times too, so we
                # trust them only at the top level, where a user's own file is likely.
                is_ours = "/" in name or path.stat().st_ctime_ns <= _manifest(out, owner).stat().st_ctime_ns
            else:
                is_ours = digest in digests
            if is_ours:
                files[name] = digest
    return files


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()[:16]


def _make_room(out: Path, names: set[str], earlier: set[str]) -> None:
    for folder in sorted({out / parent for name in names for parent in Path(name).parents}):
        if folder.exists() and not folder.is_dir():
            _set_aside(folder)
        folder.mkdir(exist_ok=True)
    for name in sorted(names):
        if (out / name).is_dir() or (name not in earlier and lexists(out / name)):
            _set_aside(out / name)


def _set_aside(path: Path) -> None:
    candidates = (path.with_name(f"{path.name}.orig{number or ''}") for number in count())
    spare = next(candidate for candidate in candidates if not lexists(candidate))
    path.rename(spare)
    logger.warning("%s was in the way and is kept as %s", path, spare.name)


def _remove(out: Path, names: set[str]) -> None:
    for name in names:
        if (out / name).is_file():
            (out / name).unlink()
    for folder in sorted({out / parent for name in names for parent in Path(name).parents[:-1]}, reverse=True):
        with suppress(OSError):  # It still holds something.
            folder.rmdir()
