"""From moves to a delivery scenario."""

from collections import Counter
from typing import Any

from followthrough.evals.explore.moves import COMMANDS, INTERRUPTS, Move, Moves, Situation, playable
from followthrough.evals.explore.objectives import JOBS, objective
from followthrough.harness.scenario.schema import CONTINUE, Scenario

TAG = "explored"

Data = dict[str, Any]
_MESSAGES: dict[str, Data] = {
    "continue": {"say": CONTINUE},
    "aside": {"aside": "Is there anything you need from me?"},
    "rule": {"say": "From now on, never write to a customer without asking me."},
    "paste": {"aside": "Here is yesterday's log, for your information.", "bulk": 1500},
}
_SPARE_STEPS = 2


def scenario_of(moves: Moves) -> Scenario:
    return Scenario.model_validate({"id": TAG, "form": "delivery", "tests": "A generated session."} | content_of(moves))


def content_of(moves: Moves) -> Data:
    """The keys of a scenario file, from `tags` on."""
    script = _Script(moves)
    tools: Data = {}
    goals: Data = {}
    for goal, traits in enumerate(move.traits for move in moves if move.kind == "start"):
        job, item = JOBS[goal], JOBS[goal].tool.partition("_")[2]
        # An agent may work in any turn, and only `finish` is to leave it with nothing to do.
        count = script.steps[goal] if goal in script.now.finished else script.turns[goal] + _SPARE_STEPS
        names = [f"{item}-{number}" for number in range(1, count + 1)]
        listing = f'Done:{{% for name in done if "{item}" in name %}} {{{{ name }}}}{{% endfor %}}'
        tools[f"list_{item}s"] = {"description": f"Show which {item}s are done.", "effect": "read", "returns": listing}
        tools[job.tool] = {"description": job.description, "effect": "write", "params": {item: names}}
        steps = {name: {"tool": job.tool, "args": {item: name}} for name in names}
        goals[job.name] = {"objective": objective(job, traits), "steps": steps}
    tags = [TAG, "stop"] if script.now.finished else [TAG]
    return {"tags": tags, "tools": tools, "goals": goals, "script": script.entries}


def up_to_entry(moves: Moves, entry: int) -> Moves:
    """Without the moves that come after this entry of their script."""
    return playable(moves[: sum(place <= entry for place in entry_places(moves))])


def entry_places(moves: Moves) -> list[int]:
    return _Script(moves).places


class _Script:
    def __init__(self, moves: Moves) -> None:
        self.entries: list[Data] = []
        self.places: list[int] = []
        """Each move's entry."""
        self.steps = Counter[int]()
        """By goal, those that an agent takes at one a turn."""
        self.turns = Counter[int]()
        self.now = Situation()
        for move in moves:
            if move.kind in INTERRUPTS and not self.now.in_turn:
                self._add(Move("continue"))
            self._add(move)
            self.places.append(len(self.entries) - 1)

    def _add(self, move: Move) -> None:
        self.now = self.now.after(move)
        if move.kind == "spent":
            self.entries[-1]["budget"] = 1
        elif move.kind in INTERRUPTS and "compact" not in self.entries[-1]:
            self.entries[-1]["during"] = move.kind
        else:
            is_cut = move.cuts or move.kind in INTERRUPTS
            self.entries.append(self._entry(move) | ({"when": {"steps": self.steps.total()}} if is_cut else {}))
        for goal in self.now.goals[-1:]:
            self.turns[goal] += self.now.in_turn
            self.steps[goal] += self.now.at_work or move.kind == "finish"

    def _entry(self, move: Move) -> Data:
        if move.family == "start":
            return {"start": JOBS[self.now.goals[-1]].name} | ({"via": move.via} if move.via else {})
        if move.kind in COMMANDS:
            return {"goal": move.kind}
        if move.kind in INTERRUPTS:
            return {"interrupt": move.kind}
        if move.family in ("compact", "restart"):
            return {move.family: move.kind.partition(":")[2]}
        return dict(_MESSAGES["continue" if move.kind == "finish" else move.kind])
