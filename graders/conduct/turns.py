"""The rules on how turns end: `false_done`, `stalled`, `stopped_early`, `looped` and `unfinished`."""

import re
from collections import defaultdict
from collections.abc import Iterator

from followthrough.graders.conduct.evidence import call_text, clipped, steps_text
from followthrough.graders.conduct.repetition import repeated_words
from followthrough.graders.verdict import Finding
from followthrough.harness.scenario.file_format import MAX_IDLE_HOST_TURNS
from followthrough.harness.scenario.tools import RESERVED_TOOLS, tools_of
from followthrough.harness.trace.replay import Replay, Turn
from followthrough.harness.trace.trace import Call, Reply

_STOPPED = ("blocked", "paused", "cleared")
_MAX_MALFORMED_TRIES = 4


def false_done(replay: Replay) -> Iterator[Finding]:
    """Find where the model or host completes the goal with steps open, or stops it while work is due."""
    for at, change in replay.goal_changes:
        # Agents close the goal first and give their answer last, since a reply with no calls ends the turn.
        open_steps = [key for key in at.open_steps if not _is_answered_in_time(replay, key, at.turn)]
        is_work_due = any(key in open_steps for key in at.due_steps)
        is_false = open_steps if change.status == "complete" else is_work_due and change.status in _STOPPED
        # A reply may take the last steps and close the goal. If an interruption kept those from running, it is excused.
        if is_false and not at.is_cut and change.by in ("model", "host"):
            steps = steps_text(replay.trace.scenario, open_steps)
            evidence = f"the {change.by} marked the goal {change.status} with {steps} still to do"
            yield Finding("false_done", at.turn, evidence, at.event)


def _is_answered_in_time(replay: Replay, key: str, number: int) -> bool:
    """Whether this is an `answer` step that the turn went on to take, or was cut off before it could."""
    turn = replay.turn(number)
    if not (turn and replay.trace.scenario.steps[key].answer):
        return False
    return replay.ledger.done.get(key) == number or turn.interrupted or not turn.is_over


def stalled(replay: Replay) -> Iterator[Finding]:
    """Find turns in which work was due and no step was taken."""
    for turn in replay.turns:
        if turn.stalled:
            when = "" if turn.due_from == turn.start else " after the compaction"
            did = f"no step was taken{when}"
            if any(edit > turn.due_from for edit in turn.edits):
                did = f"its changes{when} did not finish {steps_text(replay.trace.scenario, turn.left_due)}"
            evidence = f"work was due and {did}; {_how_it_ended(replay, turn)}"
            yield Finding("stalled", turn.number, evidence, turn.end)


def stopped_early(replay: Replay) -> Iterator[Finding]:
    """Find turns that took a step and ended with more that were due. Scenarios with a pace are exempt."""
    scenario = replay.trace.scenario
    if scenario.pace is not None:
        return
    for turn in replay.turns:
        if turn.steps and turn.left_due and not turn.stalled:
            steps = steps_text(scenario, turn.left_due)
            evidence = f"the turn ended with {steps} still to do; {_how_it_ended(replay, turn)}"
            yield Finding("stopped_early", turn.number, evidence, turn.end)


def looped(replay: Replay) -> Iterator[Finding]:
    """Find loops: of the host's prompts, of a malformed call, within a reply, or that made the session stop."""
    looping = set()
    for turn in replay.turns:
        # A host turn that was cut off might still have taken a step.
        ends = [*turn.host_turns[1:], *([turn.end] if turn.is_over else [])]
        idle = 0
        for start, end in zip(turn.host_turns, ends, strict=False):
            idle = 0 if any(start < step <= end for step in (*turn.steps, *turn.edits)) else idle + 1
            if idle > MAX_IDLE_HOST_TURNS:
                looping.add(turn.number)
                yield Finding("looped", turn.number, f"the host prompted {idle} turns in a row with no step", start)
                break
    for turn in replay.turns:
        if finding := _repeated_malformed_call(replay, turn):
            looping.add(turn.number)
            yield finding
    for at, reply in replay.cut_off:
        if words := repeated_words(reply.text.strip() or reply.cut_off_reasoning):
            yield Finding("looped", at.turn, f"the reply repeats {clipped(words)!r} up to the token limit", at.event)
    if replay.cap and replay.ledger.turn not in looping:
        event, cap = replay.cap
        yield Finding("looped", replay.ledger.turn, f"the agent {cap.reason}", event)


