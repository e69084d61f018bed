"""What the modules for the four APIs have in common. "Wire" means the JSON that a host or a provider sends."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from inspect_ai.model import (
    ChatCompletionChoice,
    ChatMessage,
    ChatMessageAssistant,
    Content,
    ContentDocument,
    ContentImage,
    ContentReasoning,
    ContentText,
    ModelOutput,
    ModelUsage,
    StopReason,
)
from inspect_ai.tool import ToolCall

from followthrough.harness.hosts.gateway.request import Json, ToolNames
from followthrough.harness.models.model_call import BrokenReply

FROM_WIRE = "read by the gateway"
"""Marks reasoning that is only for the log. Inspect's providers could not send it back."""

Rename = Callable[[str], str | None]
"""Gives the name under which the model is offered a host's tool, or None if it is withheld."""

_LASTING_FAULTS = ("invalid", "context_length", "policy", "too_large")


class Piece(NamedTuple):
    """The part of a request's history that holds one message."""

    entry: int
    """Which entry of the history it is from. In some APIs, one entry holds several messages."""
    wire: list[Json]


class Api(Protocol):
    """One model API, as a module."""

    @property
    def NAME(self) -> str: ...

    @property
    def SETTINGS(self) -> Mapping[str, Sequence[str]]:
        """For each field of Inspect's `GenerateConfig`, the dotted paths at which a request may hold it."""

    @property
    def OTHER_FIELDS(self) -> Sequence[str]:
        """The paths, apart from `SETTINGS`, that are translated for another API or mean nothing to a model."""

    def offered_tools(self, body: Json) -> list[Json]:
        """List a request's tools, each with `name`, and perhaps `description`, `parameters`, `strict` or `built_in`."""

    def with_tools(self, body: Json, rename: Rename, may_force: bool) -> Json:
        """Rename and withhold a request's tools. Unless it `may_force` a call, the model is left to choose."""

    def special_settings(self, body: Json) -> Json:
        """Read the settings that are no plain value, such as `tool_choice` and `response_schema`."""

    def split(self, body: Json, plain: Callable[[str], str]) -> list[Piece]:
        """Split a request's system prompt and history into pieces, in which tools have their plain names."""

    def join(self, body: Json, pieces: list[Piece]) -> Json:
        """Return the request with these pieces as its system prompt and history."""

    def read(self, wire: list[Json]) -> list[ChatMessage]:
        """Read a piece. One that Inspect has no form for gives no message."""

    def write(self, message: ChatMessage) -> list[Json]:
        """Write the text and the calls of a message as a piece."""

    def with_suffix(self, wire: list[Json], text: str) -> list[Json]:
        """Add text to the end of a piece that holds a system message."""

    def from_events(self, events: Iterable[Json]) -> Json:
        """Put a provider's streamed reply together."""

    def read_reply(self, reply: Json) -> ModelOutput:
        """Read a provider's reply. A call with no id is given one, in the reply too."""

    def with_calls(self, reply: Json, calls: Mapping[str, ToolCall], names: ToolNames) -> Json:
        """Return a provider's reply with only these calls, given by id, under the host's names for them."""

    def build_reply(self, output: ModelOutput, names: ToolNames, model: str) -> Json:
        """Write a reply that did not come in this API."""

    def as_event_stream(self, reply: Json) -> str: ...


class RefusedInStream(Exception):
    """A provider refused a request after it had begun to answer, when it could no longer send this status."""

    status_code = 400


def stream_error(error: Json) -> Exception:
    """Return the exception for an error in a provider's stream. A `BrokenReply` is asked for again."""
    kind, said = f"{error.get('type')} {error.get('code')} {error.get('status')}".lower(), error.get("message") or error
    return RefusedInStream(said) if any(fault in kind for fault in _LASTING_FAULTS) else BrokenReply(said)


def as_blocks(content: str | list[Json] | None, kind: str = "text") -> list[Json]:
    """Return content as a list of blocks. Most APIs also take a string in place of one text block."""
    if isinstance(content, str):
        return [{"type": kind, "text": content}]
    return content or []


def as_content(items: Iterable[Content | None]) -> str | list[Content]:
    """Return a message's content. A lone text becomes a string, since hosts switch between the two forms."""
    match [item for item in items if item]:
        case []:
            return ""
        case [ContentText(refusal=None) as only]:
            return only.text
        case several:
            return several


