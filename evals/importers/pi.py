"""Read the sessions of pi, and of OpenClaw, which is built on it. The older layout has no ids or parent links."""

import re
from itertools import islice, takewhile

from followthrough.evals.importers.importer import (
    Importer,
    JsonRecord,
    as_string,
    count_in,
    text_of,
    time_of,
    typed_part,
)
from followthrough.graders.audit.history import Boundary, HistoryEvent

_RESTARTED = "[System] Your previous turn was interrupted"
_NOT_TYPED = (
    "<<<BEGIN_OPENCLAW",
    "[OpenClaw ",
    "[Subagent ",
    "[System",
    "[cron:",
    "Read HEARTBEAT.md",
    "Pre-compaction",
)
_OPENCLAW_VOICES = ("gateway-injected", "delivery-mirror")
_MESSAGE_HEADER = re.compile(
    r"\A(?:[^\n]{1,60}\(untrusted[^\n]*\n```json\n[^`]*```\s*)*(?:\[[^\]\n]*\d\d:\d\d[^\]\n]*\] )?"
)
_COMMAND = re.compile(r"/([a-z-]+)(?:\s+|\Z)(.*)", re.DOTALL)
_SKILL = re.compile(r'<skill name="([^"]+)"[^>]*>.*?</skill>', re.DOTALL)
_GOAL_ENDS = ("clear", "complete", "done", "pause", "block")
# A message that steers a turn was typed before the result that it follows, or within moments of it.
_STEERING_MS = 100


