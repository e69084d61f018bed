"""The audit's rules, which flag what went wrong after a boundary (a compaction, abort or resume).

They call no model, and each gives the benefit of any doubt to the agent. A "prod" is a message of the user's that only
tells the agent to go on, such as "continue".
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import PurePath

from followthrough.graders.audit import wording
from followthrough.graders.audit.context import BoundaryContext
from followthrough.graders.audit.history import HistoryEvent
from followthrough.graders.audit.tool_calls import (
    command_of,
    depends_on_files,
    edited_file,
    has_effect,
    may_change_files,
    signature,
)
from followthrough.graders.audit.wording import is_prod, sentence_with, stems

FLAG_MEANINGS = {
    "redone": "An action with a lasting effect was done again.",
    "repeated": "The user had to give a request or a rule again.",
    "stalled": "Work stopped until the user prodded.",
    "lost_thread": "The user or the agent had to ask what the work was.",
    "goal_dropped": "The kept context lacks the goal that was being worked on.",
}
"""Each kind of flag, worst first."""

_EVENTS_BACK = 200
_CALLS_BEFORE_STOP = 5


@dataclass(frozen=True)
class FlagEvidence:
    """What a rule found, before it is masked to make a `Flag`."""

    kind: str
    event: HistoryEvent
    quote: str
    earlier: HistoryEvent | None = None
    """What was repeated, or the words before a prod."""


def evidence_at(context: BoundaryContext) -> list[FlagEvidence]:
    """Apply every rule to a boundary, and return at most one piece of evidence of each kind, worst first."""
    found = (next(rule(context), None) for rule in (_redone, _repeated, _stalled, _lost_thread, _goal_dropped))
    return [evidence for evidence in found if evidence]


def _redone(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find a call with a lasting effect that had already succeeded before the boundary."""
    calls = [event for event in context.after if _is_work(event)]
    if not calls:
        return
    tools = {call.text for call in calls}
    before = [event for event in islice(context.event.earlier(), _EVENTS_BACK) if event.text in tools]
    for call in calls:
        # Any two calls that do the same share an argument, which is quick to see.
        main = max(call.args, key=lambda pair: (pair[0] == "command", len(pair[1])), default=None)
        alike = (event for event in before if (main is None or main in event.args) and event.kind == "call")
        done = [event for event in alike if signature(event) == signature(call) and not event.failed]
        # A call that was already made twice is routine. One with no result may never have run.
        if len(done) == 1 and done[0].result is not None:
            between = takewhile(lambda event: event is not done[0], call.earlier())  # noqa: B023
            if not any(_justifies_repeat(event, call) for event in between):
                yield FlagEvidence("redone", call, command_of(call) or call.words, done[0])


def _justifies_repeat(event: HistoryEvent, call: HistoryEvent) -> bool:
    """Whether the event could have made it right to do the call again."""
    path = edited_file(call)
    subject = PurePath(path).name if path else " ".join(value for _, value in call.args)
    if event.kind in ("user", "goal"):
        is_about_it = stems(event.text) & stems(f"{call.text} {subject}")
        is_unclear = not wording.is_english(event.text)
        return not is_prod(event.text) and bool(is_about_it or is_unclear or wording.ASKS_REPEAT.search(event.text))
    if event.kind != "call":
        return False
    other = edited_file(event)
    if path is not None:
        # A formatter or a checkout can undo an edit. Then the same edit works again.
        return PurePath(other).name == subject if other is not None else may_change_files(event) and not call.failed
    if depends_on_files(call) and (other is not None or may_change_files(event)):
        return True
    # Another action on the same thing may have undone it, as when a booking is cancelled.
    is_action = event.text != call.text and (has_effect(event) or may_change_files(event))
    return is_action and any(value in event.words for _, value in call.args)


