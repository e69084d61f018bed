"""How much of a request repeats the one before, as a provider sees the two."""

from collections.abc import Sequence

from inspect_ai.model import ChatMessage


def shared_start(before: Sequence[ChatMessage], after: Sequence[ChatMessage]) -> int:
    """How many messages the two begin with alike."""
    for at, (old, new) in enumerate(zip(before, after, strict=False)):
        if old is not new and _sent(old) != _sent(new):
            return at
    return min(len(before), len(after))


def _sent(message: ChatMessage) -> tuple[object, ...]:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    return message.role, message.text, [(call.id, call.function, call.arguments) for call in calls]
