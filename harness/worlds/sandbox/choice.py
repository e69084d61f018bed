"""Which sandbox a run uses. The bare machine is never chosen for the user."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path

from inspect_ai.util import SandboxEnvironment, SandboxEnvironmentSpec, registry_info

from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.worlds.sandbox.bubblewrap_options import bubblewrap_options
from followthrough.harness.worlds.sandbox.limits import MB

_INSTALL = "Install bubblewrap 0.7 or later and python3 (`apt install bubblewrap python3`), and allow user namespaces"
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_APPARMOR_CURE = (
    "AppArmor forbids it user namespaces, as on Ubuntu 24.04. Allow them for bubblewrap with "
    "`sudo apt install apparmor-profiles && sudo apparmor_parser -r /usr/share/apparmor/extra-profiles/"
    "bwrap-userns-restrict`, or for all programs with `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. "
    "Either lasts until a reboot"
)
_NOT_INSTALLED = "bwrap is not installed"

_named: ContextVar[str | None] = ContextVar("named_sandbox", default=None)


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


@contextmanager
def using_sandbox(named: str | None) -> Iterator[None]:
    """Name the sandbox for the sessions that are played outside an Inspect task, as by `validate` and `--dry-run`."""
    token = _named.set(named)
    try:
        yield
    finally:
        _named.reset(token)


def sandbox_outside_task() -> SandboxEnvironmentSpec:
    """Return the sandbox that a run would use, having checked that it works."""
    sandbox = choose_sandbox(_named.get())
    require_working(sandbox)
    return sandbox


def provider_of(sandbox: SandboxEnvironmentSpec) -> type[SandboxEnvironment]:
    return _providers()[sandbox.type]


def require_working(sandbox: SandboxEnvironmentSpec) -> None:
    """Raise `InputError`, with what to install, if this sandbox cannot start here."""
    if sandbox.type == "bwrap" and sys.platform != "linux":
        raise InputError("sandbox scenarios need Docker to be running, or else Linux (or WSL) with bubblewrap")
    if sandbox.type == "local" and sys.platform == "win32":
        raise InputError("the sandbox `local` needs Linux or macOS; on Windows use Docker or WSL")
    if sandbox.type == "bwrap" and (fault := bubblewrap_fault()):
        cure = _APPARMOR_CURE if fault != _NOT_INSTALLED and _apparmor_restricts() else _INSTALL
        raise InputError(
            f"sandbox scenarios need bubblewrap, which does not work here ({fault}). {cure}. "
            "Or start Docker, or choose another of Inspect's sandboxes with --sandbox."
        )
    if sandbox.type == "docker" and not _docker_works():
        raise InputError("the sandbox `docker` needs Docker to be installed and running, and `docker info` fails")


def _apparmor_restricts() -> bool:
    return _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_bytes().strip() == b"1"


@cache
def bubblewrap_fault() -> str | None:
    """Try bubblewrap, and return why it does not work here, or None if it does."""
    if sys.platform != "linux" or not (program := shutil.which("bwrap")):
        return _NOT_INSTALLED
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


def _providers() -> dict[str, type[SandboxEnvironment]]:
    providers: dict[str, type[SandboxEnvironment]] = {}
    kinds = SandboxEnvironment.__subclasses__()
    for kind in kinds:
        kinds += kind.__subclasses__()
        with suppress(ValueError):
            providers.setdefault(registry_info(kind).name.rpartition("/")[2], kind)
    return providers


@cache
def _docker_works() -> bool:
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
