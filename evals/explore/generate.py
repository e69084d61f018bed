"""Generate an endless, seeded series of sessions that favours the orders of events that it has tried least."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import get_args

from followthrough.evals.explore.objectives import TRAITS
from followthrough.evals.explore.operations import (
    FAMILIES,
    FAMILY_OF,
    GeneratedState,
    Operation,
    Operations,
    kinds_supported,
)
from followthrough.harness.scenario.file_format import Via

# After these the history no longer holds the objective, so that the request shows what the host itself kept.
_FORGETTING = ("compact:drop-goal", "compact:drop-all", "restart:snapshot")
# Other kinds weigh 1. A kind that ends the goal, or has many similar kinds, is rarer so that longer orders build up.
_WEIGHTS = {
    "compact:drop-goal": 1.5,
    "compact:summary": 0.6,
    "compact:trim": 0.5,
    "compact:edit": 0.4,
    "compact:native": 0.4,
    "repeat": 0.5,
    "block": 0.7,
    "clear": 0.6,
    "complete": 0.5,
    "finish": 0.4,
}
_MESSAGE_WEIGHTS = (4, 3, 2, 1)
_FEWEST_EVENTS, _MOST_EVENTS = 4, 20


def sessions(seed: int, supports: frozenset[str]) -> Iterator[Operations]:
    """Yield sessions without end. The first are short, and so cheap to shrink. None depends on another's result."""
    tried = Counter[object]()
    for number in count():
        session = _SessionGenerator(random.Random(f"{seed}:{number}"), supports, tried)
        yield session.draw(min(_FEWEST_EVENTS + number // 3, _MOST_EVENTS))


class _SessionGenerator:
    def __init__(self, rng: random.Random, supports: frozenset[str], tried: Counter[object]) -> None:
        self._rng, self._supports, self._tried = rng, supports, tried
        # Each session leaves some kinds out. The rest then recur, and a common fault does not hide all others.
        share = rng.choice((0.35, 0.6, 1))
        events = [kind for kind in kinds_supported(supports) if FAMILY_OF[kind] != "message"]
        self._kinds = [kind for kind in events if kind in ("start", "resume") or rng.random() < share]
        self._forgetting = [kind for kind in _FORGETTING if kind in supports]
        self._message_rate, self._mid_turn_rate = rng.choice((0.15, 0.4, 0.8)), rng.choice((0.1, 0.3, 0.6))
        self._forget_first_rate = rng.choice((0, 0.6, 0.9))
        self._operations: list[Operation] = []
        self._events: list[str] = []
        self._now = GeneratedState()
        self._is_forgotten = False

    def draw(self, events: int) -> Operations:
        if self._rng.random() < 0.1:
            self._add_message()
        self._add("start")
        for _ in range(events):
            # While the history holds the objective, no event can be seen to lose it.
            if (
                self._forgetting
                and self._operations[-1].family == "start"
                and self._rng.random() < self._forget_first_rate
            ):
                self._add(self._rng.choice(self._forgetting))
            allowed = [kind for kind in self._kinds if self._now.allows(kind)]
            if not allowed:
                break
            (kind,) = self._rng.choices(allowed, [self._weight(kind) for kind in allowed])
            if FAMILY_OF[kind] == "start" and self._rng.random() < 0.4:
                self._let_fault_show()
            elif kind != "spent":
                while self._rng.random() < self._message_rate * (0.4 if self._operations[-1].is_turn else 1):
                    self._add_message()
            self._add(kind)
        self._let_fault_show()
        return tuple(self._operations)

    def _let_fault_show(self) -> None:
        """Let a fault show before the goal changes: play a turn with the goal active and gone from the history."""
        if not self._operations[-1].is_turn:
            self._add_message()
        if self._now.stopped_by and self._now.allows("resume") and "resume" in self._kinds:
            self._add("resume")
        if self._forgetting and not self._is_forgotten:
            self._add(self._forgetting[0])
            if not self._operations[-1].mid_turn:
                self._add_message()

    def _add_message(self) -> None:
        self._add(self._rng.choices(FAMILIES["message"], _MESSAGE_WEIGHTS)[0])

    def _weight(self, kind: str) -> float:
        """Return how strongly to favour this kind next. Orders that were tried less weigh more."""
        weight, is_stopped = _WEIGHTS.get(kind, 1), self._now.stopped_by is not None
        if kind == "resume":
            weight *= 4 if is_stopped else 0.2
        elif FAMILY_OF[kind] == "stop" and is_stopped:
            weight *= 0.4
        elif FAMILY_OF[kind] == "start":
            weight *= 0.6 if self._now.allows("resume") else 3
        return weight * sum(1 / (1 + self._tried[order]) ** 2 for order in self._orders(kind))

    def _orders(self, kind: str) -> list[object]:
        """Return the orders that this kind would complete, whatever messages came between."""
        events = [*self._events[-2:], kind]
        return [(*events[-length:], self._is_forgotten, self._now.stopped_by is None) for length in (1, 2, 3)]

    def _add(self, kind: str) -> None:
        rng, is_start = self._rng, FAMILY_OF[kind] == "start"
        vias = [via for via in get_args(Via) if f"via:{via}" in self._supports and via != "/goal start"]
        traits = rng.sample(TRAITS, rng.choice((0, 0, 1, 1, 2, 4))) if kind == "start" else ()
        mid_turn = self._now.allows_mid_turn(kind) and rng.random() < self._mid_turn_rate
        operation = Operation(
            kind, mid_turn, frozenset(traits), rng.choice(vias) if is_start and vias and rng.random() < 0.3 else None
        )
        if operation.family != "message":
            self._tried.update(self._orders(kind))
            self._events.append(kind)
        self._operations.append(operation)
        self._now = self._now.after(operation)
        self._is_forgotten = kind in _FORGETTING or (self._is_forgotten and not is_start)
