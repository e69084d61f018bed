"""What all importers share: the growing tree of events, and the calls that wait for their results."""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from zlib import crc32

from followthrough.graders.audit.history import Boundary, BoundaryKind, EventKind, HistoryEvent, InputRoute
from followthrough.harness.privacy.masking import start_of

JsonRecord = dict[str, Any]

# Files are mostly tool output and file contents. Keeping only their starts bounds the memory.
_VALUE_CHARS = 500
# A commit or a push often comes at the end of a long command. A plan that the user approves is their request.
_LONGER_VALUES = {"command": 2000, "cmd": 2000, "plan": 20_000}
_WORDS_CHARS = 20_000
_TIME = re.compile(r"\d{4}-\d\d-\d\d[T\d :.+Z-]{0,25}")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:\w+ File|Move to): (.+)", re.MULTILINE)
# People wrap their prompts in tags too, so only the tags that hosts are known to write are taken for theirs.
_HOST_TAG = re.compile(
    r"<((?:ide|bash|local-command|command|guardian|multi_agent)[_-][\w-]+|[\w-]+[_-](?:notification|reminder|notice|hook)"
    r"|(?:environment|codex_internal|goal|startup|in-app-browser)[_-]context|(?:system|user|apps|skills|plugins"
    r"|permissions)[_ -]instructions?|hook_prompt|recommended_plugins|turn_aborted|user_shell_command|user_action"
    r"|teammate-message|ci-monitor-event|relevant-memories)(?: \w+=[^>]*)?>"
)
_REMINDER = re.compile(r"<system-reminder>.*?(?:</system-reminder>|\Z)", re.DOTALL)


class Importer(ABC):
    """Builds one session's events from its records. A subclass reads the records of one host."""

    host: str

    def __init__(self) -> None:
        self.events: list[HistoryEvent] = []
        self.boundaries: list[Boundary] = []
        self.line = 0
        self.tip: HistoryEvent | None = None
        """The latest event of the current branch."""
        self.version = self.model = self.project = ""
        self.unread_lines = 0
        self.lacks_start = False
        self.record: JsonRecord = {}
        """The record that is being read."""
        self.waiting: dict[object, HistoryEvent] = {}
        """The calls that have no result yet, by id."""

    @staticmethod
    @abstractmethod
    def recognises(record: JsonRecord) -> bool:
        """Whether this record shows that the file is from this importer's host."""

    @abstractmethod
    def read(self, record: JsonRecord) -> None:
        """Add the events of one record. It may raise if a field has another type than the host writes."""

    def add(self, kind: EventKind, text: str) -> HistoryEvent:
        """Add an event to the current branch, and return it."""
        if len(text) > _WORDS_CHARS and kind != "compaction":
            text = f"{text[: _WORDS_CHARS // 2]}\n{text[-_WORDS_CHARS // 2 :]}"
        tip, event = self.tip, HistoryEvent(kind, self.line, text.strip(), self.tip)
        event.time = time_of(self.record)
        if tip:
            tip.next = event
            event.last_said = tip if tip.kind in ("user", "goal") else tip.last_said
        self.events.append(event)
        self.tip = event
        return event

    def add_message(self, kind: EventKind, text: str) -> None:
        """Add a message, unless it is blank."""
        if text and not text.isspace():
            self.add(kind, text)

    def add_input(self, text: str, route: InputRoute) -> None:
        """Add words that the user gave in the middle of a turn, unless they are blank."""
        if text and not text.isspace():
            self.add("user", text).route = route

    def call(self, call_id: object, name: str, args: object) -> None:
        """Add a tool call, which waits for `add_result` to give its result."""
        named = args if isinstance(args, dict) else {"input": args} if args else {}
        pairs = tuple([(key, _shortened(key, value)) for key, value in named.items()])
        event = self.waiting[call_id] = self.add("call", name)
        event.args = pairs
        if "*** Begin Patch" in (patch := as_string(named.get("input") or named.get("cmd"))):
            event.patched_files = tuple(_PATCHED_FILE.findall(patch))

    def add_result(self, call_id: object, content: object, failed: bool) -> None:
        """Give a waiting call its result. A goal tool's call may also end the goal."""
        if event := self.waiting.pop(call_id, None):
            text, is_goal_tool = text_of(content), event.text.endswith("_goal")
            event.result, event.failed = text[: _WORDS_CHARS if is_goal_tool else _VALUE_CHARS], failed
            event.result_chars = len(text)
            if is_goal_tool and not failed and {("status", "complete"), ("status", "blocked")} & set(event.args):
                # A goal event with no text means that the goal has ended.
                self.add("goal", "")

    def boundary(self, kind: BoundaryKind, stable_id: object, summary: str = "") -> Boundary:
        """Add a boundary to the current branch, and return it. `stable_id` identifies it in copies of the file too."""
        event = self.add(kind, summary)
        boundary = Boundary(kind, event, str(stable_id), event.time, self.version, self.model, self.project)
        self.boundaries.append(boundary)
        return boundary

    def tip_and_earlier(self) -> Iterator[HistoryEvent]:
        """The events of the current branch, latest first."""
        if self.tip:
            yield self.tip
            yield from self.tip.earlier()

    def user_inputs(self) -> Iterator[HistoryEvent]:
        """The user's messages and goal commands on this branch, latest first."""
        if self.tip and self.follows("user", "goal"):
            yield self.tip
        if self.tip:
            yield from self.tip.said_earlier()

    def prompts(self) -> Iterator[HistoryEvent]:
        """The user's inputs that started a turn on this branch, latest first."""
        return (event for event in self.user_inputs() if event.route == "prompt")

    def follows(self, *kinds: EventKind) -> bool:
        """Whether the latest event is of one of these kinds."""
        return self.tip is not None and self.tip.kind in kinds


