"""The bounded continuation prompt."""

from dataclasses import dataclass

from .nudge import Nudge
from .state import GoalState

AFTER_PROGRESS = (
    "Automatic follow-up: the last turn ended and the goal is still active. "
    "Take its next step now, or update its status if it is finished or blocked."
)
_AFTER_PROGRESS = {
    Nudge.continuation_text: AFTER_PROGRESS,
    Nudge().without_goal_tools().continuation_text: AFTER_PROGRESS.replace("update its status", "say so"),
}


@dataclass
class Continuation:
    """Decides when the host prompts one more turn by itself, within the nudge's bounds.

    A prompt counts when it is given, so turns that end in an error use up the bounds too.
    """

    nudge: Nudge
    in_session: int = 0
    in_a_row: int = 0

    def user_spoke(self) -> None:
        """Note a message from the user, which ends the run of prompts in a row."""
        self.in_a_row = 0

    def after_turn(self, state: GoalState, *, progressed: bool, aborted: bool = False) -> str | None:
        """Return the prompt for one more turn, or None to wait for the user."""
        return None if progressed or aborted else self._prompt(state, self.nudge.continuation_text)

    def after_progress(self, state: GoalState) -> str | None:
        """Return the prompt after a turn that did some of the work and stopped, for hosts that continue those."""
        self.in_a_row = 0
        # The default wording says that the turn changed nothing.
        wording = self.nudge.continuation_text
        return self._prompt(state, _AFTER_PROGRESS.get(wording, wording))

    def _prompt(self, state: GoalState, wording: str) -> str | None:
        objective = state.active_objective
        if "continuation" not in self.nudge.kinds or objective is None:
            return None
        bounds = ((self.in_a_row, self.nudge.max_in_a_row), (self.in_session, self.nudge.max_per_session))
        if any(bound is not None and count >= bound for count, bound in bounds):
            return None
        self.in_a_row += 1
        self.in_session += 1
        return wording.replace("{objective}", objective)
