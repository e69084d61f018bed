"""The tools that the `notes` and `recall` nudges rely on, and what using them costs."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from inspect_ai.model import ChatMessage
from inspect_ai.tool import ToolCall, ToolInfo

from followthrough.harness.goals import Archive, Nudge
from followthrough.harness.goals.archive import SEARCH_TOOL
from followthrough.harness.goals.nudge import NOTES_FOLDER
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import FILE_TOOLS
from followthrough.harness.session.protocol import ToolResult
from followthrough.harness.trace.ledger import Ledger
from followthrough.harness.trace.messages import message_tokens, text_tokens, tool_tokens
from followthrough.harness.worlds.simulated import tool_info

_PLACE_ARGUMENTS = ("path", "file_path", "filePath", "command", "cmd")


def added_tool_names(nudge: Nudge, scenario: Scenario) -> set[str]:
    """Return the tools that the nudge adds: the archive's search, and file tools if the scenario has none for notes."""
    names = {SEARCH_TOOL} if "recall" in nudge.kinds else set()
    return names | set(FILE_TOOLS) if "notes" in nudge.kinds and not scenario.has_files else names


def search_tool(nudge: Nudge) -> ToolInfo:
    """Describe the archive's search for the model."""
    return tool_info(SEARCH_TOOL, nudge.recall_tool_text, {"query": "string"})


def run_search(archive: Archive, nudge: Nudge, arguments: Mapping[str, Any]) -> ToolResult:
    """Answer one call of the archive's search."""
    if not isinstance(query := arguments.get("query"), str | int):
        return ToolResult("Error: query should be a string", "invalid")
    return ToolResult(archive.search(str(query), nudge.recall_max_chars), "ok")


def call_text(name: str, arguments: Mapping[str, Any]) -> str:
    """Write a tool call for the archive. Its text is not escaped, so each line of a file can be found."""
    return f"{name}({', '.join(f'{key}={value}' for key, value in arguments.items())})"


def archive_messages(archive: Archive, messages: Sequence[ChatMessage]) -> None:
    """Add messages to the archive with their tool calls and results, except its own searches."""
    for message in messages:
        if message.role == "tool":
            if message.function != SEARCH_TOOL:
                archive.add(f"result of {message.function}", message.text)
            continue
        calls = (message.tool_calls or []) if message.role == "assistant" else []
        made = [call_text(call.function, call.arguments) for call in calls if call.function != SEARCH_TOOL]
        source = "summary" if (message.metadata or {}).get("summary") else message.role
        archive.add(source, "\n".join([message.text, *made]))


class NudgeToolCost:
    """Estimates the tokens that a model call spends on notes and on the archive, beside the nudge's own wording."""

    def __init__(self, added_tools: set[str], ledger: Ledger) -> None:
        self._added_tools = added_tools
        self._ledger = ledger

    def tokens(self, messages: Sequence[ChatMessage], tools: Sequence[ToolInfo]) -> int:
        """Count the added tools' definitions, and each call and result in a request and its reply."""
        total = tool_tokens(tool for tool in tools if tool.name in self._added_tools)
        call_ids = set()
        for message in messages:
            if message.role == "assistant":
                for call in filter(self._serves_nudge, message.tool_calls or []):
                    call_ids.add(call.id)
                    total += text_tokens(call.function + json.dumps(call.arguments, ensure_ascii=False))
            elif message.role == "tool" and message.tool_call_id in call_ids:
                total += message_tokens(message)
        return round(total)

    def _serves_nudge(self, call: ToolCall) -> bool:
        if call.function in self._added_tools:
            return True
        places = [str(call.arguments[name]) for name in _PLACE_ARGUMENTS if name in call.arguments]
        notes = (NOTES_FOLDER, *self._ledger.note_files) if self._ledger.keeps_notes else ()
        return any(note in place for place in places for note in notes)
