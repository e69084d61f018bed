"""Read Claude Code's `~/.claude/projects/PROJECT/SESSION.jsonl`, and its sub-agents' files."""

import re
from itertools import islice, takewhile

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
from followthrough.graders.audit.history import Boundary, HistoryEvent

_INTERRUPTED = "[Request interrupted by user"
_SUMMARY_OPENING = "This session is being continued from a previous conversation"
_NOT_TYPED = (
    "Caveat: The messages below",
    "Stop hook feedback:",
    "Base directory for this skill:",
    # Text of the host's follows these blocks.
    "<task-notification>",
    "<agent-notification>",
    "<bash-notification>",
    # Older versions queue a background task's notice as JSON.
    '{"task_id"',
)
_REJECTION = re.compile(
    r"(?:The user doesn't want to|Permission for this tool use was denied)[^\n]*?the user said:\s*"
    r"(?!\s|The user wants to clarify these)(.*?)(?:\n\nNote: The user's next message.*)?",
    re.DOTALL,
)
_ANSWERS = re.compile(r'"="(.*?)"(?=, "|\. [A-Z][^"]*\Z|\.?\Z| user notes:| selected preview:)', re.DOTALL)
_ANSWERS_OF_PLUGIN = "User responses:"
_RESUME_PROMPT = "Continue from where you left off."
_RESUME_REPLY = "No response requested."
_COMMAND = re.compile(r"<command-name>/?([^<]*)</command-name>")
_COMMAND_ARGS = re.compile(r"<command-args>(.*?)</command-args>", re.DOTALL)
_LEADING_RECORDS = {"summary": "leafUuid", "file-history-snapshot": "snapshot", "queue-operation": "operation"}
_MOST_KEPT = 200
_INPUT_TOKENS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")


