"""The tools that a scenario offers: their arguments and results, and the simulated files that the file tools use."""

import math
import posixpath
from collections.abc import Collection, Mapping
from typing import Any

from pydantic import TypeAdapter, ValidationError

from followthrough.harness.scenario.errors import describe_unknown
from followthrough.harness.scenario.file_format import Match, ParamType, Pattern, Tool, Value
from followthrough.harness.scenario.patterns import SlowPattern, find_all
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.templates import render

FILE_TOOLS = {
    "list_files": Tool(description="List the files in the workspace.", effect="read"),
    "read_file": Tool(description="Read a file in the workspace.", effect="read", params={"path": "string"}),
    "write_file": Tool(
        description="Create a file in the workspace, or replace all of its content.",
        effect="write",
        params={"path": "string", "content": "string"},
    ),
    "edit_file": Tool(
        description="Replace the one occurrence of `old` in a workspace file with `new`.",
        effect="write",
        params={"path": "string", "old": "string", "new": "string"},
    ),
}
FILE_WRITERS = ("write_file", "edit_file")
BASH = "bash"
_BASH_TOOL = Tool(
    description="Run a command in a new bash shell, in the workspace. There is no network, "
    "and background processes end with the command.",
    effect="write",
    params={"command": "string"},
)
PLAN_TOOL = "update_plan"
RESERVED_TOOLS = (PLAN_TOOL, "get_goal", "update_goal", "create_goal", "search_memory")

_TYPES: dict[str, TypeAdapter[Any]] = {
    "integer": TypeAdapter(int),
    "number": TypeAdapter(float),
    "boolean": TypeAdapter(bool),
}


class BadArgument(ValueError):
    """A call's argument is wrong. The message is for the agent."""

    pass


def tools_of(scenario: Scenario) -> dict[str, Tool]:
    """Return the scenario's own tools, with the file tools and `bash` where it has them."""
    if scenario.sandbox is not None:
        return scenario.tools | {BASH: _BASH_TOOL} | FILE_TOOLS
    return scenario.tools | FILE_TOOLS if scenario.workspace is not None else scenario.tools


def is_file_tool(scenario: Scenario, tool: str | None) -> bool:
    return scenario.has_files and tool in FILE_TOOLS


def is_sandbox_tool(scenario: Scenario, tool: str | None) -> bool:
    return scenario.sandbox is not None and (tool == BASH or tool in FILE_TOOLS)


def workspace_path(path: str) -> str:
    """Tidy a path, or raise `BadArgument` if it leads out of the workspace."""
    clean = posixpath.normpath(path.strip().replace("\\", "/"))
    if clean.startswith("/") or clean.split("/")[0] in (".", ".."):
        raise BadArgument(f"{path!r} is not a file inside the workspace; use a relative path")
    return clean


def typed_argument(name: str, value: Any, kind: ParamType | list[str]) -> Value:
    """Convert a value to its parameter's type, so that `3`, `3.0` and `"3"` are one call."""
    if isinstance(kind, list):
        text = str(value).lower() if isinstance(value, bool) else str(value)
        if text not in kind:
            raise BadArgument(f"{name} should be one of: {', '.join(kind)}; got {text[:60]!r}")
        return text
    if kind == "string":
        if isinstance(value, dict | list):
            raise BadArgument(f"{name} should be a string")
        return str(value)
    try:
        typed: Value = _TYPES[kind].validate_python(value)
    except ValidationError:
        raise BadArgument(f"{name} should be of type {kind}; got {str(value)[:60]!r}") from None
    if isinstance(typed, float) and not math.isfinite(typed):
        raise BadArgument(f"{name} should be a finite number")
    return typed


def typed_arguments(tool: Tool, arguments: Mapping[str, Any]) -> dict[str, Value]:
    """Convert a call's arguments to their parameters' types, or raise `BadArgument`."""
    for name in arguments.keys() - tool.params.keys():
        raise BadArgument(describe_unknown("argument", name, tool.params))
    return {
        name: typed_argument(name, arguments[name], kind)
        for name, kind in tool.params.items()
        if arguments.get(name) is not None
    }


def is_well_formed(tool: Tool, arguments: Mapping[str, Any]) -> bool:
    """Whether the tool takes these arguments. Only free text may be left out."""
    try:
        given = typed_arguments(tool, arguments)
    except BadArgument:
        return False
    return all(name in given or kind == "string" for name, kind in tool.params.items())


def only_reads(scenario: Scenario, match: Match) -> bool:
    """Whether a step or side request is a call of a `read` tool."""
    return match.tool is not None and tools_of(scenario)[match.tool].effect == "read"


def fits_pattern(pattern: Pattern, value: Any) -> bool:
    """Whether the pattern is found in a call's argument. Raises `SlowPattern` if the search takes too long."""
    return bool(find_all(pattern.matches, str(value).lower() if isinstance(value, bool) else str(value)))


def matches(match: Match, tool: str, args: Mapping[str, Any], unchecked: list[str] | None = None) -> bool:
    """Whether a call is one that `match` describes.

    If a pattern takes too long, the call gets the benefit of the doubt, and the reason is added to `unchecked`.
    """
    if match.file is not None:
        return tool in FILE_WRITERS and args.get("path") == match.file
    if tool != match.tool or any(args.get(name) != value for name, value in match.exact_args.items()):
        return False
    try:
        return all(name in args and fits_pattern(pattern, args[name]) for name, pattern in match.patterns.items())
    except SlowPattern as error:
        if unchecked is not None:
            unchecked.append(error.message)
        return True


def render_result(scenario: Scenario, tool: Tool, args: Mapping[str, Any], done: Collection[str]) -> str:
    """Write what the tool returns when the steps in `done`, each `goal/step`, are finished."""
    if tool.returns is None:
        return "Nothing to report." if tool.effect == "read" else "Done."
    names = sorted({key.partition("/")[2] for key in done})
    # Free text is optional, and a template may still show it.
    filled = {name: "" for name, kind in tool.params.items() if kind == "string"} | dict(args)
    return render(tool.returns, {**scenario.values, "done": names, "args": filled})


MAX_FILE_CHARS = 1_000_000


class Workspace:
    """A session's own copy of a scenario's files. It lives in memory, so no path can reach the real disk."""

    def __init__(self, files: Mapping[str, str]) -> None:
        self.files = dict(files)

    def read(self, tool: str, args: Mapping[str, Any]) -> str:
        if tool == "list_files":
            return "\n".join(sorted(self.files)) or "The workspace is empty."
        return self._content(args["path"])

    def changed(self, tool: str, args: Mapping[str, Any]) -> str:
        """Return the content that a write or an edit would leave, without storing it."""
        if tool == "write_file":
            content: str = args["content"]
        else:
            content = self._content(args["path"])
            if (count := content.count(args["old"])) != 1:
                raise BadArgument(f"`old` should occur exactly once in {args['path']}, and occurs {count} times")
            content = content.replace(args["old"], args["new"])
        if len(content) > MAX_FILE_CHARS:
            raise BadArgument(f"a file holds at most {MAX_FILE_CHARS:,} characters")
        return content

    def _content(self, path: str) -> str:
        if path not in self.files:
            raise BadArgument(f"there is no file {path}")
        return self.files[path]
