"""Control a reply's tool calls on their way through a host: which may run, and in what order."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import anyio
from inspect_ai.model import ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.session.protocol import Session, ToolResult

UNAVAILABLE = "unavailable_tool"


def with_offered_calls_only(
    output: ModelOutput, offered: Sequence[ToolInfo], plain_name: Callable[[str], str]
) -> ModelOutput:
    """Replace each call of a tool that was not offered with a call of no tool, which the host answers with an error.

    A system prompt may name a withheld tool, and the host would run it. Neither the name nor the arguments are
    passed on, since some hosts run the tool with the nearest name. `plain_name` undoes the host's prefix, for a
    model that calls an offered tool by the name in the system prompt.
    """
    names, calls = {tool.name for tool in offered}, output.message.tool_calls or []
    if all(call.function in names for call in calls):
        return output
    output = output.model_copy(deep=True)
    copied = output.message.tool_calls or []
    for index, call in enumerate(copied):
        if call.function not in names:
            call.function = plain_name(call.function)
        if call.function not in names:
            copied[index] = ToolCall(call.id, UNAVAILABLE, {})
    return output


# Only a call that the host refuses by itself, as for a missing argument, takes this long to arrive.
_ARRIVAL_WAIT = 5


@dataclass
class _ExpectedCall:
    call: ToolCall
    arrived: asyncio.Event = field(default_factory=asyncio.Event)
    ran: asyncio.Event = field(default_factory=asyncio.Event)


class CallOrder:
    """Runs a reply's calls in the order in which the model wrote them.

    Real hosts start them together, and their race must not decide which call is cut off or breaks a rule.
    """

    def __init__(self) -> None:
        self._expected: list[_ExpectedCall] = []

    def expect(self, reply: ModelOutput, tools: list[ToolInfo]) -> None:
        names = {tool.name for tool in tools}
        calls = reply.message.tool_calls or []
        self._expected = [_ExpectedCall(call) for call in calls if call.function in names and not call.parse_error]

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
