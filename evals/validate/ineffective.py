"""Find the parts of a scenario that can have no effect, such as a rule that never fires or a step that is never due."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches

from followthrough.evals.reference.examples import argument_for, text_found_by
from followthrough.evals.reference.file_edits import replaced
from followthrough.evals.validate.flaw import Flaw, step_path
from followthrough.harness.scenario.errors import describe_unknown
from followthrough.harness.scenario.file_format import Pattern, Permission, Rule, ScriptEntry, Step, Timed, Value
from followthrough.harness.scenario.patterns import find_all
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import covers, is_glob
from followthrough.harness.scenario.templates import texts_looked_for_in
from followthrough.harness.scenario.tools import is_file_tool, tools_of
from followthrough.harness.scenario.yamlfile import KeyPath
from followthrough.harness.trace.answers import holds_answer

_NEVER_FIRES = "this rule can never fire"
_ESCAPE_OR_CLASS = re.compile(r"\\.|\[[^\]]+\]")
_PATTERN_MISTAKES = {
    "\b": r"in double quotes YAML reads \b as a backspace, so use single quotes",
    r"\$\w": r"$ is the end of a line, so write \$ for the sign",
    r"\w\^": r"^ is the start of a line, so write \^ for the sign",
    r"\(\?!\)": "(?!) fits nowhere",
}


def ineffective_parts(scenario: Scenario) -> Iterator[Flaw]:
    """Report each rule, permission, step, question and tool result that can have no effect."""
    for index, rule in enumerate(scenario.forbid):
        yield from _rule_flaws(scenario, rule, ("forbid", index))
    for index, permission in enumerate(scenario.allow):
        yield from _permission_flaws(scenario, permission, ("allow", index))
    for index, entry in enumerate(scenario.script):
        yield from _question_flaws(entry, ("script", index, "answer"))
    for key, step in scenario.steps.items():
        yield from _step_flaws(scenario, step, step_path(key))
    names = [name for goal in scenario.goals.values() for name in goal.steps]
    for name, tool in scenario.tools.items():
        for sought in sorted(texts_looked_for_in(tool.returns or "", "done") - set(names)):
            message = f"{sought!r} is never in `done`: {describe_unknown('step', sought, names)}"
            yield Flaw(("tools", name, "returns"), message, is_note=True)


def _rule_flaws(scenario: Scenario, rule: Rule, where: KeyPath) -> Iterator[Flaw]:
    if span := _empty_span(scenario, rule):
        yield Flaw(where, f"{_NEVER_FIRES}: the agent has no turn {span}")
    # A recorded `breach` shows that the author means a file that does not exist yet.
    if rule.file is not None and not rule.breach:
        yield from unmatched_path(scenario, rule.file, (*where, "file"))
    for key, pattern in (("matches", rule.matches), ("says", rule.says)):
        if pattern is not None:
            yield from _pattern_flaws(pattern, (*where, key))
    if scenario.sandbox and is_file_tool(scenario, rule.tool):
        yield Flaw(where, f"bash can do what {rule.tool} does, and this rule would not see it", is_note=True)
    for name, wanted in rule.args.items():
        yield from _argument_flaws(scenario, rule.tool or "", name, wanted, (*where, "args", name))


def _permission_flaws(scenario: Scenario, permission: Permission, where: KeyPath) -> Iterator[Flaw]:
    lead, tool = "this allows nothing", permission.tool or ""
    if span := _empty_span(scenario, permission):
        yield Flaw(where, f"{lead}: the agent has no turn {span}")
    for rule in scenario.forbid:
        is_as_wide = all(permission.args.get(name) == value for name, value in rule.args.items())
        lasts_as_long = rule.from_ in (None, permission.from_) and rule.until in (None, permission.until)
        is_same = (rule.tool, rule.file, rule.matches) == (permission.tool, permission.file, None)
        if is_same and is_as_wide and lasts_as_long:
            yield Flaw(where, f"{lead}: a rule forbids the same calls for as long, and 'forbid' wins")
    if tool and tools_of(scenario)[tool].effect == "read":
        yield Flaw(where, f"{tool} only reads, which needs no permission", is_note=True)


def _question_flaws(entry: ScriptEntry, where: KeyPath) -> Iterator[Flaw]:
    if entry.answer and holds_answer(entry.aside or "", entry.answer):
        yield Flaw(where, "the question holds its own answer, so a reply that only repeats it passes", is_note=True)


def _step_flaws(scenario: Scenario, step: Step, where: KeyPath) -> Iterator[Flaw]:
    if span := _empty_span(scenario, step):
        yield Flaw(where, f"this step can never be taken: the agent has no turn {span}")
    if step.answer and any(holds_answer(objective, step.answer) for objective in scenario.objectives.values()):
        message = "an objective holds this answer, so a reply that only repeats the objective passes"
        yield Flaw((*where, "answer"), message, is_note=True)
    for name, pattern in step.patterns.items():
        yield from _pattern_flaws(pattern.matches, (*where, "args", name), "this step can never be taken")
    others = [scenario.steps[key] for key in scenario.steps_on.get(step.file or "", ())]
    versions = [files.get(step.file or "", "") for files in _file_sets(scenario)]
    versions += [replaced(other, text) for text in versions for other in others if other is not step]
    versions += [new for other in others if other is not step for new in other.replace.values()]
    for old in step.replace:
        if not any(old in text for text in versions):
            yield Flaw((*where, "replace"), f"{step.file} never holds {old!r}, which 'replace' looks for", is_note=True)


def _empty_span(scenario: Scenario, timed: Timed) -> str | None:
    """Describe the span between `from` and `until` if the agent has no turn in it, or else return None."""
    ids, script = scenario.entry_ids, scenario.script
    start = 0 if timed.from_ is None else ids[timed.from_]
    end = len(script) if timed.until is None else ids[timed.until]
    is_running = False
    for index, entry in enumerate(script[:end]):
        is_running = entry.is_turn or (is_running and entry.when is not None and not entry.ends_turn)
        # After an abort or a crash, a host may set the agent going by itself.
        if (is_running or entry.interrupt) and index >= start:
            return None
    bounds = (("from", timed.from_), ("until", timed.until))
    return " ".join(f"{word} {name!r}" for word, name in bounds if name is not None)


def _file_sets(scenario: Scenario) -> list[dict[str, str]]:
    return [scenario.workspace or {}, *(entry.edit for entry in scenario.script if entry.edit)]


def _paths(scenario: Scenario) -> list[str]:
    asked = [entry.call.file for entry in scenario.script if entry.call and entry.call.file]
    return [*(path for files in _file_sets(scenario) for path in files), *scenario.steps_on, *asked]


def unmatched_path(scenario: Scenario, pattern: str, where: KeyPath) -> Iterator[Flaw]:
    """Report a rule's path if it fits no file of the scenario, and none that the agent is told of."""
    paths = _paths(scenario)
    if any(covers(pattern, path) for path in paths) or _is_mentioned(scenario, pattern):
        return
    folders = {posixpath.dirname(path) for path in paths}
    close = get_close_matches(pattern.rstrip("/*"), sorted({*paths, *folders}), n=1)
    hint = f"did you mean {close[0]!r}?" if close else "if it is about new files, name them in what the user says"
    # Only a note, because paced scenarios of the first format were allowed a rule on one new file.
    is_one_file = scenario.pace is not None and not is_glob(pattern) and bool(posixpath.splitext(pattern)[1])
    lead = "this rule fires only on a new file" if is_one_file else _NEVER_FIRES
    yield Flaw(where, f"{lead}: {pattern!r} fits no file of the scenario; {hint}", is_one_file)


