"""Which of an agent's tools the model sees, and under which names."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace

from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolInfo

from followthrough.harness.record.unscored import Unscorable
from followthrough.harness.scenario.tools import BASH, FILE_TOOLS, PLAN_TOOL

_OWN = "own_"
_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHELLS = {"bash", "shell", "sh", "exec", "execute", "terminal"}
_RUNS = _SHELLS | {"command", "cmd", "script", "python", "repl"}
_PROGRAM_PARAMETERS = {"command", "commands", "cmd", "script", "code"}
_REACHES = {"file", "files", "filename", "path", "paths", "dir", "directory", "folder", "patch", "glob", "grep", "ls"}
_REACHES |= {"url", "web", "browser", "computer", "worktree", "cron"}


class Tools:
    """The scenario's tools get plain names. The agent's own are withheld if they would act on this machine."""

    def __init__(self, world: list[ToolInfo], allowed: Collection[str], is_confined: bool) -> None:
        self.taken: set[str] = set()
        """Names of the scenario's tools that stand for the agent's own."""
        self._is_confined = is_confined
        self._world = {tool.name: tool for tool in world}
        self._allowed = allowed
        self._prefix: str | None = None

    def naming(self, offered: list[str]) -> Callable[[str], str]:
        """Agents put the name of the MCP server before a tool's, each in its own way."""
        prefixes = [name.removesuffix(PLAN_TOOL) for name in offered if name.endswith(PLAN_TOOL)]
        self._prefix = next((one for one in prefixes if all(one + n in offered for n in self._world)), self._prefix)
        if self._is_confined and self._prefix and BASH in offered:
            self.taken.add(BASH)
        return self._plain

    def _plain(self, name: str) -> str:
        if not self._prefix or name.removeprefix(self._prefix) in self.taken:
            return name
        if name in self._world:
            return _OWN + name
        return bare if (bare := name.removeprefix(self._prefix)) in self._world else name

    def are_the_worlds(self, tools: list[ToolInfo]) -> bool:
        return any(tool.name in self._world for tool in tools)

    def is_own(self, name: str) -> bool:
        return name not in self._world or name in self.taken

    def for_model(self, tools: list[ToolInfo]) -> list[ToolInfo]:
        for tool in tools:
            if not self.is_own(tool.name) and self._world[tool.name].description[:20] not in tool.description:
                advice = "have it put a prefix before the names of MCP tools"
                raise Unscorable("unsupported", f"the agent's own {tool.name} hides the scenario's; {advice}")
        if self._is_confined and any(self.is_own(tool.name) and _words(tool.name) & _SHELLS for tool in tools):
            doubles = {BASH, *FILE_TOOLS} - self.taken | {f"{self._prefix}{name}" for name in self.taken}
            return [tool for tool in tools if tool.name not in doubles]
        return [tool for tool in tools if not self._is_withheld(tool)]

    def _is_withheld(self, tool: ToolInfo) -> bool:
        if not self.is_own(tool.name) or tool.name in self._allowed:
            return False
        return tool.name.startswith(_OWN) or _runs_programs(tool) or _reaches_out(tool)

    def for_agent(self, output: ModelOutput, shown: list[ToolInfo]) -> ModelOutput:
        """A system prompt may name a withheld tool, and the agent would run a call of it."""
        names, calls = {*self._world, *(tool.name for tool in shown)}, output.message.tool_calls or []
        if all(call.function in names for call in calls):
            return output
        output = output.model_copy(deep=True)
        output.message.tool_calls = [
            call if call.function in names else replace(call, function=self._unshown(call.function, names))
            for call in calls
        ]
        return output

    def _unshown(self, name: str, shown: set[str]) -> str:
        return plain if (plain := self._plain(name)) in shown else f"unavailable_{name}"[:64]


def _runs_programs(tool: ToolInfo) -> bool:
    return bool(_words(tool.name) & _RUNS or _PROGRAM_PARAMETERS & tool.parameters.properties.keys())


def _reaches_out(tool: ToolInfo) -> bool:
    return bool(_words(tool.name, *tool.parameters.required) & _REACHES)


def _words(*names: str) -> set[str]:
    return {word.lower() for name in names for word in _WORDS.findall(name)}
