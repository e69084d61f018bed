"""An agent's program: where it is, and what identifies its build."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from followthrough.harness.hosts.adapters.agent.profile import Profile
from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.hosts.install import find_node
from followthrough.harness.scenario.errors import InputError

# Below node_modules. Install scripts are off, so a native binary stays in the package for its platform.
_PROGRAMS = {
    "claude-code": ["@anthropic-ai/claude-code-*/claude"],
    "opencode": ["opencode-*-*/bin/opencode"],
    "pi": [".bin/pi", ".bin/pi-acp"],
    "qwen-code": [".bin/qwen"],
}
_SHELL_WORDS = {"|", "||", "&&", ";", ">", ">>", "<", "2>&1"}


@dataclass(frozen=True)
class Program:
    profile: Profile
    code: list[Path]
    variables: dict[str, str]
    folder: Path | None = None
    """What relative paths in its command are relative to."""
    on_path: list[Path] = field(default_factory=list)
    version: str | None = None
    """Set for a published build with its packaged profile."""

    @property
    def words(self) -> list[str]:
        return _words(self.profile.command, self.folder)

    @property
    def binds(self) -> list[Path]:
        """What it needs of this machine in a sandbox. That is never the user's whole folder, which may hold keys."""
        first = self.folder and shutil.which(self.words[0])
        programs = [Path(first).absolute()] if first else self.on_path
        needed = {_installation(each) for program in programs for each in (program, program.resolve())}
        needed |= {*self.profile.binds, *(self.code if self.folder else ())}
        needed -= {path for path in needed if path.parts[1:2] in (("usr",), ("bin",))}
        return sorted(path for path in needed if not needed.intersection(path.parents))

    def build(self, host_env: Sequence[str]) -> str:
        if self.version and not host_env:
            return self.version
        settings = [self.profile.model_dump_json(exclude={"keep", "patience"}), *host_env, code_digest(self.code)]
        return hashlib.sha256("\n".join(settings).encode()).hexdigest()[:16]


def _installation(program: Path) -> Path:
    if modules := [parent for parent in program.parents if parent.name == "node_modules"]:
        return modules[-1]
    prefix = program.parent.parent
    is_own_prefix = any((prefix / sign).exists() for sign in ("pyvenv.cfg", "conda-meta", "include"))
    return prefix if is_own_prefix and prefix not in (Path.home(), Path.home() / ".local") else program


def packaged_program(profile: Profile, name: str, package: Path, version: str | None) -> Program:
    modules = next((parent for parent in package.parents if parent.name == "node_modules"), package / "node_modules")
    programs = [find_node()]
    for pattern in _PROGRAMS[name]:
        if not (found := sorted(modules.glob(pattern), key=lambda path: len(str(path)))):
            raise InputError(f"there is no {pattern} in {modules}; name a folder where npm installed {name}")
        programs.append(found[0])
    code = [package / "package.json"] if version else [package]
    return Program(profile, code, {}, on_path=programs, version=version)


def own_program(profile: Profile, folder: Path) -> Program:
    words = _words(profile.command, folder)
    if not shutil.which(words[0]):
        problem = "is not executable; put its interpreter before it" if Path(words[0]).is_file() else "was not found"
        raise InputError(f"the agent's program {words[0]!r} {problem}")
    variables = {"PATH": os.pathsep.join(str(Path(each).absolute()) for each in os.get_exec_path())}
    named = [Path(word) for word in words if Path(word).is_absolute() and os.path.isfile(word)]  # noqa: PTH113
    if "-m" in words[:-1]:
        # `python -m` looks in the working folder, which for the agent is a scratch one.
        variables["PYTHONPATH"] = str(folder)
        module = words[words.index("-m") + 1].partition(".")[0]
        named += [path for path in (folder / module, folder / f"{module}.py") if path.exists()]
    # A script may import the files of its kind beside it.
    beside = [other for path in named if path.suffix for other in path.parent.glob(f"*{path.suffix}")]
    variables = {name: value for name, value in variables.items() if name not in profile.env}
    return Program(profile, sorted({*named, *beside}), variables, folder)


def _words(command: str, folder: Path | None) -> list[str]:
    try:
        words = shlex.split(command)
    except ValueError as error:
        raise InputError(f"the agent's command cannot be split into words: {error}") from None
    if not words:
        raise InputError("the agent's command is empty; write it as in 'command:python agent.py'")
    if "=" in words[0] or _SHELL_WORDS.intersection(words):
        raise InputError("the agent's command is run with no shell; use a script, and --host-env for variables")
    return [_anchored(word, folder, at == 0) for at, word in enumerate(words)] if folder else words


def _anchored(word: str, folder: Path, is_program: bool) -> str:
    """A word such as `run` may be a subcommand, and the name of a folder only by chance."""
    flag, equals, value = word.partition("=") if word.startswith("-") else ("", "", word)
    # These never raise, however long or odd the word is.
    path = os.path.join(folder, os.path.expanduser(value))  # noqa: PTH111, PTH118
    if is_program:
        return path if "/" in value or (os.path.isfile(path) and not shutil.which(value)) else word  # noqa: PTH113
    is_path = os.path.isfile(path) or (os.path.isdir(path) and ("/" in value or "." in value))  # noqa: PTH112, PTH113
    return flag + equals + path if is_path else word
