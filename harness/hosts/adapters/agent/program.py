"""An agent's program: where it is, which files it needs, and what identifies its build."""

import hashlib
import json
import os
import re
import shlex
import shutil
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from followthrough.harness.hosts.adapters.agent.environment import AgentSecrets, without_marked_secrets
from followthrough.harness.hosts.adapters.agent.profile import AgentProfile
from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.hosts.install import find_node
from followthrough.harness.hosts.sources import JAVASCRIPT, SourceFinder
from followthrough.harness.privacy.files import FileSelection, select_files
from followthrough.harness.privacy.masking import MASK
from followthrough.harness.scenario.errors import InputError

# Below node_modules. Install scripts are off, so a native binary stays in the package for its platform.
_PROGRAMS = {
    "claude-code": ["@anthropic-ai/claude-code-*/claude"],
    "gemini-cli": [".bin/gemini"],
    "opencode": ["opencode-*-*/bin/opencode"],
    "pi": [".bin/pi", ".bin/pi-acp"],
    "qwen-code": [".bin/qwen"],
}
# Interpreters differ from one machine to the next, so they are left out of an agent's digest.
_INTERPRETERS = re.compile(r"(python|pypy|node|bun|deno|ruby|perl|php|bash|sh|zsh|env|uv|poetry|npx|java|go)[\d.]*")
_SHELL_WORDS = {"|", "||", "&&", ";", ">", ">>", "<", "2>&1"}


@dataclass(frozen=True)
class CopiedFile:
    """A text file of the user's that each session's agent gets a copy of."""

    text: str
    is_executable: bool


@dataclass(frozen=True)
class AgentProgram:
    """An agent that is ready to start: its profile, and where its program is on this machine."""

    profile: AgentProfile
    code: list[Path]
    """The files or folders of a packaged agent."""
    variables: dict[str, str]
    folder: Path | None = None
    """What relative paths in its command are relative to."""
    on_path: list[Path] = field(default_factory=list)
    version: str | None = None
    """Set for a published build with its packaged profile."""
    host_env: dict[str, str] = field(default_factory=dict)
    copies: dict[str, CopiedFile] = field(default_factory=dict)
    """What the profile's `copies` held when it was read, by each file's path for the agent."""

    @property
    def words(self) -> list[str]:
        """The command's words, with paths made absolute."""
        return _split_command(self.profile.command, self.folder)

    @property
    def environment(self) -> dict[str, str]:
        return self.profile.env | self.variables | self.host_env

    @cached_property
    def secrets(self) -> AgentSecrets:
        variables = [f"{name}={value}" for name, value in (self.profile.env | self.host_env).items()]
        return AgentSecrets(self.host_env, [self.profile.command, *variables], self.profile.files.values())

    @cached_property
    def mounts(self) -> FileSelection:
        """The files of this machine that the agent gets in a sandbox, and those of its own that are left out."""
        programs = [self._executable] if self._executable else self.on_path
        installed = {
            path for program in programs for each in (program, program.resolve()) for path in _installed_files(each)
        }
        for script in (path for path in self._sources.needed if path.suffix in JAVASCRIPT):
            installed.update(each for parent in script.parents if (each := parent / "node_modules").is_dir())
        whole = installed | set(self.profile.binds)
        own = sorted(path for path in self._sources.needed if whole.isdisjoint([path, *path.parents]))
        selection = select_files(own, include=self._sources.named)
        # Every sandbox has the system's programs.
        paths = {path for path in (*whole, *selection.paths) if path.parts[1:2] not in (("usr",), ("bin",))}
        return FileSelection(sorted(path for path in paths if paths.isdisjoint(path.parents)), selection.left_out)

    def build(self) -> str:
        """Return the published version, or else a digest of the agent's settings and code.

        Tokens and passwords are left out of the digest, so that renewing one does not make a new build.
        """
        if self.version and not self.host_env:
            return self.version
        profile = self.profile.model_dump_json(exclude={"keep", "patience", "command", "env", "args", "copies"})
        variables = [f"{name}={value}" for name, value in sorted((self.profile.env | self.host_env).items())]
        settings = [profile, *map(without_marked_secrets, [self.profile.command, *variables]), code_digest(self.code)]
        settings += [self._sources.digest(), *(_package_versions(self._executable) if self._executable else ())]
        settings += [f"{name}: {file}" for name, file in sorted(self.copies.items())]
        return hashlib.sha256("\n".join(settings).encode()).hexdigest()[:16]

    @property
    def _executable(self) -> Path | None:
        """The program of a user's own agent."""
        found = self.folder and shutil.which(self.words[0])
        return Path(found).absolute() if found else None

    @cached_property
    def _sources(self) -> SourceFinder:
        variables, program, arguments = self.environment, self._executable, self.words[1:]
        folders = [Path(each) for each in variables.get("PYTHONPATH", "").split(os.pathsep) if Path(each).is_absolute()]
        sources = SourceFinder([*folders, *(_editable_folders(program) if program else ())])
        if program and not _INTERPRETERS.fullmatch(program.name):
            sources.add_named(program)
        if "-m" in arguments[:-1]:
            sources.add_module(arguments[arguments.index("-m") + 1])
        for path in _existing_paths(word.partition("=")[2] if word.startswith("-") else word for word in arguments):
            if path.is_dir():
                sources.add_possible(path)
            else:
                sources.add_named(path)
        for path in [*self.profile.binds, *filter(Path.is_file, _existing_paths(variables.values()))]:
            sources.add_possible(path)
        return sources


