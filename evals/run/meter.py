"""Count sessions and tokens as they finish, and start no session once the token budget is spent."""

import sys
from collections.abc import Callable
from typing import Any

from inspect_ai import Task, task_with
from inspect_ai.solver import TaskState
from inspect_ai.util import EarlyStop

from followthrough.harness.trace.trace import STORE_KEY

_MOST_WARNINGS = 5


class Meter:
    """Inspect's `EarlyStopping`, shared by all the tasks of a process."""

    def __init__(self, tokens_left: float, on_session: Callable[[int], None]) -> None:
        self._tokens_left = tokens_left
        self._on_session = on_session
        self._warned: set[str] = set()
        self._last_begun: tuple[str | int, int] | None = None

    def attach(self, task: Task) -> Task:
        seen: set[tuple[str | int, int]] = set()
        own_cleanup = task.cleanup

        # Cleanup is the one callback that also follows a session that raised, and it comes after the judge's calls.
        async def count(state: TaskState) -> None:
            self._tokens_left -= state.token_usage
            self._warn_of_loss(state)
            if (session := (state.sample_id, state.epoch)) not in seen:
                seen.add(session)
                self._on_session(1)
            if own_cleanup:
                await own_cleanup(state)

        return task_with(task, cleanup=count, early_stopping=self)

    def _warn_of_loss(self, state: TaskState) -> None:
        """A wrong key or address should not have to wait for the end of the run."""
        trace: dict[str, Any] = state.store.get(STORE_KEY, {})
        if trace.get("ending") in ("outage", "dead_host") and len(self._warned) < _MOST_WARNINGS:
            warning = f"A session of {state.model} was cut short: {trace['detail']}"
            if warning not in self._warned:
                self._warned.add(warning)
                print(warning, file=sys.stderr, flush=True)

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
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
