"""Runs a reply's calls in the order in which the model wrote them."""

import asyncio
from dataclasses import dataclass, field
from typing import Any

import anyio
from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.hosts.protocol import Session, ToolResult

# Only a call that the host refuses by itself, as for a missing argument, takes this long to arrive.
_ARRIVAL_WAIT = 5


@dataclass
class _Expected:
    call: ToolCall
    arrived: asyncio.Event = field(default_factory=asyncio.Event)
    ran: asyncio.Event = field(default_factory=asyncio.Event)


class CallOrder:
    """Real hosts start a reply's calls together. Their race must not decide which is cut off, or breaks a rule."""

    def __init__(self) -> None:
        self._expected: list[_Expected] = []

    def expect(self, reply: ModelOutput, tools: list[ToolInfo]) -> None:
        names = {tool.name for tool in tools}
        calls = reply.message.tool_calls or []
        self._expected = [_Expected(call) for call in calls if call.function in names and not call.parse_error]

    async def call_tool(self, session: Session, name: str, arguments: dict[str, Any]) -> ToolResult:
        named = [one for one in self._expected if one.call.function == name and not one.arrived.is_set()]
        if not named:
            return await session.run_tool(name, arguments)
        # A host may have converted the arguments to their declared types.
        this = next((one for one in named if one.call.arguments == arguments), named[0])
        this.arrived.set()
        earlier = self._expected[: self._expected.index(this)]
        try:
            with anyio.move_on_after(_ARRIVAL_WAIT):
                for one in earlier:
                    await one.arrived.wait()
            for one in earlier:
                if one.arrived.is_set():
                    await one.ran.wait()
            return await session.run_tool(name, arguments)
        finally:
            this.ran.set()
