"""Find the files that make up a user's agent, by reading its code. None of it is run."""

import ast
import os
import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from followthrough.harness.hosts.digest import code_digest, code_files

JAVASCRIPT = (".js", ".mjs", ".cjs", ".jsx", ".ts", ".mts", ".cts", ".tsx")
_CODE = (".py", ".sh", ".bash", ".rb", ".pl", ".php", ".lua", ".go", *JAVASCRIPT)
_WRITTEN_WHILE_RUNNING = (".db", ".db-shm", ".db-wal", ".sqlite", ".sqlite3", ".log", ".out", ".pid", ".pyc")
_MAX_TEXT_BYTES = 2_000_000
# A script may lie in the user's home folder.
_MAX_FILES_IN_FOLDER = 20_000

_PATH_LIKE = re.compile(r"[\w@./-]{1,200}")
_FOLDER_LIKE = re.compile(r"[./]*\w[\w./-]{0,200}")
_MODULE_LIKE = re.compile(r"(\.*[A-Za-z_][\w.]*)(:\w+)?")
_FILE_TYPE = re.compile(r"(?:\*\*/)?\*?(\.[a-z]\w{0,5})")
_FINDS_FILES = re.compile(r"__file__|__path__|argv\[0\]|\bresources\b|pkgutil")
_LOOKS_UPWARDS = re.compile(r"\.parent\.parent|\.parents\[|dirname\(.*dirname\(|[\"']\.\.[\"'/]")
_COMPUTES_IMPORTS = re.compile(
    r"(import_module|__import__)\((?!\s*[\"'][\w.]+[\"']\s*[,)])|sys\.path|addsitedir|spec_from_file_location"
    r"|iter_modules|walk_packages|runpy|(?<![\w.])exec\("
)