class ClaudeCodeImporter(Importer):
    host = "claude-code"

    def __init__(self) -> None:
        super().__init__()
        self._tip_after: dict[str, HistoryEvent | None] = {}
        self._line_of: dict[str, int] = {}
        self._copied: set[tuple[object, object]] = set()
        # Older versions write sub-agents into their parent's file, so each agent's latest event is kept apart.
        self._agent: object = None
        self._agent_tips: dict[object, HistoryEvent | None] = {}
        self._session: object = None
        self._exited = False
        self._queue = _MessageQueue()
        self._unmeasured: dict[object, Boundary] = {}
        """Each agent's compaction that no request has followed yet."""
        self._waiting_since = ""
        """The time of the prompt or result that the agent has still to answer."""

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
            if kind == "queue-operation" and (text := self._queue.apply(record)):
                self._switch_agent(None)
                self._queued_message(text)
            if uuid:
                self._tip_after[uuid] = self.tip
            return
        if uuid:
            if (key := (uuid, record.get("subtype"))) in self._copied:
                return
            self._copied.add(key)
            self._line_of[uuid] = self.line
        self._switch_agent(record.get("agentId", "") if record.get("isSidechain") else None)
        self.project = self.project or as_string(record.get("cwd"))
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
        elif record.get("subtype") == "microcompact_boundary":
            self._microcompaction(record)
        if uuid:
            self._tip_after[uuid] = self.tip

    def _switch_agent(self, agent: object) -> None:
        if agent != self._agent:
            self._agent_tips[self._agent], self._agent = self.tip, agent
            self.tip = self._agent_tips.get(agent)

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
        self._waiting_since = ""
        if self._agent in self._unmeasured and (tokens := count_in(message.get("usage"), *_INPUT_TOKENS)):
            self._unmeasured.pop(self._agent).tokens_after = tokens
        for block in [{"text": content}] if isinstance(content, str) else content:
            if block.get("type") == "tool_use":
                self.call(block.get("id"), block["name"], block.get("input"))
            elif "text" in block:
                self.add_message("agent", block["text"])

    def _user(self, record: JsonRecord) -> None:
        content = record["message"]["content"]
        results = [] if isinstance(content, str) else [b for b in content if b.get("type") == "tool_result"]
        for block in results:
            self._result(block)
        if not (text := text_of(content).strip()):
            return
        if text.startswith(_INTERRUPTED):
            self._waiting_since = ""
            if not self.follows("abort"):
                self.boundary("abort", record.get("uuid"))
        elif record.get("isCompactSummary") or (text.startswith(_SUMMARY_OPENING) and self._expects_summary()):
            self._summary(record, text)
        elif record.get("isMeta") and text == _RESUME_PROMPT:
            self._resume(record)
        elif not results:
            self._prompt(record, text)
        elif self._agent is None and text != "Tool loaded." and not record.get("isMeta"):
            # A user can approve a call and add a comment.
            self.add_input(_typed(text), "answer")

    def _result(self, block: JsonRecord) -> None:
        """Give a call its result, and add the user's words if the result holds any."""
        call_id, failed = block.get("tool_use_id"), bool(block.get("is_error"))
        call, text = self.waiting.get(call_id), text_of(block.get("content"))
        self.add_result(call_id, text, failed)
        self._waiting_since = as_string(self.record.get("timestamp"))
        if failed and (rejection := _REJECTION.fullmatch(text)):
            self.add_input(rejection[1], "rejection")
        elif call and call.text.endswith("AskUserQuestion") and not failed:
            answers = "\n".join(_ANSWERS.findall(text)) or text.partition(_ANSWERS_OF_PLUGIN)[2]
            self.add_input(answers, "answer")

    def _prompt(self, record: JsonRecord, text: str) -> None:
        if text.startswith("<local-command-"):
            return
        self._queue.note_prompt(text)
        if text.startswith("<command-") and (command := _COMMAND.search(text)):
            self._command(record, command[1], text)
            return
        self._waiting_since = time_of(record)
        if self._agent is None and not record.get("isMeta") and not _is_automatic(record) and (typed := _typed(text)):
            self._typed_prompt(record, typed)
        else:
            self.add_message("host", text)

    def _command(self, record: JsonRecord, name: str, text: str) -> None:
        args = found[1].strip() if (found := _COMMAND_ARGS.search(text)) else ""
        if name == "clear":
            self.tip = None
        elif name == "compact":
            # The command is written after the compaction that it started, with the time at which it was typed.
            if (boundary := self._unmeasured.get(self._agent)) and boundary.seconds is None:
                boundary.seconds = seconds_between(time_of(record), boundary.time)
        elif name == "goal":
            return
        elif text.startswith("<command-message>") and self._agent is None and not record.get("isMeta"):
            # A skill or a custom command asks for work. The host's own commands, such as /model, start with their name.
            self._waiting_since = time_of(record)
            self._typed_prompt(record, f"/{name} {args}")
        elif args:
            self.add_message("host", f"/{name} {args}")

    def _typed_prompt(self, record: JsonRecord, text: str) -> None:
        self._rewind(record.get("parentUuid"))
        if self._exited or self._session not in (None, record.get("sessionId")):
            self._resume(record)
        self.add("user", text)

    def _queued_message(self, text: str) -> None:
        """Add a message that was typed during a turn. Newer versions write it twice, and older ones only once."""
        if not (typed := _typed(text)):
            return
        just_queued = takewhile(lambda event: event.route == "queue", self.tip_and_earlier())
        if not any(event.text == typed for event in just_queued):
            self.add_input(typed, "queue")

    def _rewind(self, parent: object) -> None:
        """Start a branch if the parent lies before the last prompt. Nearer forks come from parallel calls."""
        if isinstance(parent, str) and parent in self._tip_after:
            start, prompt = self._tip_after[parent], next(self.prompts(), None)
            if prompt and (start is None or start.line < prompt.line):
                self.tip = start

    def _resume(self, record: JsonRecord) -> None:
        self._exited, self._session = False, None
        if self.tip and not self.follows("resume"):
            self.boundary("resume", record.get("uuid"))

    def _compaction(self, record: JsonRecord) -> None:
        boundary = self._unmeasured[self._agent] = self.boundary("compaction", record.get("uuid"))
        about = record.get("compactMetadata") or {}
        boundary.trigger = as_string(about.get("trigger"))
        boundary.tokens_before, boundary.tokens_after = count_in(about, "preTokens"), count_in(about, "postTokens")
        if milliseconds := count_in(about, "durationMs"):
            boundary.seconds = milliseconds / 1000
        elif boundary.trigger != "manual":
            boundary.seconds = seconds_between(self._waiting_since, boundary.time)
        self._waiting_since = ""
        head = (about.get("preservedSegment") or {}).get("headUuid")
        if first_line := self._line_of.get(as_string(head)):
            tail = takewhile(lambda event: event.line >= first_line, islice(boundary.event.earlier(), _MOST_KEPT))
            boundary.kept_events = tuple(tail)[::-1]
            boundary.kept = "\n".join(event.words for event in boundary.kept_events)

    def _microcompaction(self, record: JsonRecord) -> None:
        boundary, about = self.boundary("microcompaction", record.get("uuid")), record.get("microcompactMetadata")
        boundary.tokens_before, saved = count_in(about, "preTokens"), count_in(about, "tokensSaved")
        if boundary.tokens_before and saved and saved < boundary.tokens_before:
            boundary.tokens_after = boundary.tokens_before - saved

    def _awaiting_summary(self) -> Boundary | None:
        """Return the compaction that was just written, if its summary has not been."""
        boundary = self._unmeasured.get(self._agent)
        latest = next((event for event in self.tip_and_earlier() if event.kind != "host"), None)
        return boundary if boundary and boundary.event is latest and not boundary.event.text else None

    def _expects_summary(self) -> bool:
        """Whether a message that reads like a summary is one, and not the user's paste. Versions 0.x mark none."""
        return self._awaiting_summary() is not None or self.version.startswith("0.")

    def _summary(self, record: JsonRecord, text: str) -> None:
        boundary = self._unmeasured[self._agent] = self._awaiting_summary() or self.boundary("compaction", None)
        # A copy of the session may start at the summary, so it is the summary's id that all copies share.
        boundary.event.text, boundary.stable_id = text, str(record.get("uuid"))

    def _attachment(self, attachment: JsonRecord) -> None:
        kind = attachment.get("type")
        if kind == "goal_status":
            goal = "" if attachment.get("met") else as_string(attachment.get("condition")).strip()
            latest = next((event.text for event in self.user_inputs() if event.kind == "goal"), "")
            if goal != latest:
                self.add("goal", goal)
        elif kind == "queued_command" and attachment.get("commandMode", "prompt") == "prompt":
            text = text_of(attachment.get("prompt"))
            if self._agent is None and not attachment.get("isMeta") and not _is_automatic(attachment):
                self._queued_message(text)
            else:
                self.add_message("host", text)
        elif kind in ("hook_success", "hook_additional_context") and attachment.get("hookEvent") == "SessionStart":
            self.add_message("host", text_of(attachment.get("content")))
        elif kind == "plan_file_reference":
            self.add_message("host", as_string(attachment.get("planContent")))


