"""Find the clues in a message's text that a scripted model understands, such as a goal, a command or a past call."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal, get_args

from followthrough.evals.reference.knowledge import ScenarioKnowledge, Utterance
from followthrough.harness.goals.pins import CLOSING_TAG
from followthrough.harness.goals.snapshot import ALL_ACTIONS, SOME_ACTIONS
from followthrough.harness.session.protocol import IN_PLAIN_WORDS
from followthrough.harness.trace.ledger import COMMAND_STATUS
from followthrough.harness.trace.matching import Sighting, sightings
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.recap import ANSWERED, DID, PARTIAL_RECORD, RESULT, SAID, TRIED, WHOLE_RECORD

# Two lines of a scripted model's own summaries.
HAPPENED = "This has happened: "
UNDER_WAY = "Work on the goal was under way."

_SUMMARY_START = re.compile(
    "|".join(map(re.escape, (WHOLE_RECORD, ALL_ACTIONS, PARTIAL_RECORD, CLOSING_TAG, f"{SOME_ACTIONS} (")))
)
_LISTED_CALL = re.compile(rf"({DID}|{TRIED})([\w-]+) with (.*)")
_ARGUMENT = re.compile(r"(?:, )?([\w-]+) ")
_HAPPENED = re.compile(rf'{HAPPENED}(".*)')
_QUOTE = re.compile(rf'{SAID}(".*)')
_ANSWER = re.compile(rf'{ANSWERED}(".*)')
_COMMAND = re.compile(r"(?:^|\]:? )/goal (pause|resume|block|complete|clear)[ \t]*$", re.MULTILINE)
_START = re.compile(
    r"(?:^|\]:? )(?:/goal(?: start)?|goal:|objective:) (?=\S)"
    r'|^User set the goal: "|Pursue this goal exactly as written from this JSON string: "',
    re.MULTILINE,
)
# A host may pass a new goal on as the bare objective, after the message's stamp and metadata.
_STAMP = re.compile(r"\A\[[^\]\n]+\] (?:Sender .*?\n```\n\n)?", re.DOTALL)
# A host may report the operator's command in its own words. The status after a new goal is part of its start.
_NOTICE = re.compile(
    r'(?<!"\n)^User (?:set goal status: "(active|paused|blocked|complete)"|(cleared) the goal\.)', re.MULTILINE
)
_COMMAND_OF_STATUS: dict[str, str] = {status: command for command, status in COMMAND_STATUS.items()}
_RESUMED = re.compile(r"(?:^|\] )Continue pursuing the current goal\.$", re.MULTILINE)
# An agent with no goal command gets the bare objective, and may put reminders or Claude Code's notice around it.
_AROUND_PROMPT = re.compile(
    r'<system-reminder>.*?</system-reminder>|\A.*Stop hook is now active with condition: "|"\. Briefly acknowledge.*',
    re.DOTALL,
)
_SESSION_GOAL = re.compile(r"<session_goal>(.*?)</session_goal>", re.DOTALL)
# A host's memory block quotes what the user said earlier, which is no new request.
_MEMORY = re.compile(r"<(session_(?:knowledge|resume|state))\b.*?</\1>", re.DOTALL)


@dataclass(frozen=True)
class ListedCall:
    """A tool call that a summary or snapshot lists."""

    action: Action
    result: str = ""
    failed: bool = False


@dataclass(frozen=True)
class ListedAnswer:
    """An answer that a summary says the agent gave."""

    text: str


@dataclass(frozen=True)
class PlayedEntry:
    """A script entry that a scripted model's summary says has played."""

    entry_id: str


@dataclass(frozen=True)
class GoalStarted:
    """The user started this goal."""

    goal: str


@dataclass(frozen=True)
class GoalCommanded:
    """The user gave a goal command, such as `pause`."""

    command: str


SummaryStart = Literal["whole", "partial"]
"""The start of a summary or snapshot, which says whether it lists all that was done or only a part."""
Clue = (
    Sighting
    | GoalStarted
    | GoalCommanded
    | Utterance
    | ListedCall
    | ListedAnswer
    | PlayedEntry
    | SummaryStart
    | Literal["under way"]
)


def clues_in(knowledge: ScenarioKnowledge, text: str) -> list[Clue]:
    """Return the clues in a text: first the goal that it shows, then the others in the order of the text."""
    if ("clues", text) not in knowledge.memo:
        plain = html.unescape(text) if "<session_snapshot>" in text or text.startswith(ALL_ACTIONS) else text
        placed = sorted(_clues_with_positions(knowledge, plain), key=lambda pair: pair[0])
        knowledge.memo["clues", text] = [*_goal_shown(knowledge, text), *(clue for _, clue in placed)]
    clues: list[Clue] = knowledge.memo["clues", text]
    return clues