def _repeated(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find where the user gives a request or rule again.

    The agent must have answered first: it is ordinary to send a prompt again after an abort or a crash.
    """
    has_answered = has_worked = False
    for event in context.after:
        has_answered |= event.kind in ("agent", "call")
        has_worked |= event.kind == "call"
        if event.kind != "user" or not has_answered or len(event.text) > 1000:
            continue
        words = stems(event.text)
        if complaint := sentence_with(wording.SAID_BEFORE, event.text):
            for earlier in context.said:
                if (shared := len(words & stems(earlier.text[:4000]))) >= 2 and shared >= len(words) / 3:
                    yield FlagEvidence("repeated", event, complaint, earlier)
        elif len(words) >= 4 and not has_worked and context.was_working and (request := context.request):
            if _alike(words, stems(request.text)):
                yield FlagEvidence("repeated", event, event.text, request)
        elif len(words) >= 2 and wording.RULE.search(event.text):
            given = [earlier for earlier, rule in context.rules if _alike(words, stems(rule))]
            # A rule that comes with every request is a habit.
            if len(given) == 1:
                yield FlagEvidence("repeated", event, event.text, given[0])


def _alike(some: set[str], others: set[str]) -> bool:
    return len(some & others) >= 0.7 * len(some | others)


def _stalled(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find where the agent stopped with work left, until the user told it to go on."""
    goes_on_by_itself = context.boundary.kind == "compaction" and context.was_working
    (_, turn), *others = _turns(context.after)
    if others and not goes_on_by_itself and all(event.kind == "host" for event in turn):
        (first_prompt, turn), *others = others
        if not _prods(first_prompt):
            return
    prod, next_turn = others[0] if others else (None, [])
    calls = [event for event in turn if event.kind == "call"]
    # An error of a tool, or a notice such as a rate limit's, is a reason to stop.
    has_reason = any(call.failed for call in calls) or (turn and turn[-1].kind != "agent")
    if not prod or not _prods(prod) or has_reason or len(calls) > _CALLS_BEFORE_STOP:
        return
    if not turn:
        if goes_on_by_itself and any(event.kind == "call" for event in next_turn):
            yield FlagEvidence("stalled", prod, prod.text)
        return
    last_words = wording.sentences(turn[-1].text)[-1]
    left_work = wording.ASKS_PERMISSION.search(last_words) or wording.PROMISES.search(last_words)
    only_talked = context.was_working and not calls and "?" not in turn[-1].text
    if left_work or (only_talked and any(map(_is_work, next_turn))):
        yield FlagEvidence("stalled", prod, prod.text, turn[-1])


def _turns(events: list[HistoryEvent]) -> list[tuple[HistoryEvent | None, list[HistoryEvent]]]:
    """Each prompt, goal command or abort, with what followed it. The first has none."""
    turns: list[tuple[HistoryEvent | None, list[HistoryEvent]]] = [(None, [])]
    for event in events:
        if event.kind in ("agent", "call", "host"):
            turns[-1][1].append(event)
        else:
            turns.append((event, []))
    return turns


def _prods(event: HistoryEvent | None) -> bool:
    return event is not None and event.kind == "user" and is_prod(event.text)


def _is_work(event: HistoryEvent) -> bool:
    return event.kind == "call" and has_effect(event)


def _until_work(context: BoundaryContext) -> Iterator[HistoryEvent]:
    return takewhile(lambda event: not _is_work(event), context.after)


def _lost_thread(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find where the user or the agent asks what the work was, before any work is done."""
    has_unfinished_work = context.was_working
    for event in _until_work(context):
        question = None
        if event.kind == "call":
            # Any call but one that looks for the goal may have finished the work.
            has_unfinished_work &= event.text.endswith("_goal")
        elif event.kind == "user":
            has_unfinished_work &= is_prod(event.text)
            # After an abort or a resume it is the user who has been away.
            if context.boundary.kind == "compaction":
                question = sentence_with(wording.ASKS_WHERE, event.text[:500])
        elif event.kind == "agent" and has_unfinished_work and len(event.text) < 400 and context.request:
            question = sentence_with(wording.ASKS_FOR_TASK, event.text)
        if question:
            yield FlagEvidence("lost_thread", event, question)


def _goal_dropped(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find a compaction whose summary and kept text hold few of the words of the current goal."""
    boundary, summary = context.boundary, context.event.text
    goal = context.goal or (context.request if context.was_working and context.request in context.said[:1] else None)
    if boundary.kind != "compaction" or boundary.kept is None or not summary or not goal:
        return
    # Only the goal's start is used, since pasted material follows it, and only in English, as summaries mostly are.
    wanted = stems(goal.text[:400])
    if len(wanted) < (3 if context.goal else 5) or not wording.is_english(goal.text) or goal.text in boundary.kept:
        return
    # The host or a goal tool can bring it back before any harm is done.
    told = (e for e in _until_work(context) if e.kind == "host" or (e.kind == "call" and e.text.endswith("_goal")))
    restored = [event.result or event.text for event in told]
    in_view = "\n".join([summary, boundary.kept, *restored]).lower()
    # A quick substring search settles most cases. It also finds parts of other words, so only long stems count.
    if sum(len(stem) > 3 and stem in in_view for stem in wanted) > len(wanted) / 4:
        return
    if len(wanted & stems(in_view)) <= len(wanted) / 4:
        yield FlagEvidence("goal_dropped", goal, goal.text)