class _MessageQueue:
    """Follows the messages that wait while the agent works.

    One that is "dequeued" starts a turn, and gets a record of its own. One that is "removed" is given to the agent in
    the middle of its turn, and older versions write it nowhere else.
    """

    def __init__(self) -> None:
        self._texts: list[str] = []
        self._dequeued = 0

    def apply(self, record: JsonRecord) -> str:
        """Apply an operation, and return the message that it gives to the agent in its turn, if any."""
        operation, text = record.get("operation"), text_of(record.get("content")).strip()
        if operation == "dequeue":
            self._dequeued += 1
            return ""
        self.note_prompt("")
        if operation == "enqueue":
            self._texts.append(text)
        elif operation == "popAll":
            # The user took the messages back to edit them.
            self._texts.clear()
        elif operation == "remove" and self._texts:
            # The user's messages go before notices, and a slash command waits for the turn's end.
            first = min(
                self._texts, key=lambda each: (each != text or not text, each.startswith("/"), not _typed(each))
            )
            self._texts.remove(first)
            return first
        return ""

    def note_prompt(self, prompt: str) -> None:
        """Drop the dequeued messages. They need not be the oldest, since the user's go before the host's notices."""
        for _ in range(min(self._dequeued, len(self._texts))):
            self._texts.remove(next((text for text in self._texts if text and text in prompt), self._texts[0]))
        self._dequeued = 0


def _typed(text: str) -> str:
    """Return the part of a message that the user typed, which may be none of it."""
    return "" if text.lstrip().startswith(_NOT_TYPED) else typed_part(text)


def _is_automatic(message: JsonRecord) -> bool:
    origin = message.get("origin")
    return isinstance(origin, dict) and origin.get("kind") not in ("human", "cli")
