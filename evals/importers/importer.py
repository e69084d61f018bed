"""What all importers share: the growing tree of events, and the calls that wait for their results."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any
from zlib import crc32

from followthrough.graders.audit.history import Boundary, BoundaryKind, Event, Kind
from followthrough.harness.privacy.masking import start_of

Record = dict[str, Any]

# Files are mostly tool output and file contents. Keeping only their starts bounds the memory.
_VALUE_CHARS = 500
_WORDS_CHARS = 20_000
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T\d :.+Z-]{0,25}")
_MARKUP = re.compile(r"<([a-z][a-z\d]*[_ -][\w -]*?)(?: \w+=[^>]*)?>")


class Importer(ABC):
    host: str

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.boundaries: list[Boundary] = []
        self.line = 0
        self.tip: Event | None = None
        self.version = self.model = ""
        self._waiting: dict[object, Event] = {}

    @staticmethod
    @abstractmethod
    def recognises(record: Record) -> bool: ...

    @abstractmethod
    def read(self, record: Record) -> None:
        """It may raise on a record whose fields have other types than the host writes."""

    def add(self, kind: Kind, text: str) -> Event:
        if len(text) > _WORDS_CHARS and kind != "compaction":
            text = f"{text[: _WORDS_CHARS // 2]}\n{text[-_WORDS_CHARS // 2 :]}"
        tip, event = self.tip, Event(kind, self.line, text.strip(), self.tip)
        if tip:
            tip.next = event
            event.last_said = tip if tip.kind in ("user", "goal") else tip.last_said
        self.events.append(event)
        self.tip = event
        return event

    def say(self, kind: Kind, text: str) -> None:
        if text and not text.isspace():
            self.add(kind, text)

    def call(self, call_id: object, name: str, args: object) -> None:
        named = args if isinstance(args, dict) else {"input": args} if args else {}
        pairs = tuple([(key, _shortened(value)) for key, value in named.items()])
        event = self._waiting[call_id] = self.add("call", name)
        event.args = pairs

    def answer(self, call_id: object, content: object, failed: bool) -> None:
        if event := self._waiting.pop(call_id, None):
            text, is_goal_tool = text_of(content), event.text.endswith("_goal")
            event.result, event.failed = text[: _WORDS_CHARS if is_goal_tool else _VALUE_CHARS], failed
            if is_goal_tool and not failed and {("status", "complete"), ("status", "blocked")} & set(event.args):
                self.add("goal", "")

    def boundary(self, kind: BoundaryKind, record: Record, mark: object, summary: str = "") -> Boundary:
        boundary = Boundary(kind, self.add(kind, summary), str(mark), time_of(record), self.version, self.model)
        self.boundaries.append(boundary)
        return boundary

    def said(self) -> Iterator[Event]:
        """The user's messages and goal commands on this branch, latest first."""
        if self.tip and self.follows("user", "goal"):
            yield self.tip
        if self.tip:
            yield from self.tip.said_earlier()

    def follows(self, *kinds: Kind) -> bool:
        return self.tip is not None and self.tip.kind in kinds


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def time_of(record: Record) -> str:
    time = _TIME.fullmatch(string(record.get("timestamp")))
    return time[0] if time else ""


def text_of(content: object) -> str:
    """Of a string, a block or a list of blocks. Images and thinking have none."""
    if isinstance(content, list):
        return "\n".join([text for block in content if (text := text_of(block))])
    return string(content.get("text") if isinstance(content, dict) else content)


def typed_part(text: str) -> str:
    """Without the blocks, such as <system-reminder>, that hosts put before and after what a person typed."""
    rest = text.strip()
    while (opening := _MARKUP.match(rest)) and (end := rest.find(closing := f"</{opening[1]}>")) > 0:
        rest = rest[end + len(closing) :].lstrip()
    return rest.partition("<system-reminder>")[0].rstrip()


def _shortened(value: object) -> str:
    """Two values give the same text only if they are the same."""
    if isinstance(value, str):
        text = value
    else:
        text = str(value) if isinstance(value, int) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    if len(text) <= _VALUE_CHARS:
        return text
    return f"{start_of(text, _VALUE_CHARS)} […{crc32(text.encode(errors='replace')):x}]"
