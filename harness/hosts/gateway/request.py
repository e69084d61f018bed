"""A host's model request in Inspect's terms, whichever API it came by."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from inspect_ai.model import ChatMessage, ModelOutput
from inspect_ai.tool import ToolCall, ToolInfo, ToolParams

Json = dict[str, Any]


@dataclass(frozen=True)
class ModelRequest:
    """One request of a host to its model."""

    messages: list[ChatMessage]
    tools: list[ToolInfo]
    """Here and in `messages`, tools have their plain names."""
    body: Json
    headers: Mapping[str, str]
    asks_to_compact: bool = False
    """It came to `/v1/responses/compact`, and holds a history with no prompt for its summary."""


@dataclass
class ToolNames:
    """Turns one request's tool names into plain ones, and back."""

    plain: Callable[[str], str]
    _offered: dict[str, Json] = field(default_factory=dict)

    def offer(self, function: Json) -> ToolInfo:
        """Convert an offered tool to Inspect's form, and remember the host's name for it."""
        name = self.plain(function["name"])
        if name in self._offered:
            raise ValueError(f"the host offers two tools named {name}")
        self._offered[name] = {key: function[key] for key in ("name", "namespace") if key in function}
        parameters = ToolParams.model_validate(function.get("parameters") or {})
        return ToolInfo(name=name, description=function.get("description") or "", parameters=parameters)

    def on_wire(self, call: ToolCall) -> Json:
        """Return a call's name and arguments for the host. A name that was never offered stays, for it to refuse."""
        # Inspect reads broken arguments as none, which a host would run.
        arguments = "{malformed" if call.parse_error else json.dumps(call.arguments)
        return self._offered.get(call.function, {"name": call.function}) | {"arguments": arguments}


def token_counts(output: ModelOutput) -> tuple[int, int, int]:
    """Return the input tokens (with the cached ones, as OpenAI counts), the cached tokens and the output tokens."""
    if not (usage := output.usage):
        return 0, 0, 0
    cached = usage.input_tokens_cache_read or 0
    return usage.input_tokens + cached + (usage.input_tokens_cache_write or 0), cached, usage.output_tokens
