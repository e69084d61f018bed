"""Count sessions and tokens as they finish, and start no session once the token budget is spent."""

from collections.abc import Callable
from typing import Any

from inspect_ai import Task, task_with
from inspect_ai.solver import TaskState
from inspect_ai.util import EarlyStop


class Meter:
    """Inspect's `EarlyStopping`, shared by all the tasks of a process."""

    def __init__(self, tokens_left: float, on_session: Callable[[int], None]) -> None:
        self._tokens_left = tokens_left
        self._on_session = on_session

    def attach(self, task: Task) -> Task:
        seen: set[tuple[str | int, int]] = set()
        own_cleanup = task.cleanup

        # Cleanup is the one callback that also follows a session that raised, and it comes after the judge's calls.
        async def count(state: TaskState) -> None:
            self._tokens_left -= state.token_usage
            if (session := (state.sample_id, state.epoch)) not in seen:
                seen.add(session)
                self._on_session(1)
            if own_cleanup:
                await own_cleanup(state)

        return task_with(task, cleanup=count, early_stopping=self)

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        return EarlyStop(id=id, epoch=epoch, reason="budget") if self._tokens_left <= 0 else None

    async def start_task(self, task: Any, samples: Any, epochs: int) -> str:
        return "token budget"

    async def complete_sample(self, id: str | int, epoch: int, scores: Any) -> None:
        pass

    async def complete_task(self) -> dict[str, Any]:
        return {}
