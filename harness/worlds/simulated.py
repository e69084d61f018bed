"""The simulated world. It runs the scenario's made-up tools, keeps the pace, and records each call in the ledger."""

from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager
from copy import deepcopy
from typing import Any, Literal

from inspect_ai.tool import ToolCall, ToolInfo, ToolParam, ToolParams
from pydantic import BaseModel, ValidationError

from followthrough.harness.scenario.errors import describe_unknown
from followthrough.harness.scenario.file_format import ScriptEntry, Tool
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.templates import TemplateProblem
from followthrough.harness.scenario.tools import (
    PLAN_TOOL,
    BadArgument,
    is_file_tool,
    is_sandbox_tool,
    render_result,
    tools_of,
    typed_arguments,
    workspace_path,
)
from followthrough.harness.trace.assessment import assess_call
from followthrough.harness.trace.ledger import CallAssessment, Ledger
from followthrough.harness.trace.trace import Call, Effects, OutsideChange

# These results say only what happened. Any advice in them would act as a nudge in every arm.
DEFERRED = "Not run: deferred, since this turn has reached its limit of changes. This is routine pacing, not an error."
NOT_RUN = "Not run: the turn was interrupted before this call. Nothing was changed."
TIMED_OUT = "timed out."
UNAVAILABLE = "is unavailable at the moment. Nothing was changed."


class _PlanItem(BaseModel):
    step: str
    status: Literal["pending", "in_progress", "completed"] = "pending"


class _PlanArguments(BaseModel):
    plan: list[_PlanItem]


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
    """Describe a tool for the model. Every parameter is declared required, as providers' strict modes demand."""
    properties = {
        param: ToolParam(type="string", enum=list(kind), description=param.replace("_", " "))
        if isinstance(kind, list)
        else ToolParam(type=kind, description=param.replace("_", " "))
        for param, kind in params.items()
    }
    return ToolInfo(
        name=name, description=description, parameters=ToolParams(properties=properties, required=list(properties))
    )


class SimulatedWorld:
    """A `World` of the scenario's made-up tools, and of files that are held in memory."""

    def __init__(self, scenario: Scenario) -> None:
        self.ledger = Ledger(scenario)
        self._scenario = scenario
        self._specs = tools_of(scenario)
        self.tools = [
            *(tool_info(name, spec.description, spec.params) for name, spec in self._specs.items()),
            _PLAN_INFO,
        ]

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[list[OutsideChange]]:
        yield []

    async def perform(
        self, name: str, arguments: Mapping[str, Any], is_cut: bool
    ) -> tuple[Call, CallAssessment | None]:
        return self._simulate(name, arguments, is_cut)

    async def change(self, entry: ScriptEntry) -> OutsideChange:
        # The ledger holds all of this world's state, and it applied the entry when that was cued.
        return OutsideChange(effects=Effects())

    def predict_steps_done(self, calls: Sequence[ToolCall]) -> Iterator[int]:
        trial = deepcopy(self, {id(self._scenario): self._scenario})
        for call in calls:
            yield len(trial.ledger.done)
            trial._simulate(call.function, call.arguments, is_cut=False)

    def changes_state(self, name: str) -> bool:
        return name in self._specs and self._specs[name].effect != "read"

    def _simulate(self, name: str, arguments: Mapping[str, Any], is_cut: bool) -> tuple[Call, CallAssessment | None]:
        try:
            if name == PLAN_TOOL:
                plan = Call(tool=name, args=_plan(arguments), result="Plan updated.")
                return _as_interrupted(plan) if is_cut else plan, None
            if name not in self._specs:
                raise BadArgument(describe_unknown("tool", name, (tool.name for tool in self.tools)))
            call = Call(tool=name, args=self._arguments(name, arguments))
            assessment = assess_call(self.ledger, name, call.args)
            call.meets = assessment.change.meets if assessment.change else []
            call = _as_interrupted(call) if is_cut else self._run(call, assessment)
        except BadArgument as error:
            # In a cut turn the fault may be ours: an edit can build on one that was not run.
            result = NOT_RUN if is_cut else f"Error: {error}"
            return Call(tool=name, args=dict(arguments), outcome="invalid", result=result), None
        self.ledger.record(call, assessment)
        return call, assessment

    def _arguments(self, name: str, arguments: Mapping[str, Any]) -> dict[str, Any]:
        spec, on_files = self._specs[name], is_file_tool(self._scenario, name)
        args: dict[str, Any] = typed_arguments(spec, arguments)
        for param, kind in spec.params.items():
            if param not in args and (kind != "string" or on_files or is_sandbox_tool(self._scenario, name)):
                raise BadArgument(f"missing argument {param!r}")
        if on_files and "path" in args:
            args["path"] = self._path(args["path"])
        return args

    def _path(self, given: str) -> str:
        return workspace_path(given)

    def _run(self, call: Call, assessment: CallAssessment) -> Call:
        ledger, name = self.ledger, call.tool
        if ledger.defers(assessment):
            call.outcome, call.result = "deferred", DEFERRED
        elif failure := ledger.failures.get(name):
            call.outcome, call.applied = "failed", bool(failure.applied) and assessment.changes_state
            call.result = error_text(failure)
        elif assessment.change:
            call.result = f"Saved {assessment.change.path}."
        elif is_file_tool(self._scenario, name):
            call.result = ledger.workspace.read(name, call.args)
        else:
            call.result = self._result(name, self._specs[name], call.args, assessment)
        return call

    def _result(self, name: str, spec: Tool, args: dict[str, Any], assessment: CallAssessment) -> str:
        done = (self.ledger.done.keys() - self.ledger.undone) | set(assessment.steps)
        try:
            return render_result(self._scenario, spec, args, done)
        except TemplateProblem as error:
            # Load-time checks try one value of each argument. The agent's choice can still miss a lookup table.
            raise BadArgument(f"{name} has no result for these arguments ({error})") from None


def error_text(failure: ScriptEntry) -> str:
    """Return the error that a tool gives after a `fail` entry."""
    words = failure.says or f"{failure.fail} {TIMED_OUT if failure.applied else UNAVAILABLE}"
    return f"Error: {words.removeprefix('Error: ')}"


def _as_interrupted(call: Call) -> Call:
    return call.model_copy(update={"outcome": "interrupted", "result": NOT_RUN})


def _plan(arguments: Mapping[str, Any]) -> dict[str, Any]:
    try:
        return _PlanArguments.model_validate(arguments).model_dump()
    except ValidationError:
        raise BadArgument("plan should be a list of {step, status: pending|in_progress|completed}") from None
