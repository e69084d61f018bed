"""Pack timelines for the page. Most of what they hold recurs, so each thing is stored once and referred to by number.

`templates/transcript.js` unpacks them.
"""

from collections.abc import Hashable
from typing import Any, cast

from followthrough.harness.trace.trace import Call, Trace
from followthrough.reports.transcript.disruptions import change_sentence
from followthrough.reports.transcript.messages import Message
from followthrough.reports.transcript.rows import Seen, Timeline, call_label


class _Numbers(dict[Hashable, int]):
    def __missing__(self, key: Hashable) -> int:
        return self.setdefault(key, len(self))


class TimelineFile:
    """The content of one file of the `timelines` folder."""

    def __init__(self) -> None:
        self._texts, self._items, self._messages, self._contexts = _Numbers(), _Numbers(), _Numbers(), _Numbers()
        self._sessions: list[dict[str, Any]] = []

    def add(self, trace: Trace, timeline: Timeline) -> int:
        """Add a session, and return its place in the file."""
        texts, items = self._texts, self._items
        rows = [
            row | {"items": [items[texts[kind], texts[label], texts[text]] for kind, label, text in row["items"]]}
            for row in timeline.rows
        ]
        known: dict[Message, int] = {}
        contexts = [self._contexts[self._context(trace, each, known)] for each in timeline.contexts]
        self._sessions.append({"tests": texts[trace.scenario.tests], "rows": rows, "contexts": contexts})
        return len(self._sessions) - 1

    def content(self) -> dict[str, list[Any]]:
        """Return all that was added, as plain values."""
        tables = {"texts": self._texts, "items": self._items, "messages": self._messages, "contexts": self._contexts}
        return {name: list(table) for name, table in tables.items()} | {"sessions": self._sessions}

    def _context(self, trace: Trace, seen: Seen | str, known: dict[Message, int]) -> tuple[Any, ...]:
        texts = self._texts
        if isinstance(seen, str):
            return (texts[seen],)
        change = seen.change
        for message in (*change.before, *change.after):
            if message not in known:
                is_call = message.source == "result" and message.event is not None
                call = call_label(cast(Call, trace.events[cast(int, message.event)])) if is_call else ""
                known[message] = self._messages[texts[message.source], texts[call], texts[message.text], message.turn]
        return (
            texts[change_sentence(change)],
            tuple(
                (*(texts[text] for text in fact[:3]), *(texts[each] for each in fact.patterns)) for fact in seen.facts
            ),
            tuple(known[message] for message in change.before),
            tuple(texts[fate] for fate in change.fates),
            tuple(known[message] for message in change.after),
            tuple(-1 if origin is None else origin for origin in change.origins),
        )
