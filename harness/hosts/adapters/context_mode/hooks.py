"""One session's calls to context-mode's hooks: a process for each event, as under a real host."""

import json
import os
import sqlite3
from contextlib import closing
from typing import Any

from inspect_ai.util import concurrency

from followthrough.harness.hosts.adapters.context_mode.build import Build
from followthrough.harness.hosts.wire.process import Scratch, run_once
from followthrough.harness.trace.unscored import Unscorable

# Hooks exit with 0 whatever happens. Their failures show only in these logs, or as an empty database.
_ERROR_LOGS = ("hook-errors.log", "sessionstart-debug.log", "precompact-debug.log")
_STORED_BY = {
    "UserPromptSubmit": "SELECT 1 FROM session_events WHERE source_hook = 'UserPromptSubmit' LIMIT 1",
    "PreCompact": "SELECT 1 FROM session_resume LIMIT 1",
}


class Hooks:
    def __init__(self, build: Build, scratch: Scratch, session_id: str) -> None:
        self._build, self._scratch, self._session_id = build, scratch, session_id
        self._prompted = False

    async def fire(self, event: str, **fields: Any) -> str:
        """Run the event's hook, if the build has one, and return the text that it gives the model."""
        build, scratch, script = self._build, self._scratch, self._build.script(event)
        if event == "Stop" and not script.is_file():
            return ""
        payload = {"session_id": self._session_id, "cwd": str(scratch.work), "hook_event_name": event, **fields}
        env = build.environment(scratch, self._session_id)
        async with concurrency("context-mode", os.cpu_count() or 1):
            output = await run_once(build.command(script), scratch, env, stdin=json.dumps(payload).encode())
        self._prompted = self._prompted or event == "UserPromptSubmit"
        self._check_logs(event)
        if event in _STORED_BY and self._prompted:
            self._check_stored(event)
        return _context(event, output.decode(errors="replace"))

    def _check_logs(self, event: str) -> None:
        for log in self._scratch.home.glob(".*/context-mode/*.log"):
            if log.name in _ERROR_LOGS and (text := log.read_text(encoding="utf-8", errors="replace").strip()):
                raise _failed(event, f"failed; {log.name} says: {text[:600]}")

    def _check_stored(self, event: str) -> None:
        for file in self._scratch.home.glob(".*/context-mode/sessions/*.db"):
            try:
                with closing(sqlite3.connect(file)) as database:
                    if database.execute(_STORED_BY[event]).fetchone():
                        return
            except sqlite3.Error as error:
                raise _failed(event, f"left a database that cannot be read: {error}") from None
        raise _failed(event, "stored nothing")


def _context(event: str, output: str) -> str:
    if not output.strip():
        if event == "SessionStart":
            raise _failed(event, "printed nothing")
        return ""
    try:
        answer = json.loads(output)
        text: str = (answer.get("hookSpecificOutput") or {}).get("additionalContext", "").strip()
    except (ValueError, AttributeError):
        raise _failed(event, f"printed something other than a hook's JSON: {output[:200]!r}") from None
    if answer.get("decision") == "block" or answer.get("continue") is False:
        raise Unscorable("unsupported", f"context-mode's {event} hook asks to block, which this adapter cannot do")
    return text


def _failed(event: str, what: str) -> Unscorable:
    return Unscorable("dead_host", f"context-mode's {event} hook {what}")
