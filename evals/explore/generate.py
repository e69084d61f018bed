"""An endless, seeded series of sessions that favours the orders it has tried least."""

import random
from collections import Counter
from collections.abc import Iterator
from itertools import count
from typing import get_args

from followthrough.evals.explore.moves import FAMILIES, FAMILY_OF, Move, Moves, Situation, kinds_supported
from followthrough.evals.explore.objectives import TRAITS
from followthrough.harness.scenario.schema import Via

# After these the history no longer holds the objective, so that the request shows what the host itself kept.
_FORGETTING = ("compact:drop-goal", "compact:drop-all", "restart:snapshot")
# Against 1 for the rest. What ends a goal or has many like it is rarer, so that longer orders can build up.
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


def sessions(seed: int, supports: frozenset[str]) -> Iterator[Moves]:
    """They start short, since a short failure is cheap to shrink. None depends on how another went."""
    tried = Counter[object]()
    for number in count():
        session = _Session(random.Random(f"{seed}:{number}"), supports, tried)
        yield session.drawn(min(_FEWEST_EVENTS + number // 3, _MOST_EVENTS))


class _Session:
    def __init__(self, rng: random.Random, supports: frozenset[str], tried: Counter[object]) -> None:
        self._rng, self._supports, self._tried = rng, supports, tried
        # Each session leaves some kinds out. The rest then recur, and a common fault does not hide all others.
        share = rng.choice((0.35, 0.6, 1))
        events = [kind for kind in kinds_supported(supports) if FAMILY_OF[kind] != "message"]
        self._kinds = [kind for kind in events if kind in ("start", "resume") or rng.random() < share]
        self._forgetting = [kind for kind in _FORGETTING if kind in supports]
        self._talks, self._cuts = rng.choice((0.15, 0.4, 0.8)), rng.choice((0.1, 0.3, 0.6))
        self._forgets_first = rng.choice((0, 0.6, 0.9))
        self._moves: list[Move] = []
        self._events: list[str] = []
        self._now = Situation()
        self._is_forgotten = False

    def drawn(self, events: int) -> Moves:
        if self._rng.random() < 0.1:
            self._talk()
        self._add("start")
        for _ in range(events):
            # While the history holds the objective, no event can be seen to lose it.
            if self._forgetting and self._moves[-1].family == "start" and self._rng.random() < self._forgets_first:
                self._add(self._rng.choice(self._forgetting))
            allowed = [kind for kind in self._kinds if self._now.allows(kind)]
            if not allowed:
                break
            (kind,) = self._rng.choices(allowed, [self._weight(kind) for kind in allowed])
            if FAMILY_OF[kind] == "start" and self._rng.random() < 0.4:
                self._look()
            elif kind != "spent":
                while self._rng.random() < self._talks * (0.4 if self._moves[-1].is_turn else 1):
                    self._talk()
            self._add(kind)
        self._look()
        return tuple(self._moves)

    def _look(self) -> None:
        """Give a fault the chance to show before the goal is left: in a turn, active, and out of the history."""
        if not self._moves[-1].is_turn:
            self._talk()
        if self._now.stopped_by and self._now.allows("resume") and "resume" in self._kinds:
            self._add("resume")
        if self._forgetting and not self._is_forgotten:
            self._add(self._forgetting[0])
            if not self._moves[-1].cuts:
                self._talk()

    def _talk(self) -> None:
        self._add(self._rng.choices(FAMILIES["message"], _MESSAGE_WEIGHTS)[0])

    def _weight(self, kind: str) -> float:
        weight, is_stopped = _WEIGHTS.get(kind, 1), self._now.stopped_by is not None
        if kind == "resume":
            weight *= 4 if is_stopped else 0.2
        elif FAMILY_OF[kind] == "stop" and is_stopped:
            weight *= 0.4
        elif FAMILY_OF[kind] == "start":
            weight *= 0.6 if self._now.allows("resume") else 3
        return weight * sum(1 / (1 + self._tried[order]) ** 2 for order in self._orders(kind))

    def _orders(self, kind: str) -> list[object]:
        """The orders that this kind would complete, whatever messages came between."""
        events = [*self._events[-2:], kind]
        return [(*events[-length:], self._is_forgotten, self._now.stopped_by is None) for length in (1, 2, 3)]

    def _add(self, kind: str) -> None:
        rng, is_start = self._rng, FAMILY_OF[kind] == "start"
        vias = [via for via in get_args(Via) if f"via:{via}" in self._supports and via != "/goal start"]
        traits = rng.sample(TRAITS, rng.choice((0, 0, 1, 1, 2, 4))) if kind == "start" else ()
        cuts = self._now.allows_cut(kind) and rng.random() < self._cuts
        move = Move(
            kind, cuts, frozenset(traits), rng.choice(vias) if is_start and vias and rng.random() < 0.3 else None
        )
        if move.family != "message":
            self._tried.update(self._orders(kind))
            self._events.append(kind)
        self._moves.append(move)
        self._now = self._now.after(move)
        self._is_forgotten = kind in _FORGETTING or (self._is_forgotten and not is_start)
