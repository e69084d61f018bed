"""The adapter for any agent: a program that is driven from outside, and seen only at the gateway.

The gateway is the local server that the agent calls in place of a model provider. A profile says how to start and
drive the agent. This module turns the value of `--host` into an `AgentProgram`, from which each host is made.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from followthrough.harness.hosts.adapters.agent.environment import parse_host_env
from followthrough.harness.hosts.adapters.agent.host import AgentHost
from followthrough.harness.hosts.adapters.agent.profile import AgentProfile
from followthrough.harness.hosts.adapters.agent.program import AgentProgram, CopiedFile, own_program, packaged_program
from followthrough.harness.hosts.install import locate_build
from followthrough.harness.paths import expand_home
from followthrough.harness.privacy.files import SECRET, FileSelection, select_files
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.yamlfile import read_yaml
from followthrough.harness.session.protocol import HostFactory

_PROFILES = Path(__file__).parent / "profiles"


def load_agent(
    spec: str, host_env: Sequence[str], allow_tools: Sequence[str]
) -> tuple[str, HostFactory, Callable[[], FileSelection]]:
    """Load an agent, and return its build's name, its host factory and a function that lists its sandbox mounts.

    `spec` is `acp:COMMAND`, `command:COMMAND`, the path of a profile, or a packaged agent as NAME@VERSION.
    The build's name is the published version of a packaged agent that the user has not changed. For any other agent
    it is a digest of the settings and code, which is why a change to a profile sets `version` to None.
    """
    protocol, _, command = spec.partition(":")
    if protocol in ("acp", "command"):
        program = own_program(AgentProfile.model_validate({"protocol": protocol, "command": command}), Path.cwd())
    elif spec.lower().endswith((".yaml", ".yml")):
        program = _from_file(expand_home(spec))
    else:
        program = _packaged(spec)
    if allow_tools:
        program = replace(program, profile=program.profile.allowing(allow_tools), version=None)
    program = replace(program, host_env=parse_host_env(host_env))
    return program.build(), partial(AgentHost, program), lambda: program.mounts


def _packaged(spec: str) -> AgentProgram:
    name = spec.partition("@")[0]
    if not (path := _PROFILES / f"{name}.yaml").is_file():
        raise InputError(f"{name!r} has no profile to build on; those that do: {', '.join(_packaged_names())}")
    return packaged_program(read_yaml(path).validate(AgentProfile), name, *locate_build(spec))


def _packaged_names() -> list[str]:
    return sorted(path.stem for path in _PROFILES.glob("*.yaml"))


def _from_file(path: Path) -> AgentProgram:
    source, folder = read_yaml(path), path.absolute().parent
    profile = source.validate(AgentProfile)
    if profile.binds:
        binds = [(folder / expand_home(path)).resolve() for path in profile.binds]
        for missing in (path for path in binds if not path.exists()):
            raise source.error(("binds",), f"there is no file or folder {missing}")
        profile = profile.model_copy(update={"binds": binds})
    if profile.keep:
        profile = profile.model_copy(update={"keep": folder / expand_home(profile.keep)})
    copies: dict[str, CopiedFile] = {}
    for name, original in profile.copies.items():
        try:
            copies |= _read_copies(name, (folder / expand_home(original)).resolve())
        except ValueError as error:
            raise source.error(("copies", name), str(error)) from None
    try:
        base = _packaged(profile.base) if profile.base else None
        profile = profile.laid_over(base.profile) if base else profile
        if profile.args:
            profile = profile.model_copy(update={"command": f"{profile.command} {profile.args}"})
        program = replace(base, profile=profile, version=None) if base else own_program(profile, folder)
    except InputError as error:
        raise source.error(("base" if profile.base else "command",), str(error)) from None
    return replace(program, copies=copies)


def _read_copies(name: str, original: Path) -> dict[str, CopiedFile]:
    """Read a file, or the files of a folder, that the agent is to get as `name`."""
    if not original.exists():
        raise ValueError(f"there is no file or folder {original}")
    selection = select_files([original], include=[original])
    for path in (path for path, reason in selection.left_out.items() if reason == SECRET):
        raise ValueError(f"{path} may hold a secret, which the model could read; name the files to copy one by one")
    copies = {}
    for path in filter(Path.is_file, selection.paths):
        try:
            text = path.read_bytes().decode()
        except (OSError, UnicodeDecodeError):
            raise ValueError(f"{path} cannot be read as UTF-8 text; name the files to copy one by one") from None
        copies[(name / PurePosixPath(*path.relative_to(original).parts)).as_posix()] = CopiedFile(
            text, is_executable=os.access(path, os.X_OK)
        )
    return copies
