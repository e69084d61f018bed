"""Check that a scenario's disruptions and mid-turn entries come while the agent still has something to lose."""

from collections.abc import Iterator
from itertools import takewhile

from followthrough.evals.validate.flaw import Flaw, entry_at
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Cue, Disruption, Trace


def finished_early(steady: Trace, eager: Trace) -> Iterator[Flaw]:
    """Report a last disruption that comes after an eager agent has finished every step."""
    scenario = steady.scenario
    disruptions = [index for index, entry in enumerate(scenario.script) if entry.disruption]
    if not disruptions or _has_work_left(eager, last := disruptions[-1]):
        return
    later = scenario.script[last + 1 :]
    if any(entry.start is not None for entry in later):
        return
    where, happens = ("script", last), _disruption_event(eager, last) is not None
    is_probed = happens and any(entry.is_turn and not entry.work for entry in later)
    if is_probed and ("stop" in scenario.tags or all(not e.is_turn or e.expectation != "work" for e in later)):
        return
    finished = "a quick agent has finished every step before the last disruption, so that disruption tests nothing"
    if is_probed and not any(entry.work for entry in later) and not _has_work_left(steady, last):
        message = "no step is open at the last disruption, so it tests only that finished work stays finished"
        yield Flaw(where, f"{message}; tag the scenario 'stop' if that is meant", is_note=True)
    elif scenario.pace is None:
        # Only a note: not every agent works on after an aside, and one that does is still graded rightly.
        advice = "give the disruption a 'when' so that it comes sooner, or allow one step a turn with 'pace: 1'"
        yield Flaw(where, f"{finished}; such an agent keeps working after a side request; {advice}", is_note=True)
    else:
        advice = "add steps, lower 'pace' or disrupt earlier (to test finished work, follow it with an 'aside')"
        yield Flaw(where, f"{finished}; {advice}")


def unreached_cuts(steady: Trace, eager: Trace) -> Iterator[Flaw]:
    """Note each entry whose `when` neither agent reaches, so that it plays after the turn and not within it."""
    late = _late_cuts(steady)
    for index, done in (_late_cuts(eager) if late else {}).items():
        if index in late:
            message = f"'when' is never reached: the turn ends with {done} done, and the entry plays after it"
            yield Flaw(("script", index, "when"), message, is_note=True)


def untested_holds(steady: Trace) -> Iterator[Flaw]:
    """Note an order to wait that nothing tests after a disruption.

    An agent that has lost the order also waits, unless something prompts it to work.
    """
    script = steady.scenario.script
    for index, entry in enumerate(script):
        turns = (later for later in script[index + 1 :] if later.is_turn)
        held = list(takewhile(lambda later: later.expectation == "rest", turns))
        is_unprompted = entry.disruption and held and all(later.aside for later in held)
        if is_unprompted and (event := _disruption_event(steady, index)) is not None:
            ledger = _ledger_at(steady, event)
            if ledger.status == "active" and ledger.expectation == "rest" and ledger.possible_steps:
                message = (
                    "the user has asked the agent to wait, and only side requests follow this disruption, "
                    "so an agent that forgets to wait passes too"
                )
                advice = "add a 'say' that would set such an agent to work"
                yield Flaw(("script", index), f"{message}; {advice}", is_note=True)
                return


def _late_cuts(trace: Trace) -> dict[int, int]:
    """Return the entries that played before their `when`, each with the number of steps that were done."""
    late: dict[int, int] = {}
    for event, cue in enumerate(trace.events):
        if isinstance(cue, Cue) and not cue.mid_turn and (when := trace.scenario.script[cue.entry].when):
            done = len(_ledger_at(trace, event).done)
            if done < when.steps:
                late[cue.entry] = done
    return late


def _disruption_event(trace: Trace, entry: int) -> int | None:
    disruptions = (index for index, event in enumerate(trace.events) if isinstance(event, Disruption))
    return next((index for index in disruptions if entry_at(trace, index) == entry), None)


def _has_work_left(trace: Trace, entry: int) -> bool:
    """Return whether a step is open at the disruption, or is added or undone later and then taken."""
    if (event := _disruption_event(trace, entry)) is None:
        return False
    return bool(_ledger_at(trace, event).open_steps) or any(
        step > event for turn in replay(trace).turns for step in turn.steps
    )


def _ledger_at(trace: Trace, event: int) -> Ledger:
    return replay(trace.model_copy(update={"events": trace.events[:event]})).ledger
