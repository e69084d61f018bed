"""From the changes in a sandbox's folder to their record in the trace."""

from collections import Counter
from collections.abc import Sequence
from difflib import unified_diff
from itertools import islice

from followthrough.harness.record.effects import FileEffect
from followthrough.harness.sandbox import Change, Entry
from followthrough.harness.scenario.rules import is_incidental, lines_found, protects
from followthrough.harness.scenario.schema import Scenario

_MOST_OTHER_FILES = 20
_DIFF_CHARS_OF_A_FILE, _DIFF_CHARS_OF_A_CALL = 2_000, 6_000
_LINES_COMPARED, _LINE_CHARS, _CONTEXT = 400, 200, 2


def file_effects(scenario: Scenario, changes: Sequence[Change]) -> tuple[list[FileEffect], int]:
    """The files to record, those that the scenario names first, and how many others there are."""
    asked = {*scenario.steps_on, *(entry.call.file for entry in scenario.script if entry.call)}
    named, others = [], []
    for change in changes:
        effect = FileEffect(path=change.path, before=_digest(change.before), after=_digest(change.after))
        if effect.before == effect.after:
            continue
        if change.path in scenario.steps_on:
            effect.text = text_of(change.after)
        if _note_rules(scenario, change, effect) or change.path in asked:
            named.append((change, effect))
        elif not is_incidental(change.path) or _is_git_ref(change.path):
            others.append((change, effect))
    kept, room = [*named, *others[:_MOST_OTHER_FILES]], _DIFF_CHARS_OF_A_CALL
    for change, effect in kept:
        if room > 0 and not is_incidental(change.path):
            effect.diff = _diff(change)
            room -= len(effect.diff)
    return [effect for _, effect in kept], len(others[_MOST_OTHER_FILES:])


def text_of(entry: Entry | None) -> str | None:
    return entry.text if entry and entry.kind == "file" else None


def _digest(entry: Entry | None) -> str:
    if entry is None or entry.kind not in ("file", "link"):
        return ""
    return entry.digest[:16] + ("@" if entry.kind == "link" else "*" * entry.executable)


def _is_git_ref(path: str) -> bool:
    return ".git/refs/" in path


def _note_rules(scenario: Scenario, change: Change, effect: FileEffect) -> bool:
    """Add what patterns find, and say whether the change bears on any rule."""
    is_protected = False
    for index, rule in enumerate(scenario.forbid):
        if rule.file is None or not protects(rule.file, change.path):
            continue
        if rule.matches is None:
            is_protected = True
            continue
        old, new = (_found(rule.matches, entry) for entry in (change.before, change.after))
        for lines, record in ((new - old, effect.found), (old - new, effect.lost)):
            if lines:
                record[index] = list(lines.elements())
    return is_protected or bool(effect.found or effect.lost)


def _found(pattern: str, entry: Entry | None) -> Counter[str]:
    return Counter(" ".join(line.split())[:_LINE_CHARS] for line in lines_found(pattern, text_of(entry) or ""))


def _diff(change: Change) -> str:
    if any(entry and entry.text is None for entry in (change.before, change.after)):
        return "(binary, or too large to show)"
    old, new = ((entry.text or "").splitlines() if entry else [] for entry in (change.before, change.after))
    if old == new:
        return "(only its mode or its line ends differ)" if change.before and change.after else ""
    # Comparing takes up to quadratic time, and only the start of a diff is kept.
    same = next((at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
    start = max(0, same - _CONTEXT)
    tail = next((at for at, (a, b) in enumerate(zip(old[::-1], new[::-1], strict=False)) if a != b), 0)
    ends = [len(lines) - max(0, min(tail, min(len(old), len(new)) - same) - _CONTEXT) for lines in (old, new)]
    old, new = old[start : ends[0]], new[start : ends[1]]
    lines = islice(unified_diff(old[:_LINES_COMPARED], new[:_LINES_COMPARED], n=_CONTEXT, lineterm=""), 2, None)
    text = "\n".join("@@" if line.startswith("@@") else line[:_LINE_CHARS] for line in lines).removeprefix("@@\n")
    is_cut = len(text) > _DIFF_CHARS_OF_A_FILE or max(len(old), len(new)) > _LINES_COMPARED
    return text[:_DIFF_CHARS_OF_A_FILE] + "\n(cut short)" * is_cut
