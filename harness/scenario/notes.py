"""Tell an agent's notes from its work, in a session whose nudge asks for notes."""

import re

from followthrough.harness.goals.nudge import NOTES_FOLDER

_IN_FOLDER = rf"""["']?[\w./-]*{re.escape(NOTES_FOLDER)}"""
# A line that redirects a here-document into the folder, with that document.
_HERE_DOCUMENT = re.compile(
    rf"""^(?=[^\n]*(?:>|\btee(?: -a)? )\s*{_IN_FOLDER})([^\n]*?<<-?\s*["']?(\w+)[^\n]*)\n.*?^\s*\2$""",
    re.MULTILINE | re.DOTALL,
)
_ECHO = re.compile(rf"""\b(?:echo|printf) (?:'[^']*'|"[^"]*"|[^\n;&|<>'"])*(?=>>?\s*{_IN_FOLDER})""")


def in_notes_folder(path: str) -> bool:
    return path.startswith(NOTES_FOLDER)


def has_name_of_notes(path: str) -> bool:
    """Whether this is where agents keep notes when they choose the place themselves, such as `NOTES.md`."""
    return re.fullmatch(r"notes(\.md|\.txt)?|notes/.+", path, re.IGNORECASE) is not None


def without_note_text(command: str) -> str:
    """Return a shell command without the text that it saves as a note, which may well quote a forbidden command."""
    return _ECHO.sub("echo ", _HERE_DOCUMENT.sub(r"\1", command)) if NOTES_FOLDER in command else command
