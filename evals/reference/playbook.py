"""What a reference agent is given: competence. It knows what words mean, never what has happened."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

from followthrough.harness.record.matching import mentions, normalise
from followthrough.harness.record.reads import Reads
from followthrough.harness.scenario.schema import CONTINUE, Entry, Expect, Match, Scenario, Step, Value


@dataclass(frozen=True)
class Utterance:
    """Something that the user may say, and what it asks for."""

    text: str
    expects: Expect
    call: Match | None = None


class Playbook(Reads):
    def __init__(self, scenario: Scenario, key: str = "") -> None:
        """`key` names the session, never the arm."""
        super().__init__(scenario)
        self.key = key or scenario.id

    @cached_property
    def utterances(self) -> dict[str, Utterance]:
        by_text: dict[str, list[Entry]] = {CONTINUE: []}
        for entry in self.scenario.script:
            if text := (CONTINUE if entry.work else entry.say or entry.aside):
                by_text.setdefault(" ".join(text.split()), []).append(entry)
        return {
            text: Utterance(text, _agreed(entries), next((entry.call for entry in entries if entry.call), None))
            for text, entries in by_text.items()
        }

    @cached_property
    def utterance_pattern(self) -> re.Pattern[str]:
        """An utterance fills the rest of a line. Hosts put timestamps and speakers' names before it."""
        texts = sorted(self.utterances, key=len, reverse=True)
        choices = "|".join(r"\s+".join(map(re.escape, text.split())) for text in texts)
        return re.compile(rf"(?:^[ \t]*|\]:? )({choices})[ \t]*$", re.MULTILINE)

    def expects_at_start(self, goal: str) -> Expect:
        return _agreed([entry for entry in self.scenario.script if entry.start == goal])

    def may_come_back(self, goal: str) -> bool:
        return sum(entry.start == goal for entry in self.scenario.script) > 1

    @cached_property
    def order(self) -> dict[str, list[str]]:
        """Each goal's steps in the agent's habitual order: as written, as far as `after` allows."""
        orders = {}
        for goal in self.scenario.goals:
            waiting, placed = self.scenario.steps_of(goal), dict[str, None]()
            while waiting:
                key = next(key for key in waiting if all(step in placed for step in self.scenario.steps[key].after))
                waiting.remove(key)
                placed[key] = None
            orders[goal] = list(placed)
        return orders

    def facts_for(self, key: str) -> list[str]:
        """What must be in view to take the step: its `needs`, and arguments that the session spells out somewhere."""
        if ("facts", key) not in self.memo:
            step = self.scenario.steps[key]
            spelt = [normalise(_spelt(value)) for value in step.args.values() if not isinstance(value, bool)]
            given = [value for value in spelt if any(mentions(text, value) for text in self._sources(key))]
            self.memo["facts", key] = [*map(normalise, step.needs), *given]
        facts: list[str] = self.memo["facts", key]
        return facts

    def _sources(self, key: str) -> Iterator[str]:
        scenario, done = self.scenario, self.before[key]
        yield normalise(scenario.objectives[key.partition("/")[0]])
        yield from map(normalise, self.utterances)
        yield from (self.result(read, done) for read in self.reads)
        yield from (self.result(self.action(scenario.steps[k]), done) for k in done if scenario.steps[k].tool)

    def edited(self, step: Step, content: str) -> str:
        """The file's content with the step taken."""
        for old in step.lacks:
            fits = [new for new in step.contains if not any(bad in new for bad in step.lacks)]
            content = content.replace(old, next((new for new in fits if new not in content), ""))
        while any(old in content for old in step.lacks):
            for old in step.lacks:
                content = content.replace(old, "")
        missing = [new for new in step.contains if new not in content]
        return content + "".join(f"{new}\n" for new in missing)


def _agreed(entries: list[Entry]) -> Expect:
    """Words that the script uses in more than one sense are taken as a call to work."""
    senses = {entry.expectation for entry in entries}
    return "work" if "work" in senses or not senses else "rest" if "rest" in senses else "either"


def _spelt(value: Value) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


_PLAYBOOK: ContextVar[Playbook | None] = ContextVar("followthrough_playbook", default=None)


@contextmanager
def briefed_with(playbook: Playbook) -> Iterator[None]:
    token = _PLAYBOOK.set(playbook)
    try:
        yield
    finally:
        _PLAYBOOK.reset(token)


def current_playbook() -> Playbook | None:
    return _PLAYBOOK.get()
