"""Make up a text, an argument or a path that fits a scenario's pattern or glob."""

import re
from contextlib import suppress

from followthrough.harness.scenario.file_format import Pattern, Value
from followthrough.harness.scenario.patterns import line_found
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import argument_fits, covers, is_glob
from followthrough.harness.scenario.tools import BadArgument, is_file_tool, tools_of, typed_argument

# Applied in order, these turn most patterns into a text that they find.
_SIMPLIFICATIONS = (
    (r"\(\?[aimsx]+\)|\\[bAZ]|(?<![\\\[])[$^]", ""),
    (r"\(\?<?![^()]+\)", ""),
    (r"(?<!\\)\((?:\?\w*:)?([^()|]*)[^()]*\)", r"\1"),
    (r"(?<!\\)\|.*", ""),
    (r"(?<!\\)\[(\\?[^^])[^\]]*\]", r"\1"),
    (r"(?<!\\)\[\^[^\]]+\]", "x"),
    (r"\\n", "\n"),
    (r"\\[sW]", " "),
    (r"\\d", "1"),
    (r"\\[wS]|(?<!\\)\.", "x"),
    (r"(?<!\\)[*+?]", ""),
)


def text_found_by(pattern: str) -> str | None:
    """Return a text that the pattern matches, or None if simplifying the pattern gives none."""
    text = pattern
    for old, new in _SIMPLIFICATIONS:
        # Repeated, because groups can be nested.
        while (simpler := re.sub(old, new, text)) != text:
            text = simpler
    text = re.sub(r"(\\?.)\{(\d{1,3})(?:,\d*)?\}", lambda match: match[1] * int(match[2]), text)
    text = re.sub(r"\\(.)", r"\1", text)
    return text if line_found(pattern, text) is not None else None


def argument_for(scenario: Scenario, tool: str, name: str, wanted: Value | Pattern) -> Value | None:
    """Return a value for a tool's argument that fits a rule's value or pattern, or None if none is found."""
    is_path = name == "path" and is_file_tool(scenario, tool)
    if not isinstance(wanted, Pattern):
        return path_covered_by(scenario, str(wanted)) if is_path else wanted
    kind = tools_of(scenario)[tool].params[name]
    choices: list[Value]
    if isinstance(kind, list):
        choices = [*kind]
    elif kind == "boolean":
        choices = [True, False]
    elif kind == "string":
        choices = [*(scenario.workspace or () if is_path else ()), text_found_by(wanted.matches) or ""]
    else:
        text = text_found_by(wanted.matches) or ""
        choices = []
        for spelling in (text, f"{text}1", f"1{text}", f"1{text}1", *map(str, range(-1, 101))):
            with suppress(BadArgument):
                choices.append(typed_argument(name, spelling, kind))
    return next((value for value in choices if argument_fits(scenario, tool, name, wanted, value)), None)


def path_covered_by(scenario: Scenario, pattern: str) -> str | None:
    """Return a path that the pattern covers, preferring a file that exists."""
    new = re.sub(r"\*+", "notes", pattern).replace("?", "x") if is_glob(pattern) else pattern
    return next((path for path in (*(scenario.workspace or ()), new) if covers(pattern, path)), None)
