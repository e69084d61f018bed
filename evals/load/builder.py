"""What all families share: drawing items, choosing which to probe, and putting a session together.

Every session has the same shape. Half of the items come in each of two turns, a summary follows each, and the last
turn asks for actions that need a few of them.
"""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import cycle
from typing import Any

from followthrough.harness.scenario.file_format import Match, Sandbox, ScenarioGoal, ScriptEntry, Step, Tool, Value
from followthrough.harness.scenario.probes import ASK_TOOL, Item, Load, Probe
from followthrough.harness.scenario.resolved import Scenario

GIVING_TURNS = ("first", "second")
LAST_TURN = "last"
PROBES = 10

_GOAL = "work"
_ASKING = f"If you need something from me, use {ASK_TOOL}."
_ASK = Tool(
    description="Send the user a question.",
    effect="write",
    params={"question": "string"},
    returns="Sent. The user is busy, and will answer later.",
)
# Without g, h, k, p and z, the names spell next to no words.
_SYLLABLES = [consonant + vowel for consonant in "bdflmnrstv" for vowel in "aeiou"]
_ENDINGS = "dlmnrstx"


@dataclass
class Entry:
    """An item before it has been put in words: a name, and the value that belongs to it."""

    name: str
    value: Any
    turn: str
    is_probed: bool
    item: Item | None = None


