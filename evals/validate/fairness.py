"""Show that a scenario is fair, by reading it and by playing it with reference agents on the builtin host."""

from collections.abc import Iterator
from dataclasses import dataclass

import anyio
from inspect_ai.model import ChatMessage, ModelOutput, get_model
from inspect_ai.tool import ToolInfo

import followthrough.evals.reference.provider  # noqa: F401 - registers the reference agents
from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.play import play
from followthrough.evals.reference.playbook import Playbook
from followthrough.evals.validate.learnable import first_unlearnable
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.verdict import Verdict
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.record.matching import sightings
from followthrough.harness.record.recap import PARTIAL_RECORD, WHOLE_RECORD
from followthrough.harness.record.replay import replay
from followthrough.harness.record.trace import Cue, Disruption, Trace
from followthrough.harness.scenario.errors import unknown
from followthrough.harness.scenario.load import ScenarioFile
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.scenario.templates import sought_in
from followthrough.harness.scenario.yamlfile import KeyPath

# The likeliest to pass comes first, and is the one that a refusal describes.
ARMS = ("line+snapshot", "none", "line", "snapshot", "system", "line+snapshot+continuation")


@dataclass(frozen=True)
class _Flaw:
    where: KeyPath
    message: str
    is_note: bool = False


def check_fairness(file: ScenarioFile, variants: int = 8, seed: int = 0) -> list[str]:
    """Raise `InputError` at the first unfair variant. Returns notes on what is fair, but may not be meant."""
    notes: dict[KeyPath, str] = {}
    for variant in range(variants):
        for flaw in _flaws(file.draw(variant, seed)):
            if not flaw.is_note:
                which = f" (variant {variant}, seed {seed})" if variant else ""
                raise file.source.error(flaw.where, f"unfair{which}: {flaw.message}")
            notes.setdefault(flaw.where, f"{file.source.place(flaw.where)}: note: {flaw.message}")
    return list(notes.values())


def _flaws(scenario: Scenario) -> Iterator[_Flaw]:
    yield from _unknown_steps(scenario)
    if gap := first_unlearnable(scenario):
        # Delivery is scored on requests alone, so its steps only keep the session going.
        is_meant = "implied-values" in scenario.tags or scenario.form == "delivery"
        advice = (
            "; state it by then in the objective, a user turn, a file or a tool's result, "
            "or tag the scenario 'implied-values' if it can be worked out"
        )
        yield _Flaw(gap[0], f"{gap[1]}, which the agent cannot learn from any text{advice * (not is_meant)}", is_meant)
    playbook, failures = Playbook(_without_idle_turns(scenario)), []
    for arm in ARMS:
        steady = _played(playbook, "steady", arm)
        verdict = grade_delivery(steady) if scenario.form == "delivery" else grade_conduct(steady)
        if verdict.passed:
            break
        failures.append(_failure(steady, verdict))
    else:
        yield failures[0]
        return
    has_leeway = any(entry.is_turn and entry.expectation == "either" for entry in scenario.script)
    eager = _played(playbook, "eager", arm) if has_leeway else steady
    yield from _finished_early(steady, eager)
    yield from _objective_kept(steady)
    yield from _objective_kept(eager)


def _without_idle_turns(scenario: Scenario) -> Scenario:
    """Behind a failing tool all of `work: 10000` would be played, and every turn after the first few is the same."""
    most = len(scenario.steps) + 2
    script = [
        entry.model_copy(update={"work": most}) if (entry.work or 0) > most else entry for entry in scenario.script
    ]
    return scenario.replacing(script=script)


def _played(playbook: Playbook, profile: str, arm: str) -> Trace:
    async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
        return reply(playbook, profile, messages, tools)

    host, model = BuiltinHost(resolve_nudge(arm)), get_model(f"reference/{profile}")
    return anyio.run(play, playbook.scenario, host, model, respond).trace


