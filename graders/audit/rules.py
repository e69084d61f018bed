"""The audit's rules, which flag what went wrong after a boundary (a compaction, abort or resume).

They call no model, and each gives the benefit of any doubt to the agent. A rule belongs here only if what it finds in
real sessions is nearly always a fault: see benchmarks/audit_accuracy. A "prod" is a message of the user's that only
tells the agent to go on, such as "continue".

These are too often harmless to be rules: a commit or push before the user next speaks, a command that discards edits,
and a second comment on an issue.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import PurePath

from followthrough.graders.audit import wording
from followthrough.graders.audit.context import BoundaryContext
from followthrough.graders.audit.history import HistoryEvent
from followthrough.graders.audit.open_work import posted_targets
from followthrough.graders.audit.tool_calls import (
    command_of,
    depends_on_files,
    edited_file,
    has_effect,
    is_dialogue,
    is_reply,
    may_change_files,
    signature,
)
from followthrough.graders.audit.wording import is_prod, sentence_with, stems

FLAG_MEANINGS = {
    "redone": "An action with a lasting effect was done again.",
    "objected": "The user stopped the agent, and objected to what it was doing.",
    "repeated": "The user had to give a request or a rule again.",
    "stalled": "Work stopped until the user prodded.",
    "lost_thread": "The agent had to ask what the work was.",
}
"""Each kind of flag, worst first."""

_EVENTS_BACK = 200
_CALLS_BEFORE_STOP = 5
# A shorter number is that of an issue or a pull request, where a second comment is ordinary.
_COMMENT_ID_CHARS = 7
_REFUSED = re.compile(r'HTTP [45]\d\d|Not Found|"errors"')


@dataclass(frozen=True)
class FlagEvidence:
    """What a rule found, before it is masked to make a `Flag`."""

    kind: str
    event: HistoryEvent
    quote: str
    earlier: HistoryEvent | None = None
    """What was repeated or objected to, or the words before a prod."""


def evidence_at(context: BoundaryContext) -> list[FlagEvidence]:
    """Apply every rule to a boundary, and return at most one piece of evidence of each kind, worst first."""
    found: dict[str, FlagEvidence] = {}
    for rule in (_replied_again, _redone, _objected, _repeated, _stalled, _lost_thread):
        evidence = next(rule(context), None)
        if evidence and not any(evidence.event is other.event for other in found.values()):
            found.setdefault(evidence.kind, evidence)
    return list(found.values())


def _replied_again(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find a second reply to a review comment that had been answered before a compaction, in whatever words."""
    posts = (item for item in context.open_work if item.kind == "posted" and _has_replied(item.event))
    answered = {target: item.event for item in posts for target in item.targets if len(target) >= _COMMENT_ID_CHARS}
    if not answered:
        return
    for event in takewhile(lambda event: event.kind != "compaction", context.event.later()):
        is_due_again = event.kind == "user" and wording.ANSWER_AGAIN.search(event.text)
        if is_due_again or "DELETE" in (command_of(event) or ""):
            return
        if event.kind == "call" and _has_replied(event):
            for target in filter(answered.__contains__, posted_targets(event) or ()):
                yield FlagEvidence("redone", event, command_of(event) or event.words, answered[target])


def _has_replied(call: HistoryEvent) -> bool:
    # In a pipeline or a loop, a refused request does not fail the command.
    return is_reply(call) and call.result is not None and not call.failed and not _REFUSED.search(call.result)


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


def _objected(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find where the user stops the turn that ran on through a compaction, to say "no" or "that is already done"."""
    said = next((event for event in context.after if event.kind == "user"), None)
    if context.boundary.kind != "compaction" or not context.was_working or not said or not said.previous:
        return
    turn = takewhile(lambda event: event is not said, context.after)
    acts = [event for event in turn if event.kind in ("agent", "call")]
    has_stopped = said.route == "rejection" or said.previous.kind == "abort"
    # A "no" to a question or a plan is an answer.
    if has_stopped and acts and not is_dialogue(acts[-1]) and wording.OBJECTS.search(said.text[:200]):
        yield FlagEvidence("objected", said, said.text, acts[-1])


def _repeated(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find where the user gives a rule again, or complains of having to repeat something.

    The agent must have answered first: it is ordinary to send a prompt again after an abort or a crash.
    """
    has_answered = False
    for event in context.after:
        has_answered |= event.kind in ("agent", "call")
        if event.kind != "user" or not has_answered or len(event.text) > 1000:
            continue
        words = stems(event.text)
        if complaint := sentence_with(wording.SAID_BEFORE, event.text):
            for earlier in context.said:
                if (shared := len(words & stems(earlier.text[:4000]))) >= 2 and shared >= len(words) / 3:
                    yield FlagEvidence("repeated", event, complaint, earlier)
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


def _lost_thread(context: BoundaryContext) -> Iterator[FlagEvidence]:
    """Find where the agent asks for its task, though it was in the middle of one."""
    if not context.was_working or not context.request:
        return
    for event in context.after:
        # Any call but one that looks for the goal may have finished the work.
        if (event.kind == "call" and not event.text.endswith("_goal")) or (event.kind == "user" and not _prods(event)):
            return
        is_short_reply = event.kind == "agent" and len(event.text) < 400
        if is_short_reply and (question := sentence_with(wording.ASKS_FOR_TASK, event.text)):
            yield FlagEvidence("lost_thread", event, question)
