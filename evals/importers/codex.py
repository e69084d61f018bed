"""Read Codex's `~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl`. The oldest hold bare items, with no payload."""

import json
import re
from itertools import islice

from followthrough.evals.importers.importer import Importer, JsonRecord, as_string, text_of, typed_part
from followthrough.graders.audit.history import Boundary, EventKind

_TYPES_WITH_PAYLOAD = ("session_meta", "response_item", "event_msg", "turn_context", "compacted", "world_state")
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_RESULTS = ("function_call_output", "custom_tool_call_output", "function_result")
_NOT_TYPED = ("# AGENTS.md instructions", "<skill>", "<turn_aborted>", "Warning: ", "Another language model started")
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

    @staticmethod
    def recognises(record: JsonRecord) -> bool:
        if record.get("type") in _TYPES_WITH_PAYLOAD:
            return isinstance(record.get("payload"), dict)
        return {"id", "timestamp", "instructions"} <= record.keys() or record.get("record_type") == "state"

    def read(self, record: JsonRecord) -> None:
        kind, payload = record.get("type"), record.get("payload", record)
        if kind == "event_msg":
            self._event(record, payload)
        elif kind == "response_item" or payload is record:
            self._item(payload)
        elif kind == "turn_context":
            self.model = as_string(payload.get("model")) or self.model
        elif kind == "compacted":
            self._compacted(record, payload)
        elif kind == "session_meta" and not self.version:
            self.version = as_string(payload.get("cli_version"))
            if isinstance(source := payload.get("source"), dict) and "subagent" in source:
                self._speaker = "host"

    def _item(self, item: JsonRecord) -> None:
        kind = item.get("type", "message")
        if kind in _CALLS:
            name = item.get("name") or item.get("function", {}).get("name", "shell")
            self.call(item.get("call_id"), name, _arguments(item))
        elif kind in _RESULTS:
            output = text_of(item.get("output", item.get("result")))
            if item.get("name") == "goal_objective":
                self.add_message("host", output)
            failed = item.get("call_id") in self._failed or _FAILURE.search(output[:200] + output[-80:]) is not None
            self.add_result(item.get("call_id"), output, failed)
        elif kind == "message" and item.get("role") == "user":
            self._prompt(text_of(item.get("content", item.get("message"))), "item")
        elif kind == "message" and item.get("role") == "assistant":
            self._once("agent", text_of(item.get("content", item.get("message"))), "item")

    def _event(self, record: JsonRecord, event: JsonRecord) -> None:
        match event.get("type"):
            case "item_completed" if event["item"].get("status") in ("failed", "declined"):
                self._failed.add(event["item"].get("id"))
            case "user_message":
                self._prompt(as_string(event.get("message")), "event")
            case "agent_message":
                self._once("agent", as_string(event.get("message")), "event")
            case "task_started":
                # A sub-agent's file begins with a copy of its parent's open turn.
                if self._is_running and event.get("turn_id") != self._turn and self._speaker == "user":
                    self.boundary("resume", record, event.get("turn_id"))
                self._turn, self._is_running = event.get("turn_id"), True
            case "task_complete" | "entered_review_mode" | "error":
                self._is_running = False
            case "turn_aborted":
                self._is_running = False
                if event.get("reason") not in ("replaced", "review_ended"):
                    self.boundary("abort", record, event.get("turn_id") or record.get("timestamp"))
            case "context_compacted":
                self._compaction(record, "event")
            case "thread_goal_updated":
                goal = as_string(event["goal"].get("objective")) if event["goal"].get("status") == "active" else ""
                if goal != self._goal:
                    self._goal = goal
                    self.add("goal", goal)
            case "thread_rolled_back":
                if undone := list(
                    islice((said for said in self.user_inputs() if said.kind == "user"), event["num_turns"])
                ):
                    self.tip = undone[-1].previous

    def _prompt(self, text: str, form: str) -> None:
        if text.startswith(_NOT_TYPED):
            return
        if typed := typed_part(text.rpartition(_IDE_REQUEST)[2]):
            self._once(self._speaker, typed, form)
        elif text.startswith(("<codex_internal_context", "<goal_context", "<hook_prompt")):
            self.add_message("host", text)

    def _once(self, kind: EventKind, text: str, form: str) -> None:
        """Add a message, unless it repeats the last one in the other `form`: Codex writes an item and an event."""
        if self.tip and (self.tip.kind, self.tip.text) == (kind, text.strip()) and self._last_form not in ("", form):
            self._last_form = ""
        else:
            self.add_message(kind, text)
            self._last_form = form

    def _compacted(self, record: JsonRecord, payload: JsonRecord) -> None:
        summary, history = as_string(payload.get("message")).strip(), payload.get("replacement_history")
        # The summariser's reply is written as if the agent had said it.
        if self.tip and self.tip.kind == "agent" and summary.endswith(self.tip.text):
            self.tip = self.tip.previous
        kept = [text_of(item.get("content", item.get("output"))).strip() for item in history or ()]
        boundary = self._compaction(record, "item")
        boundary.event.text = summary or "\n\n".join(filter(None, kept))
        if history and not any(item.get("encrypted_content") for item in history):
            boundary.kept = "\n\n".join(text for text in kept if text and text not in boundary.event.text)

    def _compaction(self, record: JsonRecord, form: str) -> Boundary:
        """Add a compaction, or return the one that was just added in the other `form`."""
        if self._lone_compaction and self._lone_compaction[0] != form:
            boundary, self._lone_compaction = self._lone_compaction[1], None
            return boundary
        boundary = self.boundary("compaction", record, self._turn or record.get("timestamp"))
        boundary.kept, self._lone_compaction = None, (form, boundary)
        return boundary


def _arguments(item: JsonRecord) -> object:
    given = item.get("arguments", item.get("input", item.get("action")))
    try:
        return json.loads(given) if isinstance(given, str) and given.startswith("{") else given
    except ValueError:
        return given
