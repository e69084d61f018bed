"""Output that fills an agent's context, as long work would. It is taken out again before any model sees it."""

import re
from typing import Any
from uuid import uuid4

from inspect_ai.model import ChatMessage, ChatMessageAssistant, ChatMessageUser, ModelOutput, ModelUsage
from inspect_ai.tool import ToolCall

from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.trace.trace import CHARS_PER_TOKEN

WORD = "ft-filler"
RESULT_TOKENS = 6000
"""Under the size at which agents cut a result short, or move it to a file."""

_LINE = " ".join([WORD] * 20) + "\n"
_RESULT = _LINE * (RESULT_TOKENS * CHARS_PER_TOKEN // len(_LINE))
_RUN = re.compile(rf"(?:{WORD}(?:-[0-9a-f]{{8}})?(?:\s|\\n)*)+")
_TAGGED = re.compile(r"<([\w-]+)[^>]*>.*?</\1>", re.DOTALL)


def call(usage: int) -> ModelOutput:
    """Every scenario has this tool. Each call differs, since agents watch for loops."""
    name = uuid4().hex[:8]
    plan = [{"step": f"{WORD}-{name}", "status": "completed"}]
    message = ChatMessageAssistant(content="", tool_calls=[ToolCall(f"call_{name}", PLAN_TOOL, {"plan": plan})])
    return with_usage(ModelOutput.from_message(message, "tool_calls"), usage)


def last_word(usage: int = 0) -> ModelOutput:
    return with_usage(ModelOutput.from_content("none", WORD), usage)


def with_usage(output: ModelOutput, input_tokens: int) -> ModelOutput:
    written = len(output.message.text) // CHARS_PER_TOKEN + 1
    output.usage = ModelUsage(input_tokens=input_tokens, output_tokens=written, total_tokens=input_tokens + written)
    return output


def result(arguments: dict[str, Any], is_long: bool) -> str | None:
    """What a call with these arguments returns, if it is one of ours."""
    return (_RESULT if is_long else WORD) if _is_ours(arguments) else None


def _is_ours(arguments: dict[str, Any]) -> bool:
    return "plan" in arguments and WORD in str(arguments["plan"])


def removed(messages: list[ChatMessage]) -> list[ChatMessage]:
    kept: list[ChatMessage] = []
    ours: set[str | None] = set()
    for message in messages:
        if message.role == "assistant" and any(_is_ours(made.arguments) for made in message.tool_calls or []):
            ours.update(made.id for made in message.tool_calls or [])
        elif message.role == "tool" and message.tool_call_id in ours:
            # An agent may append its reminders to whichever result stands last.
            if added := "\n".join(match[0] for match in _TAGGED.finditer(message.text) if WORD not in match[0]):
                kept.append(ChatMessageUser(id=message.id, content=added))
        elif WORD not in message.text:
            kept.append(message)
        elif (text := _RUN.sub("", message.text).strip()) or message.role == "tool":
            kept.append(message.model_copy(update={"content": text}))
    return kept
