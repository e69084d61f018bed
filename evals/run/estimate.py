"""The dry run: what a plan would use, from a rehearsal of the first variant of each scenario."""

from collections import Counter, defaultdict
from dataclasses import dataclass

import anyio
from inspect_ai.model import get_model_info

from followthrough.evals.run.models import set_prices
from followthrough.evals.run.plan import Cell, Plan, tags_of
from followthrough.evals.run.rehearsal import STAND_IN, Usage, rehearse
from followthrough.evals.run.settings import Settings
from followthrough.evals.selection import select
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.hosts.protocol import features_needed
from followthrough.harness.hosts.registry import label_of, resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import for_no_goal_tools, resolve_nudge
from followthrough.harness.scenario.overrides import overridden
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.trace.unscored import Unscorable


@dataclass(frozen=True)
class Share:
    """One model's part of the bill."""

    label: str
    model: str
    used: Usage

    @property
    def cost(self) -> float | None:
        if self.model.startswith("reference/"):
            return 0
        info = get_model_info(self.model)
        if info is None or info.cost is None:
            return None
        return (self.used.input * info.cost.input + self.used.output * info.cost.output) / 1e6


@dataclass(frozen=True)
class Estimate:
    settings: Settings
    shares: list[Share]
    has_sandbox: bool = False

    @property
    def total(self) -> Usage:
        return sum((share.used for share in self.shares), Usage())

    def describe(self) -> list[str]:
        costs = [share.cost for share in self.shares]
        known = [cost for cost in costs if cost is not None]
        lines = ["Estimate (no model was called):"]
        lines += [_line(share.label, share.used, cost) for share, cost in zip(self.shares, costs, strict=True)]
        if len(self.shares) > 1:
            lines.append(_line("Total", self.total, sum(known) if known == costs else None))
        if known != costs:
            lines.append("Inspect knows no price for some of these; give one with --model-cost-config.")
        if not self.settings.offline:
            lines.append("This assumes terse replies, no reasoning tokens and no discount for cached input.")
            lines += [
                "In a sandbox it assumes the recorded reads and solutions, with no search or retry."
            ] * self.has_sandbox
        budget, tokens = self.settings.token_budget, self.total.input + self.total.output
        if budget and budget < tokens:
            lines.append(f"The token budget of {budget:,} covers about {budget / tokens:.0%} of this.")
        return lines


def estimate(plan: Plan) -> Estimate:
    if plan.settings.model_cost_config:
        set_prices(plan.settings.model_cost_config)
    return anyio.run(_estimate, plan)


async def _estimate(plan: Plan) -> Estimate:
    settings = plan.settings
    by_model: dict[str, Usage] = defaultdict(Usage)
    by_summariser: dict[str, Usage] = defaultdict(Usage)
    judging = Usage()
    selections: dict[tuple[str, str], list[tuple[Scenario, int]]] = {}
    extras: dict[tuple[str, str], float] = {}
    rehearsed: dict[tuple[str, ...], tuple[Usage, Usage, Usage]] = {}
    for cell in plan.cells:
        arm, choice = cell.settings, cell.model
        host, spec = arm.hosts[0], arm.nudges[0]
        if (selection := (cell.form, arm.disruptions)) not in selections:
            selections[selection] = _weighted_scenarios(cell, tags_of(settings, cell.form))
        nudge = for_no_goal_tools(resolve_nudge(spec)) if arm.goal_tools == ["off"] else resolve_nudge(spec)
        summariser = "".join(each.identity for each in arm.summariser)
        supports = resolve_host(host).factory(nudge).supports
        playable = [(each, count) for each, count in selections[selection] if features_needed(each) <= supports]
        if playable and (host, spec) not in extras:
            extras[host, spec] = await _host_prompt(host, spec, [scenario for scenario, _ in playable], arm)
        for scenario, count in playable:
            # All live models have the same stand-in.
            key = (
                choice.identity if choice.is_reference else "",
                spec,
                arm.disruptions,
                scenario.id,
                *arm.goal_tools,
                summariser,
                *arm.summary_prompt,
            )
            if key not in rehearsed:
                try:
                    rehearsed[key] = await rehearse(scenario, BuiltinHost(nudge), choice, arm)
                except Unscorable as error:
                    raise InputError(f"scenario {scenario.id!r} could not be played: {error.detail}") from None
            used, summarised, judged = rehearsed[key]
            by_summariser[summariser] += summarised * count
            by_model[choice.identity] += (used + Usage(input=extras[host, spec] * used.calls)) * count
            judging += judged * count
    shares = [Share(choice.identity, choice.model, by_model[choice.identity]) for choice in settings.models]
    shares += [
        Share(f"{one.identity} (summariser)", one.model, by_summariser[one.identity]) for one in settings.summariser
    ]
    if settings.grader:
        shares.append(Share(f"{settings.grader.model} (judge)", settings.grader.model, judging))
    return Estimate(settings, shares, any(each.sandbox for played in selections.values() for each, _ in played))


def _weighted_scenarios(cell: Cell, tags: list[str]) -> list[tuple[Scenario, int]]:
    """Each scenario's first variant, with the number of sessions in the arm that it stands for."""
    arm, weighted = cell.settings, []
    variants = Counter((sample.metadata or {})["scenario"] for sample in cell.task.dataset)
    for file in select(cell.form, arm.scenarios, tags):
        scenario = overridden(file.draw(0, arm.seed), arm.compaction, arm.window, arm.disruptions)
        weighted.append((scenario, variants[scenario.id] * arm.epochs))
    return weighted


async def _host_prompt(host: str, nudge: str, scenarios: list[Scenario], settings: Settings) -> float:
    """How many more tokens each request has on this host than on the builtin one. A real host is too slow for all."""
    if host == "builtin":
        return 0
    shortest = min(scenarios, key=lambda scenario: (scenario.most_turns, len(scenario.script)))
    plain = settings.model_copy(update={"takeover": False, "grader": None})
    # Any live model's name has the rehearsal count whole requests, tool schemas included.
    choice = STAND_IN if settings.offline else STAND_IN.model_copy(update={"model": "live/any"})
    factory = resolve_host(host, settings.host_env, settings.allow_tools).factory
    applied = resolve_nudge(nudge)
    try:
        theirs, *_ = await rehearse(shortest, factory(applied), choice, plain, applied)
    except Unscorable as error:
        raise InputError(f"host {label_of(host)!r} could not play a session: {error.detail}") from None
    ours, *_ = await rehearse(shortest, BuiltinHost(applied), choice, plain)
    return theirs.input / theirs.calls - ours.input / ours.calls if theirs.calls and ours.calls else 0


def _line(label: str, used: Usage, cost: float | None) -> str:
    price = "unknown" if cost is None else f"${cost:,.2f}"
    tokens = f"{used.input + used.output:,.0f} tokens ({used.input:,.0f} in, {used.output:,.0f} out)"
    return f"  {label}: {used.calls:,.0f} calls, {tokens}, cost {price}"
