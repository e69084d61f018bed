"""Which sandbox a run uses. The bare machine is never chosen for the user."""

import shutil
import subprocess
import sys
from contextlib import suppress
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from inspect_ai.util import SandboxEnvironment, SandboxEnvironmentSpec, registry_info

from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.worlds.sandbox.bubblewrap_options import bubblewrap_options
from followthrough.harness.worlds.sandbox.limits import MB

_INSTALL = (
    "On Linux, install bubblewrap 0.7 or later and python3 (`apt install bubblewrap python3`), "
    "and allow user namespaces"
)


def choose_sandbox(named: str | None) -> SandboxEnvironmentSpec:
    """Return the sandbox that `named` gives as NAME or NAME:CONFIG, or else bubblewrap, or else Docker.

    Where neither works the choice is `bwrap`, which says what to install when a task starts.
    """
    name, _, config = (named or ("docker" if bubblewrap_fault() and _docker_works() else "bwrap")).partition(":")
    if name not in _providers():
        for entry_point in entry_points(group="inspect_ai"):
            entry_point.load()
        if name not in (known := _providers()):
            raise InputError(
                f"{describe_unknown('sandbox', name, sorted(known))} (any other needs its package installed)"
            )
    if name == "docker" and not config:
        config = str(Path(__file__).with_name("compose.yaml"))
    return SandboxEnvironmentSpec(name, config or None)


def require_working(sandbox: SandboxEnvironmentSpec) -> None:
    """Raise `InputError`, with what to install, if this sandbox cannot start here."""
    if sandbox.type == "bwrap" and (fault := bubblewrap_fault()):
        raise InputError(
            f"sandbox scenarios need bubblewrap, which does not work here ({fault}). {_INSTALL}. "
            "Or start Docker, or choose another of Inspect's sandboxes with --sandbox."
        )
    if sandbox.type == "docker" and not _docker_works():
        raise InputError("the sandbox `docker` needs Docker to be installed and running, and `docker info` fails")


def require_bubblewrap() -> None:
    if fault := bubblewrap_fault():
        raise InputError(f"validating or rehearsing a sandbox scenario needs bubblewrap ({fault}). {_INSTALL}.")


@cache
def bubblewrap_fault() -> str | None:
    """Try bubblewrap, and return why it does not work here, or None if it does."""
    if sys.platform != "linux" or not (program := shutil.which("bwrap")):
        return "bwrap is not installed"
    with bubblewrap_options(MB) as (options, descriptors):
        tried = subprocess.run(
            [program, *options, "python3", "-I", "-S", "-c", ""],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={},
            pass_fds=descriptors,
        )
    return (tried.stderr.strip() or "bwrap failed") if tried.returncode else None


def _providers() -> set[str]:
    names, kinds = set(), SandboxEnvironment.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
        with suppress(ValueError):
            names.add(registry_info(kind).name.rpartition("/")[2])
    return names


@cache
def _docker_works() -> bool:
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