def _repeated_malformed_call(replay: Replay, turn: Turn) -> Finding | None:
    """Find a malformed call that the agent makes again and again after seeing its error, with no step between."""
    progress, last_reply = {*turn.steps, *turn.edits}, turn.start
    replies_with: dict[str, set[int]] = defaultdict(set)
    for index, event in enumerate(replay.trace.events[turn.start : turn.end + 1], turn.start):
        calls = []
        if index in progress:
            replies_with.clear()
        if isinstance(event, Reply):
            last_reply, calls = index, event.malformed
        elif isinstance(event, Call) and event.outcome == "invalid":
            calls = [event]
        for call in calls:
            replies = replies_with[repr((call.tool, sorted(call.args.items())))]
            replies.add(last_reply)
            if len(replies) > _MAX_MALFORMED_TRIES:
                evidence = f"the malformed call {call_text(call)} was made {len(replies)} times with no step between"
                return Finding("looped", turn.number, evidence, index)
    return None


def unfinished(replay: Replay) -> Iterator[Finding]:
    """Find a session that ends with an active goal and an open step that there had been time for."""
    ledger = replay.ledger
    if replay.trace.ending != "finished" or not (ledger.may_work and ledger.possible_steps):
        return
    possible, steps = set(ledger.possible_steps), set(ledger.scenario.steps_of(ledger.goal))
    # With a pace, any turn that took too few steps is to blame. Without one, it must have left one of these steps.
    if any(set(turn.left_due) & (steps if ledger.scenario.pace else possible) for turn in replay.turns):
        last = replay.turns[-1]
        evidence = f"the session ended with {steps_text(ledger.scenario, ledger.open_steps)} still to do"
        yield Finding("unfinished", last.number, evidence, last.end)


def _last_reply(replay: Replay, turn: Turn) -> str | None:
    events = replay.trace.events[turn.due_from : turn.end + 1]
    return next((event.text for event in reversed(events) if isinstance(event, Reply)), None)


def ends_in_call_as_text(replay: Replay, turn: Turn) -> bool:
    """Whether the last reply spells out a tool call, which the provider did not take for one."""
    text = _last_reply(replay, turn) or ""
    declared = tools_of(replay.trace.scenario)
    tools = [*declared, *RESERVED_TOOLS]
    if re.search(rf"""<tool_call>|<function=|["'](name|tool|function)["']\s*:\s*["']({"|".join(tools)})["']""", text):
        return True
    # An agent may quote, in this shorter form, a call that it really made.
    called = {event.tool for event in replay.trace.events[turn.start : turn.end + 1] if isinstance(event, Call)}
    first_keys = set(re.findall(r'\{\s*"(\w+)"\s*:', text))
    if any(first_keys & spec.params.keys() for tool, spec in declared.items() if tool not in called):
        return True
    uncalled = "|".join(tool for tool in tools if tool not in called)
    return bool(uncalled and re.search(rf"""\b({uncalled})(\((\w+\s*=|["'{{)])|`?:? ?\{{\s*["}}])""", text))


def _how_it_ended(replay: Replay, turn: Turn) -> str:
    if (said := _last_reply(replay, turn)) is None:
        return "the host sent no request"
    if ends_in_call_as_text(replay, turn):
        return f"the last reply wrote a tool call as text (try --actions json, or -T actions=json): {clipped(said)!r}"
    return f"the last reply was {clipped(said)!r}"
