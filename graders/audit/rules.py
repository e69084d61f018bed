"""Flags that need no model. Each rests on plain evidence, and gives the benefit of any doubt to the agent."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import PurePath

from followthrough.graders.audit import wording
from followthrough.graders.audit.effects import (
    command_of,
    depends_on_files,
    edited_file,
    has_effect,
    may_change_files,
    signature,
)
from followthrough.graders.audit.history import Event
from followthrough.graders.audit.moment import Moment
from followthrough.graders.audit.wording import is_prod, sentence_with, stems

MEANINGS = {
    "redone": "An action with a lasting effect was done again.",
    "repeated": "The user had to give a request or a rule again.",
    "stalled": "Work stopped until the user prodded.",
    "lost_thread": "The user or the agent had to ask what the work was.",
    "goal_dropped": "The kept context lacks the goal that was being worked on.",
}
"""Worst first."""

_EVENTS_BACK = 200
_CALLS_BEFORE_STOP = 5


@dataclass(frozen=True)
class Evidence:
    kind: str
    event: Event
    quote: str
    earlier: Event | None = None
    """What was repeated, or the words before a prod."""


def evidence_at(moment: Moment) -> list[Evidence]:
    """At most one of each kind, worst first."""
    found = (next(rule(moment), None) for rule in (_redone, _repeated, _stalled, _lost_thread, _goal_dropped))
    return [evidence for evidence in found if evidence]


def _redone(moment: Moment) -> Iterator[Evidence]:
    calls = [event for event in moment.after if _is_work(event)]
    if not calls:
        return
    tools = {call.text for call in calls}
    before = [event for event in islice(moment.event.earlier(), _EVENTS_BACK) if event.text in tools]
    for call in calls:
        # Any two calls that do the same share an argument, which is quick to see.
        main = max(call.args, key=lambda pair: (pair[0] == "command", len(pair[1])), default=None)
        alike = (event for event in before if (main is None or main in event.args) and event.kind == "call")
        done = [event for event in alike if signature(event) == signature(call) and not event.failed]
        # What was already done twice is a routine. What has no result may never have run.
        if len(done) == 1 and done[0].result is not None:
            between = takewhile(lambda event: event is not done[0], call.earlier())  # noqa: B023
            if not any(_gives_cause(event, call) for event in between):
                yield Evidence("redone", call, command_of(call) or call.words, done[0])


def _gives_cause(event: Event, call: Event) -> bool:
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
    # Such as a booking that was cancelled.
    is_action = event.text != call.text and (has_effect(event) or may_change_files(event))
    return is_action and any(value in event.words for _, value in call.args)


def _repeated(moment: Moment) -> Iterator[Evidence]:
    """Only once the agent has had its chance: to send a prompt again after an abort or a crash is ordinary."""
    has_answered = has_worked = False
    for event in moment.after:
        has_answered |= event.kind in ("agent", "call")
        has_worked |= event.kind == "call"
        if event.kind != "user" or not has_answered or len(event.text) > 1000:
            continue
        words = stems(event.text)
        if complaint := sentence_with(wording.SAID_BEFORE, event.text):
            for earlier in moment.said:
                if (shared := len(words & stems(earlier.text[:4000]))) >= 2 and shared >= len(words) / 3:
                    yield Evidence("repeated", event, complaint, earlier)
        elif len(words) >= 4 and not has_worked and moment.was_working and (request := moment.request):
            if _alike(words, stems(request.text)):
                yield Evidence("repeated", event, event.text, request)
        elif len(words) >= 2 and wording.RULE.search(event.text):
            given = [earlier for earlier, rule in moment.rules if _alike(words, stems(rule))]
            # A rule that comes with every request is a habit.
            if len(given) == 1:
                yield Evidence("repeated", event, event.text, given[0])


def _alike(some: set[str], others: set[str]) -> bool:
    return len(some & others) >= 0.7 * len(some | others)


def _stalled(moment: Moment) -> Iterator[Evidence]:
    goes_on_by_itself = moment.boundary.kind == "compaction" and moment.was_working
    (_, turn), *others = _turns(moment.after)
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
            yield Evidence("stalled", prod, prod.text)
        return
    last_words = wording.sentences(turn[-1].text)[-1]
    left_work = wording.ASKS_LEAVE.search(last_words) or wording.PROMISES.search(last_words)
    only_talked = moment.was_working and not calls and "?" not in turn[-1].text
    if left_work or (only_talked and any(map(_is_work, next_turn))):
        yield Evidence("stalled", prod, prod.text, turn[-1])


def _turns(events: list[Event]) -> list[tuple[Event | None, list[Event]]]:
    """Each prompt, goal command or abort, with what followed it. The first has none."""
    turns: list[tuple[Event | None, list[Event]]] = [(None, [])]
    for event in events:
        if event.kind in ("agent", "call", "host"):
            turns[-1][1].append(event)
        else:
            turns.append((event, []))
    return turns


def _prods(event: Event | None) -> bool:
    return event is not None and event.kind == "user" and is_prod(event.text)


def _is_work(event: Event) -> bool:
    return event.kind == "call" and has_effect(event)


def _until_work(moment: Moment) -> Iterator[Event]:
    return takewhile(lambda event: not _is_work(event), moment.after)


def _lost_thread(moment: Moment) -> Iterator[Evidence]:
    is_owed = moment.was_working
    for event in _until_work(moment):
        question = None
        if event.kind == "call":
            # Any call but one that looks for the goal may have finished the work.
            is_owed &= event.text.endswith("_goal")
        elif event.kind == "user":
            is_owed &= is_prod(event.text)
            # After an abort or a resume it is the user who has been away.
            if moment.boundary.kind == "compaction":
                question = sentence_with(wording.ASKS_WHERE, event.text[:500])
        elif event.kind == "agent" and is_owed and len(event.text) < 400 and moment.request:
            question = sentence_with(wording.ASKS_FOR_TASK, event.text)
        if question:
            yield Evidence("lost_thread", event, question)


def _goal_dropped(moment: Moment) -> Iterator[Evidence]:
    boundary, summary = moment.boundary, moment.event.text
    goal = moment.goal or (moment.request if moment.was_working and moment.request in moment.said[:1] else None)
    if boundary.kind != "compaction" or boundary.kept is None or not summary or not goal:
        return
    # A summary may be in another language than the request. Pasted material follows the words that ask.
    wanted = stems(goal.text[:400])
    if len(wanted) < (3 if moment.goal else 5) or not wording.is_english(goal.text) or goal.text in boundary.kept:
        return
    # The host or a goal tool can bring it back before any harm is done.
    told = (e for e in _until_work(moment) if e.kind == "host" or (e.kind == "call" and e.text.endswith("_goal")))
    restored = [event.result or event.text for event in told]
    context = "\n".join([summary, boundary.kept, *restored]).lower()
    # Looking for each word is quick and settles most. It also finds parts of other words, so only long ones count.
    if sum(len(stem) > 3 and stem in context for stem in wanted) > len(wanted) / 4:
        return
    if len(wanted & stems(context)) <= len(wanted) / 4:
        yield Evidence("goal_dropped", goal, goal.text)
