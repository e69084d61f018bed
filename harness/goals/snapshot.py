"""The snapshot that a host shows after compaction or resume."""

from dataclasses import dataclass
from html import escape

from .memory import Memory
from .nudge import Nudge
from .state import GoalState

OPENING_TAG = "<session_snapshot>"
HOW_TO_SEARCH = "Earlier events of this session are in its memory. Call search_memory with a few words to find them."
ALL_ACTIONS = "All actions so far:"
SOME_ACTIONS = "Recent actions"


@dataclass(frozen=True)
class Snapshot:
    """The sections of a snapshot. `str` joins them."""

    opening: str
    goal: str
    """The `<session_goal>` block, or empty."""
    intent: str
    actions: str

    @property
    def rest(self) -> str:
        return "\n".join(filter(None, (self.intent, self.actions, "</session_snapshot>")))

    def __str__(self) -> str:
        return "\n".join(filter(None, (self.opening, self.goal, self.rest)))


def build_snapshot(state: GoalState, memory: Memory, nudge: Nudge, max_action_chars: int = 4000) -> Snapshot:
    """Write the snapshot of the session so far. The size budget drops the oldest actions, and never the goal."""
    goal = ""
    if "snapshot" in nudge.kinds and state.active_objective is not None:
        objective = escape(state.active_objective, quote=False)
        instruction = nudge.snapshot_text.replace("{objective}", objective)
        goal = f"<session_goal>\n{objective}\n{instruction}\n</session_goal>"
    actions = "\n".join(_recent_actions(memory.actions, max_action_chars))
    intent = f"Session intent: {memory.intent}" if memory.intent else ""
    return Snapshot(f"{OPENING_TAG}\n{HOW_TO_SEARCH}", goal, intent, actions)


def _recent_actions(actions: list[str], room: int) -> list[str]:
    if room <= 0:
        return []
    lines: list[str] = []
    for action in reversed(actions):
        line = f"- {escape(action, quote=False)}"
        room -= len(line) + 1
        if room < 0:
            break
        lines.append(line)
    omitted = len(actions) - len(lines)
    heading = f"{SOME_ACTIONS} ({omitted} earlier ones omitted):" if omitted else ALL_ACTIONS
    return [heading, *(reversed(lines) if actions else ["(none)"])]
