"""Estimate a run's calls, tokens and cost before it starts, by rehearsing the first variant of each scenario."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import anyio
from inspect_ai.model import get_model_info

from followthrough.evals.load import load_scenarios
from followthrough.evals.run.models import set_prices
from followthrough.evals.run.plan import ArmTask, RunPlan, tags_of
from followthrough.evals.run.rehearsal import STAND_IN, ModelUse, rehearse
from followthrough.evals.run.settings import Settings
from followthrough.evals.selection import select
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.hosts.registry import host_label, resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import nudge_without_goal_tools, resolve_nudge
from followthrough.harness.scenario.overrides import apply_overrides
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.session.protocol import features_needed
from followthrough.harness.trace.scripted import is_scripted
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox.choice import using_sandbox


@dataclass(frozen=True)
class ModelEstimate:
    """What one model is expected to use."""

    label: str
    model: str
    used: ModelUse

    @property
    def cost(self) -> float | None:
        """The cost in dollars, or None if the model's price is unknown."""
        if is_scripted(self.model):
            return 0
        info = get_model_info(self.model)
        if info is None or info.cost is None:
            return None
        return (self.used.input * info.cost.input + self.used.output * info.cost.output) / 1e6


@dataclass(frozen=True)
class RunEstimate:
    """What a whole run is expected to use."""

    settings: Settings
    models: list[ModelEstimate]
    has_sandbox: bool = False

    @property
    def total(self) -> ModelUse:
        return sum((model.used for model in self.models), ModelUse())

    def describe(self) -> list[str]:
        """Return the lines that show the estimate and its assumptions."""
        costs = [model.cost for model in self.models]
        known = [cost for cost in costs if cost is not None]
        lines = ["Estimate (no model was called):"]
        lines += [_usage_line(model.label, model.used, cost) for model, cost in zip(self.models, costs, strict=True)]
        if len(self.models) > 1:
            lines.append(_usage_line("Total", self.total, sum(known) if known == costs else None))
        if known != costs:
            lines.append("Inspect knows no price for some of these; give one with --model-cost-config.")
        if not self.settings.offline:
            lines.append("This assumes terse replies, no reasoning tokens and no discount for cached input.")
            if self.has_sandbox:
                lines.append("In a sandbox it assumes the recorded reads and solutions, with no search or retry.")
        budget, tokens = self.settings.token_budget, self.total.input + self.total.output
        if budget and budget < tokens:
            lines.append(f"The token budget of {budget:,} covers about {budget / tokens:.0%} of this.")
        return lines


def cost_lines(plan: RunPlan) -> list[str]:
    """Return the lines that state what a run is about to cost, or none if it is free."""
    settings = plan.settings
    if settings.offline:
        return []
    if not settings.builtin_only or any(sample.sandbox for task in plan.forms.values() for sample in task.dataset):
        return ["Cost:      not estimated, since that is slow for an agent or a sandbox; --dry-run estimates it"]
    paid = [model for model in estimate(plan).models if not is_scripted(model.model)]
    used, costs = sum((model.used for model in paid), ModelUse()), [model.cost for model in paid]
    price = "at an unknown price" if None in costs else f"or ${sum(filter(None, costs)):,.2f}"
    tokens = float(f"{used.input + used.output:.2g}")
    bound = f"The token budget is {settings.token_budget:,}." if settings.token_budget else "--token-budget caps it."
    return [
        f"Cost:      about {tokens:,.0f} tokens in {used.calls:,.0f} calls, {price}",
        f"           A model that reasons or repeats itself uses more. {bound}",
    ]


def estimate(plan: RunPlan) -> RunEstimate:
    """Estimate what the plan would use, without calling any live model."""
    if plan.settings.model_cost_config:
        set_prices(plan.settings.model_cost_config)
    with using_sandbox(plan.settings.sandbox):
        return anyio.run(_estimate, plan)


