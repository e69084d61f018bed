"""The user's own messages, kept so that they can be shown again once a compaction or resume has lost them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from .nudge import Nudge

CLOSING_TAG = "</earlier_user_messages>"
_LEFT_OUT = "(One or more messages are left out here, for lack of room.)"


@dataclass
class Pins:
    """The messages that the user has typed, for the `pin` nudge."""

    messages: list[str] = field(default_factory=list)
    goal_message: str | None = None

    def user_typed(self, message: str, sets_goal: bool = False) -> None:
        """Keep a message. A repeated one is kept once, in its latest place."""
        self.messages = [*(earlier for earlier in self.messages if earlier != message), message]
        self.goal_message = message if sets_goal else self.goal_message

    def text(self, nudge: Nudge, is_in_history: Callable[[str], bool]) -> str | None:
        """Return a block with the messages that are no longer in the history word for word, or None.

        The budget goes to the goal's message and then to the newest. A message is whole or left out, never cut.
        """
        if "pin" not in nudge.kinds:
            return None
        lost = [message for message in self.messages if not is_in_history(message)]
        if not lost:
            return None
        room, chosen = nudge.pin_max_chars, set()
        newest_first = lost[::-1]
        for message in sorted(newest_first, key=lambda message: message != self.goal_message):
            if len(message) <= room:
                room -= len(message)
                chosen.add(message)
        lines = [f"<message>\n{message}\n</message>" if message in chosen else _LEFT_OUT for message in lost]
        lines = [line for at, line in enumerate(lines) if not at or line != lines[at - 1]]
        return "\n".join(["<earlier_user_messages>", nudge.pin_text, *lines, CLOSING_TAG])
