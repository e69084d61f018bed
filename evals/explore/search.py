"""The search: play generated sessions, and shrink and confirm each failure that no known cause explains."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile
from typing import Literal

from followthrough.evals.explore.causes import Cause, events_of
from followthrough.evals.explore.coverage import Coverage
from followthrough.evals.explore.generate import sessions
from followthrough.evals.explore.moves import Moves
from followthrough.evals.explore.outcome import Failure, Outcome
from followthrough.evals.explore.players import Players
from followthrough.evals.explore.script import TAG, scenario_of
from followthrough.evals.explore.shrink import Shrinker
from followthrough.evals.explore.trials import Trials
from followthrough.harness.scenario.schema import Scenario

# A quick host is asked more often.
_FEWEST_REPLAYS, _MOST_REPLAYS, _REPLAY_SECONDS = 2, 12, 10
_DEAD_IN_A_ROW = 3
_BATCH_SECONDS = 2

Status = Literal["confirmed", "flaky", "unconfirmed"]


@dataclass
class Fault:
    moves: Moves
    cause: Cause
    status: Status
    side_effects: list[Cause] = field(default_factory=list)
    """Other symptoms that its script shows."""


@dataclass
class Known:
    scenario: Scenario
    causes: list[Cause]
    """Empty if it does not fail on this host."""


class Search:
    """Its results are whole as far as they go, however `run` ends."""

    def __init__(self, players: Players, supports: frozenset[str]) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.faults: list[Fault] = []
        self.known: list[Known] = []
        self.coverage = Coverage(supports)
        self.sessions = self.other_sessions = 0
        """Generated ones, and those played to shrink, confirm or compare."""
        self.unscored = Counter[str]()
        self.first_unscored: dict[str, tuple[Moves, str]] = {}
        self.is_shrinking = False
        self._players, self._supports = players, supports
        self._trials = Trials(players, supports, self._count_others)
        self._dead_in_a_row = 0
        self._flaky = Counter[str]()

    @property
    def doubt(self) -> str | None:
        """Why finding nothing would not show that the host is sound."""
        if dead := self.unscored["dead_host"]:
            return f"the host failed in {dead} of {self.sessions} sessions"
        if self.unscored.total() * 2 > self.sessions:
            return f"{self.unscored.total()} of {self.sessions} sessions had no score"
        return None

    def learn(self, scenarios: list[Scenario]) -> None:
        """Play the scenarios on file. Only one that still fails stands for a fault, so a mended one can come back."""
        for scenario, outcome in zip(scenarios, self._players.play(scenarios), strict=True):
            self.known.append(Known(scenario, [Cause(failure) for failure in outcome.failures]))
        self._count_others(len(scenarios))

    def run(self, seed: int, most_sessions: int | None, seconds: float | None) -> None:
        """A failure that is being shrunk when the time runs out is still finished."""
        end = None if seconds is None else time.monotonic() + seconds
        drawn = islice(sessions(seed, self._supports), most_sessions)
        in_time = takewhile(lambda _: end is None or not self.sessions or time.monotonic() < end, drawn)
        for moves, outcome in self._played(in_time):
            self._count(moves, outcome)
            if self._dead_in_a_row >= _DEAD_IN_A_ROW:
                return
            for failure in outcome.failures:
                self._examine(moves, failure)

    def _played(self, drawn: Iterator[Moves]) -> Iterator[tuple[Moves, Outcome]]:
        """In batches, since shrinking needs the workers too. Those of a quick host grow, so that workers wait less."""
        size = workers = self._players.count
        while batch := list(islice(drawn, size)):
            began = time.monotonic()
            outcomes = self._players.play(map(scenario_of, batch))
            size = size + workers if workers > 1 and time.monotonic() - began < _BATCH_SECONDS else workers
            yield from zip(batch, outcomes, strict=True)

    def _count(self, moves: Moves, outcome: Outcome) -> None:
        self.sessions += 1
        self._dead_in_a_row = self._dead_in_a_row + 1 if outcome.unscored == "dead_host" else 0
        if outcome.unscored:
            self.unscored[outcome.unscored] += 1
            self.first_unscored.setdefault(outcome.unscored, (moves, outcome.detail))
        else:
            self.coverage.add(outcome.moves)
        self.on_change()

    def _count_others(self, played: int) -> None:
        self.other_sessions += played
        self.on_change()

    def _examine(self, moves: Moves, failure: Failure) -> None:
        on_file = [cause for known in self.known for cause in known.causes]
        confirmed = (fault for fault in self.faults if fault.status == "confirmed")
        causes = on_file + [cause for fault in confirmed for cause in (fault.cause, *fault.side_effects)]
        if any(cause.explains(failure, self._trials) for cause in causes):
            return
        shrinker, self.is_shrinking = Shrinker(moves, failure, self._trials, causes), True
        try:
            if shrinker.run() and not self._joins_a_cause(shrinker.failure, causes):
                self._confirm(shrinker.moves, shrinker.failure)
        except KeyboardInterrupt:
            self.faults.append(Fault(shrinker.moves, Cause(shrinker.failure), "unconfirmed"))
            raise
        finally:
            self.is_shrinking = False
        self.on_change()

    def _joins_a_cause(self, failure: Failure, causes: list[Cause]) -> bool:
        if same := next((cause for cause in causes if cause.is_reordered_in(failure)), None):
            same.note(events_of(failure.moves))
            return True
        # A scenario that was written by hand holds more than its fault needs.
        for known in (known for known in self.known if TAG not in known.scenario.tags):
            if any(Cause(failure).explains(cause.failure, self._trials) for cause in known.causes):
                known.causes.append(Cause(failure))
                return True
        return False

    def _confirm(self, moves: Moves, failure: Failure) -> None:
        cause, symptom = Cause(failure), failure.symptom
        if replay := self._repeated(moves, symptom):
            # An earlier result may have been a longer way to the same fault.
            self.faults = [old for old in self.faults if not cause.explains(old.cause.failure, self._trials)]
            others = [Cause(other) for other in replay.failures if other.symptom != symptom]
            self.faults.append(Fault(moves, cause, "confirmed", others))
            return
        self._flaky[symptom] += 1
        self._trials.forget()
        alike = [old for old in self.faults if old.status == "flaky" and old.cause.failure.symptom == symptom]
        if all(len(moves) < len(old.moves) for old in alike):
            self.faults = [*(old for old in self.faults if old not in alike), Fault(moves, cause, "flaky")]

    def _repeated(self, moves: Moves, symptom: str) -> Outcome | None:
        """A replay, if all show the symptom. One that has been flaky needs more, or it would get through by luck."""
        fewest, end = _FEWEST_REPLAYS * (1 + self._flaky[symptom]), time.monotonic() + _REPLAY_SECONDS
        replays: list[Outcome] = []
        while len(replays) < fewest or (len(replays) < _MOST_REPLAYS and time.monotonic() < end):
            replays += self._players.play([scenario_of(moves)] * self._players.count)
            self._count_others(self._players.count)
            if not all(replay.showing(symptom) for replay in replays):
                return None
        return replays[0]
