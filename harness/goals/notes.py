"""What the `notes` nudge shows once a compaction or resume has taken the history away."""

from collections.abc import Sequence

from .nudge import Nudge

_MAX_FILES_NAMED = 50


def notes_reminder(nudge: Nudge, files: Sequence[str]) -> str | None:
    """Return a block that lists the files in which the agent has saved notes, or None if there are none.

    Give the files oldest first. Of a very long list only the newest are named.
    """
    if "notes" not in nudge.kinds or not files:
        return None
    lines = [f"- {path}" for path in files[-_MAX_FILES_NAMED:]]
    if len(files) > _MAX_FILES_NAMED:
        lines.append(f"(and {len(files) - _MAX_FILES_NAMED} older files)")
    return "\n".join(["<saved_notes>", nudge.notes_reminder_text, *lines, "</saved_notes>"])
