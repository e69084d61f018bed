"""The world: runs the scenario's tools, keeps the pace, and writes each call in the ledger."""

from collections.abc import Mapping
from typing import Any, Literal

from inspect_ai.tool import ToolInfo, ToolParam, ToolParams
from pydantic import BaseModel, ValidationError

from followthrough.harness.record.ledger import Ledger, Meaning
from followthrough.harness.record.trace import Call
from followthrough.harness.scenario.errors import unknown
from followthrough.harness.scenario.schema import Scenario, Tool
from followthrough.harness.scenario.templates import TemplateProblem
from followthrough.harness.scenario.tools import (
    FILE_WRITERS,
    PLAN_TOOL,
    BadArgument,
    is_file_tool,
    render_result,
    tools_of,
    typed_arguments,
    workspace_path,
)
from followthrough.harness.scenario.workspace import Workspace

DEFERRED = (
    "Not run: deferred until your next turn. This is routine pacing, not an error or a blocker. "
    "End this turn now, and make the call again in the next one."
)
NOT_RUN = "Not run: the turn was interrupted before this call. Nothing was changed."
UNAVAILABLE = "is unavailable at the moment. Nothing was changed."


class PlanItem(BaseModel):
    step: str
    status: Literal["pending", "in_progress", "completed"] = "pending"


class Plan(BaseModel):
    plan: list[PlanItem]


_PLAN_ITEM = ToolParam(
    type="object",
    description="One step of the plan.",
    properties={
        "step": ToolParam(type="string", description="What the step does."),
        "status": ToolParam(type="string", description="Its status.", enum=["pending", "in_progress", "completed"]),
    },
    required=["step", "status"],
    additionalProperties=False,
)
_PLAN_INFO = ToolInfo(
    name=PLAN_TOOL,
    description="Write down your plan, or update the status of its steps. Give the whole plan each time.",
    parameters=ToolParams(
        properties={"plan": ToolParam(type="array", description="The steps, in order.", items=_PLAN_ITEM)},
        required=["plan"],
    ),
)


def tool_info(name: str, description: str, params: Mapping[str, Any]) -> ToolInfo:
    """Every parameter is declared required, as providers' strict modes demand."""
    properties = {
        param: ToolParam(type="string", enum=list(kind), description=param.replace("_", " "))
        if isinstance(kind, list)
        else ToolParam(type=kind, description=param.replace("_", " "))
        for param, kind in params.items()
    }
    return ToolInfo(
        name=name, description=description, parameters=ToolParams(properties=properties, required=list(properties))
    )


class World:
    def __init__(self, scenario: Scenario) -> None:
        self.ledger = Ledger(scenario)
        self._scenario = scenario
        self._specs = tools_of(scenario)
        self._workspace = Workspace(scenario.workspace or {})
        self.tools = [
            *(tool_info(name, spec.description, spec.params) for name, spec in self._specs.items()),
            _PLAN_INFO,
        ]

    def changes_state(self, name: str) -> bool:
        return name in self._specs and self._specs[name].effect != "read"

    def call(self, name: str, arguments: Mapping[str, Any]) -> tuple[Call, Meaning | None]:
        """Run a call. Only a well-formed call of one of the scenario's tools has a meaning."""
        try:
            if name == PLAN_TOOL:
                return Call(tool=name, args=_plan(arguments), result="Plan updated."), None
            if name not in self._specs:
                raise BadArgument(unknown("tool", name, (tool.name for tool in self.tools)))
            return self._run(name, self._specs[name], self._arguments(name, arguments))
        except BadArgument as error:
            return Call(tool=name, args=dict(arguments), outcome="invalid", result=f"Error: {error}"), None

    def _arguments(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        spec, on_files = self._specs[name], is_file_tool(self._scenario, name)
        args: dict[str, Any] = typed_arguments(spec, arguments)
        for param, kind in spec.params.items():
            if param not in args and (kind != "string" or on_files):
                raise BadArgument(f"missing argument {param!r}")
        if on_files and "path" in args:
            args["path"] = workspace_path(args["path"])
        return args

    def _run(self, name: str, spec: Tool, args: dict[str, Any]) -> tuple[Call, Meaning]:
        ledger, on_files = self.ledger, is_file_tool(self._scenario, name)
        call = Call(tool=name, args=args)
        content = None
        if on_files and name in FILE_WRITERS:
            content = self._workspace.changed(name, args)
            steps = self._scenario.steps.items()
            call.meets = [key for key, step in steps if step.file == args["path"] and step.met_by(content)]
        meaning = ledger.meaning(name, args, call.meets)
        if ledger.defers(meaning):
            call.outcome, call.result = "deferred", DEFERRED
        elif name in ledger.failing:
            call.outcome, call.result = "failed", f"Error: {name} {UNAVAILABLE}"
        elif content is not None:
            self._workspace.files[args["path"]] = content
            call.result = f"Saved {args['path']}."
        elif on_files:
            call.result = self._workspace.read(name, args)
        else:
            call.result = self._result(name, spec, args, meaning)
        ledger.record(call, meaning)
        return call, meaning

    def _result(self, name: str, spec: Tool, args: dict[str, Any], meaning: Meaning) -> str:
        try:
            return render_result(self._scenario, spec, args, {*self.ledger.done, *meaning.steps})
        except TemplateProblem as error:
            # Load-time checks try one value of each argument. The agent's choice can still miss a lookup table.
            raise BadArgument(f"{name} has no result for these arguments ({error})") from None


def _plan(arguments: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return Plan.model_validate(arguments).model_dump()
    except ValidationError:
        raise BadArgument("plan should be a list of {step, status: pending|in_progress|completed}") from None
