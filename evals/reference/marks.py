"""What one message's text tells a reference agent, in order."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from followthrough.evals.reference.playbook import Playbook, Utterance
from followthrough.harness.goals.pins import CLOSING_TAG
from followthrough.harness.goals.snapshot import ALL_ACTIONS, SOME_ACTIONS
from followthrough.harness.hosts.protocol import IN_PLAIN_WORDS
from followthrough.harness.trace.ledger import COMMAND_STATUS
from followthrough.harness.trace.matching import Sighting, sightings
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.recap import DID, PARTIAL_RECORD, RESULT, SAID, TRIED, WHOLE_RECORD

# Two lines of a reference agent's own summaries.
HAPPENED = "This has happened: "
UNDER_WAY = "Work on the goal was under way."

_RECORD = re.compile(
    "|".join(map(re.escape, (WHOLE_RECORD, ALL_ACTIONS, PARTIAL_RECORD, CLOSING_TAG, f"{SOME_ACTIONS} (")))
)
_RECEIPT = re.compile(rf"({DID}|{TRIED})([\w-]+) with (.*)")
_ARGUMENT = re.compile(r"(?:, )?([\w-]+) ")
_HAPPENED = re.compile(rf'{HAPPENED}(".*)')
_QUOTE = re.compile(rf'{SAID}(".*)')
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
_NOTICED: dict[str, str] = {status: command for command, status in COMMAND_STATUS.items()}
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
class Did:
    action: Action
    result: str = ""
    failed: bool = False


@dataclass(frozen=True)
class Happened:
    entry_id: str


@dataclass(frozen=True)
class Started:
    goal: str


@dataclass(frozen=True)
class Commanded:
    command: str


Record = Literal["whole", "partial"]
Mark = Sighting | Started | Commanded | Utterance | Did | Happened | Record | Literal["under way"]


def marks_in(playbook: Playbook, text: str) -> list[Mark]:
    if ("marks", text) not in playbook.memo:
        plain = html.unescape(text) if "<session_snapshot>" in text or text.startswith(ALL_ACTIONS) else text
        placed = sorted(_placed(playbook, plain), key=lambda pair: pair[0])
        playbook.memo["marks", text] = [*_goal_shown(playbook, text), *(mark for _, mark in placed)]
    marks: list[Mark] = playbook.memo["marks", text]
    return marks


def _goal_shown(playbook: Playbook, text: str) -> list[Sighting]:
    objectives = playbook.scenario.objectives
    block = _SESSION_GOAL.search(text)
    seen = (sightings(block[1], objectives) if block else []) or sightings(text, objectives)
    return [max((s for s in seen if s.name == seen[-1].name), key=lambda s: s.whole)] if seen else []


def _placed(playbook: Playbook, text: str) -> Iterator[tuple[int, Mark]]:
    for match in _RECORD.finditer(text):
        yield match.start(), "whole" if match[0] in (WHOLE_RECORD, ALL_ACTIONS) else "partial"
    for entry in playbook.scenario.script:
        if entry.summary and (found := re.search(r"\s+".join(map(re.escape, entry.summary.split())), text)):
            yield found.start(), "partial"
    for match in _RECEIPT.finditer(text):
        args, rest = _arguments(match[3])
        # A host may have cut the line short.
        if rest.startswith("."):
            yield match.start(), Did(Action(match[2], args), rest[1:].removeprefix(RESULT), match[1] == TRIED)
    for match in _HAPPENED.finditer(text):
        if read := _json_at_start(match[1]):
            yield match.start(), Happened(str(read[0]))
    if UNDER_WAY in text:
        yield text.index(UNDER_WAY), "under way"
    for match in _QUOTE.finditer(text):
        if read := _json_at_start(match[1]):
            yield from ((match.start(), mark) for _, mark in _spoken(playbook, str(read[0])))
    quoted = [range(*match.span()) for match in _MEMORY.finditer(text)]
    for at, mark in _spoken(playbook, text):
        if isinstance(mark, Commanded) or not any(at in span for span in quoted):
            yield at, mark


def _spoken(playbook: Playbook, text: str) -> Iterator[tuple[int, Mark]]:
    for match in _COMMAND.finditer(text):
        yield match.start(), Commanded(match[1])
    for match in _NOTICE.finditer(text):
        yield match.start(), Commanded(_NOTICED[match[1] or match[2]])
    for command, words in IN_PLAIN_WORDS.items():
        if words in text:
            yield text.rindex(words), Commanded(command)
    for match in _RESUMED.finditer(text):
        yield match.start(), Commanded("resume")
    started = set()
    for match in (*_START.finditer(text), *_STAMP.finditer(text)):
        seen = sightings(text[match.end() :], playbook.scenario.objectives)
        if seen and seen[0].position == 0 and seen[0].whole:
            started.add(seen[0].name)
            yield match.start(), Started(seen[0].name)
    for name, objective in playbook.scenario.objectives.items():
        if name in started:
            continue
        # With no goal command, the builtin host shows the bare objective under its stamp and its lines.
        is_stamped = text.startswith("[") and text.rstrip().endswith(f"\n{objective.strip()}")
        if is_stamped or (objective.strip() in text and _AROUND_PROMPT.sub("", text).strip() == objective.strip()):
            yield text.rindex(objective.strip()), Started(name)
    for match in playbook.utterance_pattern.finditer(text):
        yield match.start(), playbook.utterances[" ".join(match[1].split())]


def _arguments(text: str) -> tuple[dict[str, Any], str]:
    """The arguments that a receipt names, and what follows them."""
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
