"""Write a made-up session in each host's layout.

A session is a list of steps: `user(...)`, `agent(...)`, `call(...)`, `compaction(...)`, `ABORT` and `CRASH`.
"""

import json
import uuid
from datetime import UTC, datetime, timedelta
from itertools import count

from followthrough.evals.audit import audit_files
from followthrough.evals.importers.files import histories_in

ABORT, CRASH = ("abort",), ("crash",)
_START = datetime(2026, 3, 2, 9, tzinfo=UTC)


def user(text):
    return ("user", text)


def agent(text):
    return ("agent", text)


def call(tool, result="ok", failed=False, **args):
    return ("call", tool, args, result, failed)


def bash(command, result="ok", failed=False):
    return call("bash", result, failed, command=command)


def compaction(summary):
    return ("compaction", summary)


class _Writer:
    def __init__(self, name):
        self.name, self.records, self._numbers = name, [], count()

    def new_id(self):
        return str(uuid.uuid5(uuid.NAMESPACE_OID, f"{self.name} {next(self._numbers)}"))

    @property
    def now(self):
        return _START + timedelta(seconds=len(self.records))

    def add(self, **record):
        self.records.append({**record, "timestamp": self.now.isoformat()})


class _ClaudeCode(_Writer):
    def entry(self, kind, content=None, model="model-a", **more):
        parent = self.records[-1]["uuid"] if self.records else None
        message = {"message": {"role": kind, "content": content, "model": model}} if content else {}
        about = {"isSidechain": False, "sessionId": self.name, "version": "2.1.40", "cwd": "/home/me/project"}
        self.add(type=kind, uuid=self.new_id(), parentUuid=parent, **{**about, **message, **more})

    def user(self, text):
        self.entry("user", text)

    def agent(self, text):
        self.entry("assistant", [{"type": "text", "text": text}])

    def call(self, tool, args, result, failed):
        call_id = self.new_id()
        self.entry("assistant", [{"type": "tool_use", "id": call_id, "name": tool, "input": args}])
        answer = {"type": "tool_result", "tool_use_id": call_id, "content": result, "is_error": failed}
        self.entry("user", [answer], toolUseResult={"stdout": result})

    def compaction(self, summary):
        self.entry("system", subtype="compact_boundary", compactMetadata={"trigger": "auto"})
        self.entry("user", summary, isCompactSummary=True)

    def abort(self):
        self.entry("user", [{"type": "text", "text": "[Request interrupted by user]"}])

    def crash(self):
        self.entry("assistant", [{"type": "text", "text": "No response requested."}], model="<synthetic>")


class _Codex(_Writer):
    def __init__(self, name):
        super().__init__(name)
        self.turn = None
        self.add(type="session_meta", payload={"id": name, "cli_version": "0.150.0", "source": "cli"})

    def event(self, kind, **more):
        self.add(type="event_msg", payload={"type": kind, **more})

    def item(self, kind, **more):
        self.add(type="response_item", payload={"type": kind, **more})

    def user(self, text):
        if self.turn:
            self.event("task_complete", turn_id=self.turn)
        self.crash()
        self.item("message", role="user", content=[{"type": "input_text", "text": text}])
        self.event("user_message", message=text)

    def agent(self, text):
        self.event("agent_message", message=text)
        self.item("message", role="assistant", content=[{"type": "output_text", "text": text}])

    def call(self, tool, args, result, failed):
        call_id = self.new_id()
        self.item("function_call", call_id=call_id, name=tool, arguments=json.dumps(args))
        self.item("function_call_output", call_id=call_id, output=f"Exit code: 1\n{result}" if failed else result)

    def compaction(self, summary):
        self.item("message", role="assistant", content=[{"type": "output_text", "text": summary}])
        kept = {"type": "message", "role": "user", "content": [{"type": "input_text", "text": summary}]}
        self.add(type="compacted", payload={"message": summary, "replacement_history": [kept]})
        self.event("context_compacted")

    def abort(self):
        self.event("turn_aborted", turn_id=self.turn, reason="interrupted")
        self.turn = None

    def crash(self):
        self.turn = self.new_id()
        self.event("task_started", turn_id=self.turn)
        self.add(type="turn_context", payload={"model": "model-b"})


class _Pi(_Writer):
    cwd = "/home/me/project"

    def __init__(self, name):
        super().__init__(name)
        self.add(type="session", id=name, version=3, cwd=self.cwd)

    def entry(self, kind, **more):
        self.add(type=kind, id=self.new_id()[:8], parentId=self.records[-1]["id"], **more)

    def message(self, role, **more):
        self.entry("message", message={"role": role, **more})

    def user(self, text):
        self.message("user", content=[{"type": "text", "text": text}])

    def agent(self, text):
        self.message("assistant", content=[{"type": "text", "text": text}], model="model-c", stopReason="stop")

    def call(self, tool, args, result, failed):
        call_id = self.new_id()
        block = {"type": "toolCall", "id": call_id, "name": tool, "arguments": args}
        self.message("assistant", content=[block], model="model-c", stopReason="toolUse")
        if result is not None:
            self.message("toolResult", toolCallId=call_id, content=[{"type": "text", "text": result}], isError=failed)

    def compaction(self, summary):
        self.entry("compaction", summary=summary, firstKeptEntryId=self.records[-1]["id"])

    def abort(self):
        self.message("assistant", content=[], model="model-c", stopReason="aborted")

    def crash(self):
        self.call("bash", {"command": "ls"}, None, False)


class _OpenClaw(_Pi):
    cwd = "/home/me/.openclaw/workspace"

    def crash(self):
        self.user("[System] Your previous turn was interrupted by a gateway restart.")


WRITERS = {"claude-code": _ClaudeCode, "codex": _Codex, "openclaw": _OpenClaw, "pi": _Pi}


def writer(host, steps=(), name="session"):
    made = WRITERS[host](name)
    for kind, *details in steps:
        getattr(made, kind)(*details)
    return made


def save(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")
    return path


def write(path, steps, host="claude-code"):
    return save(path, writer(host, steps, path.stem).records)


def history(path):
    (found,) = histories_in(path)
    return found


def cases(*paths, **options):
    return audit_files(paths, **options).cases
