"""The bounded continuation prompt."""

from dataclasses import dataclass

from .nudge import Nudge
from .state import GoalState


@dataclass
class Continuation:
    """Counts prompts when they are given, so turns that end in an error use up the bounds too."""

    nudge: Nudge
    in_session: int = 0
    in_a_row: int = 0

    def user_spoke(self) -> None:
        self.in_a_row = 0

    def after_turn(self, state: GoalState, *, progressed: bool, aborted: bool = False) -> str | None:
        """The prompt for one more turn, or None to wait for the user."""
        objective = state.active_objective
        if "continuation" not in self.nudge.kinds or objective is None or progressed or aborted:
            return None
        bounds = ((self.in_a_row, self.nudge.max_in_a_row), (self.in_session, self.nudge.max_per_session))
        if any(bound is not None and count >= bound for count, bound in bounds):
            return None
        self.in_a_row += 1
        self.in_session += 1
        return self.nudge.continuation_text.replace("{objective}", objective)
