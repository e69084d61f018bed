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
from followthrough.evals.explore.operations import Operations
from followthrough.evals.explore.players import Players, Trials
from followthrough.evals.explore.results import Failure, PlayResult
from followthrough.evals.explore.script import TAG, scenario_of
from followthrough.evals.explore.shrink import Shrinker
from followthrough.harness.scenario.resolved import Scenario

# A failure is replayed for this many seconds to confirm it, within these bounds on the number of replays.
_FEWEST_REPLAYS, _MOST_REPLAYS, _REPLAY_SECONDS = 2, 12, 10
_DEAD_IN_A_ROW = 3
_BATCH_SECONDS = 2

FaultStatus = Literal["confirmed", "flaky", "unconfirmed"]


@dataclass
class Fault:
    """A shrunk failure that no known cause explains."""

    operations: Operations
    cause: Cause
    status: FaultStatus
    side_effects: list[Cause] = field(default_factory=list)
    """Other symptoms that its script shows."""


@dataclass
class KnownScenario:
    """A scenario from `--known`, with the causes of its failures on this host."""

    scenario: Scenario
    causes: list[Cause]
    """Empty if it does not fail on this host."""


class FaultSearch:
    """Searches one host. Its attributes hold valid results so far, even if `run` is interrupted."""

    def __init__(self, players: Players, supports: frozenset[str]) -> None:
        self.on_change: Callable[[], None] = lambda: None
        self.faults: list[Fault] = []
        self.known: list[KnownScenario] = []
        self.coverage = Coverage(supports)
        self.sessions = self.other_sessions = 0
        """The numbers of generated sessions, and of those played to shrink, confirm or compare."""
        self.unscored = Counter[str]()
        self.first_unscored: dict[str, tuple[Operations, str]] = {}
        self.is_shrinking = False
        self._players, self._supports = players, supports
        self._trials = Trials(players, supports, self._count_others)
        self._dead_in_a_row = 0
        self._flaky = Counter[str]()

    @property
    def doubt(self) -> str | None:
        """The reason why finding no fault would not show that the host is sound, if there is one."""
        if dead := self.unscored["dead_host"]:
            return f"the host failed in {dead} of {self.sessions} sessions"
        if self.unscored.total() * 2 > self.sessions:
            return f"{self.unscored.total()} of {self.sessions} sessions had no score"
        return None

    def learn(self, scenarios: list[Scenario]) -> None:
        """Play the known scenarios. Only those that still fail hide a fault, so a fixed one is found if it returns."""
        for scenario, result in zip(scenarios, self._players.play(scenarios), strict=True):
            self.known.append(KnownScenario(scenario, [Cause(failure) for failure in result.failures]))
        self._count_others(len(scenarios))

    def run(self, seed: int, most_sessions: int | None, seconds: float | None) -> None:
        """Play generated sessions up to either limit. A failure that is being shrunk at the time limit is finished."""
        end = None if seconds is None else time.monotonic() + seconds
        drawn = islice(sessions(seed, self._supports), most_sessions)
        in_time = takewhile(lambda _: end is None or not self.sessions or time.monotonic() < end, drawn)
        for operations, result in self._play_in_batches(in_time):
            self._count(operations, result)
            if self._dead_in_a_row >= _DEAD_IN_A_ROW:
                return
            for failure in result.failures:
                self._examine(operations, failure)

    def _play_in_batches(self, drawn: Iterator[Operations]) -> Iterator[tuple[Operations, PlayResult]]:
        """Play sessions in batches, since shrinking needs the workers in between. A quick host gets larger batches."""
        size = workers = self._players.count
        while batch := list(islice(drawn, size)):
            began = time.monotonic()
            results = self._players.play(map(scenario_of, batch))
            size = size + workers if workers > 1 and time.monotonic() - began < _BATCH_SECONDS else workers
            yield from zip(batch, results, strict=True)

    def _count(self, operations: Operations, result: PlayResult) -> None:
        self.sessions += 1
        self._dead_in_a_row = self._dead_in_a_row + 1 if result.unscored == "dead_host" else 0
        if result.unscored:
            self.unscored[result.unscored] += 1
            self.first_unscored.setdefault(result.unscored, (operations, result.detail))
        else:
            self.coverage.add(result.operations)
        self.on_change()

    def _count_others(self, played: int) -> None:
        self.other_sessions += played
        self.on_change()

    def _examine(self, operations: Operations, failure: Failure) -> None:
        """Shrink and confirm a failure, unless a known cause explains it."""
        on_file = [cause for known in self.known for cause in known.causes]
        confirmed = (fault for fault in self.faults if fault.status == "confirmed")
        causes = on_file + [cause for fault in confirmed for cause in (fault.cause, *fault.side_effects)]
        if any(cause.explains(failure, self._trials) for cause in causes):
            return
        shrinker, self.is_shrinking = Shrinker(operations, failure, self._trials, causes), True
        try:
            if shrinker.run() and not self._joins_a_cause(shrinker.failure, causes):
                self._confirm(shrinker.operations, shrinker.failure)
        except KeyboardInterrupt:
            self.faults.append(Fault(shrinker.operations, Cause(shrinker.failure), "unconfirmed"))
            raise
        finally:
            self.is_shrinking = False
        self.on_change()

    def _joins_a_cause(self, failure: Failure, causes: list[Cause]) -> bool:
        """Add a shrunk failure to a known cause that it turns out to share. Returns whether there is one."""
        if same := next((cause for cause in causes if cause.is_reordered_in(failure)), None):
            same.note(events_of(failure.operations))
            return True
        # A scenario that was written by hand holds more than its fault needs.
        for known in (known for known in self.known if TAG not in known.scenario.tags):
            if any(Cause(failure).explains(cause.failure, self._trials) for cause in known.causes):
                known.causes.append(Cause(failure))
                return True
        return False

    def _confirm(self, operations: Operations, failure: Failure) -> None:
        """Replay a shrunk failure, and record it as confirmed or flaky."""
        cause, symptom = Cause(failure), failure.symptom
        if replay := self._replay(operations, symptom):
            # An earlier result may have been a longer way to the same fault.
            self.faults = [old for old in self.faults if not cause.explains(old.cause.failure, self._trials)]
            others = [Cause(other) for other in replay.failures if other.symptom != symptom]
            self.faults.append(Fault(operations, cause, "confirmed", others))
            return
        self._flaky[symptom] += 1
        self._trials.forget()
        alike = [old for old in self.faults if old.status == "flaky" and old.cause.failure.symptom == symptom]
        if all(len(operations) < len(old.operations) for old in alike):
            self.faults = [*(old for old in self.faults if old not in alike), Fault(operations, cause, "flaky")]

    def _replay(self, operations: Operations, symptom: str) -> PlayResult | None:
        """Replay a session several times, and return one result if all of them show the symptom.

        A symptom that was flaky before needs more replays, or it would sooner or later pass by luck.
        """
        fewest, end = _FEWEST_REPLAYS * (1 + self._flaky[symptom]), time.monotonic() + _REPLAY_SECONDS
        replays: list[PlayResult] = []
        while len(replays) < fewest or (len(replays) < _MOST_REPLAYS and time.monotonic() < end):
            replays += self._players.play([scenario_of(operations)] * self._players.count)
            self._count_others(self._players.count)
            if not all(replay.showing(symptom) for replay in replays):
                return None
        return replays[0]
