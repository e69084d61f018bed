"""Tell whether two failures have the same cause, going only by their symptom and the events that led up to them."""

from dataclasses import dataclass, field, replace

from followthrough.evals.explore.operations import Operation, Operations, playable
from followthrough.evals.explore.players import Trials
from followthrough.evals.explore.results import Failure


@dataclass
class Cause:
    """A pattern of events that makes the host fail."""

    failure: Failure
    """The failure of the shortest session that shows it."""
    others: list[Operations] = field(default_factory=list)
    """Other patterns of events that fail in the same way."""

    @property
    def events(self) -> Operations:
        return events_of(self.failure.operations)

    def explains(self, failure: Failure, trials: Trials) -> bool:
        """Return whether this cause accounts for a failure.

        It does if its events led up to the failure. If similar events did, a trial checks that they fail in its place.
        """
        if failure.symptom != self.failure.symptom:
            return False
        if any(_found_in(events, failure, exactly=True) for events in (self.events, *self.others)):
            return True
        for operations in (self.failure.operations, *((*events, Operation("continue")) for events in self.others)):
            if found := _found_in(events_of(operations), failure, exactly=False):
                kinds = dict(zip(_event_indexes(operations), (operation.kind for operation in found), strict=True))
                swapped = playable(
                    replace(operation, kind=kinds.get(at, operation.kind)) for at, operation in enumerate(operations)
                )
                for repeat in trials.failures(swapped, failure.symptom)[:1]:
                    self.note(events_of(repeat.operations))
                    return True
        return False

    def is_reordered_in(self, failure: Failure) -> bool:
        """Return whether a shrunk failure needs the same events as this cause, in any order."""
        needed = _unordered(events_of(failure.operations))
        return failure.symptom == self.failure.symptom and needed in map(_unordered, (self.events, *self.others))

    def note(self, events: Operations) -> None:
        """Record another pattern of events that fails in the same way."""
        if events not in (self.events, *self.others):
            self.others.append(events)


def events_of(operations: Operations) -> Operations:
    """Return the operations other than plain `continue` turns, which only pass time or let a fault show."""
    return tuple(operations[at] for at in _event_indexes(operations))


def _event_indexes(operations: Operations) -> list[int]:
    return [at for at, operation in enumerate(operations) if operation != Operation("continue")]


def _unordered(events: Operations) -> list[tuple[str, list[str], str]]:
    return sorted((operation.name, sorted(operation.traits), operation.via or "") for operation in events)


def _found_in(events: Operations, failure: Failure, exactly: bool) -> list[Operation]:
    """Return the latest operations before the failure that match the events in order, or [] if there are none.

    They do not count if a correct request came after the last of them.
    """
    found: list[Operation] = []
    earlier = iter(reversed(list(enumerate(failure.operations))))
    for event in reversed(events):
        at, operation = next(
            ((at, operation) for at, operation in earlier if _matches(event, operation, exactly)), (-1, event)
        )
        if at < (0 if found else failure.correct_until):
            return []
        found.append(event if event.kind == "start" else operation)
    return found[::-1]


def _matches(event: Operation, operation: Operation, exactly: bool) -> bool:
    is_alike = event.kind == operation.kind if exactly else event.family == operation.family
    return (
        is_alike
        and event.mid_turn <= operation.mid_turn
        and event.traits <= operation.traits
        and event.via in (None, operation.via)
    )
