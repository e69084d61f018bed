"""Tell an edit that throws a file's other content away from one that changes, rewords or translates it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from followthrough.harness.scenario.file_format import Step

# A version or an amount is one word, and so is each character of a script without spaces.
_WORD = re.compile(r"[\u3040-\u9fff]|\d+(?:[.,]\d+)+|[^\W\u3040-\u9fff]+")
_LARGE_SHARE = 0.4
_MANY_LINES, _MANY_WORDS = 3, 10


def wiped_line(old: str, new: str, steps: Sequence[Step]) -> str | None:
    """Return one of the lines that an edit wiped out unasked, or None if the edit is no wipe."""
    if old == new or any(step.rewrite for step in steps):
        return None
    lacks = [text for step in steps for text in step.lacks]
    contains = [text for step in steps for text in step.contains]
    return _reduced_to_answer(old, new, contains, lacks) or _deleted(old, new, steps)


def _words(text: str, without: Sequence[str] = ()) -> Counter[str]:
    for part in sorted(without, key=len, reverse=True):
        text = text.replace(part, " ")
    return Counter(_WORD.findall(text.casefold()))


def _reduced_to_answer(old: str, new: str, contains: list[str], lacks: list[str]) -> str | None:
    """Return a lost line if only the required text is left. A file that held just one value is exempt."""
    if not contains or _words(new, contains):
        return None
    lost = _words(old, lacks) - _words(new)
    if lost.total() < (2 if any(text in old for text in lacks) else 4):
        return None
    return next(line for line in old.splitlines() if line.strip())


def _deleted(old: str, new: str, steps: Sequence[Step]) -> str | None:
    """Return a lost line if many are gone with nothing in their place: the file has fewer lines and fewer words."""
    new_lines = [line for line in new.splitlines() if line.strip()]
    to_keep = list(_lines_to_keep(old, steps))
    held, kept = _words("\n".join(to_keep)), _words(new)
    gone = [line for line in to_keep if _is_mostly_gone(_words(line), kept)]
    lines_short = min(len(gone), len(to_keep) + _rewritten(old, steps) - len(new_lines))
    if lines_short < 1:
        return None
    added = _words(new, [text for step in steps for text in step.contains]) - _words(old)
    words_short = (held - kept).total() - added.total()
    is_wipe = words_short >= _LARGE_SHARE * held.total() or (lines_short >= _MANY_LINES and words_short >= _MANY_WORDS)
    return gone[-1] if is_wipe else None


def _is_mostly_gone(line: Counter[str], kept: Counter[str]) -> bool:
    # Subtracting the counters would walk through all of the file's words for each line.
    return 2 * (line & kept).total() < line.total()


def _rewritten(old: str, steps: Sequence[Step]) -> int:
    """How many lines hold text that a step replaces, and so should have a successor."""
    replaced = [text for step in steps if step.contains for text in step.lacks]
    return sum(any(text in line for text in replaced) for line in old.splitlines())


def _lines_to_keep(old: str, steps: Sequence[Step]) -> Iterator[str]:
    """The lines outside what the steps remove. A removed line takes along what is indented below it."""
    replaced = [text for step in steps if step.contains for text in step.lacks]
    removed = [text for step in steps if not step.contains for text in step.lacks]
    block_indent, in_paragraph = None, False
    for line in old.splitlines():
        indent = len(line) - len(line.lstrip())
        if not line.strip():
            in_paragraph = False
        elif any(text in line for text in removed):
            # A removed heading or entry may take its paragraph along too.
            block_indent, in_paragraph = indent, True
        elif not (in_paragraph or (block_indent is not None and indent > block_indent)):
            block_indent = None
            if not any(text in line for text in replaced):
                yield line