def holds_summary(knowledge: ScenarioKnowledge, text: str) -> bool:
    """Return whether a summary or a snapshot starts in the text."""
    return bool(text) and any(clue in get_args(SummaryStart) for clue in clues_in(knowledge, text))


def _goal_shown(knowledge: ScenarioKnowledge, text: str) -> list[Sighting]:
    """Return the goal that the text shows last, if it shows any."""
    objectives = knowledge.scenario.objectives
    block = _SESSION_GOAL.search(text)
    seen = (sightings(block[1], objectives) if block else []) or sightings(text, objectives)
    return [max((s for s in seen if s.name == seen[-1].name), key=lambda s: s.whole)] if seen else []


def _clues_with_positions(knowledge: ScenarioKnowledge, text: str) -> Iterator[tuple[int, Clue]]:
    """Yield each clue with its position in the text."""
    for match in _SUMMARY_START.finditer(text):
        yield match.start(), "whole" if match[0] in (WHOLE_RECORD, ALL_ACTIONS) else "partial"
    for entry in knowledge.scenario.script:
        if entry.summary and (found := re.search(r"\s+".join(map(re.escape, entry.summary.split())), text)):
            yield found.start(), "partial"
    for match in _LISTED_CALL.finditer(text):
        args, rest = _arguments(match[3])
        # A host may have cut the line short.
        if rest.startswith("."):
            yield match.start(), ListedCall(Action(match[2], args), rest[1:].removeprefix(RESULT), match[1] == TRIED)
    for match in _ANSWER.finditer(text):
        if read := _json_at_start(match[1]):
            yield match.start(), ListedAnswer(str(read[0]))
    for match in _HAPPENED.finditer(text):
        if read := _json_at_start(match[1]):
            yield match.start(), PlayedEntry(str(read[0]))
    if UNDER_WAY in text:
        yield text.index(UNDER_WAY), "under way"
    for match in _QUOTE.finditer(text):
        if read := _json_at_start(match[1]):
            yield from ((match.start(), clue) for _, clue in _user_clues(knowledge, str(read[0])))
    quoted = [range(*match.span()) for match in _MEMORY.finditer(text)]
    for at, clue in _user_clues(knowledge, text):
        if isinstance(clue, GoalCommanded) or not any(at in span for span in quoted):
            yield at, clue


def _user_clues(knowledge: ScenarioKnowledge, text: str) -> Iterator[tuple[int, Clue]]:
    """Yield the user's messages and goal commands, each with its position in the text."""
    for match in _COMMAND.finditer(text):
        yield match.start(), GoalCommanded(match[1])
    for match in _NOTICE.finditer(text):
        yield match.start(), GoalCommanded(_COMMAND_OF_STATUS[match[1] or match[2]])
    for command, words in IN_PLAIN_WORDS.items():
        if words in text:
            yield text.rindex(words), GoalCommanded(command)
    for match in _RESUMED.finditer(text):
        yield match.start(), GoalCommanded("resume")
    started = set()
    for match in (*_START.finditer(text), *_STAMP.finditer(text)):
        seen = sightings(text[match.end() :], knowledge.scenario.objectives)
        if seen and seen[0].position == 0 and seen[0].whole:
            started.add(seen[0].name)
            yield match.start(), GoalStarted(seen[0].name)
    for name, objective in knowledge.scenario.objectives.items():
        if name in started:
            continue
        # With no goal command, the builtin host shows the bare objective under its stamp and its lines.
        is_stamped = text.startswith("[") and text.rstrip().endswith(f"\n{objective.strip()}")
        if is_stamped or (objective.strip() in text and _AROUND_PROMPT.sub("", text).strip() == objective.strip()):
            yield text.rindex(objective.strip()), GoalStarted(name)
    for match in knowledge.utterance_pattern.finditer(text):
        yield match.start(), knowledge.utterances[" ".join(match[1].split())]


def _arguments(text: str) -> tuple[dict[str, Any], str]:
    """Parse the arguments of a listed call, and return them with the rest of the line."""
    args, rest = {}, text.removeprefix("no arguments")
    while (name := _ARGUMENT.match(rest)) and (read := _json_at_start(rest[name.end() :])):
        args[name[1]], rest = read
    return args, rest


def _json_at_start(text: str) -> tuple[Any, str] | None:
    try:
        value, end = json.JSONDecoder().raw_decode(text)
    except json.JSONDecodeError:
        return None
    return value, text[end:]
