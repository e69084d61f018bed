"""Tell whether two failures have one cause, from outside the host: by their symptom and the events that they need."""

from dataclasses import dataclass, field, replace

from followthrough.evals.explore.moves import Move, Moves, playable
from followthrough.evals.explore.outcome import Failure
from followthrough.evals.explore.trials import Trials


@dataclass
class Cause:
    failure: Failure
    """Of the shortest session that shows it."""
    others: list[Moves] = field(default_factory=list)
    """Variations that fail in the same way."""

    @property
    def events(self) -> Moves:
        return events_of(self.failure.moves)

    def explains(self, failure: Failure, trials: Trials) -> bool:
        """Whether its events led up to the failure, or others of their families that fail in their place too."""
        if failure.symptom != self.failure.symptom:
            return False
        if any(_found_in(events, failure, exactly=True) for events in (self.events, *self.others)):
            return True
        for moves in (self.failure.moves, *((*events, Move("continue")) for events in self.others)):
            if found := _found_in(events_of(moves), failure, exactly=False):
                kinds = dict(zip(_needed(moves), (move.kind for move in found), strict=True))
                swapped = playable(replace(move, kind=kinds.get(at, move.kind)) for at, move in enumerate(moves))
                for repeat in trials.failures(swapped, failure.symptom)[:1]:
                    self.note(events_of(repeat.moves))
                    return True
        return False

    def is_reordered_in(self, failure: Failure) -> bool:
        """Whether a shrunk failure needs the same events, in whatever order."""
        needed = _unordered(events_of(failure.moves))
        return failure.symptom == self.failure.symptom and needed in map(_unordered, (self.events, *self.others))

    def note(self, events: Moves) -> None:
        if events not in (self.events, *self.others):
            self.others.append(events)


def events_of(moves: Moves) -> Moves:
    """Without the turns that only pass time, or let the fault show."""
    return tuple(moves[at] for at in _needed(moves))


def _needed(moves: Moves) -> list[int]:
    return [at for at, move in enumerate(moves) if move != Move("continue")]


def _unordered(events: Moves) -> list[tuple[str, list[str], str]]:
    return sorted((move.name, sorted(move.traits), move.via or "") for move in events)


def _found_in(events: Moves, failure: Failure, exactly: bool) -> list[Move]:
    """The latest moves before the failure that match the events in order. No sound request may follow the last."""
    found: list[Move] = []
    earlier = iter(reversed(list(enumerate(failure.moves))))
    for event in reversed(events):
        at, move = next(((at, move) for at, move in earlier if _matches(event, move, exactly)), (-1, event))
        if at < (0 if found else failure.sound_until):
            return []
        found.append(event if event.kind == "start" else move)
    return found[::-1]


def _matches(event: Move, move: Move, exactly: bool) -> bool:
    is_alike = event.kind == move.kind if exactly else event.family == move.family
    return is_alike and event.cuts <= move.cuts and event.traits <= move.traits and event.via in (None, move.via)
