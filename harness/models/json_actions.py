"""Tool use for models with no native tool calls: each reply is one JSON action, held to a schema."""

import hashlib
import json
import re
from collections.abc import Sequence
from typing import Any, TypeVar

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    ContentText,
    GenerateConfig,
    Model,
    ModelOutput,
    ResponseSchema,
)
from inspect_ai.tool import ToolCall, ToolInfo
from inspect_ai.util import JSONSchema
from pydantic_core import from_json

from followthrough.harness.models.model_call import Respond, generate, with_user_first

Item = TypeVar("Item")

SCHEMA_NAME = "followthrough_action"
MALFORMED = "malformed_action"
"""The tool that a reply is said to call when it is not an action."""

_FORMS = '{"action": {"tool": NAME, "arguments": {...}}} calls a tool. {"action": {"say": TEXT}} ends your turn.'
INSTRUCTIONS = f"Answer with one JSON object and nothing else. {_FORMS}\nTools:"
RESULT = "Tool result: "
_FENCE = re.compile(r"\A```(?:json)?|```\Z")


def json_actions(model: Model, seed: str) -> Respond:
    """Wrap `model` so that it makes ordinary tool calls. `seed` fixes the order of options, the same in every arm."""

    async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        offered = [_with_rotated_enums(tool, seed) for tool in _rotated(tools, seed)]
        config = GenerateConfig(response_schema=_action_schema(offered))
        return _with_tool_calls(await generate(model, _prompt(with_user_first(messages), offered), config=config))

    return respond


def as_plain_text(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Return the history with its calls and results as text, for a model that is sent no tools."""
    return [_plain(message) for message in messages]


def action_text(message: ChatMessageAssistant) -> str:
    """Write a reply as JSON actions: one for each call, or else one that says its text."""
    calls = message.tool_calls or []
    if any(call.function == MALFORMED for call in calls):
        return message.text
    actions = [{"tool": call.function, "arguments": call.arguments} for call in calls] or [{"say": message.text}]
    return "\n".join(json.dumps({"action": action}, ensure_ascii=False) for action in actions)


def read_action(text: str, call_id: str, cut_off: bool = False) -> ToolCall | str:
    """Parse a reply into its call or its words. With `cut_off`, unfinished words are accepted, but no call is."""
    try:
        data = from_json(
            _FENCE.sub("", text.strip()), allow_inf_nan=False, allow_partial="trailing-strings" if cut_off else False
        )
    except (ValueError, TypeError) as error:
        return _malformed(call_id, f"That was not valid JSON ({error}).")
    match data.get("action", data) if isinstance(data, dict) else None:
        case {"tool": str(tool), **rest} if not cut_off and isinstance(arguments := rest.get("arguments", {}), dict):
            return ToolCall(call_id, tool, arguments)
        case {"say": str(words), **rest} if "tool" not in rest:
            return words
    return _malformed(call_id, "That reply was cut off." if cut_off else "That was not an action.")


def _malformed(call_id: str, problem: str) -> ToolCall:
    return ToolCall(call_id, MALFORMED, {}, parse_error=f"{problem} {_FORMS}")


def _attempts_an_action(output: ModelOutput) -> bool:
    """False for a refusal, an overflow or an empty reply, which are handled as for any model."""
    if not output.choices or output.stop_reason in ("content_filter", "model_length"):
        return False
    refused = any(isinstance(content, ContentText) and content.refusal for content in output.message.content_list)
    return not refused and bool(output.message.text.strip())


def _with_tool_calls(output: ModelOutput) -> ModelOutput:
    if not _attempts_an_action(output):
        return output
    message, stop_reason = output.message, output.stop_reason
    action = read_action(message.text, f"call_{message.id}")
    if stop_reason == "max_tokens" and isinstance(action, ToolCall) and action.parse_error:
        action = read_action(message.text, action.id, cut_off=True)
    if isinstance(action, str):
        text, calls = action, None
    else:
        text, calls = message.text if action.parse_error else "", [action]
        stop_reason = "tool_calls" if stop_reason == "stop" else stop_reason
    reply = ChatMessageAssistant(content=text, tool_calls=calls, model=message.model, source="generate")
    choice = output.choices[0].model_copy(update={"message": reply, "stop_reason": stop_reason})
    return output.model_copy(update={"choices": [choice], "completion": text})


def _plain(message: ChatMessage) -> ChatMessage:
    if isinstance(message, ChatMessageTool):
        result = f"Error: {message.error.message}" if message.error else message.text
        return ChatMessageUser(id=f"{message.id}-text", content=f"{RESULT}{result}")
    if isinstance(message, ChatMessageAssistant) and message.tool_calls:
        return _as_action(message)
    return message


def _as_action(message: ChatMessageAssistant) -> ChatMessage:
    return ChatMessageAssistant(id=f"{message.id}-text", content=action_text(message))


def _prompt(messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]) -> list[ChatMessage]:
    # Servers enforce a schema without showing it to the model. Many chat templates take one system message only.
    opening = next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))
    manual = "\n".join([INSTRUCTIONS, *map(_tool_line, tools)])
    system = ChatMessageSystem(content="\n\n".join([*(message.text for message in messages[:opening]), manual]))
    rest = messages[opening:]
    return [system, *(_as_action(message) if message.role == "assistant" else _plain(message) for message in rest)]


def _tool_line(tool: ToolInfo) -> str:
    return f"- {tool.name} {_shape(_arguments(tool))}: {tool.description}"


def _shape(schema: JSONSchema) -> str:
    if schema.enum:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in schema.enum)
    if schema.properties is not None:
        return "{" + ", ".join(f'"{name}": {_shape(inner)}' for name, inner in schema.properties.items()) + "}"
    if schema.anyOf:
        return " | ".join(map(_shape, schema.anyOf))
    return f"[{_shape(schema.items)}, ...]" if schema.items else str(schema.type or "any")


def _arguments(tool: ToolInfo) -> JSONSchema:
    parameters = tool.parameters
    return JSONSchema(
        type="object", properties=parameters.properties, required=parameters.required, additionalProperties=False
    )


def _object(**properties: JSONSchema) -> JSONSchema:
    return JSONSchema(type="object", properties=properties, required=list(properties), additionalProperties=False)


def _action_schema(tools: Sequence[ToolInfo]) -> ResponseSchema:
    calls = [_object(tool=JSONSchema(type="string", enum=[tool.name]), arguments=_arguments(tool)) for tool in tools]
    # Providers want an object at the root, so the alternatives sit one level down.
    actions = JSONSchema(anyOf=[*calls, _object(say=JSONSchema(type="string"))])
    return ResponseSchema(name=SCHEMA_NAME, json_schema=_object(action=actions))


def _rotated(items: Sequence[Item], seed: str) -> list[Item]:
    """Rotate the options, since small models favour the first, and authors tend to list the right one first."""
    by = int.from_bytes(hashlib.sha256(seed.encode()).digest()[:4]) % (len(items) or 1)
    return [*items[by:], *items[:by]]


def _with_rotated_enums(tool: ToolInfo, seed: str) -> ToolInfo:
    properties: dict[str, Any] = {
        name: schema.model_copy(update={"enum": _rotated(schema.enum, f"{seed}/{tool.name}/{name}")})
        if schema.enum
        else schema
        for name, schema in tool.parameters.properties.items()
    }
    return tool.model_copy(update={"parameters": tool.parameters.model_copy(update={"properties": properties})})
