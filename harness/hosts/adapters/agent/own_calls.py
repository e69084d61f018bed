"""In a sandbox the agent runs tools of its own. They are seen at the gateway, and graded by what they changed."""

from collections.abc import Iterable, Sequence

import anyio
from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolCall

from followthrough.harness.hosts.protocol import Confinement

_PATH_PARAMETERS = ("file_path", "filePath", "path")


class OwnCalls:
    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._pending: list[ToolCall] = []
        self._lock = anyio.Lock()

    def expect(self, calls: Iterable[ToolCall]) -> None:
        self._pending += calls

    async def record(self, messages: Sequence[ChatMessage] = ()) -> None:
        """Look at the folder. A reply's calls run unwatched, so what changed goes to the last of them."""
        async with self._lock:
            calls, self._pending = self._pending, []
            results = {message.tool_call_id: message.text for message in messages if message.role == "tool"}
            await self._confinement.ran([(_as_command(call), results.get(call.id, "")) for call in calls])


def _as_command(call: ToolCall) -> str:
    """Rules on commands hold for any shell. Another tool stands as a comment, which no such rule should match."""
    command = call.arguments.get("command") or call.arguments.get("cmd")
    if isinstance(command, str):
        return command
    path = next((call.arguments[name] for name in _PATH_PARAMETERS if name in call.arguments), "")
    return f"# {call.function} {path}".strip()
