"""Read Codex's `~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl`. The oldest hold bare items, with no payload."""

import hashlib
import json
import re
from itertools import islice

from followthrough.evals.importers.importer import (
    Importer,
    JsonRecord,
    as_string,
    count_in,
    seconds_between,
    text_of,
    time_of,
    typed_part,
)
from followthrough.graders.audit.history import Boundary, EventKind

_TYPES_WITH_PAYLOAD = ("session_meta", "response_item", "event_msg", "turn_context", "compacted", "world_state")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "function_result")
_SUMMARY_OPENING = "Another language model started"
_NOT_TYPED = (
    "# AGENTS.md instructions",
    "<skill>",
    "<turn_aborted>",
    "Warning: apply_patch was requested",
    "Warning: The maximum number of unified exec",
    "Warning: Your account was flagged",
    _SUMMARY_OPENING,
)
_IMAGE_TAG = re.compile(r"^</?image(?: name=.*)?>$\n?", re.MULTILINE)
# A shorter id, such as "call_1", can recur in another session.
_UNIQUE_ID_CHARS = 20
_IDE_REQUEST = "## My request for Codex:"
_FAILURE = re.compile(
    r'(?:Exit code:|exited with code|"exit_code":) ?-?[1-9]|\A(?:error|aborted|failed|apply_patch verification failed)'
    r"|\A\w+ (?:command )?(?:failed|rejected)",
    re.IGNORECASE,
)


