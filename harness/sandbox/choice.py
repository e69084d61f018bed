"""Which sandbox a run uses. The bare machine is never chosen for the user."""

import shutil
import subprocess
import sys
from functools import cache

from followthrough.harness.sandbox.confinement import confinement
from followthrough.harness.sandbox.limits import MB
from followthrough.harness.scenario.errors import InputError

_INSTALL = (
    "On Linux, install bubblewrap 0.7 or later and python3 (`apt install bubblewrap python3`), "
    "and allow user namespaces"
)


def choose_sandbox(named: str | None) -> str:
    if named == "bwrap":
        require_bubblewrap()
    if named:
        return named
    if not (fault := bubblewrap_fault()):
        return "bwrap"
    if _docker_works():
        return "docker"
    raise InputError(
        f"sandbox scenarios need bubblewrap or Docker, and neither works here ({fault}). {_INSTALL}. "
        "Elsewhere, start Docker. `--sandbox NAME` chooses any other Inspect sandbox."
    )


def require_bubblewrap() -> None:
    if fault := bubblewrap_fault():
        raise InputError(f"the sandbox needs bubblewrap, which does not work here ({fault}). {_INSTALL}.")


@cache
def bubblewrap_fault() -> str | None:
    if sys.platform != "linux" or not (program := shutil.which("bwrap")):
        return "bwrap is not installed"
    with confinement(MB) as (options, descriptors):
        tried = subprocess.run(
            [program, *options, "python3", "-I", "-S", "-c", ""],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            env={},
            pass_fds=descriptors,
        )
    return (tried.stderr.strip() or "bwrap failed") if tried.returncode else None


@cache
def _docker_works() -> bool:
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=30).returncode == 0
    except (OSError, subprocess.TimeoutExpired):
        return False
