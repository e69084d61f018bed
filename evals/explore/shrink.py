"""Shrink a failing session to its shortest script and plainest text.

Hypothesis is not used. Its shrinker edits the choices behind an example and takes hundreds of runs, one at a time,
where a real host allows a few dozen; and it tells bugs apart by where they raise, which is one place here.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from followthrough.evals.explore.causes import Cause, events_of
from followthrough.evals.explore.moves import FAMILIES, INTERRUPTS, Move, Moves, playable
from followthrough.evals.explore.outcome import Failure
from followthrough.evals.explore.script import up_to_entry
from followthrough.evals.explore.trials import Trials

Edits = Callable[[Moves], Iterator[Moves]]
_CONTINUE = Move("continue")
# Trying every pair costs too many sessions to be spent on a script that is short already.
_PAIRS_FROM = 6


class Shrinker:
    def __init__(self, moves: Moves, failure: Failure, trials: Trials, causes: list[Cause]) -> None:
        self.moves, self.failure = up_to_entry(moves, failure.entry), failure
        self._trials, self._causes = trials, causes
        self._is_known = False

    def run(self) -> bool:
        """Says whether the fault is new. It gives up as soon as a known cause explains what is left."""
        before = None
        self._sweep(_shortcuts)
        while before != self.moves and not self._is_known:
            before = self.moves
            for edits in (_without_runs, _plainer_text, _plainer_moves, _without_pairs):
                self._sweep(edits, may_become_known=edits is not _plainer_moves)
        return not self._is_known

    def _sweep(self, edits: Edits, may_become_known: bool = True) -> None:
        """Try each edit once. After one that works, go on from the same place among those of the new script."""
        at, candidates = 0, self._candidates(edits)
        while at < len(candidates) and not self._is_known:
            if self._take(candidates[at], candidates[at + 1 :], may_become_known):
                candidates = self._candidates(edits)
                at = 0 if edits is _without_runs else at
            else:
                at += 1

    def _candidates(self, edits: Edits) -> list[Moves]:
        edited = dict.fromkeys(map(playable, edits(self.moves)))
        return [moves for moves in edited if moves and _size(moves) < _size(self.moves)]

    def _take(self, moves: Moves, upcoming: list[Moves], may_become_known: bool) -> bool:
        for failure in self._trials.failures(moves, self.failure.symptom, upcoming)[-1:]:
            causes = [cause for cause in self._causes if cause.explains(failure, self._trials)]
            # Swapping an event for another can bring in a simpler fault that was not there.
            if not may_become_known and any(len(cause.events) < len(events_of(failure.moves)) for cause in causes):
                return False
            for cause in causes:
                # As short as the known script, so it is worth telling of, and need not be shrunk again.
                if len(events := events_of(self.failure.moves)) == len(cause.events):
                    cause.note(events)
            self.moves, self.failure, self._is_known = up_to_entry(moves, failure.entry), failure, bool(causes)
            return True
        return False


def _size(moves: Moves) -> tuple[int, ...]:
    """Every edit has to lower it, so shrinking ends."""
    return (
        len(events_of(moves)),
        sum(move.cuts + FAMILIES[move.family].index(move.kind) for move in moves),
        sum(len(move.traits) + bool(move.via) for move in moves),
        sum("emoji" in move.traits for move in moves),
        len(moves),
    )


def _shortcuts(moves: Moves) -> Iterator[Moves]:
    """Guesses that often save most of the work."""
    last_start = max(at for at, move in enumerate(moves) if move.family == "start")
    yield (replace(moves[last_start], kind="start"), *moves[last_start + 1 :])
    yield tuple(replace(move, traits=frozenset(), via=None) for move in moves)
    events = [move for move in moves if move.family != "message"]
    yield (*events, _CONTINUE)


def _without_runs(moves: Moves) -> Iterator[Moves]:
    size = len(moves) // 2
    while size:
        yield from (moves[:at] + moves[at + size :] for at in range(1 % size, len(moves), size))
        size //= 2


def _without_pairs(moves: Moves) -> Iterator[Moves]:
    for pair in combinations(range(len(moves)), 2) if len(moves) >= _PAIRS_FROM else ():
        yield tuple(move for at, move in enumerate(moves) if at not in pair)


def _plainer_text(moves: Moves) -> Iterator[Moves]:
    for at, move in enumerate(moves):
        # Several traits together may do no more than add length.
        fewer = [frozenset(), frozenset({"long"})] if len(move.traits) > 1 else []
        fewer += [move.traits - {trait} for trait in sorted(move.traits)]
        if move.traits == {"emoji"}:
            # Any character outside ASCII may do.
            fewer.append(frozenset({"foreign"}))
        for plainer in (replace(move, via=None), *(replace(move, traits=traits) for traits in fewer)):
            yield (*moves[:at], plainer, *moves[at + 1 :])


def _plainer_moves(moves: Moves) -> Iterator[Moves]:
    for at, move in enumerate(moves):
        before, after, family = moves[:at], moves[at + 1 :], FAMILIES[move.family]
        if (move.is_turn or move.kind in INTERRUPTS) and move.family != "message":
            yield (*before, _CONTINUE, *after)
        if move.kind == "restart:snapshot":
            yield (*before, Move("compact:drop-goal", move.cuts), *after)
        # What was the turn under way has to be a turn of its own.
        probe = () if after or move.is_turn else (_CONTINUE,)
        if move.cuts:
            yield (*before, replace(move, cuts=False), *after, *probe)
        for kind in family[: min(family.index(move.kind), 2)]:
            yield (*before, replace(move, kind=kind), *after, *(() if move.cuts else probe))
