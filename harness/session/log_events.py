"""Write tool calls and disruptions to Inspect's log as its own events, in their order, for `inspect view`.

Inspect's one public way to log a tool event is to run a tool. So each finished call is run again on an echo of its
result, before the next model call. That costs about half as much CPU as a model call, so it is done only on request.
Graders read the trace, never these events.
"""

from collections.abc import Sequence
from contextvars import ContextVar
from functools import lru_cache
from typing import Any

import anyio
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessage, ChatMessageAssistant, execute_tools
from inspect_ai.tool import ToolCall, ToolDef, ToolError, ToolParams

from followthrough.harness.session.disruptions import describe_disruption
from followthrough.harness.session.script import narration
from followthrough.harness.trace.trace import Call, Cue, Disruption, Trace

_NO_RESULT = "(The host showed the model no result.)"

_outcome: ContextVar[tuple[str, bool]] = ContextVar("followthrough_tool_outcome")


class LogEventWriter:
    """Copies the trace's new events to Inspect's transcript."""

    def __init__(self, trace: Trace, tool_events: bool) -> None:
        self._trace = trace
        self._tool_events = tool_events
        self._logged = 0
        self._turn = 0
        self._asked: list[ToolCall] = []
        """The calls of the last reply that have no event yet."""

    def expect(self, calls: Sequence[ToolCall]) -> None:
        """Note the calls of a reply, so that their events get the model's ids."""
        self._asked = list(calls) if self._tool_events else []

    async def catch_up(self, messages: Sequence[ChatMessage] = ()) -> None:
        """Log what has happened since the last time. The results of the host's own tools come from `messages`."""
        events, asked = enumerate(self._trace.events[self._logged :], self._logged), self._asked
        self._logged, self._asked = len(self._trace.events), []
        for index, event in events:
            if self._tool_events and isinstance(event, Call) and not event.host_tool:
                call = ToolCall(f"host_{index}", event.tool, event.args)
                if (at := next((n for n, one in enumerate(asked) if one.function == event.tool), None)) is not None:
                    await _log_host_calls(asked[:at], messages)
                    call, asked = ToolCall(asked[at].id, event.tool, event.args), asked[at + 1 :]
                await _log_call(call, event.result, event.outcome in ("failed", "invalid"))
            elif isinstance(event, Cue | Disruption) and (note := self._note(event)):
                # The world can change between two calls of one reply.
                if not (isinstance(event, Cue) and event.mid_turn and event.text is None):
                    await _log_host_calls(asked, messages)
                    asked = []
                transcript().info(note, source="followthrough")
        await _log_host_calls(asked, messages)

    def _note(self, event: Cue | Disruption) -> str | None:
        if isinstance(event, Disruption):
            return f"Disruption in turn {self._turn}: {describe_disruption(event)}"
        self._turn = event.turn
        words = narration(self._trace.scenario.script[event.entry])
        if not words and event.mid_turn and event.text is not None:
            words = "the user cuts in"
        return words and f"In turn {self._turn}: {words}"


async def _log_host_calls(calls: Sequence[ToolCall], messages: Sequence[ChatMessage]) -> None:
    for call in calls:
        answers = (m for m in reversed(messages) if m.role == "tool" and m.tool_call_id == call.id)
        answer = next(answers, None)
        error = answer.error if answer else None
        result = error.message if error else answer.text if answer else _NO_RESULT
        await _log_call(call, result, error is not None)


async def _log_call(call: ToolCall, result: str, is_error: bool) -> None:
    _outcome.set((result, is_error))
    # A call that has happened is logged even if its turn is being cancelled.
    with anyio.CancelScope(shield=True):
        await execute_tools([ChatMessageAssistant(content="", tool_calls=[call], id=call.id)], [_echo(call.function)])


@lru_cache(maxsize=1024)
def _echo(name: str) -> ToolDef:
    async def echo(**kwargs: Any) -> str:
        result, is_error = _outcome.get()
        if is_error:
            raise ToolError(result)
        return result

    return ToolDef(echo, name=name or "?", description="An echo.", parameters=ToolParams(additionalProperties=True))
