"""The installation that an agent's program belongs to: a virtual environment, a conda prefix or npm's packages."""

import json
from pathlib import Path
from urllib.parse import unquote, urlsplit

_SIGNS = ("pyvenv.cfg", "conda-meta", "include/python3*", "include/node")
_PARTS = ("bin", "lib", "lib64", "libexec", "share", "ssl", "etc", "include", "conda-meta", "pyvenv.cfg")
_TOOLS_FILES = (".gitignore", ".lock", "CACHEDIR.TAG")


def installed_files(program: Path) -> list[Path]:
    """The files and folders that the program needs in order to start."""
    if modules := [parent for parent in program.parents if parent.name == "node_modules"]:
        return [modules[-1]]
    if not (prefix := _prefix(program)):
        return [program]
    entries = [entry for entry in prefix.iterdir() if entry.name not in _TOOLS_FILES]
    if all(entry.name in _PARTS for entry in entries):
        return [prefix]
    # An environment may have been made in the project's own folder. `lib64` is often only a link to `lib`.
    return [entry for entry in entries if entry.name in _PARTS and not entry.is_symlink()]


def package_versions(program: Path) -> list[str]:
    """The names and versions of the Python packages that are installed with the program."""
    return [package.stem for package in _packages(program)]


def editable_folders(program: Path) -> list[Path]:
    """The folders from which the program's Python imports what `pip install -e` has installed."""
    folders = []
    for record in (package / "direct_url.json" for package in _packages(program)):
        origin = json.loads(record.read_bytes()) if record.is_file() else {}
        if origin.get("dir_info", {}).get("editable") and not record.parent.name.startswith("followthrough-"):
            project = Path(unquote(urlsplit(origin["url"]).path))
            folders.append(project / "src" if (project / "src").is_dir() else project)
    return folders


def _prefix(program: Path) -> Path | None:
    prefix = program.parent.parent
    is_installation = program.parent.name == "bin" and any(any(prefix.glob(sign)) for sign in _SIGNS)
    return prefix if is_installation and prefix not in (Path.home(), Path.home() / ".local") else None


def _packages(program: Path) -> list[Path]:
    prefix = _prefix(program) or _prefix(program.resolve())
    return sorted(prefix.glob("lib/python*/site-packages/*.dist-info")) if prefix else []