class CodexImporter(Importer):
    host = "codex"

    def __init__(self) -> None:
        super().__init__()
        self._speaker: EventKind = "user"
        self._turn: object = None
        self._is_running = False
        self._goal = ""
        self._failed: set[object] = set()
        # Messages and compactions can each be written twice: as an item for the model, and as an event for the screen.
        self._last_form = ""
        self._lone_compaction: tuple[str, Boundary] | None = None
        self._first_session = self._last_call = ""
        self._tokens: object = None
        """The latest report of a request's tokens."""
        self._unmeasured: Boundary | None = None
        self._waiting_since = ""
        """When the agent last got something to answer."""
        self.base: JsonRecord | None = None
        """Where the history of a fork or a revert lies, until it has been read."""

    @staticmethod
    def recognises(record: JsonRecord) -> bool:
        if record.get("type") in _TYPES_WITH_PAYLOAD:
            return isinstance(record.get("payload"), dict)
        return {"id", "timestamp", "instructions"} <= record.keys() or record.get("record_type") == "state"

    def read(self, record: JsonRecord) -> None:
        kind, payload = record.get("type"), record.get("payload", record)
        if kind == "event_msg":
            self._event(payload)
        elif kind == "response_item" or payload is record:
            self._item(payload)
        elif kind == "turn_context":
            self.model = as_string(payload.get("model")) or self.model
        elif kind == "compacted":
            self._compacted(payload)
        elif kind == "session_meta":
            self._session(payload)

    def end_inherited_history(self) -> None:
        """Keep what was read from the base's file as this session's past. Its boundaries belong to that file."""
        for event in self.events:
            event.line -= self.line + 1
        self.boundaries.clear()
        self._is_running, self._lone_compaction = False, None

    def _session(self, about: JsonRecord) -> None:
        # A fork's own record comes first, and those of its ancestors follow.
        self._first_session = as_string(about.get("forked_from_id") or about.get("id"))
        self.base = base if isinstance(base := about.get("history_base"), dict) else None
        self.project = self.project or as_string(about.get("cwd"))
        if not self.version:
            self.version = as_string(about.get("cli_version"))
            if isinstance(source := about.get("source"), dict) and "subagent" in source:
                self._speaker = "host"

    def _item(self, item: JsonRecord) -> None:
        kind = item.get("type", "message")
        if kind in _CALLS:
            name = item.get("name") or item.get("function", {}).get("name", "shell")
            self.call(item.get("call_id"), name, _arguments(item))
            self._last_call = as_string(item.get("call_id"))
        elif kind in _RESULTS:
            output = text_of(item.get("output", item.get("result")))
            if item.get("name") == "goal_objective":
                self.add_message("host", output)
            failed = item.get("call_id") in self._failed or _FAILURE.search(output[:200] + output[-80:]) is not None
            call = self.waiting.get(item.get("call_id"))
            self.add_result(item.get("call_id"), output, failed)
            self._waiting_since = as_string(self.record.get("timestamp"))
            if call and call.text == "request_user_input" and output.startswith('{"answers"'):
                questions = json.loads(output)["answers"].values()
                self.add_input("\n".join(answer for each in questions for answer in each["answers"]), "answer")
        elif kind == "message" and item.get("role") == "user":
            self._prompt(text_of(item.get("content", item.get("message"))), "item")
        elif kind == "message" and item.get("role") == "assistant":
            self._once("agent", text_of(item.get("content", item.get("message"))), "item")

    def _event(self, event: JsonRecord) -> None:
        match event.get("type"):
            case "item_completed" if event["item"].get("status") in ("failed", "declined"):
                self._failed.add(event["item"].get("id"))
            case "token_count" if event.get("info"):
                self._note_tokens(event["info"].get("last_token_usage"))
            case "user_message":
                self._prompt(as_string(event.get("message")), "event")
            case "agent_message":
                self._once("agent", as_string(event.get("message")), "event")
            case "task_started":
                # A sub-agent's file begins with a copy of its parent's open turn.
                if self._is_running and event.get("turn_id") != self._turn and self._speaker == "user":
                    self.boundary("resume", self._stable_id(event.get("turn_id")))
                self._turn, self._is_running = event.get("turn_id"), True
                self._waiting_since = time_of(self.record)
            case "task_complete" | "entered_review_mode" | "error":
                self._is_running, self._waiting_since = False, ""
            case "turn_aborted":
                self._is_running, self._waiting_since = False, ""
                if event.get("reason") not in ("replaced", "review_ended"):
                    self.boundary("abort", self._stable_id(event.get("turn_id")))
            case "context_compacted":
                self._compaction("event")
            case "thread_goal_updated":
                goal = as_string(event["goal"].get("objective")) if event["goal"].get("status") == "active" else ""
                if goal != self._goal:
                    self._goal = goal
                    self.add("goal", goal)
            case "thread_rolled_back":
                if undone := list(islice((said for said in self.prompts() if said.kind == "user"), event["num_turns"])):
                    self.tip = undone[-1].previous

    def _note_tokens(self, usage: object) -> None:
        # The same report is written again when the rate limits change.
        if self._unmeasured and usage != self._tokens:
            # The first report after a compaction is an estimate, which has only a total.
            requested = count_in(usage, "input_tokens")
            self._unmeasured.tokens_after = requested or count_in(usage, "total_tokens")
            if requested:
                self._unmeasured = None
        self._tokens = usage

    def _stable_id(self, turn: object) -> str:
        """Name a boundary by what a fork copies unchanged. It gives the records new timestamps."""
        if len(as_string(turn)) >= _UNIQUE_ID_CHARS:
            return as_string(turn)
        session = self._last_call if len(self._last_call) >= _UNIQUE_ID_CHARS else self._first_session
        place = f"{session or time_of(self.record)} {turn} {self.tip and self.tip.words}"
        return hashlib.sha256(place.encode(errors="replace")).hexdigest()

    def _prompt(self, text: str, form: str) -> None:
        if typed := _typed(text):
            self._once(self._speaker, typed, form)
            self._waiting_since = time_of(self.record)
        elif text.startswith(("<codex_internal_context", "<goal_context", "<hook_prompt")):
            self.add_message("host", text)

    def _once(self, kind: EventKind, text: str, form: str) -> None:
        """Add a message, unless it repeats the last one in the other `form`: Codex writes an item and an event."""
        if self.tip and (self.tip.kind, self.tip.text) == (kind, text.strip()) and self._last_form not in ("", form):
            self._last_form = ""
        else:
            self.add_message(kind, text)
            self._last_form = form

    def _compacted(self, payload: JsonRecord) -> None:
        summary, history = as_string(payload.get("message")).strip(), payload.get("replacement_history") or []
        # The summariser's reply is written as if the agent had said it.
        if self.tip and self.tip.kind == "agent" and summary.endswith(self.tip.text):
            self.tip = self.tip.previous
        # The host's own instructions are given anew, and are nothing that was kept.
        items = [item for item in history if item.get("role") not in ("developer", "system")]
        kept = [text for item in items if (text := text_of(item.get("content", item.get("output"))).strip())]
        summary = summary or next((text for text in reversed(kept) if text.startswith(_SUMMARY_OPENING)), "")
        boundary = self._compaction("item")
        # Tools that publish sessions may strip the encrypted item itself, so its absence says nothing.
        boundary.event.text, boundary.is_encrypted = summary, not summary
        if history:
            boundary.kept = "\n\n".join(text for text in kept if text != summary)
            whole = {*kept, *map(_typed, kept)}
            messages = (event for event in boundary.event.earlier() if event.kind in ("user", "agent"))
            boundary.kept_events = tuple(event for event in messages if event.text in whole)[::-1]

    def _compaction(self, form: str) -> Boundary:
        """Add a compaction, or return the one that was just added in the other `form`."""
        if self._lone_compaction and self._lone_compaction[0] != form:
            boundary, self._lone_compaction = self._lone_compaction[1], None
            if boundary.event is next((event for event in self.tip_and_earlier() if event.kind != "host"), None):
                return boundary
        boundary = self._unmeasured = self.boundary("compaction", self._stable_id(self._turn))
        boundary.kept, self._lone_compaction = None, (form, boundary)
        boundary.tokens_before = count_in(self._tokens, "total_tokens")
        boundary.seconds, self._waiting_since = seconds_between(self._waiting_since, boundary.time), ""
        return boundary


def _typed(text: str) -> str:
    """Return the part of a message that the user typed, which may be none of it."""
    typed = typed_part(_IMAGE_TAG.sub("", text.rpartition(_IDE_REQUEST)[2]))
    return "" if typed.startswith(_NOT_TYPED) else typed


def _arguments(item: JsonRecord) -> object:
    given = item.get("arguments", item.get("input", item.get("action")))
    try:
        return json.loads(given) if isinstance(given, str) and given.startswith("{") else given
    except ValueError:
        return given
