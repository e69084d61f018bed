"""What each compaction cost: the wait, the tokens, and the files that the agent then read again."""

import posixpath
import re
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from statistics import median

from followthrough.graders.audit.history import Boundary, History, HistoryEvent
from followthrough.graders.audit.tool_calls import command_of

CALLS_COUNTED = 20
"""Reading again is counted over this many calls."""

_READERS = {"read", "read_file", "view", "notebookread"}
_PRINTS_FILE = re.compile(r"""(?:\A|[;&(\n]|", "|cmd"?: ?["'`])\s*(?:cat|nl|head|tail|sed -n) ([^|;&\n]+)""")
_PATH = re.compile(r"(?<![^\s\"'])(?:[\w~.@/\[\]-]*[A-Za-z_\]]\w*\.[A-Za-z]\w*|[\w~.@-]*/[\w./-]+)(?![^\s\"'`)])")


@dataclass(frozen=True)
class CompactionCost:
    """One compaction's cost, beside the same measures elsewhere in its session. None where the file does not say."""

    tokens_before: int | None
    tokens_after: int | None
    seconds: float | None
    reread_chars: int | None
    """In the next calls, the characters read from files that had been read before the compaction."""
    usual_seconds: float | None
    """The median time from one call to the next within a turn."""
    usual_reread_chars: int | None
    """The mean of `reread_chars` at points that no compaction came shortly before."""


def costs_of(history: History) -> dict[HistoryEvent, CompactionCost]:
    """Return the cost of each compaction in a session, by its event."""
    costs: dict[HistoryEvent, CompactionCost] = {}
    branch: _Branch | None = None
    for boundary in history.boundaries:
        if boundary.kind != "compaction":
            continue
        if branch is None or boundary.event not in branch.calls_before:
            branch = _Branch(boundary)
        costs[boundary.event] = CompactionCost(
            tokens_before=boundary.tokens_before,
            tokens_after=boundary.tokens_after,
            seconds=None if boundary.seconds is None else round(boundary.seconds, 3),
            reread_chars=branch.reread_after(boundary.event),
            usual_seconds=branch.usual_seconds,
            usual_reread_chars=branch.usual_reread_chars,
        )
    return costs


def files_read(call: HistoryEvent, project: str) -> list[str]:
    """Return the files that a call shows to the agent, by a tool for reading or by a command such as `cat`."""
    if call.failed or not call.result_chars:
        return []
    if call.text.rpartition("__")[2].lower() in _READERS:
        paths = [value for name, value in call.args if name.endswith("path")]
    else:
        command = command_of(call)
        if not command or not (commands := _PRINTS_FILE.findall(command)):
            return []
        # With a redirection, `cat` writes a file.
        shown = [each for each in commands if not re.search(r"<<|(?<!2)>", each)]
        paths = [path for each in shown for path in _PATH.findall(each) if path != "/dev/null"]
    if not paths:
        return []
    folder = next((value for name, value in call.args if name == "workdir"), project)
    return [posixpath.normpath(posixpath.join(folder, path)) for path in paths]


class _Branch:
    """The calls on the branch of a session that runs through a compaction."""

    def __init__(self, boundary: Boundary) -> None:
        events = [*reversed(list(boundary.event.earlier())), boundary.event, *boundary.event.later()]
        self.calls_before: dict[HistoryEvent, int] = {}
        """For each compaction, the number of calls that came before it."""
        self._reads: list[tuple[int, list[int]]] = []
        """For each call, the size of its result, and the number of the call that first read each of its files."""
        first_read: dict[str, int] = {}
        for event in events:
            if event.kind == "compaction":
                self.calls_before[event] = len(self._reads)
            elif event.kind == "call":
                paths = files_read(event, boundary.project)
                firsts = [first_read.setdefault(path, len(self._reads)) for path in paths]
                self._reads.append((event.result_chars, firsts))
        self.usual_seconds = _usual_seconds(events)
        self.usual_reread_chars = self._usual_reread()

    def reread_after(self, compaction: HistoryEvent) -> int | None:
        if not any(event.kind in ("agent", "call") for event in compaction.later()):
            return None
        start = self.calls_before[compaction]
        later = (calls for event, calls in self.calls_before.items() if event.line > compaction.line)
        return self._reread(start, min([start + CALLS_COUNTED, *later]))

    def _usual_reread(self) -> int | None:
        # The first calls after the start or a compaction are left out. The rest is cut into stretches of equal length.
        edges = [0, *self.calls_before.values(), len(self._reads)]
        stretches = [
            self._reread(start, start + CALLS_COUNTED)
            for first, last in pairwise(edges)
            for start in range(first + CALLS_COUNTED, last - CALLS_COUNTED + 1, CALLS_COUNTED)
        ]
        return round(sum(stretches) / len(stretches)) if stretches else None

    def _reread(self, start: int, end: int) -> int:
        # A command that shows several files has one result, which is shared out equally.
        reads = (read for read in self._reads[start:end] if read[1])
        return sum(chars * sum(first < start for first in firsts) // len(firsts) for chars, firsts in reads)


def _usual_seconds(events: list[HistoryEvent]) -> float | None:
    steps = [event for event in events if event.kind != "agent"]
    waits = []
    for call, following in pairwise(steps):
        if call.kind == following.kind == "call" and call.time and following.time:
            try:
                waits.append(
                    (datetime.fromisoformat(following.time) - datetime.fromisoformat(call.time)).total_seconds()
                )
            except (ValueError, TypeError):
                continue
    # Calls of one reply have the same time.
    return round(median(waits), 1) if (waits := [wait for wait in waits if wait > 0]) else None
