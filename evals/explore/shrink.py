"""Shrink a failing session to its shortest script and plainest text.

Hypothesis is not used. Its shrinker edits the choices behind an example and takes hundreds of runs, one at a time,
where a real host allows a few dozen; and it tells bugs apart by where they raise, which is one place here.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from followthrough.evals.explore.causes import Cause, events_of
from followthrough.evals.explore.operations import FAMILIES, INTERRUPTS, Operation, Operations, playable
from followthrough.evals.explore.players import Trials
from followthrough.evals.explore.results import Failure
from followthrough.evals.explore.script import up_to_entry

Edits = Callable[[Operations], Iterator[Operations]]
_CONTINUE = Operation("continue")
# Trying every pair costs too many sessions to be spent on a script that is short already.
_PAIRS_FROM = 6


class Shrinker:
    """Shrinks one failure. `operations` and `failure` always hold the smallest version found so far."""

    def __init__(self, operations: Operations, failure: Failure, trials: Trials, causes: list[Cause]) -> None:
        self.operations, self.failure = up_to_entry(operations, failure.entry), failure
        self._trials, self._causes = trials, causes
        self._is_known = False

    def run(self) -> bool:
        """Shrink as far as possible, and return whether the fault is new. It stops once a known cause explains it."""
        before = None
        self._try_edits(_shortcuts)
        while before != self.operations and not self._is_known:
            before = self.operations
            for edits in (_without_stretches, _plainer_text, _plainer_operations, _without_pairs):
                self._try_edits(edits, may_become_known=edits is not _plainer_operations)
        return not self._is_known

    def _try_edits(self, edits: Edits, may_become_known: bool = True) -> None:
        """Try each edit once. After one that works, go on from the same place among those of the new script."""
        at, candidates = 0, self._candidates(edits)
        while at < len(candidates) and not self._is_known:
            if self._try_candidate(candidates[at], candidates[at + 1 :], may_become_known):
                candidates = self._candidates(edits)
                at = 0 if edits is _without_stretches else at
            else:
                at += 1

    def _candidates(self, edits: Edits) -> list[Operations]:
        edited = dict.fromkeys(map(playable, edits(self.operations)))
        return [operations for operations in edited if operations and _size(operations) < _size(self.operations)]

    def _try_candidate(self, operations: Operations, upcoming: list[Operations], may_become_known: bool) -> bool:
        """Play a candidate, and keep it if it still fails in the same way. Returns whether it was kept."""
        for failure in self._trials.failures(operations, self.failure.symptom, upcoming)[-1:]:
            causes = [cause for cause in self._causes if cause.explains(failure, self._trials)]
            # Swapping an event for another can bring in a simpler fault that was not there.
            if not may_become_known and any(len(cause.events) < len(events_of(failure.operations)) for cause in causes):
                return False
            for cause in causes:
                # It is as short as the known cause's own events, so report it and do not shrink it again.
                if len(events := events_of(self.failure.operations)) == len(cause.events):
                    cause.note(events)
            self.operations, self.failure, self._is_known = (
                up_to_entry(operations, failure.entry),
                failure,
                bool(causes),
            )
            return True
        return False


def _size(operations: Operations) -> tuple[int, ...]:
    """Measure a session's complexity. Every edit has to lower it, so that shrinking ends."""
    return (
        len(events_of(operations)),
        sum(operation.mid_turn + FAMILIES[operation.family].index(operation.kind) for operation in operations),
        sum(len(operation.traits) + bool(operation.via) for operation in operations),
        sum("emoji" in operation.traits for operation in operations),
        len(operations),
    )


def _shortcuts(operations: Operations) -> Iterator[Operations]:
    """Yield a few large edits that often save most of the work."""
    last_start = max(at for at, operation in enumerate(operations) if operation.family == "start")
    yield (replace(operations[last_start], kind="start"), *operations[last_start + 1 :])
    yield tuple(replace(operation, traits=frozenset(), via=None) for operation in operations)
    events = [operation for operation in operations if operation.family != "message"]
    yield (*events, _CONTINUE)


def _without_stretches(operations: Operations) -> Iterator[Operations]:
    """Yield the session with a stretch of operations removed, longest stretches first."""
    size = len(operations) // 2
    while size:
        yield from (operations[:at] + operations[at + size :] for at in range(1 % size, len(operations), size))
        size //= 2


def _without_pairs(operations: Operations) -> Iterator[Operations]:
    for pair in combinations(range(len(operations)), 2) if len(operations) >= _PAIRS_FROM else ():
        yield tuple(operation for at, operation in enumerate(operations) if at not in pair)


def _plainer_text(operations: Operations) -> Iterator[Operations]:
    for at, operation in enumerate(operations):
        # Several traits together may do no more than add length.
        fewer = [frozenset(), frozenset({"long"})] if len(operation.traits) > 1 else []
        fewer += [operation.traits - {trait} for trait in sorted(operation.traits)]
        if operation.traits == {"emoji"}:
            # Any character outside ASCII may do.
            fewer.append(frozenset({"foreign"}))
        for plainer in (replace(operation, via=None), *(replace(operation, traits=traits) for traits in fewer)):
            yield (*operations[:at], plainer, *operations[at + 1 :])


def _plainer_operations(operations: Operations) -> Iterator[Operations]:
    for at, operation in enumerate(operations):
        before, after, family = operations[:at], operations[at + 1 :], FAMILIES[operation.family]
        if (operation.is_turn or operation.kind in INTERRUPTS) and operation.family != "message":
            yield (*before, _CONTINUE, *after)
        if operation.kind == "restart:snapshot":
            yield (*before, Operation("compact:drop-goal", operation.mid_turn), *after)
        # Once the last operation is no longer within a turn, another turn has to follow to show the fault.
        probe = () if after or operation.is_turn else (_CONTINUE,)
        if operation.mid_turn:
            yield (*before, replace(operation, mid_turn=False), *after, *probe)
        for kind in family[: min(family.index(operation.kind), 2)]:
            yield (*before, replace(operation, kind=kind), *after, *(() if operation.mid_turn else probe))
