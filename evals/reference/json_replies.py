"""The model's side of `actions=json`, so that a reference agent reads and writes the same text as a live model."""

from collections.abc import Sequence

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    GenerateConfig,
    ModelOutput,
)
from inspect_ai.tool import ToolCall, ToolCallError, ToolInfo

from followthrough.harness.models.json_actions import INSTRUCTIONS, RESULT, SCHEMA_NAME, action_text, read_action


def wants_action(config: GenerateConfig) -> bool:
    return config.response_schema is not None and config.response_schema.name == SCHEMA_NAME


def offered_tools(config: GenerateConfig) -> list[ToolInfo]:
    """The tools that the request's schema allows."""
    assert config.response_schema is not None
    schema = config.response_schema.json_schema.model_dump(exclude_none=True)
    forms = [form["properties"] for form in schema["properties"]["action"]["anyOf"]]
    return [
        ToolInfo(name=form["tool"]["enum"][0], description="", parameters=form["arguments"])
        for form in forms
        if "tool" in form
    ]


def with_tool_calls(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Read actions and their results back into tool calls. A history with none is unchanged."""
    read: list[ChatMessage] = []
    unanswered: list[ToolCall] = []
    for message in messages:
        if message.role == "system" and INSTRUCTIONS in message.text:
            read.append(ChatMessageSystem(content=message.text.rpartition(INSTRUCTIONS)[0].rstrip()))
        elif message.role == "assistant" and message.text.startswith('{"action": '):
            actions = [read_action(line, f"call_{len(read)}_{at}") for at, line in enumerate(message.text.split("\n"))]
            unanswered = [action for action in actions if isinstance(action, ToolCall)]
            said = "".join(action for action in actions if isinstance(action, str))
            read.append(ChatMessageAssistant(content=said, tool_calls=list(unanswered) or None))
        elif unanswered and message.text.startswith(RESULT):
            call, text = unanswered.pop(0), message.text.removeprefix(RESULT)
            error = ToolCallError("unknown", text.removeprefix("Error: ")) if text.startswith("Error: ") else None
            read.append(ChatMessageTool(content=text, tool_call_id=call.id, function=call.function, error=error))
        else:
            read.append(message)
    return read


def as_action(output: ModelOutput) -> ModelOutput:
    """The reply as one action. Of several calls only the first is made; the agent comes to the others next."""
    message = output.message.model_copy(update={"tool_calls": (output.message.tool_calls or [])[:1]})
    return ModelOutput.from_content(output.model, action_text(message)).model_copy(update={"usage": output.usage})
