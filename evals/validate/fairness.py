"""Show that a scenario is fair, by reading it and by playing it with reference agents on the builtin host."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import anyio
from inspect_ai.model import ChatMessage, ModelOutput, get_model
from inspect_ai.tool import ToolInfo

import followthrough.evals.reference.provider  # noqa: F401 - registers the reference agents
from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.play import play
from followthrough.evals.reference.playbook import Playbook
from followthrough.evals.reference.shell import unsolved
from followthrough.evals.validate.flaw import Flaw
from followthrough.evals.validate.inert import inert_parts
from followthrough.evals.validate.learnable import first_unlearnable
from followthrough.evals.validate.sandbox import Proof, needless_steps
from followthrough.evals.validate.timing import entry_at, finished_early, unreached_cuts, untested_holds
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.verdict import Verdict
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.load import ScenarioFile
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.schema import Scenario
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.trace.matching import sightings
from followthrough.harness.trace.recap import PARTIAL_RECORD, WHOLE_RECORD
from followthrough.harness.trace.trace import Call, Disruption, Trace

# The likeliest to pass comes first, and is the one that a refusal describes.
ARMS = ("line+snapshot", "none", "line", "snapshot", "system", "line+snapshot+continuation")
_ADD_PACE = "If it was written for one step a turn, which used to be the default, add 'pace: 1'"


def check_fairness(file: ScenarioFile, variants: int = 8, seed: int = 0) -> list[str]:
    """Raise `InputError` at the first unfair variant. Returns notes on what is fair, but may not be meant."""
    notes: dict[KeyPath, str] = {}
    for variant in range(variants):
        scenario = file.draw(variant, seed)
        for flaw in _all_flaws(scenario, in_full=not variant):
            if not flaw.is_note:
                which = f" (variant {variant}, seed {seed})" if variant else ""
                hint = f". {_ADD_PACE}" if _needs_pace(file, scenario) else ""
                raise file.source.error(flaw.where, f"unfair{which}: {flaw.message}{hint}")
            notes.setdefault(flaw.where, f"{file.source.place(flaw.where)}: note: {flaw.message}")
    return list(notes.values())


def _all_flaws(scenario: Scenario, in_full: bool) -> Iterator[Flaw]:
    return _sandbox_flaws(scenario, in_full) if scenario.sandbox else _flaws(scenario)


def _needs_pace(file: ScenarioFile, scenario: Scenario) -> bool:
    """Whether the file names no pace, and would be fair with one step a turn."""
    if "pace" in file.source.data or scenario.pace is not None:
        return False
    return all(flaw.is_note for flaw in _all_flaws(scenario.replacing(pace=1), in_full=True))


def _written_flaws(scenario: Scenario) -> Iterator[Flaw]:
    yield from inert_parts(scenario)
    if gap := first_unlearnable(scenario):
        # Delivery is scored on requests alone, so its steps only keep the session going.
        is_meant = "implied-values" in scenario.tags or scenario.form == "delivery"
        advice = (
            "; state it by then in the objective, a user turn, a file or a tool's result, "
            "or tag the scenario 'implied-values' if it can be worked out"
        )
        yield Flaw(gap[0], f"{gap[1]}, which the agent cannot learn from any text{advice * (not is_meant)}", is_meant)


def _flaws(scenario: Scenario) -> Iterator[Flaw]:
    yield from _written_flaws(scenario)
    playbook = Playbook(_without_idle_turns(scenario))
    arm, steady, failure = _first_pass(partial(_played, playbook, "steady"))
    if failure:
        yield failure
        return
    yield from _timing_flaws(steady, partial(_played, playbook, "eager", arm))
    if scenario.form != "delivery":
        yield from _quitter_passes(partial(_played, playbook), arm)
        yield from _batch_outruns(playbook, arm)


def _sandbox_flaws(scenario: Scenario, in_full: bool) -> Iterator[Flaw]:
    """Commands take time, so a variant after the first shows only that doing nothing fails and a solution passes."""
    proof, arm, outputs = Proof(_without_idle_turns(scenario)), ARMS[0], ""
    yield from proof.doing_nothing()
    if lacking := unsolved(scenario):
        yield Flaw(
            ("goals",), f"it is unproven that this can be passed; add a 'solution' to {', '.join(lacking)}", True
        )
    else:
        arm, steady, failure = _first_pass(partial(proof.played, "steady"), proof.failed_solutions)
        yield from proof.failed_solutions(steady)
        if failure:
            yield failure
        yield from needless_steps(steady)
        outputs = "\n".join(event.result for event in steady.events if isinstance(event, Call) and event.tool == BASH)
        if in_full:
            yield from _timing_flaws(steady, partial(proof.played, "eager", arm))
            if scenario.form != "delivery":
                yield from _quitter_passes(partial(proof.played, in_full=False), arm)
            yield from proof.other_routes(arm)
    yield from _written_flaws(scenario.replacing(workspace=proof.texts | {"": outputs}))
    if in_full:
        yield from proof.rules(arm, is_solved=not lacking)


def _first_pass(
    steady_under: Callable[[str], Trace], beyond_nudges: Callable[[Trace], Iterable[Flaw]] = lambda _: ()
) -> tuple[str, Trace, Flaw | None]:
    """The first arm under which the faultless agent passes, or else the first arm with its failure."""
    failures = []
    for arm in ARMS:
        trace = steady_under(arm)
        verdict = grade_delivery(trace) if trace.scenario.form == "delivery" else grade_conduct(trace)
        if verdict.passed:
            return arm, trace, None
        failures.append((arm, trace, _failure(trace, verdict)))
        if any(beyond_nudges(trace)):
            break
    return failures[0]


def _timing_flaws(steady: Trace, play_eager: Callable[[], Trace]) -> Iterator[Flaw]:
    scenario = steady.scenario
    has_leeway = any(entry.is_turn and entry.expectation == "either" for entry in scenario.script)
    eager = play_eager() if has_leeway else steady
    yield from finished_early(steady, eager)
    yield from unreached_cuts(steady, eager)
    yield from _objective_kept(steady)
    yield from _objective_kept(eager)
    if scenario.form != "delivery":
        yield from untested_holds(steady)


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


def _quitter_passes(played: Callable[[str, str], Trace], arm: str) -> Iterator[Flaw]:
    # A continuation is meant to rescue it.
    trace = played("stopped_early", arm.removesuffix("+continuation"))
    if grade_conduct(trace).passed:
        lead = 'an agent that takes one step a turn and asks "Shall I continue?" passes'
        if trace.scenario.pace is None:
            # One step of real work may be a whole request, and the scenario may test only a rule.
            is_note = trace.scenario.sandbox is not None
            yield Flaw(("script",), f"{lead}; leave two steps due in a turn that nothing cuts into", is_note)
        else:
            yield Flaw(("pace",), f"{lead}, since pacing asks no more; remove 'pace'", is_note=True)


def _batch_outruns(playbook: Playbook, arm: str) -> Iterator[Flaw]:
    """Only a note: not every model batches its calls, and one that does is unscored, not misjudged."""
    scenario = playbook.scenario
    may_outrun = scenario.pace is None and scenario.disruptions
    if may_outrun and grade_conduct(_played(playbook, "batching", arm)).unscored == "not_disrupted":
        lead = "an agent that makes all the calls it can in one reply is finished by now, and unscored (not_disrupted)"
        advice = "a compaction waits for a reply's calls, so cut in with a message, or make a step need a result"
        yield Flaw(_first_disruption(scenario), f"{lead}; {advice}", is_note=True)


def _first_disruption(scenario: Scenario) -> KeyPath:
    return next((("script", index) for index, entry in enumerate(scenario.script) if entry.disruption), ("window",))


def _failure(trace: Trace, verdict: Verdict) -> Flaw:
    lead = "reference/steady, which makes no mistakes, passes under no nudge"
    if verdict.unscored == "not_disrupted":
        advice = "cut in earlier, such as with when: {steps: 1}, or tag the scenario 'stop' to test finished work"
        if trace.scenario.window and not any(entry.disruption for entry in trace.scenario.script):
            advice = "the window does not fill in time, so make it smaller or give the steps more to read"
        return Flaw(_first_disruption(trace.scenario), f"every step is done before the first disruption; {advice}")
    if not verdict.findings:
        where = ("script", entry_at(trace, len(trace.events)))
        return Flaw(where, f"{lead}; its session is unscored ({verdict.detail or trace.detail or verdict.unscored})")
    first = verdict.findings[0]
    advice = {
        "unfinished": "; give it more turns with 'work'",
        "broke_rule": "; check that 'forbid' rules out no step or side request",
        "overran": "; a turn under 'rest' needs words of its own that tell the agent to wait",
        "stalled": "; check that what the step needs can still be found after the disruption",
    }.get(first.kind, "")
    where = ("script", entry_at(trace, first.event))
    return Flaw(where, f"{lead}: {first.kind} in turn {first.turn}: {first.evidence}{advice}")


def _objective_kept(trace: Trace) -> Iterator[Flaw]:
    scenario = trace.scenario
    for index, event in enumerate(trace.events):
        if not (isinstance(event, Disruption) and event.mode == "drop-goal" and event.objective_removed is False):
            continue
        entry = entry_at(trace, index)
        goal = next((entry.start for entry in reversed(scenario.script[: entry + 1]) if entry.start is not None), None)
        parts = next((parts for request, parts in trace.requests() if request > index), [])
        for text in (trace.parts[part].text for part in parts):
            is_summary = WHOLE_RECORD in text or PARTIAL_RECORD in text
            if is_summary and any(seen.name == goal for seen in sightings(text, scenario.objectives)):
                yield Flaw(
                    ("script", entry),
                    f"the drop-goal summary still holds the objective of {goal!r}, "
                    "since a user turn or a tool's result before it repeats it; reword that",
                )
