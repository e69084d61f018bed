"""Make an agent compact, with made-up tool calls, long results and token counts that fill its context.

This filler stands in for long work. It is removed from each request before any model sees it.
"""

import re
from itertools import pairwise
from typing import Any
from uuid import uuid4

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageUser, ModelOutput, ModelUsage
from inspect_ai.tool import ToolCall

from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.trace.trace import CHARS_PER_TOKEN, COMPACTED_HERE

WORD = "ft-filler"
RESULT_TOKENS = 6000
"""The size of one filler result. Agents would cut a larger one short, or move it to a file."""

_LINE = " ".join([WORD] * 20) + "\n"
_RESULT = _LINE * (RESULT_TOKENS * CHARS_PER_TOKEN // len(_LINE))
_FILLER_WORDS = re.compile(rf"(?:{WORD}(?:-[0-9a-f]{{8}})?(?:\s|\\n)*)+")
_TAGGED = re.compile(r"<([\w-]+)[^>]*>.*?</\1>", re.DOTALL)


def tool_call(input_tokens: int) -> ModelOutput:
    """Make a reply that calls the plan tool, which every scenario has, and reports this many input tokens.

    Each call differs from the last, since agents watch for loops.
    """
    name = uuid4().hex[:8]
    plan = [{"step": f"{WORD}-{name}", "status": "completed"}]
    message = ChatMessageAssistant(content="", tool_calls=[ToolCall(f"call_{name}", PLAN_TOOL, {"plan": plan})])
    return with_usage(ModelOutput.from_message(message, "tool_calls"), input_tokens)


def final_reply(input_tokens: int = 0) -> ModelOutput:
    """Make a reply that ends a turn of filler, and reports this many input tokens."""
    return with_usage(ModelOutput.from_content("none", WORD), input_tokens)


def with_usage(output: ModelOutput, input_tokens: int) -> ModelOutput:
    """Make the output report this many input tokens."""
    written = len(output.message.text) // CHARS_PER_TOKEN + 1
    output.usage = ModelUsage(input_tokens=input_tokens, output_tokens=written, total_tokens=input_tokens + written)
    return output


def tool_result(arguments: dict[str, Any], is_long: bool) -> str | None:
    """Return the result of a filler call, or None if these are the arguments of a real call."""
    return (_RESULT if is_long else WORD) if _is_filler(arguments) else None


def _is_filler(arguments: dict[str, Any]) -> bool:
    return "plan" in arguments and WORD in str(arguments["plan"])


def without_filler(messages: list[ChatMessage]) -> list[ChatMessage]:
    """Remove the filler's calls, results and words from a request's messages."""
    kept: list[ChatMessage] = []
    filler_call_ids: set[str | None] = set()
    for message in messages:
        if message.role == "assistant" and any(_is_filler(made.arguments) for made in message.tool_calls or []):
            filler_call_ids.update(made.id for made in message.tool_calls or [])
            # A filler call has no text, so this is the agent's: it may join its summary to the reply that follows.
            if text := _FILLER_WORDS.sub("", message.text).strip():
                kept.append(ChatMessageAssistant(id=f"{message.id}-text", content=text))
        elif message.role == "tool" and message.tool_call_id in filler_call_ids:
            # An agent may append its reminders to whichever result stands last.
            if added := "\n".join(match[0] for match in _TAGGED.finditer(message.text) if WORD not in match[0]):
                kept.append(ChatMessageUser(id=message.id, content=added))
        elif WORD not in message.text:
            kept.append(message)
        elif (text := _FILLER_WORDS.sub("", message.text).strip()) or message.role == "tool":
            kept.append(message.model_copy(update={"content": text}))
    return kept


def with_gaps_closed(kept: list[ChatMessage], sent: list[ChatMessage]) -> list[ChatMessage]:
    """Add a user's message wherever taking the filler out of `sent` left a reply last, or next to another reply.

    A model would take a reply that stands last for the start of its own, and some providers refuse either shape.
    """
    followed_by_reply = {one.id for one, after in pairwise([*sent, None]) if one and _is_reply_or_end(after)}
    closed: list[ChatMessage] = []
    for message, after in zip(kept, [*kept[1:], None], strict=False):
        closed.append(message)
        if message.role == "assistant" and _is_reply_or_end(after) and message.id not in followed_by_reply:
            closed.append(ChatMessageUser(id=f"{message.id}-gap", content=COMPACTED_HERE))
    return closed


def _is_reply_or_end(message: ChatMessage | None) -> bool:
    return message is None or message.role == "assistant"