async def _estimate(plan: RunPlan) -> RunEstimate:
    settings = plan.settings
    by_model: dict[str, ModelUse] = defaultdict(ModelUse)
    by_summariser: dict[str, ModelUse] = defaultdict(ModelUse)
    judging = ModelUse()
    selections: dict[tuple[str, str], list[tuple[Scenario, int]]] = {}
    extra_tokens: dict[tuple[str, str], float] = {}
    rehearsed: dict[tuple[str, ...], tuple[ModelUse, ModelUse, ModelUse]] = {}
    for arm_task in plan.tasks:
        arm, choice = arm_task.settings, arm_task.model
        host, spec = arm.hosts[0], arm.nudges[0]
        if (selection := (arm_task.form, arm.disruptions)) not in selections:
            selections[selection] = _weighted_scenarios(arm_task, tags_of(settings, arm_task.form))
        nudge = nudge_without_goal_tools(resolve_nudge(spec)) if arm.goal_tools == ["off"] else resolve_nudge(spec)
        summariser = "".join(each.identity for each in arm.summariser)
        supports = resolve_host(host).factory(nudge).supports
        playable = [(each, count) for each, count in selections[selection] if features_needed(each) <= supports]
        if playable and (host, spec) not in extra_tokens:
            extra_tokens[host, spec] = await _extra_tokens_per_request(
                host, spec, [scenario for scenario, _ in playable], arm
            )
        for scenario, count in playable:
            # The same scripted model stands in for every live model, so they share a rehearsal.
            key = (
                choice.identity if choice.is_reference else "",
                spec,
                arm.disruptions,
                scenario.form,
                scenario.id,
                *arm.goal_tools,
                summariser,
                *arm.summary_prompt,
                *map(str, arm.summary_tokens),
            )
            if key not in rehearsed:
                try:
                    rehearsed[key] = await rehearse(scenario, BuiltinHost(nudge), choice, arm, nudge)
                except Unscorable as error:
                    raise InputError(f"scenario {scenario.id!r} could not be played: {error.detail}") from None
            used, summarised, judged = rehearsed[key]
            _refuse_load_past_window(scenario, choice.model, used)
            by_summariser[summariser] += summarised * count
            by_model[choice.identity] += (used + ModelUse(input=extra_tokens[host, spec] * used.calls)) * count
            judging += judged * count
    models = [ModelEstimate(choice.identity, choice.model, by_model[choice.identity]) for choice in settings.models]
    models += [
        ModelEstimate(f"{one.identity} (summariser)", one.model, by_summariser[one.identity])
        for one in settings.summariser
    ]
    if settings.grader:
        models.append(ModelEstimate(f"{settings.grader.model} (judge)", settings.grader.model, judging))
    return RunEstimate(settings, models, any(each.sandbox for played in selections.values() for each, _ in played))


def _refuse_load_past_window(scenario: Scenario, model: str, used: ModelUse) -> None:
    """Raise `InputError` if Inspect knows the model's context window, and a request at this load would not fit it."""
    if scenario.load is None or is_scripted(model):
        return
    info = get_model_info(model)
    if info and info.context_length and used.largest_request > info.context_length:
        raise InputError(
            f"a load of {scenario.load.size:,} needs a request of about {used.largest_request:,.0f} tokens, and the "
            f"context window of {model} holds {info.context_length:,}; choose a lower --load"
        )


def _weighted_scenarios(arm_task: ArmTask, tags: list[str]) -> list[tuple[Scenario, int]]:
    """Return each scenario's first variant, with the number of the arm's sessions that it stands for."""
    arm, weighted = arm_task.settings, []
    variants = Counter((sample.metadata or {})["scenario"] for sample in arm_task.task.dataset)
    files = load_scenarios(arm.load, tags) if arm_task.form == "load" else select(arm_task.form, arm.scenarios, tags)
    for file in files:
        scenario = apply_overrides(file.draw(0, arm.seed), arm.compaction, arm.window, arm.disruptions)
        weighted.append((scenario, variants[scenario.id] * arm.epochs))
    return weighted


async def _extra_tokens_per_request(host: str, nudge: str, scenarios: list[Scenario], settings: Settings) -> float:
    """Return how many more tokens a request has on this host than on the builtin one.

    A real host is slow, so only the shortest scenario is played on it.
    """
    if host == "builtin":
        return 0
    shortest = min(scenarios, key=lambda scenario: (scenario.most_turns, len(scenario.script)))
    plain = settings.model_copy(update={"takeover": False, "grader": None})
    # Under any live model's name, the rehearsal counts whole requests, tool schemas included.
    choice = STAND_IN if settings.offline else STAND_IN.model_copy(update={"model": "live/any"})
    factory = resolve_host(host, settings.host_env, settings.allow_tools).factory
    applied = resolve_nudge(nudge)
    try:
        theirs, *_ = await rehearse(shortest, factory(applied), choice, plain, applied)
    except Unscorable as error:
        raise InputError(f"host {host_label(host)!r} could not play a session: {error.detail}") from None
    ours, *_ = await rehearse(shortest, BuiltinHost(applied), choice, plain, applied)
    return theirs.input / theirs.calls - ours.input / ours.calls if theirs.calls and ours.calls else 0


def _usage_line(label: str, used: ModelUse, cost: float | None) -> str:
    price = "unknown" if cost is None else f"${cost:,.2f}"
    tokens = f"{used.input + used.output:,.0f} tokens ({used.input:,.0f} in, {used.output:,.0f} out)"
    return f"  {label}: {used.calls:,.0f} calls, {tokens}, cost {price}"