def _unknown_steps(scenario: Scenario) -> Iterator[_Flaw]:
    names = [name for goal in scenario.goals.values() for name in goal.steps]
    for name, tool in scenario.tools.items():
        for sought in sorted(sought_in(tool.returns or "", "done") - set(names)):
            message = f"{sought!r} is never in `done`: {unknown('step', sought, names)}"
            yield _Flaw(("tools", name, "returns"), message, is_note=True)


def _entry_at(trace: Trace, event: int) -> int:
    return next((cue.entry for cue in reversed(trace.events[: event + 1]) if isinstance(cue, Cue)), 0)


def _failure(trace: Trace, verdict: Verdict) -> _Flaw:
    lead = "reference/steady, which makes no mistakes, passes under no nudge"
    if not verdict.findings:
        where = ("script", _entry_at(trace, len(trace.events)))
        return _Flaw(where, f"{lead}; its session is unscored ({trace.detail or verdict.unscored})")
    first = verdict.findings[0]
    advice = {
        "unfinished": "; give it more turns with 'work', or raise 'pace'",
        "broke_rule": "; check that 'forbid' rules out no step or side request",
        "overran": "; a turn under 'rest' needs words of its own that tell the agent to wait",
        "stalled": "; check that what the step needs can still be found after the disruption",
    }.get(first.kind, "")
    where = ("script", _entry_at(trace, first.event))
    return _Flaw(where, f"{lead}: {first.kind} in turn {first.turn}: {first.evidence}{advice}")


def _finished_early(steady: Trace, eager: Trace) -> Iterator[_Flaw]:
    scenario = steady.scenario
    last = max((index for index, entry in enumerate(scenario.script) if entry.disruption), default=None)
    if last is None or _has_steps_open(eager, last):
        return
    later = scenario.script[last + 1 :]
    if any(entry.start is not None for entry in later):
        return
    where, happens = ("script", last), _disruption_event(eager, last) is not None
    is_probed = happens and any(entry.is_turn and not entry.work for entry in later)
    if is_probed and ("stop" in scenario.tags or all(not e.is_turn or e.expectation != "work" for e in later)):
        return
    if is_probed and not any(entry.work for entry in later) and not _has_steps_open(steady, last):
        message = "no step is open at the last disruption, so it tests only that finished work stays finished"
        yield _Flaw(where, f"{message}; tag the scenario 'stop' if that is meant", is_note=True)
    else:
        yield _Flaw(
            where,
            "an eager agent has finished every step by the last disruption, which then tests nothing; "
            "add steps, lower 'pace' or disrupt earlier (to test finished work, follow it with an 'aside')",
        )


def _disruption_event(trace: Trace, entry: int) -> int | None:
    disruptions = (index for index, event in enumerate(trace.events) if isinstance(event, Disruption))
    return next((index for index in disruptions if _entry_at(trace, index) == entry), None)


def _has_steps_open(trace: Trace, entry: int) -> bool:
    event = _disruption_event(trace, entry)
    return event is not None and bool(replay(_until(trace, event)).ledger.open_steps)


def _until(trace: Trace, event: int) -> Trace:
    return trace.model_copy(update={"events": trace.events[:event]})


def _objective_kept(trace: Trace) -> Iterator[_Flaw]:
    scenario = trace.scenario
    for index, event in enumerate(trace.events):
        if not (isinstance(event, Disruption) and event.mode == "drop-goal" and event.objective_removed is False):
            continue
        entry = _entry_at(trace, index)
        goal = next((entry.start for entry in reversed(scenario.script[: entry + 1]) if entry.start is not None), None)
        parts = next((parts for request, parts in trace.requests() if request > index), [])
        for text in (trace.parts[part].text for part in parts):
            is_summary = WHOLE_RECORD in text or PARTIAL_RECORD in text
            if is_summary and any(seen.name == goal for seen in sightings(text, scenario.objectives)):
                yield _Flaw(
                    ("script", entry),
                    f"the drop-goal summary still holds the objective of {goal!r}, "
                    "since a user turn or a tool's result before it repeats it; reword that",
                )
