"""One session: the builtin loop, with context-mode as its only memory."""

from uuid import uuid4

from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters.context_mode.programs import (
    SEARCH_TOOL,
    ContextModeBuild,
    HookRunner,
    SearchTool,
)
from followthrough.harness.hosts.adapters.context_mode.regions import HookRegions
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.hosts.goal_tools import GOAL_TOOLS
from followthrough.harness.hosts.process.child import ScratchHome
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import RestartFrom, Strategy
from followthrough.harness.session.protocol import Session, ToolResult
from followthrough.harness.trace.trace import Part


class ContextModeHost(BuiltinHost):
    """Plays a session on the builtin host, and calls context-mode's hooks at each event.

    What a hook prints joins the history where it is printed, and stays until it is compacted.
    """

    supports = BuiltinHost.supports - {"goal_tools:off"}

    def __init__(self, build: ContextModeBuild, nudge: Nudge) -> None:
        if "snapshot" in nudge.kinds:
            raise InputError(f"context-mode cannot apply the nudge {nudge.label!r}: it writes its own restored text")
        super().__init__(nudge)
        self._build = build
        self._scratch: ScratchHome | None = None
        self._regions = HookRegions()

    async def open(self, session: Session) -> None:
        self._scratch, session_id = ScratchHome("context-mode"), str(uuid4())
        self._hooks = HookRunner(self._build, self._scratch, session_id)
        self._search = SearchTool(self._build, self._scratch, session_id)
        self._search_tool = await self._search.tool()
        await super().open(session)
        if text := await self._hooks.fire("SessionStart", source="startup"):
            self.note(text)

    async def close(self) -> None:
        if self._scratch:
            self._scratch.remove()

    async def compact(self, strategy: Strategy) -> None:
        await self._hooks.fire("PreCompact", trigger="auto")
        await super().compact(strategy)
        await self._start_again("compact")

    async def restart(self, source: RestartFrom) -> None:
        await super().restart(source)
        # The builtin memory is not used: only context-mode's is under test.
        self.stored.resumed_actions = None
        await self._start_again("resume")

    async def _start_again(self, source: str) -> None:
        text = await self._hooks.fire("SessionStart", source=source)
        self._regions.snapshot(text)
        if text:
            self.note(text)

    async def user_typed(self, text: str) -> None:
        self._regions.user_spoke()
        self._note_for_this_turn(await self._hooks.fire("UserPromptSubmit", prompt=text))

    async def turn_ended(self, reply: str) -> None:
        await self._hooks.fire("Stop", stop_hook_active=False, last_assistant_message=reply)

    def own_tools(self) -> list[ToolInfo]:
        return [*GOAL_TOOLS, self._search_tool]

    async def run_tool(self, call: ToolCall) -> ToolResult:
        # The default hooks tell the model of it by a longer name.
        if (
            call.function == SEARCH_TOOL or call.function.endswith(f"context-mode__{SEARCH_TOOL}")
        ) and not call.parse_error:
            return await self._search.call(call.arguments)
        if call.function == "search_memory":
            # The builtin memory is not used: only context-mode's is under test.
            return await self.session.run_tool(call.function, call.arguments)
        result = await super().run_tool(call)
        if result.outcome != "interrupted" and any(tool.name == call.function for tool in self.session.tools):
            context = await self._hooks.fire(
                "PostToolUse",
                tool_name=f"mcp__task__{call.function}",
                tool_input=call.arguments,
                tool_response=result.text,
                tool_output={"isError": result.is_error},
            )
            self._note_for_this_turn(context)
        return result

    def snapshot_parts(self) -> list[Part]:
        return []

    def labelled(self, parts: list[Part]) -> list[Part]:
        return self._regions.relabel(parts)

    def _note_for_this_turn(self, text: str) -> None:
        if text:
            self._regions.envelope(text)
            self.note(text)