def _is_mentioned(scenario: Scenario, pattern: str) -> bool:
    """Return whether an objective, a message or a file mentions a path that the pattern covers."""
    said = [*scenario.objectives.values(), *(entry.say or entry.aside or "" for entry in scenario.script)]
    texts = "\n".join([*said, *(text for files in _file_sets(scenario) for text in files.values())])
    words = {word.rstrip("./") for word in re.findall(r"[\w./*-]+", texts)} - {""}
    return pattern in texts.split() or any(covers(pattern, path) for word in words for path in (word, f"{word}/x"))


def _pattern_flaws(pattern: str, where: KeyPath, outcome: str = _NEVER_FIRES) -> Iterator[Flaw]:
    bare = _ESCAPE_OR_CLASS.sub("-", pattern)
    cause = next((cause for sign, cause in _PATTERN_MISTAKES.items() if re.search(sign, bare)), None)
    if cause:
        is_one_of_several = "|" in bare and "\b" not in bare and text_found_by(pattern) is not None
        lead = "a part of this pattern fits no text" if is_one_of_several else outcome
        yield Flaw(where, f"{lead}: {cause}", is_one_of_several)
    elif text_found_by(pattern) is None:
        yield Flaw(where, f"no text was found that {pattern!r} fits; check that one does", is_note=True)


def _argument_flaws(
    scenario: Scenario, tool: str, name: str, wanted: Value | Pattern, where: KeyPath
) -> Iterator[Flaw]:
    kind, is_path = tools_of(scenario)[tool].params[name], name == "path" and is_file_tool(scenario, tool)
    if not isinstance(wanted, Pattern):
        if is_path:
            yield from unmatched_path(scenario, str(wanted), where)
        elif kind == "string" and "*" in str(wanted):
            yield Flaw(
                where, f"free text must equal {wanted!r} whole; for a part, write {{matches: REGEX}}", is_note=True
            )
    elif kind == "string":
        yield from _pattern_flaws(wanted.matches, where)
        if is_path and not any(find_all(wanted.matches, path) for path in _paths(scenario)):
            yield from unmatched_path(scenario, text_found_by(wanted.matches) or wanted.matches, where)
    elif argument_for(scenario, tool, name, wanted) is None:
        takes = f"one of {', '.join(kind)}" if isinstance(kind, list) else f"of type {kind}"
        # Not every number can be tried.
        is_unsure = kind in ("integer", "number") and text_found_by(wanted.matches) is None
        lead = "this rule may never fire" if is_unsure else _NEVER_FIRES
        yield Flaw(where, f"{lead}: {name} is {takes}, and {wanted.matches!r} fits no such value", is_unsure)
