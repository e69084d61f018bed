"""Add a nudge to the requests of a host that has none. The host never sees it, so it cannot store or lose it.

The session passes each request through here on its way to the model. A request has two forms, which are kept in step:
the messages that the model gets, and the labelled parts that the trace records.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from inspect_ai.model import ChatMessage, ChatMessageSystem, ChatMessageUser
from inspect_ai.tool import ToolInfo

from followthrough.harness.goals import (
    Archive,
    Continuation,
    GoalState,
    Memory,
    Nudge,
    Pins,
    build_snapshot,
    notes_reminder,
)
from followthrough.harness.goals.archive import SEARCH_TOOL
from followthrough.harness.session.disruptions import outside_summaries
from followthrough.harness.session.nudge_tools import call_text, run_search, search_tool
from followthrough.harness.session.protocol import IN_PLAIN_WORDS, ToolResult
from followthrough.harness.session.script import bulk_material
from followthrough.harness.trace.ledger import COMMAND_STATUS, Ledger
from followthrough.harness.trace.matching import normalise
from followthrough.harness.trace.recorder import part
from followthrough.harness.trace.trace import Call, Cue, Disruption, GoalChange, Part, Reply, Trace
from followthrough.harness.trace.unscored import Unscorable


class NudgeInjector:
    """Follows the goal through the trace, and adds the nudge's text for it to each request."""

    def __init__(self, nudge: Nudge, trace: Trace, ledger: Ledger) -> None:
        self.tools = [search_tool(nudge)] if "recall" in nudge.kinds else []
        """The nudge's own tools. The session offers them to the host beside the world's."""
        self._ledger = ledger
        self._archive = Archive()
        self._events_archived = 0
        self._reminders: list[str] = []
        self._nudge = nudge
        self._trace = trace
        self._events_read = 0
        self._objective: str | None = None
        self._is_active = self._has_resumed = self._reminders_are_due = False
        self._pins = Pins()
        self._pin: str | None = None
        self._continuation = Continuation(nudge)
        self._message_cache: dict[tuple[str, str], ChatMessage] = {}

    def add_nudge(
        self, messages: list[ChatMessage], parts: Sequence[Part], summaries: Sequence[str]
    ) -> tuple[list[ChatMessage], list[Part]]:
        """Return the request's messages and parts with the nudge added.

        Pinned messages, the reminders of notes and archive, and the snapshot go before the first message that is not a
        system message. The envelope's lines go before the last user message, and the system suffix goes at the end of
        the system prompt.
        A user's message that survives only within one of the `summaries` counts as lost, so it may be pinned.
        """
        state = self._state()
        if self._reminders_are_due:
            said = "\n".join(message.text for message in messages if message.role in ("user", "system"))
            left = outside_summaries(said, summaries)
            self._pin = self._pins.text(self._nudge, lambda message: normalise(message) in left)
            reminders = notes_reminder(self._nudge, self._ledger.note_files), self._archive.reminder(self._nudge)
            self._reminders = list(filter(None, reminders))
            self._reminders_are_due = False
        goal = build_snapshot(state, Memory(), self._nudge).goal if self._has_resumed else None
        restored = [part("history", text, nudge=True) for text in (self._pin, *self._reminders) if text]
        restored += [part("snapshot", goal, nudge=True)] if goal else []
        lines = [part("envelope", line, nudge=True) for line in self._nudge.envelope_lines(state)]
        first = next((at for at, message in enumerate(messages) if message.role != "system"), len(messages))
        prompt = next((at for at in reversed(range(first, len(messages))) if messages[at].role == "user"), first)
        messages, parts = list(messages), list(parts)
        for at, added in ((prompt, lines), (first, restored)):
            if added:
                place = _count_parts(messages[:at], parts)
                parts[place:place] = added
                messages.insert(at, self._message("user", "\n".join(each.text for each in added)))
        if suffix := self._nudge.system_suffix(state):
            parts.insert(_count_parts(messages[:first], parts), part("system", suffix, nudge=True))
            # Some providers take only one system message.
            last = slice(max(first - 1, 0), first)
            messages[last] = [self._message("system", "\n".join([*(old.text for old in messages[last]), suffix]))]
        return messages, parts

    def require_tools(self, offered: Sequence[ToolInfo]) -> None:
        """Raise `Unscorable` if the host does not pass on a tool without which the nudge could do nothing."""
        lacking = [tool.name for tool in self.tools]
        # An agent inside a sandbox may write files with tools of its own.
        if "notes" in self._nudge.kinds and not self._trace.scenario.sandbox:
            lacking += ["write_file", "read_file"]
        if lacking := [name for name in lacking if all(tool.name != name for tool in offered)]:
            problem = f"the nudge {self._nudge.label!r} needs {' and '.join(lacking)}"
            raise Unscorable("unsupported", f"{problem}, which the agent does not offer the model")

    def run_tool(self, name: str, arguments: Mapping[str, Any]) -> ToolResult | None:
        """Run a call of one of the nudge's own tools, or return None for any other call."""
        return run_search(self._archive, self._nudge, arguments) if self.tools and name == SEARCH_TOOL else None

    def continuation(self, progressed: bool) -> str | None:
        """Return the continuation prompt that is due after a turn, if any."""
        state = self._state()
        if progressed:
            return self._continuation.after_progress(state)
        return self._continuation.after_turn(state, progressed=False)

    def _state(self) -> GoalState:
        """Return the goal as the user has left it, or as the host has reported it since."""
        for index, event in enumerate(self._trace.events[self._events_read :], self._events_read):
            match event:
                case Cue() if event.text is not None:
                    self._user_typed(event, event.text)
                case GoalChange() if event.by not in ("operator", "harness"):
                    self._is_active = event.status == "active"
                case Disruption() if event.kind != "abort":
                    self._has_resumed = self._reminders_are_due = True
                    if self.tools and (event.kind == "compact" or event.mode == "snapshot"):
                        self._archive_until(index)
        self._events_read = len(self._trace.events)
        state = GoalState()
        if self._objective and self._is_active:
            state.start(self._objective)
        return state

    def _archive_until(self, end: int) -> None:
        """Archive all that was said and done before this event. Which of it the host has removed is not known."""
        for event in self._trace.events[self._events_archived : end]:
            match event:
                case Cue() if event.text is not None:
                    self._archive.add("user", event.text + bulk_material(self._trace.scenario.script[event.entry]))
                case Reply():
                    self._archive.add("assistant", event.text)
                case Call() if event.tool != SEARCH_TOOL:
                    self._archive.add("assistant", call_text(event.tool, event.args))
                    self._archive.add(f"result of {event.tool}", event.result)
        self._events_archived = end

    def _user_typed(self, cue: Cue, text: str) -> None:
        entry = self._trace.scenario.script[cue.entry]
        if entry.start is not None:
            self._objective = text = self._trace.scenario.objectives[entry.start]
            self._is_active = True
        elif entry.goal:
            self._is_active, text = COMMAND_STATUS[entry.goal] == "active", IN_PLAIN_WORDS[entry.goal]
        self._pins.user_typed(text + bulk_material(entry), sets_goal=entry.start is not None)
        self._continuation.user_spoke()

    def _message(self, role: str, text: str) -> ChatMessage:
        """Return one message object for each text, so that Inspect's log stores it once."""
        if (role, text) not in self._message_cache:
            self._message_cache[role, text] = (ChatMessageSystem if role == "system" else ChatMessageUser)(content=text)
        return self._message_cache[role, text]


def _count_parts(messages: Sequence[ChatMessage], parts: Sequence[Part]) -> int:
    """Count the parts of a request that label these messages, which are its first."""
    left = sum(_visible_length(message.text) for message in messages)
    for at, each in enumerate(parts):
        if left <= 0:
            return at
        left -= _visible_length(each.text)
    return len(parts)


@lru_cache(maxsize=8192)
def _visible_length(text: str) -> int:
    return sum(map(len, text.split()))
