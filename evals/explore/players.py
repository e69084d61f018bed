"""Play scenarios on a host, in this process or in several."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from inspect_ai.model import get_model

import followthrough.evals.reference.provider  # noqa: F401 - registers the scripted models
from followthrough.evals.explore.operations import Operations
from followthrough.evals.explore.results import Failure, PlayResult, result_of
from followthrough.evals.explore.script import scenario_of
from followthrough.evals.processes import ParentProcess, WorkerProcess, stop_workers
from followthrough.evals.reference.agent import responder
from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.registry import HostBuild, resolve_host
from followthrough.harness.scenario.resolved import Scenario

AGENT = "steady"


@dataclass(frozen=True)
class SearchTarget:
    """The host to search, in a form that a worker can be sent."""

    host: str
    nudge: Nudge
    host_env: tuple[str, ...] = ()

    def build(self) -> HostBuild:
        return resolve_host(self.host, self.host_env)

    def supports(self) -> frozenset[str]:
        """Return the features that the host supports. Raises `InputError` if the host cannot be made."""
        return self.build().factory(self.nudge).supports


class _Player(Protocol):
    def send(self, scenario: Scenario, /) -> None:
        """Give the player a scenario to play."""

    def receive(self) -> PlayResult:
        """Wait for the result of the scenario that was sent last."""


class Players:
    """Plays scenarios on the host, up to `count` at a time."""

    def __init__(self, players: Sequence[_Player]) -> None:
        self.count = len(players)
        self._players = players

    def play(self, scenarios: Iterable[Scenario]) -> list[PlayResult]:
        """Play the scenarios, and return their results in order. Raises `WorkerEnded` if a worker dies."""
        results: list[PlayResult] = []
        free, busy = deque(self._players), deque[_Player]()
        for scenario in scenarios:
            free[0].send(scenario)
            busy.append(free.popleft())
            if not free:
                results.append(busy[0].receive())
                free.append(busy.popleft())
        return results + [player.receive() for player in busy]


@contextmanager
def start_players(target: SearchTarget, workers: int) -> Iterator[Players]:
    """Start this many players, and stop them at the end. A single one plays in this process."""
    if workers == 1:
        with closing(_LocalPlayer(target)) as player:
            yield Players([player])
        return
    processes: list[WorkerProcess] = []
    try:
        for _ in range(workers):
            processes.append(WorkerProcess(partial(_play_in_worker, target)))
        yield Players(processes)
    finally:
        stop_workers(processes)


class _LocalPlayer:
    def __init__(self, target: SearchTarget) -> None:
        self._factory, self._nudge = target.build().factory, target.nudge
        self._model = get_model(f"reference/{AGENT}")
        # One loop for all sessions, since a host may pass a running process from one to the next.
        self._loop = asyncio.Runner()

    def send(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def receive(self) -> PlayResult:
        result = self._play()
        # A host that died gets one more try.
        return self._play() if result.unscored == "dead_host" else result

    def _play(self) -> PlayResult:
        respond = responder(ScenarioKnowledge(self._scenario), AGENT)
        return result_of(self._loop.run(play(self._scenario, self._factory(self._nudge), self._model, respond)).trace)

    def close(self) -> None:
        self._loop.close()


def _play_in_worker(target: SearchTarget, parent: ParentProcess) -> None:
    with closing(_LocalPlayer(target)) as player:
        while True:
            player.send(parent.receive())
            parent.send(player.receive())


class Trials:
    """Plays variations of a failing session, and caches their results."""

    def __init__(self, players: Players, supports: frozenset[str], on_played: Callable[[int], None]) -> None:
        self._players, self._supports, self._on_played = players, supports, on_played
        self._results: dict[Operations, PlayResult] = {}

    def failures(self, operations: Operations, symptom: str, upcoming: Sequence[Operations] = ()) -> list[Failure]:
        """Return the variation's failures that have this symptom. Idle workers play the `upcoming` ones meanwhile."""
        if not self._can_play(operations):
            return []
        if operations not in self._results:
            new = [each for each in dict.fromkeys((operations, *upcoming)) if each not in self._results]
            batch = list(filter(self._can_play, new))[: self._players.count]
            self._results.update(zip(batch, self._players.play(map(scenario_of, batch)), strict=True))
            self._on_played(len(batch))
        return self._results[operations].showing(symptom)

    def forget(self) -> None:
        """Empty the cache, for when the host has turned out not to repeat itself."""
        self._results.clear()

    def _can_play(self, operations: Operations) -> bool:
        return bool(operations) and all(operation.features <= self._supports for operation in operations)
