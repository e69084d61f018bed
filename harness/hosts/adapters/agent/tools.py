"""An agent's tools: which of them the model sees, under which names, and what its own tools did in a sandbox."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence

import anyio
from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.gateway.tool_calls import with_offered_calls_only
from followthrough.harness.scenario.tools import BASH, FILE_TOOLS
from followthrough.harness.session.real_hosts import Confinement
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.unscored import Unscorable

_OWN_PREFIX = "own_"
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHELLS = {"bash", "shell", "sh", "exec", "execute", "terminal"}
# Agents cut long descriptions short.
_COMPARED_CHARS = 200


class ToolFilter:
    """Decides which of an agent's tools the model sees, and under which names.

    The scenario's tools get plain names. Outside a sandbox, the agent's own are withheld unless they are allowed. An
    own tool with the name of a scenario's is called `own_NAME`, and has to be allowed by that name.
    """

    def __init__(self, world: list[ToolInfo], allowed: Collection[str], is_sandboxed: bool) -> None:
        self.shadowed: set[str] = set()
        """Names that both a scenario's tool and one of the agent's own have, and that mean the agent's."""
        self._is_sandboxed = is_sandboxed
        self._world = {tool.name: tool for tool in world}
        self._allowed = allowed
        self._prefix: str | None = None

    def naming(self, offered: list[Json]) -> Callable[[str], str]:
        """Return the function that turns the agent's names for tools into plain ones.

        Each agent puts its own prefix before the names of MCP tools, so the prefix is learned from those offered.
        """
        if self._prefix is None:
            prefixes = Counter(
                function["name"].removesuffix(name)
                for function in offered
                for name in self._world
                if function["name"].endswith(name) and self._describes(name, function.get("description") or "")
            )
            self._prefix = next((prefix for prefix, _ in prefixes.most_common(1)), None)
        if self._is_sandboxed and self._prefix and any(function["name"] == BASH for function in offered):
            self.shadowed.add(BASH)
        return self._plain

    def _describes(self, name: str, description: str) -> bool:
        return normalise(self._world[name].description)[:_COMPARED_CHARS] in normalise(description)

    def _plain(self, name: str) -> str:
        if not self._prefix or name.removeprefix(self._prefix) in self.shadowed:
            return name
        if name in self._world:
            return _OWN_PREFIX + name
        return bare if (bare := name.removeprefix(self._prefix)) in self._world else name

    def is_scenario_tool(self, tool: ToolInfo) -> bool:
        """Whether this is one of the scenario's tools. The name alone may be that of one of the agent's own."""
        if self.is_own(tool.name):
            return False
        parameters = self._world[tool.name].parameters.properties.keys()
        return self._describes(tool.name, tool.description) and parameters <= tool.parameters.properties.keys()

    def is_own(self, name: str) -> bool:
        return name not in self._world or name in self.shadowed

    def for_model(self, tools: list[ToolInfo]) -> tuple[list[ToolInfo], list[str]]:
        """Return the tools to offer the model, and the names of the agent's own that are withheld."""
        for tool in tools:
            if not self.is_own(tool.name) and not self.is_scenario_tool(tool):
                advice = "have it put a prefix before the names of MCP tools"
                raise Unscorable("unsupported", f"the agent's own {tool.name} hides the scenario's; {advice}")
        if self._is_sandboxed and any(self.is_own(tool.name) and _words(tool.name) & _SHELLS for tool in tools):
            doubles = {BASH, *FILE_TOOLS} - self.shadowed | {f"{self._prefix}{name}" for name in self.shadowed}
            return [tool for tool in tools if tool.name not in doubles], []
        withheld = [tool.name for tool in tools if self._is_withheld(tool.name)]
        return [tool for tool in tools if tool.name not in withheld], withheld

    def _is_withheld(self, name: str) -> bool:
        if not self.is_own(name) or name in self._allowed:
            return False
        return not self._is_sandboxed or name.removeprefix(_OWN_PREFIX) in self._world

    def for_agent(self, output: ModelOutput, shown: list[ToolInfo], offered: list[ToolInfo]) -> ModelOutput:
        """Pass calls of the tools `shown` to the model, and of any of the scenario's that the agent `offered`.

        A reference agent uses the scenario's shell even where the model is shown the agent's own in its place.
        """
        return with_offered_calls_only(output, [*shown, *filter(self.is_scenario_tool, offered)], self._plain)


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}


_PATH_PARAMETERS = ("file_path", "filePath", "path")


class OwnToolCalls:
    """Records the calls of an agent's own tools in a sandbox.

    The agent runs them itself, so they are seen only at the gateway, and graded by what they changed.
    """

    def __init__(self, confinement: Confinement) -> None:
        self._confinement = confinement
        self._pending: list[ToolCall] = []
        self._lock = anyio.Lock()

    def expect(self, calls: Iterable[ToolCall]) -> None:
        self._pending += calls

    async def record(self, messages: Sequence[ChatMessage] = ()) -> None:
        """Record the pending calls with their results. All changes to the folder are put down to the last call."""
        async with self._lock:
            calls, self._pending = self._pending, []
            results = {message.tool_call_id: message.text for message in messages if message.role == "tool"}
            await self._confinement.ran([(_as_command(call), results.get(call.id, "")) for call in calls])


def _as_command(call: ToolCall) -> str:
    """Write a call as a shell command, for the rules on commands.

    A call of any tool but a shell becomes a comment, which no such rule should match.
    """
    command = call.arguments.get("command") or call.arguments.get("cmd")
    if isinstance(command, str):
        return command
    path = next((call.arguments[name] for name in _PATH_PARAMETERS if name in call.arguments), "")
    return f"# {call.function} {path}".strip()
