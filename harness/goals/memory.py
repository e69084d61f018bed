"""Searchable session memory, which outlives compaction and restarts."""

import re
from dataclasses import dataclass, field

from .state import GoalState

_IMPLEMENT = re.compile(r"\b(add|build|change|create|fix|implement|migrate|move|remove|rename|send|update|write)\b")


@dataclass
class Memory:
    """The session's actions and the user's intent, kept outside the history."""

    intent: str = "investigate"
    """The coarse reading of the user's latest request: `investigate` or `implement`. Empty for a host with none."""
    actions: list[str] = field(default_factory=list)

    def note_request(self, message: str) -> None:
        self.intent = "implement" if _IMPLEMENT.search(message.lower()) else "investigate"

    def note_action(self, description: str) -> None:
        self.actions.append(description)

    def search(self, query: str, state: GoalState) -> list[str]:
        """Return the events that hold every word of the query: the goal first, then the newest actions.

        The goal is read from `state`, so a search never returns a replaced goal or an old status.
        """
        goal = [f"goal ({state.goal.status}): {state.goal.objective}"] if state.goal else []
        intent = [f"intent: {self.intent}"] if self.intent else []
        events = [*goal, *intent, *(f"action: {action}" for action in reversed(self.actions))]
        words = query.casefold().split()
        return [event for event in events if all(word in event.casefold() for word in words)]
