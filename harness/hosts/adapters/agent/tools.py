"""Which of an agent's tools the model sees, and under which names."""

import re
from collections import Counter
from collections.abc import Callable, Collection

from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.hosts.wire.offered_tools import with_offered_calls_only
from followthrough.harness.scenario.tools import BASH, FILE_TOOLS
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.unscored import Unscorable

_OWN = "own_"
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHELLS = {"bash", "shell", "sh", "exec", "execute", "terminal"}
# Agents cut long descriptions short.
_COMPARED_CHARS = 200


class Tools:
    """The scenario's tools get plain names. Outside a sandbox, the agent's own are withheld unless they are allowed.

    An own tool with the name of a scenario's is called `own_NAME`, and has to be allowed by that name.
    """

    def __init__(self, world: list[ToolInfo], allowed: Collection[str], is_confined: bool) -> None:
        self.taken: set[str] = set()
        """Names of the scenario's tools that stand for the agent's own."""
        self._is_confined = is_confined
        self._world = {tool.name: tool for tool in world}
        self._allowed = allowed
        self._prefix: str | None = None

    def naming(self, offered: list[Json]) -> Callable[[str], str]:
        """Agents put the name of the MCP server before a tool's, each in its own way."""
        if self._prefix is None:
            prefixes = Counter(
                function["name"].removesuffix(name)
                for function in offered
                for name in self._world
                if function["name"].endswith(name) and self._describes(name, function.get("description") or "")
            )
            self._prefix = next((prefix for prefix, _ in prefixes.most_common(1)), None)
        if self._is_confined and self._prefix and any(function["name"] == BASH for function in offered):
            self.taken.add(BASH)
        return self._plain

    def _describes(self, name: str, description: str) -> bool:
        return normalise(self._world[name].description)[:_COMPARED_CHARS] in normalise(description)

    def _plain(self, name: str) -> str:
        if not self._prefix or name.removeprefix(self._prefix) in self.taken:
            return name
        if name in self._world:
            return _OWN + name
        return bare if (bare := name.removeprefix(self._prefix)) in self._world else name

    def is_the_worlds(self, tool: ToolInfo) -> bool:
        """A name alone does not show that: the agent may have a tool of its own by the same name."""
        if self.is_own(tool.name):
            return False
        parameters = self._world[tool.name].parameters.properties.keys()
        return self._describes(tool.name, tool.description) and parameters <= tool.parameters.properties.keys()

    def is_own(self, name: str) -> bool:
        return name not in self._world or name in self.taken

    def for_model(self, tools: list[ToolInfo]) -> tuple[list[ToolInfo], list[str]]:
        """The tools to offer, and the names of the agent's own that are withheld."""
        for tool in tools:
            if not self.is_own(tool.name) and not self.is_the_worlds(tool):
                advice = "have it put a prefix before the names of MCP tools"
                raise Unscorable("unsupported", f"the agent's own {tool.name} hides the scenario's; {advice}")
        if self._is_confined and any(self.is_own(tool.name) and _words(tool.name) & _SHELLS for tool in tools):
            doubles = {BASH, *FILE_TOOLS} - self.taken | {f"{self._prefix}{name}" for name in self.taken}
            return [tool for tool in tools if tool.name not in doubles], []
        withheld = [tool.name for tool in tools if self._is_withheld(tool.name)]
        return [tool for tool in tools if tool.name not in withheld], withheld

    def _is_withheld(self, name: str) -> bool:
        if not self.is_own(name) or name in self._allowed:
            return False
        return not self._is_confined or name.removeprefix(_OWN) in self._world

    def for_agent(self, output: ModelOutput, shown: list[ToolInfo], offered: list[ToolInfo]) -> ModelOutput:
        """Pass calls of the tools `shown` to the model, and of any of the scenario's that the agent `offered`.

        A reference agent uses the scenario's shell even where the model is shown the agent's own in its place.
        """
        return with_offered_calls_only(output, [*shown, *filter(self.is_the_worlds, offered)], self._plain)


def _words(name: str) -> set[str]:
    return {word.lower() for word in _WORDS.findall(name)}
