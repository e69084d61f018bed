"""A Claude Code hook that shows the model the user's own messages again after each compaction.

To install it, copy this file to ~/.claude/hooks/, and add the hooks in settings.json to ~/.claude/settings.json.
It keeps each session's messages in ~/.claude/pinned-messages/, which you may empty at any time.
"""

import json
import re
import sys
from pathlib import Path

# Claude Code moves a hook's output to a file if it passes 10,000 characters.
MAX_CHARS = 9000
MAX_MESSAGE_CHARS = 3000
HEADING = (
    "The conversation was compacted. These are the user's earlier messages, oldest first. A later one overrules an "
    "earlier one. They are a record, so do not repeat work that is already done."
)
GAP = "(Some messages are left out here.)"


def remember(record: Path, prompt: str) -> None:
    # A command such as /compact says nothing to the model, and Claude Code submits its own notices as prompts too.
    if re.fullmatch(r"/compact\b.*|/[\w:-]+|<task-notification>.*", prompt.strip(), re.DOTALL):
        return
    record.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with record.open("a", encoding="utf-8") as file:
        print(json.dumps(prompt), file=file)


def quoted(message: str) -> str:
    """Wrap a message in tags. A long paste keeps its start and its end, where the user's own words usually are."""
    if len(message) > MAX_MESSAGE_CHARS:
        half = MAX_MESSAGE_CHARS // 2
        message = f"{message[:half]}\n(The middle of this message is left out.)\n{message[-half:]}"
    return f"<user_message>\n{message}\n</user_message>"


def pinned(messages: list[str]) -> str:
    """Return the first message, which usually gives the task, and as many of the newest as fit."""
    first, *later = map(quoted, messages)
    newest: list[str] = []
    room = MAX_CHARS - len(first)
    for message in reversed(later):
        room -= len(message) + 1
        if room < 0:
            newest.insert(0, GAP)
            break
        newest.insert(0, message)
    return "\n".join([HEADING, first, *newest])


def main() -> None:
    event = json.load(sys.stdin.buffer)
    record = Path.home() / ".claude" / "pinned-messages" / f"{event['session_id']}.jsonl"
    if event["hook_event_name"] == "UserPromptSubmit":
        remember(record, event["prompt"])
    elif record.exists():
        messages = [json.loads(line) for line in record.read_text(encoding="utf-8").splitlines()]
        context = {"hookEventName": "SessionStart", "additionalContext": pinned(messages)}
        print(json.dumps({"hookSpecificOutput": context}))


if __name__ == "__main__":
    main()
