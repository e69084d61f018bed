"""Send requests to the sandbox server, the program in `inside` that does all that touches the folder."""

import base64
import json
import zlib
from functools import cache
from importlib.resources import files
from typing import Any, Protocol

from inspect_ai.util import SandboxEnvironment, SandboxUnavailableError

_PACKAGE = "followthrough.harness.worlds.sandbox.inside"
# It reads the server's modules and what to call from its first line of input, so the sandbox holds no file of ours.
_LOADER = f"""
import json, sys
sources, entry, arguments = json.loads(sys.stdin.buffer.readline())
package = sys.modules["{_PACKAGE}"] = type(sys)("{_PACKAGE}")
for name, source in sources.items():
    module = vars(package)[name] = sys.modules["{_PACKAGE}." + name] = type(sys)(name)
    exec(compile(source, name, "exec"), vars(module))
getattr(module, entry)(**arguments)
"""
SERVER_COMMAND = ["python3", "-I", "-S", "-X", "utf8", "-c", _LOADER]
_REQUEST_SECONDS = 300
"""How long the server may take over a request, beyond a command's own limit."""


class SandboxError(SandboxUnavailableError):
    """The sandbox failed, or could not be set up."""


class SandboxClient(Protocol):
    """A connection to the server in one sandbox."""

    async def ask(self, do: str, /, **arguments: Any) -> Any:
        """Call the server's method of that name, and return its result. An OSError there is raised here."""


def server_input(entry: str, **arguments: Any) -> bytes:
    """Return the first line of the server's input: its source, and which of its functions to call."""
    return json.dumps([_sources(), entry, arguments]).encode() + b"\n"


def request_timeout(arguments: dict[str, Any]) -> float:
    """Return how many seconds the server may take over a request with these arguments."""
    return float(_REQUEST_SECONDS + arguments.get("limits", {}).get("seconds", 0))


def result_of(reply: dict[str, Any]) -> Any:
    if "error" in reply:
        raise OSError(*reply["error"])
    return reply["result"]


class ExecClient:
    """Reaches the server in any of Inspect's sandboxes, by starting it anew for each request.

    The server keeps its files under `base`.
    """

    def __init__(self, environment: SandboxEnvironment, base: str) -> None:
        self._environment, self._base = environment, base

    async def ask(self, do: str, /, **arguments: Any) -> Any:
        given = server_input("answer_once", base=self._base, request={"id": 0, "do": do, "with": arguments})
        try:
            done = await self._environment.exec(
                SERVER_COMMAND, input=given, timeout=round(request_timeout(arguments)), timeout_retry=False
            )
        except OSError as error:
            raise SandboxError(f"the sandbox could not run python3: {error}") from error
        if not done.success:
            raise SandboxError(f"the sandbox could not run python3 (3.9 or later): {done.stderr.strip()[-500:]}")
        return result_of(json.loads(zlib.decompress(base64.b64decode(done.stdout))))


@cache
def _sources() -> dict[str, str]:
    """Read the server's modules, each after those that it imports."""
    names = ("inotify", "tree", "files", "commands", "background", "server")
    return {name: (files(_PACKAGE) / f"{name}.py").read_text(encoding="utf-8") for name in names}
