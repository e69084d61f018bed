"""The Inspect model provider `reference/NAME`.

With `actions=json`, it converts between tool calls and text, so that a scripted model reads and writes the same text
as a live model.
"""

from collections.abc import Sequence
from typing import Any

from inspect_ai.model import (
    ChatMessage,
    ChatMessageAssistant,
    ChatMessageSystem,
    ChatMessageTool,
    ChatMessageUser,
    GenerateConfig,
    ModelAPI,
    ModelOutput,
    ModelUsage,
    modelapi,
)
from inspect_ai.tool import ToolCall, ToolCallError, ToolChoice, ToolInfo

from followthrough.evals.reference.agent import ReferenceAgent, reply
from followthrough.evals.reference.knowledge import current_knowledge
from followthrough.harness.models.json_actions import INSTRUCTIONS, RESULT, SCHEMA_NAME, action_text, read_action
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.trace.trace import CHARS_PER_TOKEN


@modelapi(name="reference")
class ReferenceAPI(ModelAPI):
    """Answers Inspect's model calls as the scripted model that the model's name selects."""

    def __init__(
        self,
        model_name: str,
        base_url: str | None = None,
        api_key: str | None = None,
        config: GenerateConfig | None = None,
        rate: float = 1.0,
        seed: int = 0,
        **others: Any,
    ) -> None:
        super().__init__(model_name, base_url, api_key, [], config or GenerateConfig())
        for name in others:
            raise InputError(describe_unknown("model argument", name, ("rate", "seed")))
        self._agent = ReferenceAgent(model_name, rate, seed)

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        knowledge = current_knowledge()
        if knowledge is None:
            return ModelOutput.from_content(self.model_name, "Scripted models only play followthrough scenarios.")
        if _wants_json_action(config):
            return _as_json_action(reply(knowledge, self._agent, _with_tool_calls(input), _offered_tools(config)))
        return reply(knowledge, self._agent, input if tools else _with_tool_calls(input), tools)

    async def compact(
        self, input: list[ChatMessage], tools: list[ToolInfo], config: GenerateConfig, instructions: str | None = None
    ) -> tuple[list[ChatMessage], ModelUsage | None]:
        output = await self.generate(input, [], "none", GenerateConfig())
        return [ChatMessageUser(content=output.completion)], output.usage

    async def count_text_tokens(self, text: str) -> int:
        # Inspect's default downloads a tokeniser.
        return len(text) // CHARS_PER_TOKEN + 1


def _wants_json_action(config: GenerateConfig) -> bool:
    return config.response_schema is not None and config.response_schema.name == SCHEMA_NAME


def _offered_tools(config: GenerateConfig) -> list[ToolInfo]:
    """Return the tools that the request's response schema allows."""
    assert config.response_schema is not None
    schema = config.response_schema.json_schema.model_dump(exclude_none=True)
    forms = [form["properties"] for form in schema["properties"]["action"]["anyOf"]]
    return [
        ToolInfo(name=form["tool"]["enum"][0], description="", parameters=form["arguments"])
        for form in forms
        if "tool" in form
    ]


def _with_tool_calls(messages: Sequence[ChatMessage]) -> list[ChatMessage]:
    """Convert JSON actions and their results back into tool calls. A history with none is unchanged."""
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


def _as_json_action(output: ModelOutput) -> ModelOutput:
    """Convert a reply into one JSON action. Only the first call is kept; the agent makes the others later."""
    message = output.message.model_copy(update={"tool_calls": (output.message.tool_calls or [])[:1]})
    return ModelOutput.from_content(output.model, action_text(message)).model_copy(update={"usage": output.usage})