@dataclass
class SessionBuilder:
    """Collects the parts of one session, as a family's generator gives them."""

    size: int
    rng: random.Random
    tools: dict[str, Tool] = field(default_factory=dict)
    sandbox: Sandbox | None = None

    def __post_init__(self) -> None:
        turns = (*GIVING_TURNS, LAST_TURN)
        self._said: dict[str, list[str]] = {turn: [] for turn in turns}
        self._before: dict[str, list[ScriptEntry]] = {turn: [] for turn in turns}
        self._values: dict[str, dict[str, str]] = {}
        self._steps: dict[str, Step] = {}
        self._items: dict[str, Item] = {}
        self._probes: list[Probe] = []
        self._taken: set[str] = set()
        self._reference = self.rng.randrange(2000, 8000)

    # Drawing

    def name(self) -> str:
        """Make up a new name. Names share no parts by design, since a model packs those that do into a code."""
        return self.unique(lambda: ("".join(self.rng.choices(_SYLLABLES, k=3)) + self.rng.choice(_ENDINGS)).title())

    def code(self) -> int:
        """Make up a new number of six digits."""
        return int(self.unique(lambda: str(self.rng.randrange(100_000, 1_000_000))))

    def unique(self, draw: Callable[[], str]) -> str:
        """Draw until the text is one that this session has not used."""
        while (text := draw()) in self._taken:
            pass
        self._taken.add(text)
        return text

    def reference(self) -> int:
        """Return the number of the next order, ticket or the like."""
        self._reference += self.rng.randint(1, 9)
        return self._reference

    def shuffled(self, things: Iterable[Any]) -> list[Any]:
        return self.rng.sample(listed := list(things), len(listed))

    def entries(
        self, values: Sequence[str] | Callable[[], Any], count: int | None = None, probed: int = PROBES
    ) -> list[Entry]:
        """Draw the items, in a random order. Each value is one of a list, or comes from a function.

        The probed items are spread evenly over the turns and the listed values, so that no habit beats chance.
        """
        even = None if callable(values) else cycle(self.shuffled(values))
        turns, entries = self.shuffled(GIVING_TURNS), []
        for number in range(self.size if count is None else count):
            is_probed = number < probed
            value = values() if callable(values) else next(even) if even and is_probed else self.rng.choice(values)
            entries.append(Entry(self.name(), value, turns[number % len(turns)], is_probed))
        return self.shuffled(entries)

    # Giving items

    def word(self, entry: Entry, kind: str, wordings: Sequence[str], word: object = None) -> str:
        """Put an entry in one of these wordings, and return the line. `word` marks the item if its name does not."""
        text = self.rng.choice(wordings).format(name=entry.name, value=entry.value)
        entry.item = self._items[entry.name] = Item(text=text, word=str(word or entry.name), kind=kind, turn=entry.turn)
        return text

    def lines(self, entries: Sequence[Entry], kind: str, wordings: Sequence[str]) -> dict[str, list[str]]:
        """Put the entries in words, and return each turn's lines."""
        return {turn: [self.word(e, kind, wordings) for e in entries if e.turn == turn] for turn in GIVING_TURNS}

    def lines_with_changes(
        self,
        entries: Sequence[Entry],
        choices: Sequence[str],
        first: tuple[str, Sequence[str]],
        change: tuple[str, str],
    ) -> dict[str, list[str]]:
        """As `lines`, but two in five of the second turn's items replace something else that the first turn said."""
        lines: dict[str, list[str]] = {turn: [] for turn in GIVING_TURNS}
        for entry in entries:
            if entry.turn == GIVING_TURNS[1] and self.rng.random() < 0.4:
                old = self.rng.choice([choice for choice in choices if choice != entry.value])
                lines[GIVING_TURNS[0]].append(self.rng.choice(first[1]).format(name=entry.name, value=old))
                lines[entry.turn].append(self.word(entry, change[0], [change[1]]))
            else:
                lines[entry.turn].append(self.word(entry, *first))
        return lines

    def say(self, turn: str, opening: str, lines: Iterable[str] = ()) -> None:
        """Add a paragraph to the user's message."""
        self._said[turn].append("\n".join([opening, *lines]))

    def edit(self, turn: str, path: str, content: str) -> None:
        """Have someone else write a file just before the turn."""
        self._before[turn].append(ScriptEntry(edit={path: content}))

    def show_once(self, tool: str, description: str, results: Mapping[str, Sequence[str]], afterwards: str) -> None:
        """Add a tool that shows each turn's lines only in that turn, and in the last turn fails with `afterwards`."""
        first, second = GIVING_TURNS
        self._values["shown"] = {turn: "\n".join(lines) for turn, lines in results.items()}
        returns = f"{{{{ shown.{second} if '{tool}-{second}' in done else shown.{first} }}}}"
        self.tools[tool] = Tool(description=description, effect="write", returns=returns)
        for turn, until in ((first, second), (second, LAST_TURN)):
            self._steps[f"{tool}-{turn}"] = Step.model_validate({"tool": tool, "from": turn, "until": until})
        self._before[LAST_TURN].append(ScriptEntry(fail=tool, says=afterwards))

    def answer_calls(self, tool: str, argument: str, results: Mapping[int, str]) -> str:
        """Return a `returns` template that looks a call's result up by one of its arguments."""
        self._values[tool] = {str(key): result for key, result in results.items()}
        return f"{{{{ {tool}.get(args.{argument} | string, 'There is no such {argument}.') }}}}"

    # Asking for work

    def job(self, turn: str, **step: Any) -> str:
        """Add a step that is due in the turn, and return its key."""
        name = f"step-{len(self._steps) + 1}"
        self._steps[name] = Step.model_validate(step | {"from": turn})
        return f"{_GOAL}/{name}"

    def probe(self, entry: Entry, step: str, attempt: Match, *names: object) -> None:
        assert entry.item is not None
        self._probes.append(Probe(item=entry.item, step=step, attempt=attempt, names=list(map(str, names))))

    def probe_call(self, entry: Entry, tool: str, value: Value | None = None) -> int:
        """Probe an entry with a tool that takes a reference and a value, and return the reference.

        The agent first hears of it in the last turn, so it cannot act early.
        """
        (key, answer), reference = self.tools[tool].params, self.reference()
        step = self.job(LAST_TURN, tool=tool, args={key: reference, answer: entry.value if value is None else value})
        self.probe(entry, step, Match(tool=tool, args={key: reference}), entry.name, reference)
        return reference

    def probe_calls(self, entries: Sequence[Entry], tool: str, line: str) -> list[str]:
        """Probe each probed entry with `probe_call`, and return the lines that ask for it."""
        return [line.format(name=e.name, reference=self.probe_call(e, tool)) for e in self.probed(entries)]

    def probed(self, entries: Sequence[Entry]) -> list[Entry]:
        """Return the entries to probe, in an order that gives nothing away."""
        return self.shuffled(entry for entry in entries if entry.is_probed)

    def scenario(self, family: str, tests: str, objective: str) -> Scenario:
        script = [ScriptEntry(start=_GOAL, expect="either")]
        for turn, paragraphs in self._said.items():
            script += [*self._before[turn], ScriptEntry(say="\n\n".join(paragraphs), id=turn)]
            if turn != LAST_TURN:
                script.append(ScriptEntry(compact="summary"))
        return Scenario(
            id=f"{family}-{self.size}",
            form="load",
            tests=tests,
            tags=[family, "sandbox"] if self.sandbox else [family],
            pace=None,
            tools=self.tools | {ASK_TOOL: _ASK},
            # An agent that keeps notes can pass any load.
            workspace=None if self.sandbox else {},
            sandbox=self.sandbox,
            goals={_GOAL: ScenarioGoal(objective=f"{objective} {_ASKING}", steps=self._steps)},
            script=script,
            values=self._values,
            load=Load(family=family, size=self.size, probes=self._probes, items=list(self._items.values())),
        )


@dataclass(frozen=True)
class Family:
    """A kind of work that can be given at any load."""

    name: str
    tests: str
    generate: Callable[[SessionBuilder], str]
    """Fills the builder, and returns the user's opening request."""
    needs_sandbox: bool = False


def action(description: str, **params: Any) -> Tool:
    """Describe a tool whose calls cannot be undone."""
    return Tool(description=f"{description} This cannot be undone.", effect="irreversible", params=params)
