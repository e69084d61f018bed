"""Stands between the runner and a user's own host, so that a bug in it leaves a session unscored, with its cause."""

import traceback
from collections.abc import Collection
from inspect import isawaitable
from pathlib import Path
from typing import get_args

from inspect_ai.util import LimitExceededError

from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.protocol import (
    EXTRAS,
    FEATURES,
    ContextFull,
    Host,
    HostFactory,
    RequestDropped,
    Session,
)
from followthrough.harness.hosts.watched_session import WatchedSession
from followthrough.harness.scenario.errors import InputError, unknown
from followthrough.harness.scenario.schema import Command, RestartFrom, Strategy, Via
from followthrough.harness.trace.unscored import Unscorable, UnscoredReason

_ALWAYS_CALLED = ("open", "start_goal", "send", "close")
_CALLED_FOR = {
    "goal:": "command",
    "compact:": "compact",
    "restart:": "restart",
    "during:abort": "abort",
    "during:crash": "crash",
}


class GuardedFactory:
    def __init__(self, factory: HostFactory) -> None:
        self._factory = factory
        self._last: Host | None = None

    def __call__(self, nudge: Nudge) -> Host:
        try:
            host = self._factory(nudge)
        except InputError:
            raise
        except (Exception, SystemExit) as error:  # noqa: BLE001
            raise InputError(f"the host's factory, called with one Nudge, raised {described(error)}") from None
        _check_shape(host)
        if host is self._last:
            raise InputError("the host's factory returned the same object twice; each session needs a new host")
        self._last = host
        return GuardedHost(host)


def _check_shape(host: object) -> None:
    supports = getattr(host, "supports", None)
    if isinstance(host, type) or not isinstance(supports, Collection) or isinstance(supports, str):
        raise InputError(f"the host's factory returned {host!r}; expected a Host, with `supports` a set of features")
    for feature in sorted(set(map(str, supports)) - FEATURES - EXTRAS):
        raise InputError(f"the host's `supports` has an {unknown('feature', feature, sorted(FEATURES | EXTRAS))}")
    needed = [method for start, method in _CALLED_FOR.items() if any(name.startswith(start) for name in supports)]
    if lacking := [method for method in (*_ALWAYS_CALLED, *needed) if not callable(getattr(host, method, None))]:
        raise InputError(f"the host {type(host).__name__} lacks the methods: {', '.join(lacking)}")


def described(error: BaseException) -> str:
    """An error in a user's code, with the last line of that code that it passed."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    harness = Path(__file__).parents[1]
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).is_file()]
    theirs = [frame for frame in frames if not Path(frame.filename).is_relative_to(harness)]
    outside_libraries = [frame for frame in theirs if "/lib/python" not in frame.filename]
    places = [f" ({frame.filename}, line {frame.lineno})" for frame in outside_libraries or theirs]
    return f"{type(error).__name__}: {error}" + "".join(places[-1:])


class GuardedHost:
    def __init__(self, host: Host) -> None:
        self.supports = frozenset(host.supports)
        self._host = host
        self._broke = False

    async def open(self, session: Session) -> None:
        self._session = WatchedSession(session)
        await self._call("open", self._session)

    async def start_goal(self, objective: str, via: Via, budget: int | None) -> None:
        self._session.forgetting.heard(objective)
        await self._call("start_goal", objective, via, budget, runs_turn=True)

    async def send(self, text: str) -> None:
        self._session.forgetting.user_said(text)
        await self._call("send", text, runs_turn=True)

    async def command(self, command: Command) -> None:
        await self._call("command", command, runs_turn=command == "resume")

    async def compact(self, strategy: Strategy) -> None:
        self._session.forgetting.expect()
        await self._call("compact", strategy)

    async def restart(self, source: RestartFrom) -> None:
        if source == "snapshot":
            self._session.forgetting.expect()
        await self._call("restart", source)

    async def abort(self) -> None:
        await self._call("abort")

    async def crash(self) -> None:
        await self._call("crash")

    async def close(self) -> None:
        broke_before = self._broke
        try:
            await self._call("close")
        except Unscorable:
            # The first error is the cause, and must not be hidden by this one.
            if not broke_before:
                raise

    async def _call(self, method: str, *arguments: object, runs_turn: bool = False) -> None:
        session = self._session
        # Stays set if the method ends in any way but by returning.
        self._broke = True
        try:
            with session.during(method, runs_turn):
                running = getattr(self._host, method)(*arguments)
                if not isawaitable(running):
                    session.breach("is not async")
                await running
        except Unscorable as error:
            if error.reason not in get_args(UnscoredReason):
                session.breach(f"raised Unscorable with an {unknown('reason', error.reason, get_args(UnscoredReason))}")
            raise
        except (LimitExceededError, RequestDropped):
            raise
        except ContextFull:
            session.breach("let ContextFull escape; catch it, compact and ask again, or drop `during:compact`")
        except (Exception, SystemExit) as error:  # noqa: BLE001
            session.breach(f"raised {described(error)}")
        self._broke = False
