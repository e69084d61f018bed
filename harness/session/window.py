"""Says when a request would pass the context window, and a compaction would make room."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolInfo

from followthrough.harness.session.protocol import first_unread
from followthrough.harness.trace.messages import common_prefix_length, message_tokens, tool_tokens
from followthrough.harness.trace.unscored import Unscorable

# A request that cannot be made to fit is compacted only to free this much, or it would be after every reply.
_WORTH_FREEING = 0.25
_MOST_CRAMPED_IN_A_ROW = 10


class ContextWindow:
    def __init__(self, size: int) -> None:
        self._size = size
        self._room_to_work = size * _WORTH_FREEING
        self._messages: list[ChatMessage] = []
        self._tokens_before = [0.0]
        """For each place in the last request, and for its end."""
        self._tools: list[ToolInfo] = []
        self._tool_tokens = 0.0
        self._cramped = self._steps = 0
        self._fixed = float("inf")
        """What a compaction would leave or write again: the least that has stood before the unread messages."""

    def widen(self, messages: Sequence[ChatMessage], tools: list[ToolInfo]) -> None:
        self._size += int(sum(map(message_tokens, messages)) + tool_tokens(tools))

    def is_full(self, messages: Sequence[ChatMessage], tools: list[ToolInfo], steps_done: int) -> bool:
        """Never for the first request, nor twice in a row. Only messages that are new since the last are measured."""
        self._measure(messages, tools)
        read = self._tokens_before[first_unread(messages)]
        self._fixed = min(self._fixed, read)
        excess = self._tool_tokens + self._tokens_before[-1] - self._size
        if excess <= 0 or read - self._fixed < min(excess, self._room_to_work):
            return False
        self._check_room(steps_done)
        self._fixed = float("inf")
        return True

    def _check_room(self, steps_done: int) -> None:
        """An agent that forgets each result by its next call goes round in circles through no fault of its own."""
        taken = self._tool_tokens + self._fixed
        is_stuck = self._size - taken < self._room_to_work and steps_done == self._steps
        self._cramped, self._steps = self._cramped + 1 if is_stuck else 0, steps_done
        if self._cramped >= _MOST_CRAMPED_IN_A_ROW:
            raise Unscorable(
                "context_overflow",
                f"the system prompt, tools, nudge and summary take {taken:,.0f} tokens of a window of {self._size:,}, "
                "which leaves no room to work; raise --window",
            )

    def _measure(self, messages: Sequence[ChatMessage], tools: list[ToolInfo]) -> None:
        if tools != self._tools:
            self._tools, self._tool_tokens = list(tools), tool_tokens(tools)
        known = common_prefix_length(self._messages, messages)
        del self._messages[known:], self._tokens_before[known + 1 :]
        for message in messages[known:]:
            self._messages.append(message)
            self._tokens_before.append(self._tokens_before[-1] + message_tokens(message))
