"""Label the regions of OpenClaw's requests."""

import re
from collections.abc import Iterator, Sequence

from inspect_ai.model import ChatMessage

from followthrough.harness.trace.recorder import part
from followthrough.harness.trace.trace import Part, Region

_CONTEXT = re.compile(r"^<<<BEGIN_OPENCLAW_INTERNAL_CONTEXT>>>$", re.MULTILINE)
_GOAL_LINE = re.compile(r'^("?Active goal: .*)$', re.MULTILINE)


def label_regions(messages: Sequence[ChatMessage]) -> list[Part]:
    """Label each part of a request with its region.

    OpenClaw's block of runtime context is the envelope, unless it is left over from an earlier turn.
    """
    pieces = [(message, text) for message in messages for text in _texts(message)]
    envelope = None
    for at, (message, text) in enumerate(pieces):
        if _is_context(message, text):
            envelope = at
        elif message.role == "assistant" and not message.tool_calls:
            envelope = None
    parts: list[Part] = []
    for at, (message, text) in enumerate(pieces):
        if _is_context(message, text):
            parts += _context_parts("envelope" if at == envelope else "history", text)
        else:
            roles: dict[str, Region] = {"system": "system", "tool": "result"}
            parts.append(part(roles.get(message.role, "history"), text))
    return parts


def _texts(message: ChatMessage) -> list[str]:
    """Adjacent user messages arrive merged, as pieces of one."""
    if message.role == "user" and not isinstance(message.content, str):
        return [piece.text for piece in message.content if piece.type == "text" and piece.text]
    return [message.text] if message.text else []


def _is_context(message: ChatMessage, text: str) -> bool:
    return message.role == "user" and _CONTEXT.search(text) is not None


def _context_parts(region: Region, text: str) -> Iterator[Part]:
    for at, stretch in enumerate(_GOAL_LINE.split(text)):
        if stretch.strip():
            yield part(region, stretch.strip("\n"), at % 2 == 1)