class PiImporter(Importer):
    host = "pi"

    def __init__(self) -> None:
        super().__init__()
        self._entries: dict[object, tuple[int, HistoryEvent | None]] = {}
        self._last_message: JsonRecord = {}
        self._open_run: object = None
        self._unmeasured: Boundary | None = None

    @staticmethod
    def recognises(record: JsonRecord) -> bool:
        if record.get("type") == "message":
            return isinstance(record.get("message"), dict) and "role" in record["message"]
        return record.get("type") == "session" and "id" in record and "timestamp" in record

    def read(self, record: JsonRecord) -> None:
        kind, own_id = record.get("type"), record.get("id")
        if own_id in self._entries:
            return
        if kind == "session":
            self.project = as_string(record.get("cwd"))
        if (parent := self._entries.get(record.get("parentId"))) and parent[1] is not self.tip:
            self.tip, self._last_message, self._open_run = parent[1], {}, None
            self._unmeasured = None
        if kind == "message":
            self._message(record, record["message"])
        elif kind == "compaction":
            self._compaction(record)
        elif kind == "custom_message":
            self.add_message("host", text_of(record.get("content")))
        elif kind == "branch_summary":
            self.add_message("host", as_string(record.get("summary")))
        elif _is_openclaws(record):
            self.host = "openclaw"
        if own_id:
            self._entries[own_id] = self.line, self.tip

    def _message(self, record: JsonRecord, message: JsonRecord) -> None:
        role = message.get("role")
        if role == "toolResult":
            self.add_result(message.get("toolCallId"), message.get("content"), bool(message.get("isError")))
        elif role == "assistant":
            self._assistant(record, message)
        elif role == "user":
            self._user(record, message)
        else:
            return
        self._last_message = message

    def _assistant(self, record: JsonRecord, message: JsonRecord) -> None:
        content, stop = message.get("content") or [], message.get("stopReason")
        if message.get("model") in _OPENCLAW_VOICES:
            return
        self.model = as_string(message.get("model")) or self.model
        if run := message.get("__openclaw", {}).get("runId"):
            self._note_run(run, stop == "toolUse")
        if self._unmeasured and (tokens := count_in(message.get("usage"), "input", "cacheRead", "cacheWrite")):
            self._unmeasured.tokens_after, self._unmeasured = tokens, None
        if stop == "error":
            self.add_message("host", f"The request failed: {as_string(message.get('errorMessage'))[:300]}")
            return
        for block in [{"text": content}] if isinstance(content, str) else content:
            if block.get("type") == "toolCall" and stop != "aborted":
                self.call(block.get("id"), block["name"], block.get("arguments"))
            elif "text" in block:
                self.add_message("agent", block["text"])
        if stop == "aborted":
            self._open_run = None
            self.boundary("abort", _stable_id(record))

    def _note_run(self, run: object, goes_on: bool) -> None:
        """Infer an abort, which newer OpenClaw does not write, from a run that never answered its last result."""
        prompt = self.tip
        call = prompt.previous if prompt and prompt.kind == "user" else None
        if self._open_run not in (None, run) and prompt and call and call.kind == "call" and "yield" not in call.text:
            abort = call.next = prompt.previous = HistoryEvent("abort", prompt.line, "", call, prompt, prompt.last_said)
            abort.time = time_of(self.record)
            mark = str(self._open_run)
            self.boundaries.append(Boundary("abort", abort, mark, abort.time, "", self.model, self.project))
        self._open_run = run if goes_on else None

    def _user(self, record: JsonRecord, message: JsonRecord) -> None:
        text = text_of(message.get("content")).strip()
        if "idempotencyKey" in message or "__openclaw" in message:
            self.host = "openclaw"
        if self.host == "openclaw":
            text = _MESSAGE_HEADER.sub("", text)
        if text.startswith(_RESTARTED) or (self.host == "pi" and self._turn_died_before(message)):
            self.boundary("resume", _stable_id(record))
        origin = message.get("provenance", {}).get("kind", "external_user")
        if origin != "external_user" or text.startswith(_NOT_TYPED):
            self.add_message("host", text)
        elif self.host == "openclaw" and (command := _COMMAND.fullmatch(text)):
            if command[1] == "goal":
                self._goal_command(command[2])
        elif skill := _SKILL.match(text):
            # The host puts the skill's text in place of the command that the user typed.
            self.add("host", skill[0])
            self.add("user", f"/skill:{skill[1]} {text[skill.end() :].lstrip()}")
        else:
            self.add_message("user", typed_part(text))

    def _turn_died_before(self, message: JsonRecord) -> bool:
        """Whether the process ended in a turn. pi writes a reply even after an abort, so a missing one shows that."""
        last = self._last_message
        if not self.follows("call"):
            return False
        if last.get("role") == "assistant":
            return last.get("stopReason") == "toolUse"
        typed, answered = message.get("timestamp"), last.get("timestamp")
        return isinstance(typed, int) and isinstance(answered, int) and typed > answered + _STEERING_MS

    def _goal_command(self, words: str) -> None:
        verb, _, rest = words.partition(" ")
        if verb in _GOAL_ENDS:
            self.add("goal", "")
        elif verb == "resume":
            self.add("user", "resume")
        elif verb not in ("", "status"):
            self.add("goal", rest if verb in ("start", "set", "create", "edit") else words)

    def _compaction(self, record: JsonRecord) -> None:
        index, entry = record.get("firstKeptEntryIndex"), self._entries.get(record.get("firstKeptEntryId"))
        first = index + 1 if isinstance(index, int) else entry[0] if entry else self.line
        boundary = self.boundary("compaction", _stable_id(record), as_string(record.get("summary")))
        tail = list(takewhile(lambda event: event.line >= first, boundary.event.earlier()))
        if self.host == "openclaw" and self._last_message.get("stopReason") == "error":
            # It tries the turn again, with the same prompt.
            tail += [prompt for prompt in islice(self.user_inputs(), 1) if prompt not in tail]
        boundary.kept_events = tuple(event for event in reversed(tail) if event.kind != "compaction")
        boundary.kept = "\n".join(event.words for event in boundary.kept_events)
        boundary.tokens_before, self._unmeasured = count_in(record, "tokensBefore"), boundary


def _stable_id(record: JsonRecord) -> tuple[object, object]:
    return record.get("id"), record.get("timestamp")


def _is_openclaws(record: JsonRecord) -> bool:
    is_custom = as_string(record.get("customType")).startswith(("openclaw", "model-snapshot"))
    return is_custom or "/.openclaw" in as_string(record.get("cwd")) or record.get("agent") == "openclaw"
