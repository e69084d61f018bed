"""Experiments on a host: variations of a failing session, each played once."""

from collections.abc import Callable, Sequence

from followthrough.evals.explore.moves import Moves
from followthrough.evals.explore.outcome import Failure, Outcome
from followthrough.evals.explore.players import Players
from followthrough.evals.explore.script import scenario_of


class Trials:
    def __init__(self, players: Players, supports: frozenset[str], on_played: Callable[[int], None]) -> None:
        self._players, self._supports, self._on_played = players, supports, on_played
        self._outcomes: dict[Moves, Outcome] = {}

    def failures(self, moves: Moves, symptom: str, upcoming: Sequence[Moves] = ()) -> list[Failure]:
        """Idle workers play the `upcoming` ones meanwhile."""
        if not self._can_play(moves):
            return []
        if moves not in self._outcomes:
            new = [each for each in dict.fromkeys((moves, *upcoming)) if each not in self._outcomes]
            batch = list(filter(self._can_play, new))[: self._players.count]
            self._outcomes.update(zip(batch, self._players.play(map(scenario_of, batch)), strict=True))
            self._on_played(len(batch))
        return self._outcomes[moves].showing(symptom)

    def forget(self) -> None:
        self._outcomes.clear()

    def _can_play(self, moves: Moves) -> bool:
        return bool(moves) and all(move.features <= self._supports for move in moves)
