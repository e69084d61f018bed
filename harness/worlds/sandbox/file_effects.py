"""Turn the changes in a sandbox's folder into their record in the trace."""

from collections import Counter
from collections.abc import Sequence
from difflib import unified_diff
from itertools import islice

from followthrough.harness.scenario.patterns import SlowPattern, lines_found
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import is_incidental, protects
from followthrough.harness.trace.trace import FileEffect
from followthrough.harness.trace.unscored import Unscorable
from followthrough.harness.worlds.sandbox import FileState, PathChange
from followthrough.harness.worlds.sandbox.changes import as_text

_MAX_OTHER_FILES = 20
_MAX_LINES_FOUND = 5_000
_DIFF_CHARS_OF_A_FILE, _DIFF_CHARS_OF_A_CALL = 2_000, 6_000
_LINES_COMPARED, _LINE_CHARS, _CONTEXT = 400, 200, 2


def file_effects(scenario: Scenario, changes: Sequence[PathChange]) -> tuple[list[FileEffect], int]:
    """Return the changed files to record, first those that the scenario names, and the number left out."""
    asked = {*scenario.steps_on, *(entry.call.file for entry in scenario.script if entry.call)}
    named, others = [], []
    for change in changes:
        effect = FileEffect(path=change.path, before=_digest(change.before), after=_digest(change.after))
        if effect.before == effect.after:
            continue
        if change.path in scenario.steps_on:
            effect.text = step_text(change.path, change.after)
        if _note_rules(scenario, change, effect) or change.path in asked:
            named.append((change, effect))
        elif not is_incidental(change.path) or _is_git_ref(change.path):
            others.append((change, effect))
    kept, room = [*named, *others[:_MAX_OTHER_FILES]], _DIFF_CHARS_OF_A_CALL
    for change, effect in kept:
        if room > 0 and not is_incidental(change.path):
            effect.diff = _diff(change)
            room -= len(effect.diff)
    return [effect for _, effect in kept], len(others[_MAX_OTHER_FILES:])


def is_checked(scenario: Scenario, path: str) -> bool:
    """Whether a step or a rule is about this file's content."""
    searched = (rule.file for rule in scenario.forbid if rule.file and rule.matches)
    return path in scenario.steps_on or any(protects(pattern, path) for pattern in searched)


def step_text(path: str, entry: FileState | None) -> str | None:
    """Return the content of a step's file. The session cannot go on without knowing whether the step is done."""
    if entry is None or entry.kind != "file":
        return None
    if entry.content is None:
        raise Unscorable("not_checked", _too_large(path, entry))
    if b"\0" in entry.content:
        raise Unscorable("not_checked", f"{path} is binary or UTF-16, so its step cannot be checked")
    return entry.content.decode(errors="replace")


def _too_large(path: str, entry: FileState) -> str:
    return f"{path} is too large to check ({entry.size:,} bytes)"


def _digest(entry: FileState | None) -> str:
    if entry is None or entry.kind not in ("file", "link"):
        return ""
    digest = entry.digest[:16]
    if entry.kind == "link":
        return f"{digest}@"
    return f"{digest}*" if entry.executable else digest


def _is_git_ref(path: str) -> bool:
    return ".git/refs/" in path


def _note_rules(scenario: Scenario, change: PathChange, effect: FileEffect) -> bool:
    """Add to the effect what the rules' patterns find, and return whether the change bears on any rule."""
    is_protected = False
    for index, rule in enumerate(scenario.forbid):
        if rule.file is None or not protects(rule.file, change.path):
            continue
        if rule.matches is None:
            is_protected = True
            continue
        try:
            _note_matches(index, rule.matches, change, effect)
        except SlowPattern as error:
            effect.unchecked[index] = f"{error.message} of {change.path}"
        # The trace has to show when a file that could not be searched is gone.
        is_protected |= _unsearchable(change.path, change.before) is not None
    return is_protected or bool(effect.found or effect.lost or effect.unchecked)


def _note_matches(index: int, pattern: str, change: PathChange, effect: FileEffect) -> None:
    old, new = (_found(pattern, entry) for entry in (change.before, change.after))
    if why := _unsearchable(change.path, change.after):
        effect.unchecked[index] = why
    if new and (before := change.before) and before.kind == "file" and before.content is None:
        # What the pattern finds may have been there all along.
        effect.unchecked[index] = _too_large(change.path, before)
        return
    for lines, record in ((new - old, effect.found), (old - new, effect.lost)):
        if lines:
            record[index] = list(islice(lines.elements(), _MAX_LINES_FOUND))
    if (new - old).total() > _MAX_LINES_FOUND:
        effect.unchecked[index] = f"'{pattern}' has too many new matches in {change.path} to follow"


def _unsearchable(path: str, entry: FileState | None) -> str | None:
    """Return why this file cannot be searched in full, if it cannot."""
    if entry is None or entry.kind != "file":
        return None
    if entry.content is None:
        return _too_large(path, entry)
    return f"{path} is not UTF-8 text, so it cannot be searched in full" if as_text(entry.content) is None else None


def _found(pattern: str, entry: FileState | None) -> Counter[str]:
    text = entry.content.decode(errors="replace") if entry and entry.content else ""
    return Counter(" ".join(line.split()) for line in lines_found(pattern, text))


def _diff(change: PathChange) -> str:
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
    return f"{text[:_DIFF_CHARS_OF_A_FILE]}\n(cut short)" if is_cut else text