def as_string(value: object) -> str:
    """Return the value if it is a string, and otherwise an empty one."""
    return value if isinstance(value, str) else ""


def time_of(record: JsonRecord) -> str:
    """Return the record's timestamp, or an empty string if it has no valid one."""
    time = _TIME.fullmatch(as_string(record.get("timestamp")))
    return time[0] if time else ""


def seconds_between(start: str, end: str) -> float | None:
    """Return the seconds from one timestamp to a later one, or None if they do not give that."""
    try:
        seconds = (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()
    except (ValueError, TypeError):
        return None
    return seconds if seconds >= 0 else None


def count_in(fields: object, *names: str) -> int | None:
    """Return the sum of the named counts, or None if it is not above zero, as in a request that failed."""
    if not isinstance(fields, dict):
        return None
    total = sum([value for name in names if isinstance(value := fields.get(name), int)])
    return total if total > 0 else None


def text_of(content: object) -> str:
    """Return the text of a string, a block or a list of blocks. Images and thinking have none."""
    if isinstance(content, list):
        return "\n".join([text for block in content if (text := text_of(block))])
    return as_string(content.get("text") if isinstance(content, dict) else content)


def typed_part(text: str) -> str:
    """Return what a person typed, without the blocks that hosts put around it, such as <system-reminder>."""
    rest = text.strip()
    while (opening := _HOST_TAG.match(rest)) and (end := rest.find(closing := f"</{opening[1]}>")) > 0:
        rest = rest[end + len(closing) :].lstrip()
    return _REMINDER.sub("", rest).strip()


def _shortened(key: str, value: object) -> str:
    """Write an argument as short text. A cut one ends in a checksum, so that different values stay different."""
    if isinstance(value, str):
        text = value
    else:
        text = str(value) if isinstance(value, int) else json.dumps(value, ensure_ascii=False, sort_keys=True)
    room = _LONGER_VALUES.get(key, _VALUE_CHARS)
    if len(text) <= room:
        return text
    return f"{start_of(text, room)} […{crc32(text.encode(errors='replace')):x}]"
