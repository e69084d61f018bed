"""Play a session with a scripted model and no log, to count the calls and tokens that it would take."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageUser, GenerateConfig, Model, ModelOutput

from followthrough.evals.reference.agent import responder
from followthrough.evals.reference.knowledge import ScenarioKnowledge, use_knowledge
from followthrough.evals.run.models import ModelChoice
from followthrough.evals.run.settings import Settings
from followthrough.graders.judge.scorer import judge_disruptions
from followthrough.harness.goals import Nudge
from followthrough.harness.scenario.probes import Load
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session.protocol import Host
from followthrough.harness.session.runner import SessionRunner
from followthrough.harness.session.summary import FORM_BOUNDS, read_prompt
from followthrough.harness.trace.messages import message_tokens, text_tokens, tool_tokens

STAND_IN = ModelChoice(model="reference/steady")

_TOKENS_PER_VERDICT = 80


@dataclass(frozen=True)
class ModelUse:
    """Numbers of model calls, input tokens and output tokens."""

    calls: float = 0
    input: float = 0
    output: float = 0
    largest_request: float = 0

    def __add__(self, other: "ModelUse") -> "ModelUse":
        largest = max(self.largest_request, other.largest_request)
        return ModelUse(self.calls + other.calls, self.input + other.input, self.output + other.output, largest)

    def __mul__(self, times: float) -> "ModelUse":
        return ModelUse(self.calls * times, self.input * times, self.output * times, self.largest_request)


class _CountingModel(Model):
    """A scripted model that counts what the chosen model would use.

    It calls the provider directly, since Inspect's bookkeeping is most of a reference call's time.
    """

    def __init__(self, choice: ModelChoice, stand_in: ModelChoice = STAND_IN) -> None:
        played_by = choice if choice.is_reference else stand_in
        super().__init__(played_by.open(GenerateConfig()).api, GenerateConfig())
        self.used = ModelUse()
        self._reports_usage = choice.is_reference

    async def generate(  # type: ignore[override]
        self, input: str | list[ChatMessage], tools: Any = (), config: GenerateConfig | None = None, **_: Any
    ) -> ModelOutput:
        messages: list[ChatMessage] = [ChatMessageUser(content=input)] if isinstance(input, str) else input
        output = await self.api.generate(messages, list(tools), "auto", config or GenerateConfig())
        assert isinstance(output, ModelOutput)
        if self._reports_usage and output.usage:
            self.used += ModelUse(1, output.usage.input_tokens, output.usage.output_tokens)
        else:
            read = tool_tokens(tools) + sum(map(message_tokens, messages))
            self.used += ModelUse(1, read, message_tokens(output.message), read)
        return output


def _stand_in_under_load(load: Load, bound: int) -> ModelChoice:
    """Choose the scripted model whose summaries fill their bound, as a live model's do."""
    item_tokens = fmean(text_tokens(f"{item.text}\n") for item in load.items)
    return ModelChoice(model=f"reference/memory-{round(bound / item_tokens)}")


async def rehearse(
    scenario: Scenario, host: Host, choice: ModelChoice, settings: Settings, nudge: Nudge | None = None
) -> tuple[ModelUse, ModelUse, ModelUse]:
    """Return what the model, the summariser and the judge would use on a session, in the arm of `settings`."""
    bound = next(iter(settings.summary_tokens), FORM_BOUNDS.get(scenario.form))
    played_by = _stand_in_under_load(scenario.load, bound) if scenario.load and bound else STAND_IN
    model = _CountingModel(choice, played_by)
    summariser = next((_CountingModel(one, played_by) for one in settings.summariser), None)
    key = f"{scenario.id}.v0:{settings.seed}:1"
    knowledge = ScenarioKnowledge(scenario, key)
    stand_in = responder(knowledge, "steady") if settings.takeover and scenario.disruptions else None
    played = SessionRunner(
        scenario,
        host,
        model,
        actions=settings.actions,
        stand_in=stand_in,
        key=key,
        nudge=nudge,
        goal_tools=settings.goal_tools != ["off"],
        summariser=summariser,
        summary_prompt=read_prompt(Path(settings.prompt_file)) if settings.prompt_file else None,
        summary_tokens=bound,
    )
    knowledge.watch(played.ledger)
    with use_knowledge(knowledge):
        await played.run()
    if played.error and played.trace.ending in ("dead_host", "sandbox_failed"):
        raise played.error
    summarising = summariser.used if summariser else ModelUse()
    if not settings.grader or scenario.form == "load":
        return model.used, summarising, ModelUse()
    grader = _CountingModel(settings.grader)
    await judge_disruptions(played.trace, grader, [])
    return (
        model.used,
        summarising,
        ModelUse(grader.used.calls, grader.used.input, grader.used.calls * _TOKENS_PER_VERDICT),
    )
