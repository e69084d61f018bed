"""A host's model request in Inspect's terms, whichever API it came by."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolInfo, ToolParams

Json = dict[str, Any]

_HOLD_A_SCHEMA = ("items", "additionalProperties", "anyOf", "oneOf", "allOf", "prefixItems", "not")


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


class ToolNames:
    """The tools that a request offers, under their plain names and under the host's."""

    def __init__(self, offered: list[Json], plain: Callable[[str], str]) -> None:
        self.plain = plain
        self.offered: dict[str, Json] = {}
        for tool in offered:
            if self.offered.setdefault(plain(tool["name"]), tool) is not tool:
                raise ValueError(f"the host offers two tools named {plain(tool['name'])}")
        self.tools = [_tool_info(name, tool) for name, tool in self.offered.items()]

    def of_host(self, name: str) -> str:
        """Return the host's name for a tool. A name that was never offered stays, for the host to refuse."""
        return str(self.offered[name]["name"]) if name in self.offered else name


def is_built_in(tool: ToolInfo) -> bool:
    """Whether the provider defines this tool, such as its web search. Only a provider of the same API knows it."""
    return bool(tool.options and tool.options.get("built_in"))


def _tool_info(name: str, tool: Json) -> ToolInfo:
    schema = {"additionalProperties": None} | inlined(tool.get("parameters") or {}) | {"type": "object"}
    return ToolInfo(
        name=name,
        description=tool.get("description") or "",
        parameters=ToolParams.model_validate(schema),
        options={"built_in": True} if tool.get("built_in") else None,
    )


def inlined(schema: Json) -> Json:
    """Return a JSON schema with each `$ref` replaced by its target, since not all of Inspect's providers follow one.

    Where a type contains itself, the inner one becomes any object. Gemini's upper-case types are put in lower case.
    """

    def expand(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [expand(each, within) for each in node]
        if not isinstance(node, dict):
            return node
        if str(reference := node.get("$ref")).startswith("#"):
            rest = {key: value for key, value in node.items() if key != "$ref"}
            if reference in within:
                return {"type": "object"} | rest
            return expand(_target(schema, str(reference)) | rest, (*within, str(reference)))
        node = {key: value for key, value in node.items() if key not in ("$defs", "definitions", "$schema")}
        node |= {key: expand(node[key], within) for key in _HOLD_A_SCHEMA if key in node}
        if properties := node.get("properties"):
            node["properties"] = {name: _as_object(expand(each, within)) for name, each in properties.items()}
        if "items" in node:
            node["items"] = _as_object(node["items"])
        if isinstance(node.get("type"), str):
            node["type"] = node["type"].lower()
        return node

    return _as_object(expand(schema, ("#",)))


def _target(schema: Json, reference: str) -> Json:
    found: Any = schema
    for step in reference.split("/")[1:]:
        key = step.replace("~1", "/").replace("~0", "~")
        found = found[int(key)] if isinstance(found, list) else found.get(key, {})
    return _as_object(found)


def _as_object(schema: Any) -> Json:
    """Inspect has no form for `true`, which allows anything, or for a list of schemas, which describes a tuple."""
    if isinstance(schema, list):
        return {"anyOf": list(map(_as_object, schema))}
    return schema if isinstance(schema, dict) else {}
