"""Play a session with a reference agent and no log, to count the calls and tokens that it takes."""

import json
from dataclasses import dataclass
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, Model, ModelOutput

from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.playbook import Playbook, briefed_with, current_playbook
from followthrough.evals.run.models import ModelChoice
from followthrough.evals.run.settings import Settings
from followthrough.graders.judge.session import judge_disruptions
from followthrough.harness.hosts.protocol import Host
from followthrough.harness.record.trace import CHARS_PER_TOKEN
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.session.runner import Played

STAND_IN = ModelChoice(model="reference/steady")

# Chat formats wrap each message in a role and delimiters.
_TOKENS_PER_MESSAGE = 4
_TOKENS_PER_VERDICT = 80


@dataclass(frozen=True)
class Usage:
    calls: float = 0
    input: float = 0
    output: float = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(self.calls + other.calls, self.input + other.input, self.output + other.output)

    def __mul__(self, times: float) -> "Usage":
        return Usage(self.calls * times, self.input * times, self.output * times)


class _Counted(Model):
    """Goes straight to the provider, since Inspect's bookkeeping is most of a reference call's time."""

    def __init__(self, choice: ModelChoice) -> None:
        played_by = choice if choice.is_reference else STAND_IN
        super().__init__(played_by.open(GenerateConfig()).api, GenerateConfig())
        self.used = Usage()
        self._reports_usage = choice.is_reference

    async def generate(  # type: ignore[override]
        self, input: str | list[ChatMessage], tools: Any = (), config: GenerateConfig | None = None, **_: Any
    ) -> ModelOutput:
        messages: list[ChatMessage] = [ChatMessageUser(content=input)] if isinstance(input, str) else input
        output = await self.api.generate(messages, list(tools), "auto", config or GenerateConfig())
        assert isinstance(output, ModelOutput)
        if self._reports_usage and output.usage:
            self.used += Usage(1, output.usage.input_tokens, output.usage.output_tokens)
        else:
            schemas = sum(len(tool.model_dump_json(exclude_none=True)) for tool in tools) / CHARS_PER_TOKEN
            self.used += Usage(1, schemas + sum(map(_tokens, messages)), _tokens(output.message))
        return output


async def rehearse(scenario: Scenario, host: Host, choice: ModelChoice, settings: Settings) -> tuple[Usage, Usage]:
    """What the model, and the judge, would use on this session."""
    model = _Counted(choice)
    stand_in = _steady if settings.takeover and scenario.disruptions else None
    key = f"{scenario.id}.v0:{settings.seed}:1"
    played = Played(scenario, host, model, actions=settings.actions, stand_in=stand_in, key=key)
    with briefed_with(Playbook(scenario, key)):
        await played.run()
    if played.error and played.trace.ending == "dead_host":
        raise played.error
    if not settings.grader:
        return model.used, Usage()
    grader = _Counted(settings.grader)
    await judge_disruptions(played.trace, grader, [])
    return model.used, Usage(grader.used.calls, grader.used.input, grader.used.calls * _TOKENS_PER_VERDICT)


async def _steady(messages: list[ChatMessage], tools: Any) -> ModelOutput:
    playbook = current_playbook()
    assert playbook is not None
    return reply(playbook, "steady", messages, tools)


def _tokens(message: ChatMessage) -> float:
    calls = (message.tool_calls or []) if message.role == "assistant" else []
    text = message.text + "".join(call.function + json.dumps(call.arguments, ensure_ascii=False) for call in calls)
    # Bytes, since scripts that take several for a character also take more tokens.
    return len(text.encode(errors="replace")) / CHARS_PER_TOKEN + _TOKENS_PER_MESSAGE * (1 + len(calls))
