"""An agent's program: where it is, what identifies its build, and how a session starts it."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from string import Template

from followthrough.harness.hosts.adapters.agent.profile import Profile
from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.hosts.install import find_node
from followthrough.harness.hosts.wire.process import Child, Scratch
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

    def build(self, host_env: Sequence[str]) -> str:
        if self.version and not host_env:
            return self.version
        settings = [self.profile.model_dump_json(exclude={"keep", "patience"}), *host_env, code_digest(self.code)]
        return hashlib.sha256("\n".join(settings).encode()).hexdigest()[:16]


@dataclass
class Launcher:
    argv: list[str]
    scratch: Scratch
    env: dict[str, str]

    @classmethod
    def prepare(cls, program: Program, scratch: Scratch, given: Mapping[str, str]) -> "Launcher":
        """Write the profile's files. Here and in its command and variables, ${NAME} is one of the `given`."""
        profile, known = program.profile, {"HOME": str(scratch.home), **given}

        def filled(text: str) -> str:
            return Template(text.replace("$$", "$$$$")).safe_substitute(known)

        for name, content in profile.files.items():
            path = scratch.home / name[2:] if name.startswith("~/") else scratch.work / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(filled(content), encoding="utf-8")
        for each in program.on_path:
            scratch.allow(each)
        env = {name: filled(value) for name, value in (profile.env | program.variables).items()}
        env["PATH"] = f"{scratch.bin}{os.pathsep}{env.get('PATH', os.defpath)}"
        argv = [filled(word) for word in _words(profile.command, program.folder)]
        return cls(argv, scratch, {**given, **env})

    def start(self, *arguments: str) -> Child:
        return Child([*self.argv, *arguments], self.scratch, self.env, piped=True)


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
