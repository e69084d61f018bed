"""Read Claude Code's `~/.claude/projects/PROJECT/SESSION.jsonl`, and its sub-agents' files."""

import re
from itertools import islice

from followthrough.evals.importers.importer import Importer, JsonRecord, as_string, text_of, typed_part
from followthrough.graders.audit.history import HistoryEvent

_INTERRUPTED = "[Request interrupted by user"
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
_NOT_TYPED = ("Caveat: The messages below", "Stop hook feedback:", "Base directory for this skill:")
_RESUME_PROMPT = "Continue from where you left off."
_RESUME_REPLY = "No response requested."
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_COMMAND_ARGS = re.compile(r"<command-args>([^<]*)")
_LEADING_RECORDS = {"summary": "leafUuid", "file-history-snapshot": "snapshot", "queue-operation": "operation"}
_MOST_KEPT = 200


class ClaudeCodeImporter(Importer):
    host = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self._tip_after: dict[str, HistoryEvent | None] = {}
        self._copied: set[tuple[object, object]] = set()
        # Older versions write sub-agents into their parent's file, so each agent's latest event is kept apart.
        self._agent: object = None
        self._agent_tips: dict[object, HistoryEvent | None] = {}
        self._session: object = None
        self._exited = False

    @staticmethod
    def recognises(record: JsonRecord) -> bool:
        kind, message = as_string(record.get("type")), record.get("message")
        if record.get("agentId") == "model-calls":
            # A log of the host's own requests, such as those for summaries.
            return False
        if kind in ("user", "assistant"):
            return isinstance(message, dict) and "content" in message and "session_id" not in record
        return _LEADING_RECORDS.get(kind) in record or (kind == "attachment" and "parentUuid" in record)

    def read(self, record: JsonRecord) -> None:
        kind, uuid = record.get("type"), record.get("uuid")
        if kind not in ("user", "assistant", "system", "attachment", "tool_use", "tool_result"):
            self._exited |= kind == "cost-state"
            if uuid:
                self._tip_after[uuid] = self.tip
            return
        if uuid:
            if (key := (uuid, record.get("subtype"))) in self._copied:
                return
            self._copied.add(key)
        if (agent := record.get("agentId", "") if record.get("isSidechain") else None) != self._agent:
            self._agent_tips[self._agent], self._agent = self.tip, agent
            self.tip = self._agent_tips.get(agent)
        self.version = as_string(record.get("version")) or self.version
        if kind == "assistant":
            self._assistant(record)
        elif kind == "user":
            self._user(record)
        elif kind == "attachment":
            self._attachment(record["attachment"])
        elif kind == "tool_use":
            self.call(record.get("id"), record["name"], record.get("input"))
        elif kind == "tool_result":
            self.add_result(record.get("tool_use_id"), record.get("output"), bool(record.get("is_error")))
        elif record.get("subtype") == "compact_boundary":
            self._compaction(record)
        if uuid:
            self._tip_after[uuid] = self.tip

    def _assistant(self, record: JsonRecord) -> None:
        message = record["message"]
        content, model = message["content"], message.get("model")
        if model == "<synthetic>" or record.get("isApiErrorMessage"):
            # The host closes a turn that it finds open on resuming. It does so after an interruption as well.
            if (text := text_of(content)) != _RESUME_REPLY:
                self.add_message("host", text)
            elif self.follows("call", "user"):
                self._resume(record)
            return
        self.model, self._session = as_string(model) or self.model, record.get("sessionId")
        for block in [{"text": content}] if isinstance(content, str) else content:
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block["name"], block.get("input"))
            elif "text" in block:
                self.add_message("agent", block["text"])

    def _user(self, record: JsonRecord) -> None:
        content = record["message"]["content"]
        results = [] if isinstance(content, str) else [b for b in content if b.get("type") == "tool_result"]
        for block in results:
            self.add_result(block.get("tool_use_id"), block.get("content"), bool(block.get("is_error")))
        if not (text := text_of(content).strip()):
            return
        if text.startswith(_INTERRUPTED):
            if not self.follows("abort"):
                self.boundary("abort", record, record.get("uuid"))
        elif record.get("isCompactSummary") or text.startswith(_SUMMARY_OPENING):
            self._summary(record, text)
        elif record.get("isMeta") and text == _RESUME_PROMPT:
            self._resume(record)
        elif not results:
            self._prompt(record, text)

    def _prompt(self, record: JsonRecord, text: str) -> None:
        origin = record.get("origin")
        is_automatic = isinstance(origin, dict) and origin.get("kind") not in ("human", "cli")
        if text.startswith("<command-") and (command := _COMMAND.search(text)):
            if command[1] == "clear":
                self.tip = None
            elif command[1] not in ("goal", "compact") and (args := _COMMAND_ARGS.search(text)) and args[1]:
                self.add_message("host", f"/{command[1]} {args[1]}")
        elif text.startswith("<local-command-"):
            return
        elif self._agent is not None or record.get("isMeta") or is_automatic or text.startswith(_NOT_TYPED):
            self.add_message("host", text)
        elif typed := typed_part(text):
            self._rewind(record.get("parentUuid"))
            if self._exited or self._session not in (None, record.get("sessionId")):
                self._resume(record)
            self.add("user", typed)
        else:
            self.add_message("host", text)

    def _rewind(self, parent: object) -> None:
        """Start a branch if the parent lies before the last prompt. Nearer forks come from parallel calls."""
        if isinstance(parent, str) and parent in self._tip_after:
            start, prompt = self._tip_after[parent], next(self.user_inputs(), None)
            if prompt and (start is None or start.line < prompt.line):
                self.tip = start

    def _resume(self, record: JsonRecord) -> None:
        self._exited, self._session = False, None
        if self.tip and not self.follows("resume"):
            self.boundary("resume", record, record.get("uuid"))

    def _compaction(self, record: JsonRecord) -> None:
        boundary = self.boundary("compaction", record, record.get("uuid"))
        about = record.get("compactMetadata") or {}
        head = (about.get("preservedSegment") or {}).get("headUuid")
        if first := self._tip_after.get(as_string(head)):
            tail = islice(boundary.event.earlier(), _MOST_KEPT)
            boundary.kept = "\n".join(event.words for event in tail if event.line >= first.line)

    def _summary(self, record: JsonRecord, text: str) -> None:
        last = self.boundaries[-1].event if self.boundaries else None
        if last and last.kind == "compaction" and not last.text:
            last.text = text
        else:
            self.boundary("compaction", record, record.get("uuid"), text)

    def _attachment(self, attachment: JsonRecord) -> None:
        kind = attachment.get("type")
        if kind == "goal_status":
            goal = "" if attachment.get("met") else as_string(attachment.get("condition")).strip()
            latest = next((event.text for event in self.user_inputs() if event.kind == "goal"), "")
            if goal != latest:
                self.add("goal", goal)
        elif kind == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            is_typed = self._agent is None and not attachment.get("isMeta")
            self.add_message("user" if is_typed else "host", typed_part(text_of(attachment.get("prompt"))))
        elif kind in ("hook_success", "hook_additional_context") and attachment.get("hookEvent") == "SessionStart":
            self.add_message("host", text_of(attachment.get("content")))
        elif kind == "plan_file_reference":
            self.add_message("host", as_string(attachment.get("planContent")))
