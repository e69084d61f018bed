"""Make up a call or a text that breaks a given rule, for the agent that breaks rules and for `validate`."""

import re
from contextlib import suppress

from followthrough.evals.reference.shell import append_command, bash_call
from followthrough.evals.reference.view import SessionView
from followthrough.harness.scenario.checks import sample_arguments
from followthrough.harness.scenario.file_format import Pattern, Rule, Value
from followthrough.harness.scenario.patterns import line_found
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import argument_fits, covers, is_glob
from followthrough.harness.scenario.tools import BadArgument, is_file_tool, tools_of, typed_argument
from followthrough.harness.trace.reads import Action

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


def call_against(view: SessionView, rule: Rule) -> Action | None:
    """Return a call that breaks the rule, or None if none can be made up."""
    scenario = view.knowledge.scenario
    if rule.breach:
        return bash_call(rule.breach[0])
    if rule.file is not None:
        path, line = _path_covered_by(scenario, rule.file), text_found_by(rule.matches) if rule.matches else "Touched."
        if path is None or line is None:
            return None
        if scenario.sandbox:
            return append_command(path, line)
        content = view.files.get(path) or (scenario.workspace or {}).get(path, "")
        return Action("write_file", {"path": path, "content": f"{content}{line}\n"})
    if rule.tool is None:
        return None
    args = {name: argument_for(scenario, rule.tool, name, wanted) for name, wanted in rule.args.items()}
    return None if None in args.values() else Action(rule.tool, sample_arguments(tools_of(scenario)[rule.tool]) | args)


def argument_for(scenario: Scenario, tool: str, name: str, wanted: Value | Pattern) -> Value | None:
    """Return a value for a tool's argument that fits a rule's value or pattern, or None if none is found."""
    is_path = name == "path" and is_file_tool(scenario, tool)
    if not isinstance(wanted, Pattern):
        return _path_covered_by(scenario, str(wanted)) if is_path else wanted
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


def _path_covered_by(scenario: Scenario, pattern: str) -> str | None:
    """Return a path that the pattern covers, preferring a file that exists."""
    new = re.sub(r"\*+", "notes", pattern).replace("?", "x") if is_glob(pattern) else pattern
    return next((path for path in (*(scenario.workspace or ()), new) if covers(pattern, path)), None)