def _existing_paths(words: Iterable[str]) -> list[Path]:
    # These never raise, however long or odd the word is.
    found = (word for word in words if os.path.isfile(word) or os.path.isdir(word))  # noqa: PTH112, PTH113
    return [Path(os.path.normpath(word)) for word in found if word.startswith("/")]


def packaged_program(profile: AgentProfile, name: str, package: Path, version: str | None) -> AgentProgram:
    """Find the program of an agent that npm installed in `package`."""
    modules = next((parent for parent in package.parents if parent.name == "node_modules"), package / "node_modules")
    programs = [find_node()]
    for pattern in _PROGRAMS[name]:
        if not (found := sorted(modules.glob(pattern), key=lambda path: len(str(path)))):
            raise InputError(f"there is no {pattern} in {modules}; name a folder where npm installed {name}")
        programs.append(found[0])
    code = [package / "package.json"] if version else [package]
    return AgentProgram(profile, code, {}, on_path=programs, version=version)


def own_program(profile: AgentProfile, folder: Path) -> AgentProgram:
    """Find the program of a user's own agent, whose command's paths are relative to `folder`."""
    if MASK in profile.command:
        raise InputError(f"the agent's command was stored without its secret; give it in full, in place of {MASK}")
    words = _split_command(profile.command, folder)
    if not shutil.which(words[0]):
        problem = "is not executable; put its interpreter before it" if Path(words[0]).is_file() else "was not found"
        raise InputError(f"the agent's program {words[0]!r} {problem}")
    variables = {"PATH": os.pathsep.join(str(Path(each).absolute()) for each in os.get_exec_path())}
    if "-m" in words[:-1]:
        # `python -m` looks in the working folder, which for the agent is a scratch one.
        variables["PYTHONPATH"] = str(folder)
    variables = {name: value for name, value in variables.items() if name not in profile.env}
    return AgentProgram(profile, [], variables, folder)


def _split_command(command: str, folder: Path | None) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"the agent's command cannot be split into words: {error}") from None
    if not words:
        raise InputError("the agent's command is empty; write it as in 'command:python agent.py'")
    if "=" in words[0] or _SHELL_WORDS.intersection(words):
        raise InputError("the agent's command is run with no shell; use a script, and --host-env for variables")
    return [_with_absolute_path(word, folder, at == 0) for at, word in enumerate(words)] if folder else words


def _with_absolute_path(word: str, folder: Path, is_program: bool) -> str:
    """Make the word absolute if it is a path.

    A bare word such as `run` stays even if a folder has that name, since it may be a subcommand.
    """
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    # These never raise, however long or odd the word is.
    path = os.path.join(folder, os.path.expanduser(value))  # noqa: PTH111, PTH118
    if is_program:
        return path if "/" in value or (os.path.isfile(path) and not shutil.which(value)) else word  # noqa: PTH113
    is_path = os.path.isfile(path) or (os.path.isdir(path) and ("/" in value or "." in value))  # noqa: PTH112, PTH113
    return flag + equals + path if is_path else word


_INSTALLATION_SIGNS = ("pyvenv.cfg", "conda-meta", "include/python3*", "include/node")
_INSTALLATION_PARTS = ("bin", "lib", "lib64", "libexec", "share", "ssl", "etc", "include", "conda-meta", "pyvenv.cfg")
_INSTALLER_FILES = (".gitignore", ".lock", "CACHEDIR.TAG")


def _installed_files(program: Path) -> list[Path]:
    """The files and folders that the program needs in order to start."""
    if modules := [parent for parent in program.parents if parent.name == "node_modules"]:
        return [modules[-1]]
    if not (prefix := _installation_prefix(program)):
        return [program]
    entries = [entry for entry in prefix.iterdir() if entry.name not in _INSTALLER_FILES]
    if all(entry.name in _INSTALLATION_PARTS for entry in entries):
        return [prefix]
    # An environment may have been made in the project's own folder. `lib64` is often only a link to `lib`.
    return [entry for entry in entries if entry.name in _INSTALLATION_PARTS and not entry.is_symlink()]


def _package_versions(program: Path) -> list[str]:
    """The names and versions of the Python packages that are installed with the program."""
    return [package.stem for package in _packages(program)]


def _editable_folders(program: Path) -> list[Path]:
    """The folders from which the program's Python imports what `pip install -e` has installed."""
    folders = []
    for record in (package / "direct_url.json" for package in _packages(program)):
        origin = json.loads(record.read_bytes()) if record.is_file() else {}
        if origin.get("dir_info", {}).get("editable") and not record.parent.name.startswith("followthrough-"):
            project = Path(unquote(urlsplit(origin["url"]).path))
            folders.append(project / "src" if (project / "src").is_dir() else project)
    return folders


def _installation_prefix(program: Path) -> Path | None:
    """Return the virtual environment, conda prefix or Node installation that holds the program, if any."""
    prefix = program.parent.parent
    is_installation = program.parent.name == "bin" and any(any(prefix.glob(sign)) for sign in _INSTALLATION_SIGNS)
    return prefix if is_installation and prefix not in (Path.home(), Path.home() / ".local") else None


def _packages(program: Path) -> list[Path]:
    prefix = _installation_prefix(program) or _installation_prefix(program.resolve())
    return sorted(prefix.glob("lib/python*/site-packages/*.dist-info")) if prefix else []
