"""Measure and compare chat messages.

Sizes are estimated with no tokeniser, so that every model fills a context window at the same point.
"""

import json
from collections.abc import Iterable, Sequence

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolInfo

from followthrough.harness.trace.trace import CHARS_PER_TOKEN

# Chat formats wrap each message in a role and delimiters.
_TOKENS_PER_MESSAGE = 4


def text_tokens(text: str) -> float:
    """Estimate the tokens of a text."""
    # Counted in bytes, since scripts with several bytes to a character also take more tokens.
    return len(text.encode(errors="replace")) / CHARS_PER_TOKEN


def message_tokens(message: ChatMessage) -> float:
    """Estimate the tokens of a message, without its thinking, which most providers drop from a history."""
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    text = message.text or (message.error.message if message.role == "tool" and message.error else "")
    text += "".join(call.function + json.dumps(call.arguments, ensure_ascii=False) for call in calls)
    return text_tokens(text) + _TOKENS_PER_MESSAGE * (1 + len(calls))


def tool_tokens(tools: Iterable[ToolInfo]) -> float:
    """Estimate the tokens of the tools' definitions."""
    return sum(text_tokens(tool.model_dump_json(exclude_none=True)) for tool in tools)


def common_prefix_length(before: Sequence[ChatMessage], after: Sequence[ChatMessage]) -> int:
    """Count the messages at the start of two requests that a provider would see as the same."""
    for at, (old, new) in enumerate(zip(before, after, strict=False)):
        if old is not new and _sent(old) != _sent(new):
            return at
    return min(len(before), len(after))


def _sent(message: ChatMessage) -> tuple[object, ...]:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    return message.role, message.text, [(call.id, call.function, call.arguments) for call in calls]
