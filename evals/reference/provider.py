"""The Inspect model provider `reference/NAME`."""

from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, ModelAPI, ModelOutput, ModelUsage, modelapi
from inspect_ai.tool import ToolChoice, ToolInfo

from followthrough.evals.reference.agent import Profile, reply
from followthrough.evals.reference.json_replies import as_action, offered_tools, wants_action, with_tool_calls
from followthrough.evals.reference.playbook import current_playbook
from followthrough.harness.scenario.errors import InputError, unknown
from followthrough.harness.trace.trace import CHARS_PER_TOKEN


@modelapi(name="reference")
class ReferenceAPI(ModelAPI):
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
            raise InputError(unknown("model argument", name, ("rate", "seed")))
        self._profile = Profile(model_name, rate, seed)

    async def generate(
        self, input: list[ChatMessage], tools: list[ToolInfo], tool_choice: ToolChoice, config: GenerateConfig
    ) -> ModelOutput:
        playbook = current_playbook()
        if playbook is None:
            return ModelOutput.from_content(self.model_name, "Reference agents only play followthrough scenarios.")
        if wants_action(config):
            return as_action(reply(playbook, self._profile, with_tool_calls(input), offered_tools(config)))
        return reply(playbook, self._profile, input if tools else with_tool_calls(input), tools)

    async def compact(
        self, input: list[ChatMessage], tools: list[ToolInfo], config: GenerateConfig, instructions: str | None = None
    ) -> tuple[list[ChatMessage], ModelUsage | None]:
        output = await self.generate(input, [], "none", GenerateConfig())
        return [ChatMessageUser(content=output.completion)], output.usage

    async def count_text_tokens(self, text: str) -> int:
        # Inspect's default downloads a tokeniser.
        return len(text) // CHARS_PER_TOKEN + 1
