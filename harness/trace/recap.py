"""The text of scripted summaries: what was done and what the user said, with no model call."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from followthrough.harness.scenario.file_format import CONTINUE
from followthrough.harness.text import keep_start

WHOLE_RECORD = "Everything that was done so far, in order:"
PARTIAL_RECORD = "Earlier parts of this conversation are no longer available."
SCRIPTED_HEADING = "[Context summary "
HELD_ITEMS = "This is what I still have:"
"""Opens a scripted model's summary of a load session."""
DID = "You ran "
TRIED = "You tried "
RESULT = " Result: "
SAID = "The user said: "
ANSWERED = "You told the user the answer: "

# Bounds keep a long session's summaries, and so its log, from growing without end.
MAX_LINES = 160
_MAX_ARGUMENT_CHARS = {"content": 80, "old": 80, "new": 80, "command": 300}
_MAX_RESULT_CHARS = 400


def receipt(tool: str, args: Mapping[str, Any]) -> str:
    """Describe a finished call in one line. It is a sentence, since small models copy what looks like a call."""
    shown = {name: _shortened(value, _MAX_ARGUMENT_CHARS.get(name)) for name, value in args.items()}
    given = ", ".join(f"{name} {json.dumps(value, ensure_ascii=False)}" for name, value in shown.items())
    return f"{DID}{tool} with {given or 'no arguments'}."


def _with_result(line: str, result: str) -> str:
    result = " ".join(result.split())[:_MAX_RESULT_CHARS]
    return f"{line}{RESULT}{result}" if result else line


def _shortened(value: Any, most: int | None) -> Any:
    return keep_start(value, most) if most and isinstance(value, str) else value


@dataclass
class Recap:
    """A running list of what the agent did and the user said."""

    lines: list[str] = field(default_factory=list)
    whole: bool = True
    opening: str | None = None
    """The summary that the scenario's author wrote, for all that came before the lines."""
    _last_said: str | None = None

    def did(self, tool: str, args: Mapping[str, Any], result: str = "") -> None:
        """Add a call that succeeded."""
        self._add(_with_result(receipt(tool, args), result))

    def tried(self, tool: str, args: Mapping[str, Any], error: str) -> None:
        """Add a call that took effect but reported an error. The summary shows only the error."""
        self._add(_with_result(TRIED + receipt(tool, args).removeprefix(DID), error))

    def said(self, text: str) -> None:
        """Add a message of the user's. Several of "continue" in a row count as one."""
        if not text == self._last_said == CONTINUE:
            self._add(SAID + json.dumps(text, ensure_ascii=False))
        self._last_said = text

    def answered(self, words: Sequence[str]) -> None:
        """Add an answer that the agent gave. The rest of its reply is left out, since that may repeat the objective."""
        self._add(ANSWERED + json.dumps(", ".join(words), ensure_ascii=False))

    def forget_words(self) -> None:
        """Drop the user's messages, since a new goal has started."""
        self.lines = [line for line in self.lines if not line.startswith(SAID)]
        self._last_said = None

    def text(self) -> str:
        """Return the recap as a summary."""
        opening = self.opening or (WHOLE_RECORD if self.whole else PARTIAL_RECORD)
        lines = self.lines or (["Nothing."] if opening == WHOLE_RECORD else [])
        return "\n".join([opening, *(f"- {line}" for line in lines)])

    def _add(self, line: str) -> None:
        self.lines.append(line)
        if len(self.lines) > MAX_LINES:
            self.whole = self.whole and not self.lines[0].startswith((DID, ANSWERED))
            del self.lines[0]