class SourceFinder:
    """Collects the files of one agent.

    Python's imports are followed. In other languages, and for data, a file counts if the code gives its name.
    """

    def __init__(self, import_folders: Iterable[Path] = ()) -> None:
        self.named: set[Path] = set()
        """Files that the user named."""
        self.needed: set[Path] = set()
        """Those, and the files that they import or read."""
        self._possible: set[Path] = set()
        """Files that it may use in ways that its code does not show."""
        self._main_folders = list(import_folders)
        """Where Python looks for imports when the agent starts."""
        self._import_folders = list(self._main_folders)
        """Those, and the ones that its code may add."""
        self._strings: list[tuple[list[Path], set[str]]] = []
        """For each Python file: its folder and any above it that it looks in, and its strings."""
        self._finds_files = False

    def digest(self) -> str:
        """Return a digest that changes with any file that may be part of the agent."""
        return code_digest(sorted(self.needed | self._possible))

    def add_named(self, path: Path) -> None:
        """Add a script, or another file that the user named."""
        self.named.add(path)
        self._add_script(path)
        self._follow_strings()

    def add_module(self, name: str) -> None:
        """Add a module, or a package with its `__main__`."""
        self._add_import(f"{name}.__main__", self._import_folders)
        self._follow_strings()

    def add_possible(self, path: Path) -> None:
        """Add a file or folder that counts towards the digest, and is not known to be needed."""
        if Path.cwd().is_relative_to(path):
            # The user's results and redirected output are here too, and change during a run.
            self._add_all_of_type(path, (*_CODE, ".toml", ".lock"))
        else:
            self._possible.update(_files_in(path) if path.is_dir() else [path])

    def _add_script(self, path: Path) -> None:
        text = _text_of(path)
        if _is_python(path, text):
            self._main_folders.append(path.resolve().parent)
            self._import_folders.append(path.resolve().parent)
        self._add(path)

    def _add(self, path: Path) -> None:
        if path in self.needed:
            return
        self.needed.add(path)
        # Interpreters look for imports beside the file that a link leads to.
        text, real = _text_of(path), path.resolve() if path.is_symlink() else path
        if real != path:
            self._add(real)
        elif _is_python(path, text):
            self._read_python(path, text)
        elif "node_modules" in path.parts:
            self._possible.update(islice(_upwards(path, "package.json"), 1))
        elif path.suffix in _CODE or text.startswith("#!"):
            self._read_other_code(path, text)
        elif path in self.named:
            # A settings file may name a prompt beside it. What it names elsewhere may be private.
            for found in filter(_is_input, (_joined(path.parent, word) for word in set(_PATH_LIKE.findall(text)))):
                if found.is_relative_to(path.parent):
                    self._add(found)
                else:
                    self._possible.add(found)

    def _read_python(self, path: Path, text: str) -> None:
        try:
            with warnings.catch_warnings(action="ignore"):
                nodes = list(ast.walk(ast.parse(path.read_bytes())))
        except (SyntaxError, ValueError, RecursionError):
            # It may be written for a later Python than ours.
            nodes = [
                node
                for line in re.findall(r"(?m)^\s*(from .* import (?:\([^)]*\)|.*)|import .*)", text)
                for node in _parsed(line)
            ]
            nodes += [ast.Constant(word) for word in re.findall(r"[\"']([\w@./*-]+)[\"']", text)]
            self._add_all_of_type(path.parent, (".py",))
        strings = {node.value for node in nodes if isinstance(node, ast.Constant) and isinstance(node.value, str)}
        bases = [path.parent, *(_project_folders_above(path.parent) if _LOOKS_UPWARDS.search(text) else ())]
        self._strings.append((bases, strings))
        self._finds_files |= bool(_FINDS_FILES.search(text))
        if _COMPUTES_IMPORTS.search(text):
            for folder in {path.parent, *self._main_folders}:
                self._add_all_of_type(folder, (".py",))
        if "sys.path" in text:
            added = [_joined(base, word) for base in bases for word in sorted(strings) if _FOLDER_LIKE.fullmatch(word)]
            self._import_folders += [*bases, *filter(os.path.isdir, added)]
        if "import_module" in text or "__import__" in text:
            for name in (found[1] for found in map(_MODULE_LIKE.fullmatch, strings) if found):
                # A name such as "plugins." is completed while the agent runs.
                self._add_import(name + "*" if name.endswith(".") else name, [path.parent, *self._import_folders])
        for node in nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self._add_import(alias.name, self._import_folders)
            elif isinstance(node, ast.ImportFrom):
                folders = list(path.parents[node.level - 1 : node.level]) if node.level else self._import_folders
                for alias in node.names:
                    self._add_import(f"{node.module or ''}.{alias.name}", folders)

    def _add_import(self, name: str, folders: list[Path]) -> None:
        """Add each module and package on the way to a dotted name. A last part of `*` stands for every module."""
        parts = [part for part in name.split(".") if part]
        if parts[:1] == ["followthrough"] or not all(part == "*" or part.isidentifier() for part in parts):
            return
        for folder in dict.fromkeys(folders):
            for part in parts:
                modules = [*folder.glob(f"{part}.py"), *folder.glob(f"{part}.*so"), folder / part / "__init__.py"]
                for module in filter(os.path.isfile, modules):
                    self._add(module)
                if not os.path.isdir(folder := folder / part):  # noqa: PTH112
                    break

    def _follow_strings(self) -> None:
        """Add the data that Python files name. The agent starts in a scratch folder, so it needs `__file__` for any."""
        add = self._add if self._finds_files else self._possible.add
        # The list grows as files are added.
        for (folder, *above), strings in self._strings:
            bases = {folder, *above, *self._main_folders}
            names = {word.strip("/") for word in strings if len(word) < 200 and re.search(r"\w", word)}
            for path in (_joined(base, name) for base in bases for name in names):
                if _is_input(path):
                    add(path)
                elif self._finds_files and os.path.isdir(path) and not any(base.is_relative_to(path) for base in bases):  # noqa: PTH112
                    self._add_folder(path)
            if not self._finds_files:
                continue
            if (folder / "__init__.py") in self.needed:
                self.needed.update(file for file in _files_in(folder) if file.suffix != ".py")
            suffixes = {found[1] for found in map(_FILE_TYPE.fullmatch, strings) if found}
            self._possible.update(file for suffix in suffixes for file in folder.glob(f"*{suffix}") if _is_input(file))

    def _read_other_code(self, path: Path, text: str) -> None:
        is_javascript = path.suffix in JAVASCRIPT or "node" in text.partition("\n")[0]
        suffixes = JAVASCRIPT if is_javascript else (path.suffix or ".sh",)
        self._add_all_of_type(path.parent, suffixes)
        if is_javascript:
            self.needed.update(islice(_upwards(path, "package.json"), 1))
        for module in re.findall(r"\s-m\s+([\w.]+)", text):
            self._import_folders.append(path.parent)
            self._add_import(f"{module}.__main__", self._import_folders)
        for word in set(_PATH_LIKE.findall(text)):
            # As in "$(dirname "$0")/agent.py" and "$HERE/agent.py".
            names = {word.lstrip("/"), word.partition("/")[2]} | ({word} if word.endswith(_CODE) else set())
            if "/" in word or "require_relative" in text:
                stem = word.removesuffix(".js")
                names |= {name + suffix for name in (stem, f"{stem}/index") for suffix in suffixes}
            for found in filter(_is_input, (_joined(path.parent, name) for name in names - {""})):
                if found not in self.needed:
                    self._add_script(found)

    def _add_folder(self, folder: Path) -> None:
        for file in _files_in(folder):
            # A string such as "tests" names a folder of code only by chance, and imports find the code that is used.
            (self._possible if file.suffix == ".py" else self.needed).add(file)

    def _add_all_of_type(self, folder: Path, suffixes: tuple[str, ...]) -> None:
        self._possible.update(file for file in _files_in(folder) if file.suffix in suffixes)


def _project_folders_above(folder: Path) -> Iterator[Path]:
    """Yield up to two folders above this one, none outside its repository or as high as the user's home."""
    for parent in folder.parents[:2]:
        if (folder / ".git").exists() or Path.home().is_relative_to(parent) or len(parent.parts) < 3:
            return
        yield (folder := parent)


def _files_in(folder: Path) -> Iterator[Path]:
    return filter(_is_input, islice(code_files(folder), _MAX_FILES_IN_FOLDER))


def _is_input(path: Path) -> bool:
    return path.suffix not in _WRITTEN_WHILE_RUNNING and os.path.isfile(path) and os.access(path, os.R_OK)  # noqa: PTH113


def _joined(folder: Path, name: str) -> Path:
    return Path(os.path.normpath(folder / name))


def _upwards(path: Path, name: str) -> Iterator[Path]:
    return (folder / name for folder in path.parents if (folder / name).is_file())


def _text_of(path: Path) -> str:
    with suppress(OSError), path.open("rb") as file:
        data = file.read(_MAX_TEXT_BYTES)
        return "" if b"\0" in data else data.decode(errors="replace")
    return ""


def _is_python(path: Path, text: str) -> bool:
    return path.suffix == ".py" or bool(re.match(r"#!.*\b(python|uv run)", text))


def _parsed(statement: str) -> list[ast.AST]:
    try:
        return list(ast.parse(statement).body)
    except (SyntaxError, ValueError):
        return []
