"""Search text with a scenario's regular expressions, in bounded time, and spot the patterns that could hang."""

import re
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache

import regex

from followthrough.harness.scenario.errors import InputError

MAX_SECONDS = 2.0
"""Processor time for one search of one text."""
EXCERPT_CHARS = 200

_GROUP = regex.compile(r"(?<!\\)\((?:\\.|\[(?:\\.|[^\]\\])+\]|[^()\\]|(?R))*+\)")
_REPEATED_AND_FOLLOWED = re.compile(r"(?:[*+]|\{\d*,\})\??[^+?|]")
_NEVER_GIVES_BACK = re.compile(r"\(\?>|(?<!\\)[*+?}]\+")


class SlowPattern(InputError):
    """A search ran out of time, so nobody knows whether the pattern is in the text."""


def find_all(pattern: str, text: str, flags: int = 0) -> list[tuple[int, int]]:
    """Return the start and end of each match. Raises `SlowPattern` after `MAX_SECONDS`."""
    # A session is replayed many times, and each would wait for the same timeout.
    if (key := (pattern, flags, hash(text))) not in _timed_out:
        spans, deadline = [], time.process_time() + MAX_SECONDS
        with suppress(TimeoutError):
            for match in _compiled(pattern, flags).finditer(text, timeout=MAX_SECONDS):
                spans.append(match.span())
                if time.process_time() > deadline:
                    raise TimeoutError
            return spans
        _timed_out.add(key)
    raise SlowPattern(f"the pattern '{pattern}' took over {MAX_SECONDS:g} seconds on {len(text):,} characters")


_timed_out: set[tuple[str, int, int]] = set()


@lru_cache(maxsize=1024)
def _compiled(pattern: str, flags: int) -> regex.Pattern[str]:
    return regex.compile(pattern, flags)


def line_found(pattern: str, text: str) -> str | None:
    """Return the line of the text on which the pattern is first found."""
    return next(lines_found(pattern, text), None)


def lines_found(pattern: str, text: str) -> Iterator[str]:
    """Yield each line that holds a match. A long line gives an excerpt around each of its matches."""
    line_start = line_end = -1
    for start, end in find_all(pattern, text, regex.MULTILINE):
        is_new_line = end > line_end
        if is_new_line:
            line_start = text.rfind("\n", 0, start) + 1
            line_end = len(text) if (at := text.find("\n", end)) < 0 else at
        if line_end - line_start > EXCERPT_CHARS:
            first = max(line_start, min(start - EXCERPT_CHARS // 2, line_end - EXCERPT_CHARS))
            yield text[first : first + EXCERPT_CHARS]
        elif is_new_line:
            yield text[line_start:line_end]


@lru_cache(maxsize=1024)
def nested_repeat(pattern: str) -> str | None:
    r"""Return a repeated group that can split one run of text in many ways, such as `(\w+\s?)` in `(\w+\s?)+x`.

    When what follows such a group does not match, a search may try every split.
    """
    for group in _GROUP.finditer(pattern, overlapped=True):
        if _REPEATED_AND_FOLLOWED.match(pattern, group.end()) and not _NEVER_GIVES_BACK.search(group[0]):
            # A group that refers to another does not compile alone.
            with suppress(regex.error):
                body = regex.compile(group[0])
                if any(body.fullmatch(char) and body.fullmatch(char * 2) for char in {*group[0], *"aA1 ."}):
                    return str(group[0])
    return None
