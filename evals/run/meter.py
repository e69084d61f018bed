"""Count sessions and tokens as they finish, and start no session once the token budget is spent."""

import sys
from collections.abc import Callable
from typing import Any

from inspect_ai import Task, task_with
from inspect_ai.solver import TaskState
from inspect_ai.util import EarlyStop

from followthrough.harness.trace.trace import STORE_KEY

_MOST_WARNINGS = 5


class SessionMeter:
    """Counts the sessions and tokens of all tasks in a process. It implements Inspect's `EarlyStopping`."""

    def __init__(self, tokens_left: float, on_session: Callable[[int], None]) -> None:
        self._tokens_left = tokens_left
        self._on_session = on_session
        self._warned: set[str] = set()
        self._last_begun: tuple[str | int, int] | None = None

    def attach(self, task: Task) -> Task:
        """Return the task, set up to report to this meter and to stop when the budget is spent."""
        seen: set[tuple[str | int, int]] = set()
        own_cleanup = task.cleanup

        # Cleanup is the one callback that also follows a session that raised, and it comes after the judge's calls.
        async def count(state: TaskState) -> None:
            self._tokens_left -= state.token_usage
            self._warn_if_cut_short(state)
            if (session := (state.sample_id, state.epoch)) not in seen:
                seen.add(session)
                self._on_session(1)
            if own_cleanup:
                await own_cleanup(state)

        return task_with(task, cleanup=count, early_stopping=self)

    def _warn_if_cut_short(self, state: TaskState) -> None:
        """Warn at once of a session that was cut short, so that a wrong key or address is noticed early."""
        trace: dict[str, Any] = state.store.get(STORE_KEY, {})
        if trace.get("ending") in ("outage", "dead_host") and len(self._warned) < _MOST_WARNINGS:
            warning = f"A session of {state.model} was cut short: {trace['detail']}"
            if warning not in self._warned:
                self._warned.add(warning)
                print(warning, file=sys.stderr, flush=True)

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        """Let a session start, unless the budget is spent."""
        if self._tokens_left > 0:
            self._last_begun = (id, epoch)
        # An arm that starts a moment late still plays the last session, so that it has its pair.
        return None if (id, epoch) == self._last_begun else EarlyStop(id=id, epoch=epoch, reason="budget")

    async def start_task(self, task: Any, samples: Any, epochs: int) -> str:
        return "token budget"

    async def complete_sample(self, id: str | int, epoch: int, scores: Any) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {}
