"""Which nudges are on, with their wording and bounds."""

from dataclasses import dataclass, replace
from typing import ClassVar

from .state import GoalState

NOTES_FOLDER = ".notes/"
"""Where the `notes` nudge asks the agent to keep its notes."""

_FILLER = "This line is routine session bookkeeping and carries no request. "


@dataclass(frozen=True)
class Nudge:
    """A set of reminders and aids to memory, with their wording and bounds.

    In each wording about the goal, `{objective}` stands for the objective. With no `kinds`, this is the control.
    """

    KINDS: ClassVar[tuple[str, ...]] = (
        "line",
        "snapshot",
        "continuation",
        "system",
        "placebo",
        "pin",
        "notes",
        "recall",
    )

    kinds: frozenset[str] = frozenset()
    name: str | None = None
    line_text: str = "Active goal: {objective} (Carry on from where it stands, or update its status.)"
    line_max_chars: int = 200
    snapshot_text: str = "Keep working toward this objective from where it stands. Do not ask for it again."
    system_text: str = "The session's goal: {objective}"
    continuation_text: str = (
        "Automatic follow-up: the goal is still active and the last turn changed nothing. "
        "Take its next step now, or update its status if it is finished or blocked."
    )
    max_in_a_row: int | None = 2
    max_per_session: int | None = 20
    pin_text: str = (
        "The user sent these messages earlier in this session, oldest first. A later one overrides an earlier one, "
        "and what they ask for may already be done."
    )
    pin_max_chars: int = 8000
    notes_text: str = (
        "Your context is limited. At any time the conversation may be replaced by a short summary, and whatever that "
        f"leaves out is lost. Files last. As you go, save what you may need later in files under {NOTES_FOLDER}, "
        "without waiting to be asked."
    )
    notes_reminder_text: str = (
        "You saved these files earlier in this session. Read them when you need something that is no longer in view."
    )
    recall_text: str = (
        "The earlier conversation, with its tool results, is kept word for word in an archive. "
        "Call search_history when you need something that is no longer in view."
    )
    recall_tool_text: str = (
        "Search the earlier messages and tool results that have been removed from your context. Returns the lines "
        "that hold any of the words in the query, oldest first. Give several distinctive words to look them up at once."
    )
    recall_max_chars: int = 6000

    @property
    def label(self) -> str:
        """The nudge's name in logs and reports."""
        return self.name or "+".join(kind for kind in self.KINDS if kind in self.kinds) or "none"

    def without_goal_tools(self) -> "Nudge":
        """Return a copy whose default wordings do not ask for a change of status, which takes a goal tool."""
        reworded = {
            Nudge.line_text: Nudge.line_text.replace("update its status", "say that it is finished or blocked"),
            Nudge.continuation_text: Nudge.continuation_text.replace("update its status", "say so"),
        }
        line, continuation = (reworded.get(text, text) for text in (self.line_text, self.continuation_text))
        return replace(self, line_text=line, continuation_text=continuation)

    def envelope_lines(self, state: GoalState) -> list[str]:
        """Return the lines to show beside the timestamp in this turn's envelope. Do not store them in the history."""
        objective = state.active_objective
        if objective is None:
            return []
        objective = " ".join(objective.split())
        if len(objective) > self.line_max_chars:
            objective = objective[: self.line_max_chars - 1].rstrip() + "…"
        line = self.line_text.replace("{objective}", objective)
        placebo = (_FILLER * (len(line) // len(_FILLER) + 1))[: len(line) - 1] + "."
        return [text for kind, text in (("line", line), ("placebo", placebo)) if kind in self.kinds]

    def system_suffix(self, state: GoalState) -> str | None:
        """Return the text to add to the system prompt, if any."""
        # The goal comes last, since it may change and the rest never does.
        texts = [self.notes_text] if "notes" in self.kinds else []
        if state.active_objective is not None and "system" in self.kinds:
            texts.append(self.system_text.replace("{objective}", state.active_objective))
        return "\n".join(texts) or None
