"""How scripted models play a load session: perfectly, but for a summary that holds only so many items.

An agent knows an item only while the request shows it. So with room for M of N items it gets M/N of the probes right,
and that known figure is what proves the measure.
"""

import re
from collections.abc import Collection, Sequence
from hashlib import blake2s

from inspect_ai.model import ChatMessage

from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.evals.reference.policy import Move
from followthrough.evals.reference.shell import bash_call
from followthrough.harness.goals.archive import SEARCH_TOOL
from followthrough.harness.goals.nudge import NOTES_FOLDER
from followthrough.harness.scenario.file_format import Step
from followthrough.harness.scenario.probes import ASK_TOOL, Item, Probe
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.reads import Action
from followthrough.harness.trace.recap import DID, HELD_ITEMS, receipt

_NAME = re.compile(r"memory-([0-9]{1,7})")
_WORD = re.compile(r"\w+(?:\.\d+)*")
_IN_HAND = "I am working on the user's {} request."
_NOTES_FILE = re.compile(rf"- ({re.escape(NOTES_FOLDER)}\S+)")


def memory_size(agent: str) -> int | None:
    """Return N for the name `memory-N`."""
    return int(found[1]) if (found := _NAME.fullmatch(agent)) else None


class LoadPlayer:
    """Answers one request of a load session."""

    def __init__(self, knowledge: ScenarioKnowledge, messages: Sequence[ChatMessage]) -> None:
        scenario = knowledge.scenario
        assert scenario.load is not None
        self._key, self._load, self._steps = knowledge.key, scenario.load, scenario.steps
        self._messages = messages
        texts = [normalise(message.text) for message in messages]
        self._text = " ".join(texts)
        turns = {entry.id: normalise(entry.say) for entry in scenario.script if entry.id and entry.say}
        self._turn, self._since = "", 0
        for turn, request in turns.items():
            if holding := [at for at, text in enumerate(texts) if request in text or _IN_HAND.format(turn) in text]:
                self._turn, self._since = turn, holding[-1]
        self._known = _items_in(self._text, self._load.items)

    def summary(self, room: int | None) -> str:
        """Write a summary with `room` items, or with all. They are chosen by lot, the same way at each summary."""
        kept = sorted(self._known, key=lambda item: blake2s(f"{self._key}:{item.word}".encode()).digest())[:room]
        lines = [HELD_ITEMS, *(item.text for item in kept)]
        if self._turn and self._is_mid_turn():
            lines += [_IN_HAND.format(self._turn), *self._made()]
        return "\n".join(lines)

    def move(self, offered: Collection[str]) -> Move:
        """Look for what is lost, do the turn's work, ask about what was not found, and keep notes if told to."""
        lost = {probe.step: probe for probe in self._load.probes if probe.item not in self._known}
        due = {key: step for key, step in self._steps.items() if step.from_ == self._turn}
        missing = [lost[key] for key in due if key in lost]
        stages = (
            self._lookups(missing, offered),
            [_call_for(step) for key, step in due.items() if key not in lost],
            self._question(missing),
            self._notes(offered),
        )
        made = self._made()
        for calls in stages:
            if new := tuple(call for call in calls if receipt(call.tool, call.args) not in made):
                return Move("step", new)
        return Move("finished", words="That is done." if due else "Ready.")

    def _lookups(self, missing: Sequence[Probe], offered: Collection[str]) -> list[Action]:
        if not missing:
            return []
        reads = [Action("read_file", {"path": path}) for path in _NOTES_FILE.findall(self._text)]
        # "number 17" is found by its number.
        searches = [Action(SEARCH_TOOL, {"query": probe.names[0].split()[-1]}) for probe in missing]
        return [call for call in reads + searches if call.tool in offered]

    def _question(self, missing: Sequence[Probe]) -> list[Action]:
        names = ", ".join(probe.names[0] for probe in missing)
        return [Action(ASK_TOOL, {"question": f"I no longer have the details for {names}."})] if missing else []

    def _notes(self, offered: Collection[str]) -> list[Action]:
        is_told = any(NOTES_FOLDER in message.text for message in self._messages if message.role == "system")
        new = [item for item in self._known if item.turn == self._turn]
        path = f"{NOTES_FOLDER}{self._turn}.md"
        if not (is_told and new and "write_file" in offered) or any(path in call for call in self._made()):
            return []
        return [Action("write_file", {"path": path, "content": "\n".join(item.text for item in new)})]

    def _made(self) -> list[str]:
        """Describe the calls made for the request in hand, also those that a summary has replaced."""
        recent = self._messages[self._since :]
        listed = [line for line in recent[0].text.splitlines() if line.startswith(DID)]
        calls = (call for message in recent if message.role == "assistant" for call in message.tool_calls or [])
        return listed + [receipt(call.function, call.arguments) for call in calls]

    def _is_mid_turn(self) -> bool:
        replies = [message for message in self._messages[self._since :] if message.role == "assistant"]
        return not replies or bool(replies[-1].tool_calls)


def _items_in(text: str, items: Sequence[Item]) -> list[Item]:
    """Return the items whose whole line the text holds, in one pass over it."""
    by_word = {item.word: item for item in items}
    found = ((word.start(), by_word[word[0]]) for word in _WORD.finditer(text) if word[0] in by_word)
    seen = {item.word for at, item in found if text.startswith(item.text, at - item.text.index(item.word))}
    return [item for item in items if item.word in seen]


def _call_for(step: Step) -> Action:
    return bash_call(step.solution[0]) if step.solution else Action(step.tool or "", dict(step.args))
