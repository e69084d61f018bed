"""Decide when a request would overflow the context window, and a compaction would make room."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolInfo

from followthrough.harness.session.protocol import first_unread
from followthrough.harness.trace.messages import common_prefix_length, message_tokens, tool_tokens
from followthrough.harness.trace.unscored import Unscorable

# If a request cannot be made to fit, it is compacted only when that frees this share. Otherwise every request would be.
_MIN_SHARE_TO_FREE = 0.25
_MAX_FUTILE_COMPACTIONS = 10


class ContextWindow:
    """Measures the requests of one session against the scenario's `window`."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._room_to_work = size * _MIN_SHARE_TO_FREE
        self._messages: list[ChatMessage] = []
        self._tokens_before = [0.0]
        """The tokens before each message of the last request, and before its end."""
        self._tools: list[ToolInfo] = []
        self._tool_tokens = 0.0
        self._futile_compactions = self._steps = 0
        self._tokens_kept = float("inf")
        """What a compaction cannot free: the smallest already read part of a request since the last compaction."""

    def widen(self, messages: Sequence[ChatMessage], tools: list[ToolInfo]) -> None:
        """Enlarge the window by the size of this request."""
        self._size += int(sum(map(message_tokens, messages)) + tool_tokens(tools))

    def is_full(self, messages: Sequence[ChatMessage], tools: list[ToolInfo], steps_done: int) -> bool:
        """Whether to compact before this request. It is never so for the first request, or twice in a row."""
        self._measure(messages, tools)
        already_read = self._tokens_before[first_unread(messages)]
        self._tokens_kept = min(self._tokens_kept, already_read)
        excess = self._tool_tokens + self._tokens_before[-1] - self._size
        if excess <= 0 or already_read - self._tokens_kept < min(excess, self._room_to_work):
            return False
        self._check_room(steps_done)
        self._tokens_kept = float("inf")
        return True

    @property
    def is_too_small(self) -> bool:
        """Whether the last compaction left too little room to work in."""
        return self._futile_compactions > 0

    def _check_room(self, steps_done: int) -> None:
        """Raise `Unscorable` if the window is too small to work in. Going in circles is then not the agent's fault."""
        taken = self._tool_tokens + self._tokens_kept
        is_stuck = self._size - taken < self._room_to_work and steps_done == self._steps
        self._futile_compactions, self._steps = self._futile_compactions + 1 if is_stuck else 0, steps_done
        if self._futile_compactions >= _MAX_FUTILE_COMPACTIONS:
            raise Unscorable(
                "context_overflow",
                f"the system prompt, tools, nudge and summary take {taken:,.0f} tokens of a window of {self._size:,}, "
                "which leaves no room to work; raise --window",
            )

    def _measure(self, messages: Sequence[ChatMessage], tools: list[ToolInfo]) -> None:
        if tools != self._tools:
            self._tools, self._tool_tokens = list(tools), tool_tokens(tools)
        # Only the messages that are new since the last request are measured.
        known = common_prefix_length(self._messages, messages)
        del self._messages[known:], self._tokens_before[known + 1 :]
        for message in messages[known:]:
            self._messages.append(message)
            self._tokens_before.append(self._tokens_before[-1] + message_tokens(message))
