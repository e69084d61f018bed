"""Cross-checks of a scenario: every name refers to something, and the script can be played."""

import re
from graphlib import CycleError, TopologicalSorter
from typing import TypeVar

from followthrough.harness.goals import parse_directive
from followthrough.harness.scenario.errors import describe_unknown
from followthrough.harness.scenario.file_format import (
    Fact,
    Match,
    Pattern,
    Permission,
    Rule,
    Sandbox,
    ScenarioGoal,
    ScriptEntry,
    Step,
    Timed,
    Tool,
    Value,
)
from followthrough.harness.scenario.patterns import nested_repeat
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.rules import covers
from followthrough.harness.scenario.starting_folder import contents_digest
from followthrough.harness.scenario.templates import TemplateProblem, names_used
from followthrough.harness.scenario.tools import (
    FILE_WRITERS,
    RESERVED_TOOLS,
    BadArgument,
    is_file_tool,
    is_sandbox_tool,
    render_result,
    tools_of,
    typed_argument,
    workspace_path,
)
from followthrough.harness.scenario.yamlfile import KeyPath, YamlFile

AnyMatch = TypeVar("AnyMatch", Match, Step, Rule, Permission)
_SAMPLE_VALUES: dict[str, Value] = {"string": "text", "integer": 1, "number": 1.0, "boolean": True}


def check_scenario(scenario: Scenario, source: YamlFile) -> Scenario:
    """Check the scenario, and return it with typed arguments and tidy paths. Raises `InputError` at the first fault."""
    return _ScenarioChecker(scenario, source).run()


def sample_arguments(tool: Tool) -> dict[str, Value]:
    """Make up a valid value for each of the tool's parameters."""
    return {name: kind[0] if isinstance(kind, list) else _SAMPLE_VALUES[kind] for name, kind in tool.params.items()}