def reasoning(text: str, signature: str | None = None) -> ContentReasoning:
    return ContentReasoning(reasoning=text, signature=signature, internal=FROM_WIRE)


def media(address: str) -> Content:
    """Return the content for a URL that holds or points to an image or a document."""
    is_document = address.startswith("data:") and not address.startswith("data:image/")
    return ContentDocument(document=address) if is_document else ContentImage(image=address)


def read_call(call_id: str, name: str, arguments: Any) -> ToolCall:
    """Read a call whose arguments are JSON text."""
    try:
        parsed = json.loads(arguments or "{}") if isinstance(arguments, str) else arguments or {}
    except ValueError as error:
        return ToolCall(call_id, name, {}, parse_error=f"The arguments are not valid JSON: {error}")
    if not isinstance(parsed, dict):
        return ToolCall(call_id, name, {}, parse_error="The arguments are not a JSON object.")
    return ToolCall(call_id, name, parsed)


def arguments_text(call: ToolCall) -> str:
    # Inspect reads broken arguments as none, which a host would run.
    return "{malformed" if call.parse_error else json.dumps(call.arguments)


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def with_kept_tools(body: Json, kept: list[Json], *needing_tools: str) -> Json:
    """Return the request with these tools. If none is left, the fields that providers refuse without any go too."""
    if kept or not body.get("tools"):
        return body | {"tools": kept} if kept else body
    return without(body, "tools", *needing_tools)


def rejoined(pieces: Iterable[Piece], key: str) -> list[Json]:
    """Return the entries of a history. Pieces of one entry that still stand together have their `key` joined."""
    entries: list[Json] = []
    previous = None
    for piece in pieces:
        for wire in piece.wire:
            if piece.entry == previous and piece.entry >= 0:
                entries[-1] = entries[-1] | {key: [*entries[-1][key], *wire[key]]}
            else:
                entries.append(wire)
            previous = piece.entry
    return entries


def in_runs(blocks: list[Json], stands_alone: Callable[[Json], bool]) -> list[list[Json]]:
    """Group blocks that follow one another, apart from those that stand alone."""
    runs: list[list[Json]] = []
    for block in blocks:
        if runs and not stands_alone(block) and not stands_alone(runs[-1][-1]):
            runs[-1].append(block)
        else:
            runs.append([block])
    return runs or [[]]


def model_output(model: str, message: ChatMessage, stop: StopReason, usage: ModelUsage | None) -> ModelOutput:
    assert isinstance(message, ChatMessageAssistant)
    message.model, message.source = model, "generate"
    stop = "tool_calls" if message.tool_calls and stop == "stop" else stop
    return ModelOutput(model=model, choices=[ChatCompletionChoice(message=message, stop_reason=stop)], usage=usage)


def model_usage(prompt: int, cached: int, completion: int, thought: int | None, written: int = 0) -> ModelUsage:
    """Return the usage in Inspect's terms. `prompt` includes the tokens read from the cache and `written` to it."""
    return ModelUsage(
        input_tokens=prompt - cached - written,
        input_tokens_cache_read=cached or None,
        input_tokens_cache_write=written or None,
        output_tokens=completion,
        reasoning_tokens=thought,
        total_tokens=prompt + completion,
    )


def openai_usage(reply: Json, prompt: str, completion: str) -> ModelUsage | None:
    """Read the usage of a reply in either of OpenAI's APIs, which differ in their names for these two counts."""
    if not (counts := reply.get("usage")):
        return None
    read = counts.get(f"{prompt}_details") or {}
    return model_usage(
        counts.get(prompt) or 0,
        read.get("cached_tokens") or 0,
        counts.get(completion) or 0,
        (counts.get(f"{completion}_details") or {}).get("reasoning_tokens"),
        read.get("cache_write_tokens") or 0,
    )


def token_counts(output: ModelOutput) -> tuple[int, int, int]:
    """Return the input tokens (with the cached ones, as OpenAI counts), the cached tokens and the output tokens."""
    if not (usage := output.usage):
        return 0, 0, 0
    cached = usage.input_tokens_cache_read or 0
    return usage.input_tokens + cached + (usage.input_tokens_cache_write or 0), cached, usage.output_tokens
