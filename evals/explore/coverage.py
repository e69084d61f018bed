"""Count which orders of events the scored sessions really held."""

from collections import Counter
from collections.abc import Iterator

from followthrough.evals.explore.operations import FAMILY_OF, GeneratedState, Operation, Operations, kinds_supported

Order = tuple[str, ...]
LENGTHS = (2, 3)


class Coverage:
    """Counts the sessions that held each order: two or three events with nothing but messages between them."""

    def __init__(self, supports: frozenset[str]) -> None:
        kinds = [kind for kind in kinds_supported(supports) if FAMILY_OF[kind] != "message"]
        # With two goals set, the last just now, anything that can come first in an order is allowed.
        two_goals = GeneratedState().after(Operation("start")).after(Operation("start"))
        possible = (order for length in LENGTHS for order in _orders(two_goals, kinds, length))
        self.sessions = Counter(dict.fromkeys(possible, 0))

    def add(self, operations: Operations) -> None:
        """Count the orders in one session."""
        events = [operation.kind for operation in operations if operation.family != "message"]
        held = {tuple(events[at : at + length]) for length in LENGTHS for at in range(len(events))}
        self.sessions.update(held & self.sessions.keys())

    def share(self, length: int) -> tuple[int, int]:
        """Return how many orders of this length were seen, and how many are possible."""
        counts = [count for order, count in self.sessions.items() if len(order) == length]
        return sum(map(bool, counts)), len(counts)


def _orders(now: GeneratedState, kinds: list[str], length: int) -> Iterator[Order]:
    if not length:
        yield ()
        return
    for kind in filter(now.allows, kinds):
        yield from ((kind, *rest) for rest in _orders(now.after(Operation(kind)), kinds, length - 1))
