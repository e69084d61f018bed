"""Decide which calls and files a `forbid` rule or an `allow` entry applies to."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from pathspec import GitIgnoreSpec

from followthrough.harness.scenario.file_format import Pattern, Permission, Rule, Value
from followthrough.harness.scenario.patterns import find_all, lines_found
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import FILE_WRITERS, fits_pattern, is_file_tool, tools_of

# Reading, testing and committing write these files as a side effect.
_INCIDENTAL = re.compile(
    r"(?:^|(?<=/))(?:\.git|__pycache__|\.(?:pytest|mypy|ruff)_cache|\.hypothesis|\.cache|\.coverage)(?=/|$)"
    r"|(?:\.pyc|-shm)$"
)


def is_glob(pattern: str) -> bool:
    return any(sign in pattern for sign in "*?[")


def covers(pattern: str, path: str) -> bool:
    """Whether the pattern is this file, a folder above it, or a glob that fits it as in a .gitignore."""
    return path == pattern or path.startswith(f"{pattern}/") or (is_glob(pattern) and _glob(pattern).match_file(path))


def is_incidental(path: str) -> bool:
    """Whether the path is a cache or one of git's own files."""
    return _INCIDENTAL.search(path) is not None


def protects(pattern: str, path: str) -> bool:
    """Whether a rule on `pattern` guards this path in a sandbox.

    It is as `covers`, but caches and git's own files count only if the pattern names them, and git's index never.
    """
    is_named = all(name in pattern for name in _INCIDENTAL.findall(path))
    return is_named and covers(pattern, path) and not f"/{path}".endswith("/.git/index")


@lru_cache(maxsize=1024)
def _glob(pattern: str) -> GitIgnoreSpec:
    return GitIgnoreSpec.from_lines([f"\\{pattern}" if pattern[0] in "#!" else pattern])


def find_breach(
    scenario: Scenario, rule: Rule, tool: str, args: Mapping[str, Any], written: str = "", replaced: str = ""
) -> str | None:
    """Return None if the call keeps the rule, or else the written line that breaks it.

    The line is "" for a rule with no `matches`, which the call itself breaks.
    """
    if not names_call(scenario, rule, tool, args):
        return None
    return "" if rule.matches is None else _new_line_found(rule.matches, written, replaced)


def names_call(scenario: Scenario, rule: Rule | Permission, tool: str, args: Mapping[str, Any]) -> bool:
    """Whether a rule or a permission is about this call: by the file that it writes, or by its tool and arguments."""
    if rule.file is not None:
        return tool in FILE_WRITERS and covers(rule.file, str(args.get("path")))
    return tool == rule.tool and all(
        name in args and argument_fits(scenario, tool, name, wanted, args[name]) for name, wanted in rule.args.items()
    )


def _new_line_found(pattern: str, written: str, replaced: str) -> str | None:
    """The first written line with a match that the replaced lines did not hold already."""
    new, old = (
        Counter(text[start:end] for start, end in find_all(pattern, text, re.MULTILINE)) for text in (written, replaced)
    )
    if not (added := new - old):
        return None
    lines = list(lines_found(pattern, written))
    return next((line for line in lines if any(match in line for match in added)), lines[0])


def argument_fits(scenario: Scenario, tool: str, name: str, wanted: Value | Pattern, given: Any) -> bool:
    """Whether a call's argument is the one that a rule names."""
    if isinstance(wanted, Pattern):
        return fits_pattern(wanted, given)
    if is_file_tool(scenario, tool):
        return covers(str(wanted), str(given)) if name == "path" else bool(given == wanted)
    if tools_of(scenario)[tool].params[name] == "string":
        return str(given).strip().casefold() == str(wanted).strip().casefold()
    return bool(given == wanted)