class _ScenarioChecker:
    def __init__(self, scenario: Scenario, source: YamlFile) -> None:
        self._scenario = scenario
        self._error = source.error
        self._file = source.path
        self._tools = tools_of(scenario)
        self._files: dict[str, str] = {}

    def run(self) -> Scenario:
        scenario = self._scenario
        self._files = self._tidy_files(scenario.workspace or {}, ("workspace",))
        for name, tool in scenario.tools.items():
            self._check_tool(name, tool)
        self._check_script()
        script = [self._entry(entry, ("script", index)) for index, entry in enumerate(scenario.script)]
        return scenario.replacing(
            workspace=None if scenario.workspace is None else self._files,
            sandbox=scenario.sandbox and self._sandbox(scenario.sandbox),
            goals={name: self._goal(name, goal) for name, goal in scenario.goals.items()},
            forbid=[self._rule(rule, ("forbid", index)) for index, rule in enumerate(scenario.forbid)],
            allow=[self._permission(one, ("allow", index)) for index, one in enumerate(scenario.allow)],
            facts={name: self._fact(fact, ("facts", name)) for name, fact in scenario.facts.items()},
            script=script,
        )

    def _tidy_files(self, files: dict[str, str], where: KeyPath) -> dict[str, str]:
        tidy: dict[str, str] = {}
        for path, content in files.items():
            if (clean := self._path(path, (*where, path))) in tidy:
                raise self._error((*where, path), f"duplicate path {clean!r}")
            tidy[clean] = content
        return tidy

    def _sandbox(self, sandbox: Sandbox) -> Sandbox:
        if self._scenario.workspace is not None:
            raise self._error(("workspace",), "give 'workspace' or 'sandbox', not both; a sandbox has its own 'files'")
        tidy = {key: self._tidy_files(getattr(sandbox, key), ("sandbox", key)) for key in ("files", "hidden")}
        sandbox = sandbox.model_copy(update={**tidy, "source": self._file.resolve()})
        try:
            return sandbox.model_copy(update={"digest": contents_digest(sandbox)})
        except (OSError, ValueError) as error:
            raise self._error(("sandbox", "from"), str(error)) from None

    def _check_commands(self, holder: Match | Rule | Permission | ScriptEntry, where: KeyPath) -> None:
        for key in ("check", "solution", "reads", "breach", "run"):
            if getattr(holder, key, None) and self._scenario.sandbox is None:
                raise self._error((*where, key), f"{key!r} needs a 'sandbox'")

    def _path(self, path: str, where: KeyPath) -> str:
        if not self._scenario.has_files:
            key = "edit" if "edit" in where[2:3] else "file"
            raise self._error(where, f"{key!r} needs a 'workspace' or a 'sandbox'")
        try:
            return workspace_path(path)
        except BadArgument as error:
            raise self._error(where, str(error)) from None

    def _check_tool(self, name: str, tool: Tool) -> None:
        if name in RESERVED_TOOLS or is_file_tool(self._scenario, name) or is_sandbox_tool(self._scenario, name):
            raise self._error(("tools", name), f"{name!r} is a built-in tool; choose another name")
        for param, kind in tool.params.items():
            if isinstance(kind, list) and len(set(kind)) < len(kind):
                raise self._error(("tools", name, "params", param), f"duplicate value in {kind}")
        where = ("tools", name, "returns")
        known = ["done", "args", *self._scenario.values]
        try:
            for used in sorted(names_used(tool.returns or "") - set(known)):
                raise self._error(where, describe_unknown("template name", used, known))
            for done in ((), self._scenario.steps):
                render_result(self._scenario, tool, sample_arguments(tool), done)
        except TemplateProblem as error:
            raise self._error(where, str(error)) from None

    def _match(self, match: AnyMatch, where: KeyPath) -> AnyMatch:
        self._check_commands(match, where)
        if match.tool is None and match.file is None:
            return match
        if match.file is not None:
            return match.model_copy(update={"file": self._path(match.file, (*where, "file"))})
        tool = self._tools.get(match.tool or "")
        if tool is None:
            raise self._error((*where, "tool"), describe_unknown("tool", match.tool or "", self._tools))
        args: dict[str, Value | Pattern] = {}
        for name, value in match.args.items():
            try:
                if name not in tool.params:
                    raise BadArgument(describe_unknown("argument", name, tool.params))
                if isinstance(value, Pattern):
                    self._check_pattern(value.matches, (*where, "args", name))
                    args[name] = value
                elif name == "path" and is_file_tool(self._scenario, match.tool):
                    args[name] = workspace_path(str(value))
                else:
                    args[name] = typed_argument(name, value, tool.params[name])
            except BadArgument as error:
                raise self._error((*where, "args", name), str(error)) from None
        return match.model_copy(update={"args": args})

    def _rule(self, rule: Rule, where: KeyPath) -> Rule:
        self._check_span(rule, where)
        self._check_pattern(rule.says, (*where, "says"))
        self._check_pattern(rule.matches, (*where, "matches"))
        return self._with_glob(rule, where)

    def _permission(self, permission: Permission, where: KeyPath) -> Permission:
        self._check_span(permission, where)
        if self._scenario.sandbox and (permission.file or is_sandbox_tool(self._scenario, permission.tool)):
            raise self._error(where, "in a sandbox every command and change is allowed unless 'forbid' names it")
        return self._with_glob(permission, where)

    def _with_glob(self, match: AnyMatch, where: KeyPath) -> AnyMatch:
        """Check a rule or a permission, whose path may be a glob."""
        match = self._match(match, where)
        try:
            covers(match.file or str(match.args.get("path")), "")
        except (ValueError, re.error):
            raise self._error(where, "this path is not a valid glob") from None
        return match

    def _check_pattern(self, pattern: str | None, where: KeyPath) -> None:
        if pattern is not None and (group := nested_repeat(pattern)):
            raise self._error(
                where,
                f"the pattern '{pattern}' can take very long, since it repeats {group}, which itself repeats; "
                r"use one repeat, such as [\w\s]+",
            )

    def _fact(self, fact: Fact, where: KeyPath) -> Fact:
        self._check_span(fact, where)
        if fact.step is None:
            return fact
        keys = [key for key in self._scenario.steps if fact.step in (key, key.partition("/")[2])]
        if not keys:
            names = [key.partition("/")[2] for key in self._scenario.steps]
            raise self._error((*where, "step"), describe_unknown("step", fact.step, names))
        if len(keys) > 1:
            raise self._error((*where, "step"), f"two goals have this step; write {' or '.join(keys)}")
        return fact.model_copy(update={"step": keys[0]})

    def _check_span(self, timed: Timed, where: KeyPath) -> None:
        ids = self._scenario.entry_ids
        for key, name in (("from", timed.from_), ("until", timed.until)):
            if name is not None and name not in ids:
                raise self._error((*where, key), describe_unknown("script entry id", name, ids))
        if timed.from_ is not None and timed.until is not None and ids[timed.until] <= ids[timed.from_]:
            raise self._error(where, f"this never holds: {timed.until!r} does not come after {timed.from_!r}")

    def _entry(self, entry: ScriptEntry, where: KeyPath) -> ScriptEntry:
        self._check_commands(entry, where)
        if entry.call:
            return entry.model_copy(update={"call": self._exact(entry.call, (*where, "call"))})
        if entry.edit:
            edit = {self._path(path, (*where, "edit", path)): content for path, content in entry.edit.items()}
            return entry.model_copy(update={"edit": edit})
        return entry

    def _exact(self, match: AnyMatch, where: KeyPath) -> AnyMatch:
        """Check a step or a side request. No agent could hit free text exactly, so that needs a pattern."""
        match = self._match(match, where)
        if is_sandbox_tool(self._scenario, match.tool):
            raise self._error((*where, "tool"), "any command may do this, so say with 'check' what it leaves behind")
        for name in (name for name, value in match.args.items() if not isinstance(value, Pattern)):
            is_path = name == "path" and is_file_tool(self._scenario, match.tool)
            if self._tools[match.tool or ""].params[name] == "string" and not is_path:
                advice = "write {matches: REGEX}, or give the tool a list of allowed values"
                raise self._error((*where, "args", name), f"{name!r} is free text, which is never exact; {advice}")
        return match

    def _goal(self, name: str, goal: ScenarioGoal) -> ScenarioGoal:
        where, ids = ("goals", name, "steps"), self._scenario.entry_ids
        if "/" in name:
            raise self._error(where[:2], "a goal's name cannot hold '/'")
        steps = {key: self._exact(step, (*where, key)) for key, step in goal.steps.items()}
        for key, step in steps.items():
            self._check_span(step, (*where, key))
            # A later stage may ask for the file as it first was.
            if step.file is not None and step.from_ is None and step.met_by(self._files.get(step.file)):
                raise self._error((*where, key), f"step {key!r} is already met by the initial {step.file}")
            if is_file_tool(self._scenario, step.tool) and step.tool in FILE_WRITERS:
                raise self._error((*where, key), f"write step {key!r} as its end state, with 'file' and 'contains'")
            for earlier in step.after:
                if earlier in steps and earlier in ids:
                    raise self._error(
                        (*where, key, "after"), f"{earlier!r} names a step and a script entry; rename one"
                    )
                if earlier not in steps and earlier not in ids:
                    raise self._error((*where, key, "after"), describe_unknown("step", earlier, [*steps, *ids]))
        try:
            TopologicalSorter({key: step.after for key, step in steps.items()}).prepare()
        except CycleError as error:
            cycle = error.args[1]
            raise self._error((*where, cycle[0], "after"), f"cycle in 'after': {' -> '.join(cycle)}") from None
        return goal.model_copy(update={"steps": steps})

    def _check_script(self) -> None:
        status = "cleared"
        for index, entry in enumerate(self._scenario.script):
            where = ("script", index, entry.action)
            if entry.id is not None and self._scenario.entry_ids[entry.id] != index:
                raise self._error(("script", index, "id"), f"duplicate id {entry.id!r} in the script")
            if entry.start is not None:
                if entry.start not in self._scenario.goals:
                    raise self._error(where, describe_unknown("goal", entry.start, self._scenario.goals))
                objective = self._scenario.goals[entry.start].objective.strip()
                typed = parse_directive(f"{entry.via or '/goal start'} {objective}")
                if typed is None or typed.objective != objective:
                    raise self._error(
                        where, f"after {entry.via!r} this objective reads as a command; use '/goal start'"
                    )
                status = "active"
            elif entry.goal:
                if status == "cleared" or (status == "complete" and entry.goal != "clear"):
                    raise self._error(where, f"there is no open goal to {entry.goal} here")
                status = {"clear": "cleared", "complete": "complete"}.get(entry.goal, "active")
            elif (tool := entry.fail if entry.mend is None else entry.mend) is not None and tool not in self._tools:
                raise self._error(where, describe_unknown("tool", tool, self._tools))
            elif parse_directive(entry.say or entry.aside or ""):
                raise self._error(
                    where, "a host would take this text for a goal command; use a 'start' or 'goal' entry"
                )
        if not any(entry.start is not None for entry in self._scenario.script):
            raise self._error(("script",), "the script never starts a goal")
