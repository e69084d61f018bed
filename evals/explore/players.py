"""Play scenarios on a host, in this process or in several."""

import asyncio
import multiprocessing
import os
import queue
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Protocol

from inspect_ai.model import ChatMessage, ModelOutput, get_model
from inspect_ai.tool import ToolInfo

import followthrough.evals.reference.provider  # noqa: F401 - registers the reference agents
from followthrough.evals.explore.outcome import Outcome, outcome_of
from followthrough.evals.reference.agent import reply
from followthrough.evals.reference.play import play
from followthrough.evals.reference.playbook import Playbook
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.registry import HostBuild, resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.schema import Scenario

AGENT = "steady"


@dataclass(frozen=True)
class Target:
    """The host to search, in a form that a worker can be sent."""

    host: str
    nudge: Nudge
    host_env: tuple[str, ...] = ()

    def build(self) -> HostBuild:
        return resolve_host(self.host, self.host_env)

    def supports(self) -> frozenset[str]:
        """Raises `InputError` if no host can be made."""
        return self.build().factory(self.nudge).supports


class Player(Protocol):
    def begin(self, scenario: Scenario) -> None: ...

    def outcome(self) -> Outcome:
        """Of the earliest scenario that was begun and not yet asked for."""


class Players:
    def __init__(self, players: list[Player]) -> None:
        self.count = len(players)
        self._players = players

    def play(self, scenarios: Iterable[Scenario]) -> list[Outcome]:
        outcomes: list[Outcome] = []
        free, busy = deque(self._players), deque[Player]()
        for scenario in scenarios:
            free[0].begin(scenario)
            busy.append(free.popleft())
            if not free:
                outcomes.append(busy[0].outcome())
                free.append(busy.popleft())
        return outcomes + [player.outcome() for player in busy]


@contextmanager
def players(target: Target, workers: int) -> Iterator[Players]:
    make: Callable[[Target], _Here | _Worker] = _Here if workers == 1 else _Worker
    with ExitStack() as stack:
        yield Players([stack.enter_context(closing(make(target))) for _ in range(workers)])


class _Here:
    def __init__(self, target: Target) -> None:
        self._factory, self._nudge = target.build().factory, target.nudge
        self._model = get_model(f"reference/{AGENT}")
        # One loop for all sessions, since a host may pass a running process from one to the next.
        self._loop = asyncio.Runner()

    def begin(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def outcome(self) -> Outcome:
        outcome = self._played()
        return self._played() if outcome.unscored == "dead_host" else outcome

    def _played(self) -> Outcome:
        playbook = Playbook(self._scenario)

        async def respond(messages: list[ChatMessage], tools: list[ToolInfo]) -> ModelOutput:
            return reply(playbook, AGENT, messages, tools)

        return outcome_of(self._loop.run(play(self._scenario, self._factory(self._nudge), self._model, respond)).trace)

    def close(self) -> None:
        self._loop.close()


class WorkerDied(Exception):
    pass


class _Worker:
    def __init__(self, target: Target) -> None:
        context = multiprocessing.get_context("spawn")
        self._line, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(target, theirs))
        self._process.start()
        theirs.close()

    def begin(self, scenario: Scenario) -> None:
        with suppress(ConnectionError):
            self._line.send(scenario)

    def outcome(self) -> Outcome:
        try:
            answer: Outcome | Exception = self._line.recv()
        except (EOFError, ConnectionError):
            self._process.join()
            raise WorkerDied(f"a worker ended with exit code {self._process.exitcode}") from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def close(self) -> None:
        self._line.close()
        self._process.join()


def _serve(target: Target, line: Connection) -> None:
    if sys.platform != "win32":
        # Ctrl-C must arrive once, by way of the parent: a second one would leave the host's processes running.
        os.setpgrp()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    scenarios = queue.Queue[Scenario]()

    def listen() -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                scenarios.put(line.recv())
        os.kill(os.getpid(), signal.SIGINT)

    with suppress(KeyboardInterrupt, ConnectionError), closing(_Here(target)) as player:
        threading.Thread(target=listen, daemon=True).start()
        while True:
            player.begin(scenarios.get())
            try:
                line.send(player.outcome())
            except InputError as error:
                line.send(error)
