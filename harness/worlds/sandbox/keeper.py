"""How the harness reaches the keeper, the program in `inside`."""

import base64
import json
import zlib
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

from inspect_ai.util import SandboxEnvironment, SandboxUnavailableError

_PACKAGE = "followthrough.harness.worlds.sandbox.inside"
# It reads the keeper's modules and what to call from its first line of input, so the sandbox holds no file of ours.
_LOADER = f"""
import json, sys
sources, entry, arguments = json.loads(sys.stdin.buffer.readline())
package = sys.modules["{_PACKAGE}"] = type(sys)("{_PACKAGE}")
for name, source in sources.items():
    module = vars(package)[name] = sys.modules["{_PACKAGE}." + name] = type(sys)(name)
    exec(compile(source, name, "exec"), vars(module))
getattr(module, entry)(**arguments)
"""
KEEPER_COMMAND = ["python3", "-I", "-S", "-X", "utf8", "-c", _LOADER]
PATIENCE_SECONDS = 300
"""How long the keeper may take over a request, beyond a command's own limit."""


class SandboxError(SandboxUnavailableError):
    """The sandbox failed, or could not be set up."""


class Keeper(Protocol):
    async def ask(self, do: str, /, **arguments: Any) -> Any:
        """Call the keeper's method of that name. An OSError there is raised here."""


def keeper_input(entry: str, **arguments: Any) -> bytes:
    return json.dumps([_sources(), entry, arguments]).encode() + b"\n"


def patience(arguments: dict[str, Any]) -> float:
    return float(PATIENCE_SECONDS + arguments.get("limits", {}).get("seconds", 0))


def result_of(reply: dict[str, Any]) -> Any:
    if "error" in reply:
        raise OSError(*reply["error"])
    return reply["result"]


class VisitingKeeper:
    """Works with any provider: the keeper is started for each request, and keeps its files under `base`."""

    def __init__(self, environment: SandboxEnvironment, base: str) -> None:
        self._environment, self._base = environment, base

    async def ask(self, do: str, /, **arguments: Any) -> Any:
        given = keeper_input("answer_once", base=self._base, request={"id": 0, "do": do, "with": arguments})
        try:
            done = await self._environment.exec(
                KEEPER_COMMAND, input=given, timeout=round(patience(arguments)), timeout_retry=False
            )
        except OSError as error:
            raise SandboxError(f"the sandbox could not run python3: {error}") from error
        if not done.success:
            raise SandboxError(f"the sandbox could not run python3 (3.9 or later): {done.stderr.strip()[-500:]}")
        return result_of(json.loads(zlib.decompress(base64.b64decode(done.stdout))))


@cache
def _sources() -> dict[str, str]:
    """Each comes after those that it imports."""
    names = ("stirring", "tree", "files", "commands", "residents", "serve")
    return {name: (files(_PACKAGE) / f"{name}.py").read_text(encoding="utf-8") for name in names}
