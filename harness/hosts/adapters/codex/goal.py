"""Codex's goal: set it, pause it between turns, and report who changed its status."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from followthrough.harness.hosts.gateway.request import Json
from followthrough.harness.scenario.file_format import Command
from followthrough.harness.session.protocol import Session
from followthrough.harness.trace.trace import Actor, GoalStatus

_COMMANDED = {"pause": "paused", "resume": "active", "block": "blocked", "complete": "complete"}


class ThreadGoal:
    """The goal of one Codex thread.

    Codex never rests while its goal is active, so between turns the goal is *held*: paused by the harness, in a way
    that does not show in the prompt.
    """

    def __init__(self, call: Callable[..., Awaitable[Json]], session: Session) -> None:
        self.status: GoalStatus = "cleared"
        self.held = False
        self.model_may_have_changed = False
        self._call, self._session = call, session
        # A status read before one of our own changes must not be taken for someone else's change.
        self._lock = asyncio.Lock()

    async def start(self, objective: str, budget: int | None) -> None:
        await self.command("clear")
        async with self._lock:
            await self._set("active", "user", objective=objective, tokenBudget=budget)

    async def command(self, command: Command) -> None:
        async with self._lock:
            # Codex's API would reopen a complete goal, which no script intends.
            if self.status == "cleared" or (self.status == "complete" and command != "clear"):
                return
            if command == "clear":
                await self._call("thread/goal/clear", origin="user")
                self.status, self.held = "cleared", False
            else:
                await self._set(_COMMANDED[command], "user")
                if command == "resume" and self.status == "limited":
                    self._session.goal_changed("limited", "budget")

    async def hold(self) -> None:
        """Pause an active goal, so that Codex starts no turn by itself."""
        async with self._lock:
            await self._refresh()
            if self.status == "active":
                await self._set("paused", "automatic")
                self._report_own("paused")

    async def release(self) -> None:
        """Make a held goal active again."""
        async with self._lock:
            await self._set("active", "automatic")
            self._report_own("active")

    async def refresh(self) -> None:
        """Report any change that was not ours."""
        async with self._lock:
            await self._refresh()

    async def _refresh(self) -> None:
        before, self.status = self.status, _status(await self._call("thread/goal/get"))
        by: Actor = "budget" if self.status == "limited" else "model" if self.model_may_have_changed else "host"
        if self.status != before:
            self.held = False
            self._session.goal_changed(self.status, by)

    async def _set(self, status: str, origin: str, **fields: Any) -> None:
        self.status = _status(await self._call("thread/goal/set", status=status, origin=origin, **fields))
        self.held = False

    def _report_own(self, asked: GoalStatus) -> None:
        self.held = self.status == asked == "paused"
        # Codex turns a goal whose budget is spent to limited, whatever was asked.
        self._session.goal_changed(self.status, "harness" if self.status == asked else "budget")


def _status(result: Json) -> GoalStatus:
    status: GoalStatus = (result.get("goal") or {}).get("status", "cleared")
    return "limited" if status.endswith("Limited") else status
