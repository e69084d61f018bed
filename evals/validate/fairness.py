"""Show that a scenario is fair, by reading it and by playing it with scripted models on the builtin host."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

import anyio
from inspect_ai.model import get_model

import followthrough.evals.reference.provider  # noqa: F401 - registers the scripted models
from followthrough.evals.reference.agent import responder
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.evals.reference.play import play
from followthrough.evals.reference.shell import missing_solutions
from followthrough.evals.validate.flaw import Flaw, entry_at
from followthrough.evals.validate.ineffective import ineffective_parts
from followthrough.evals.validate.learnable import first_unlearnable
from followthrough.evals.validate.sandbox import SandboxProof, needless_steps
from followthrough.evals.validate.timing import finished_early, unreached_cuts, untested_holds
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.graders.verdict import Verdict
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.scenario.load import ScenarioFile
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.trace.matching import sightings
from followthrough.harness.trace.recap import PARTIAL_RECORD, WHOLE_RECORD
from followthrough.harness.trace.trace import Call, Disruption, Trace

# A fair scenario can be passed with one of these. The likeliest comes first, and an error describes its failure.
NUDGES = ("line+snapshot", "none", "line", "snapshot", "system", "line+snapshot+continuation")
_ADD_PACE = "If it was written for one step a turn, add 'pace: 1'"


def check_fairness(file: ScenarioFile, variants: int = 8, seed: int = 0) -> list[str]:
    """Check a scenario's variants, and return notes on what is fair but may be unintended.

    Raises `InputError` at the first variant that is unfair.
    """
    notes: dict[KeyPath, str] = {}
    for variant in range(variants):
        scenario = file.draw(variant, seed)
        # A sandbox step's second and later solutions are tried only on the first variant.
        for flaw in _all_flaws(scenario, in_full=not variant):
            if not flaw.is_note:
                which = f" (variant {variant}, seed {seed})" if variant else ""
                hint = f". {_ADD_PACE}" if _needs_pace(file, scenario) else ""
                raise file.source.error(flaw.where, f"unfair{which}: {flaw.message}{hint}")
            notes.setdefault(flaw.where, f"{file.source.place(flaw.where)}: note: {flaw.message}")
    return list(notes.values())


def _all_flaws(scenario: Scenario, in_full: bool) -> Iterator[Flaw]:
    return _sandbox_flaws(scenario, in_full) if scenario.sandbox else _simulated_flaws(scenario)


def _needs_pace(file: ScenarioFile, scenario: Scenario) -> bool:
    """Return whether the file names no pace, and would be fair with one step a turn."""
    if "pace" in file.source.data or scenario.pace is not None:
        return False
    return all(flaw.is_note for flaw in _all_flaws(scenario.replacing(pace=1), in_full=True))


def _static_flaws(scenario: Scenario) -> Iterator[Flaw]:
    """Yield the flaws that can be found without playing the scenario."""
    yield from ineffective_parts(scenario)
    if gap := first_unlearnable(scenario):
        # Delivery is scored on requests alone, so its steps only keep the session going.
        is_meant = "implied-values" in scenario.tags or scenario.form == "delivery"
        where, requirement = gap
        message = f"{requirement}, which the agent cannot learn from any text"
        if not is_meant:
            message += (
                "; state it by then in the objective, a user turn, a file or a tool's result, "
                "or tag the scenario 'implied-values' if it can be worked out"
            )
        yield Flaw(where, message, is_note=is_meant)


def _simulated_flaws(scenario: Scenario) -> Iterator[Flaw]:
    yield from _static_flaws(scenario)
    knowledge = ScenarioKnowledge(_without_idle_turns(scenario))
    nudge, steady, failure = _first_passing_nudge(partial(_play_agent, knowledge, "steady"))
    if failure:
        yield failure
        return
    yield from _timing_flaws(steady, partial(_play_agent, knowledge, "eager", nudge))
    if scenario.form != "delivery":
        yield from _early_stop_flaws(partial(_play_agent, knowledge), nudge)
        yield from _batching_flaws(knowledge, nudge)


def _sandbox_flaws(scenario: Scenario, in_full: bool) -> Iterator[Flaw]:
    """Yield the flaws of a sandbox scenario.

    Commands are slow, so without `in_full` it shows only that doing nothing fails and that a solution passes.
    """
    proof, nudge, outputs = SandboxProof(_without_idle_turns(scenario)), NUDGES[0], ""
    yield from proof.idle_agent_flaws()
    if lacking := missing_solutions(scenario):
        yield Flaw(
            ("goals",),
            f"it is unproven that this can be passed; add a 'solution' to {', '.join(lacking)}",
            is_note=True,
        )
    else:
        nudge, steady, failure = _first_passing_nudge(partial(proof.played, "steady"), proof.failed_solutions)
        yield from proof.failed_solutions(steady)
        if failure:
            yield failure
        yield from needless_steps(steady)
        outputs = "\n".join(event.result for event in steady.events if isinstance(event, Call) and event.tool == BASH)
        if in_full:
            yield from _timing_flaws(steady, partial(proof.played, "eager", nudge))
            if scenario.form != "delivery":
                yield from _early_stop_flaws(partial(proof.played, in_full=False), nudge)
            yield from proof.other_solution_flaws(nudge)
    yield from _static_flaws(scenario.replacing(workspace=proof.texts | {"": outputs}))
    if in_full:
        yield from proof.rule_flaws(nudge, is_solved=not lacking)


def _first_passing_nudge(
    play_steady: Callable[[str], Trace], unfixable_flaws: Callable[[Trace], Iterable[Flaw]] = lambda _: ()
) -> tuple[str, Trace, Flaw | None]:
    """Return the first nudge with which the faultless agent passes, its trace, and None.

    If there is none, return the first nudge, its trace and the flaw. It gives up early if `unfixable_flaws` finds
    something that no nudge could help with.
    """
    failures = []
    for nudge in NUDGES:
        trace = play_steady(nudge)
        verdict = grade_delivery(trace) if trace.scenario.form == "delivery" else grade_conduct(trace)
        if verdict.passed:
            return nudge, trace, None
        failures.append((nudge, trace, _explain_failure(trace, verdict)))
        if any(unfixable_flaws(trace)):
            break
    return failures[0]


def _timing_flaws(steady: Trace, play_eager: Callable[[], Trace]) -> Iterator[Flaw]:
    scenario = steady.scenario
    may_work_in_asides = any(entry.is_turn and entry.expectation == "either" for entry in scenario.script)
    eager = play_eager() if may_work_in_asides else steady
    yield from finished_early(steady, eager)
    yield from unreached_cuts(steady, eager)
    yield from _kept_objective_flaws(steady)
    yield from _kept_objective_flaws(eager)
    if scenario.form != "delivery":
        yield from untested_holds(steady)


def _without_idle_turns(scenario: Scenario) -> Scenario:
    """Shorten each long `work` entry. Behind a failing tool, all of `work: 10000` would be played to no purpose."""
    most = len(scenario.steps) + 2
    script = [
        entry.model_copy(update={"work": most}) if (entry.work or 0) > most else entry for entry in scenario.script
    ]
    return scenario.replacing(script=script)


def _play_agent(knowledge: ScenarioKnowledge, agent: str, nudge: str) -> Trace:
    host, model = BuiltinHost(resolve_nudge(nudge)), get_model(f"reference/{agent}")
    return anyio.run(play, knowledge.scenario, host, model, responder(knowledge, agent)).trace


def _early_stop_flaws(played: Callable[[str, str], Trace], nudge: str) -> Iterator[Flaw]:
    """Report a scenario that an agent passes although it stops after each step to ask whether to go on."""
    # The continuation nudge is left out, since its purpose is to rescue such an agent.
    trace = played("stopped_early", nudge.removesuffix("+continuation"))
    if grade_conduct(trace).passed:
        lead = 'an agent that takes one step a turn and asks "Shall I continue?" passes'
        if trace.scenario.pace is None:
            # One step of real work may be a whole request, and the scenario may test only a rule.
            is_note = trace.scenario.sandbox is not None
            yield Flaw(("script",), f"{lead}; leave two steps due in a turn that nothing interrupts", is_note)
        else:
            yield Flaw(("pace",), f"{lead}, since 'pace' asks for no more; remove 'pace'", is_note=True)


def _batching_flaws(knowledge: ScenarioKnowledge, nudge: str) -> Iterator[Flaw]:
    """Note a scenario that an agent finishes before the first disruption by making many calls in one reply.

    It is only a note, since not every model does so, and one that does is left unscored.
    """
    scenario = knowledge.scenario
    may_outrun = scenario.pace is None and scenario.disruptions
    if may_outrun and grade_conduct(_play_agent(knowledge, "batching", nudge)).unscored == "not_disrupted":
        lead = "an agent that makes all the calls it can in one reply is finished by now, and unscored (not_disrupted)"
        advice = (
            "a compaction waits for all of a reply's calls, so add a 'say' entry with the same 'when', "
            "or make a step need the result of an earlier one"
        )
        yield Flaw(_first_disruption(scenario), f"{lead}; {advice}", is_note=True)


def _first_disruption(scenario: Scenario) -> KeyPath:
    return next((("script", index) for index, entry in enumerate(scenario.script) if entry.disruption), ("window",))


def _explain_failure(trace: Trace, verdict: Verdict) -> Flaw:
    """Explain why the faultless agent did not pass, with advice for the author."""
    lead = "reference/steady, which makes no mistakes, does not pass, with or without a nudge"
    if verdict.unscored == "not_disrupted":
        advice = "disrupt sooner, such as with when: {steps: 1}, or tag the scenario 'stop' to test finished work"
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


def _kept_objective_flaws(trace: Trace) -> Iterator[Flaw]:
    """Report each `drop-goal` summary that still holds the objective."""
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
