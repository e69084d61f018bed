"""The session's one goal and the changes allowed to it."""

from dataclasses import dataclass, replace
from typing import Literal

Status = Literal["active", "paused", "blocked", "limited", "complete"]


class GoalError(Exception):
    """The change does not apply to the goal as it is. The message suits a user or a model."""


@dataclass(frozen=True)
class Goal:
    """An objective, its status, and how much of its token budget is used."""

    objective: str
    status: Status = "active"
    budget: int | None = None
    tokens_used: int = 0


@dataclass
class GoalState:
    """Holds the session's goal, if it has one, and applies changes to it."""

    goal: Goal | None = None

    @property
    def active_objective(self) -> str | None:
        """The objective while the goal is active, and otherwise None. Nudges show no other."""
        return self.goal.objective if self.goal and self.goal.status == "active" else None

    def start(self, objective: str, budget: int | None = None) -> None:
        """Set a new goal, in place of any other."""
        if not objective.strip():
            raise GoalError("A goal needs an objective.")
        self.goal = Goal(objective, budget=budget)

    def command(self, command: str) -> None:
        """Apply the operator's `pause`, `resume`, `block`, `complete` or `clear`."""
        goal = self._existing()
        if command == "clear":
            self.goal = None
            return
        statuses: dict[str, Status] = {
            "pause": "paused",
            "resume": "active",
            "block": "blocked",
            "complete": "complete",
        }
        if command not in statuses:
            raise GoalError(f"Unknown goal command {command!r}.")
        if goal.status == "complete" and command != "complete":
            raise GoalError("The goal is already complete.")
        # Resuming a spent budget opens a new one, or the next reply would limit the goal again.
        spent = command == "resume" and goal.budget is not None and goal.tokens_used >= goal.budget
        self.goal = replace(goal, status=statuses[command], tokens_used=0 if spent else goal.tokens_used)

    def update(self, status: object) -> None:
        """Apply the model's `update_goal`. It can close or block a goal, and nothing else."""
        if status not in ("complete", "blocked"):
            raise GoalError("status must be 'complete' or 'blocked'.")
        self.command("complete" if status == "complete" else "block")

    def spend(self, tokens: int) -> None:
        """Count tokens against an active goal, and limit it once its budget is spent."""
        goal = self.goal
        if goal and goal.status == "active":
            used = goal.tokens_used + tokens
            spent = goal.budget is not None and used >= goal.budget
            self.goal = replace(goal, tokens_used=used, status="limited" if spent else "active")

    def _existing(self) -> Goal:
        if self.goal is None:
            raise GoalError("No goal is set.")
        return self.goal
