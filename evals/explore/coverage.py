"""Which orders of events the scored sessions really held."""

from collections import Counter
from collections.abc import Iterator

from followthrough.evals.explore.moves import FAMILY_OF, Move, Moves, Situation, kinds_supported

Order = tuple[str, ...]
LENGTHS = (2, 3)


class Coverage:
    """An order is two or three events with nothing but messages between them."""

    def __init__(self, supports: frozenset[str]) -> None:
        kinds = [kind for kind in kinds_supported(supports) if FAMILY_OF[kind] != "message"]
        # With two goals set, the last just now, anything that can come first in an order is allowed.
        two_goals = Situation().after(Move("start")).after(Move("start"))
        possible = (order for length in LENGTHS for order in _orders(two_goals, kinds, length))
        self.sessions = Counter(dict.fromkeys(possible, 0))

    def add(self, moves: Moves) -> None:
        events = [move.kind for move in moves if move.family != "message"]
        held = {tuple(events[at : at + length]) for length in LENGTHS for at in range(len(events))}
        self.sessions.update(held & self.sessions.keys())

    def share(self, length: int) -> tuple[int, int]:
        counts = [count for order, count in self.sessions.items() if len(order) == length]
        return sum(map(bool, counts)), len(counts)


def _orders(now: Situation, kinds: list[str], length: int) -> Iterator[Order]:
    if not length:
        yield ()
        return
    for kind in filter(now.allows, kinds):
        yield from ((kind, *rest) for rest in _orders(now.after(Move(kind)), kinds, length - 1))
