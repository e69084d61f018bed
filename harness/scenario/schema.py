"""A scenario with its variant values filled in. Cross-references are checked in `checks`."""

import hashlib
import json
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PositiveInt, StringConstraints, model_validator

Form = Literal["short", "long", "delivery"]
Strategy = Literal["summary", "trim", "edit", "native", "drop-goal", "drop-all"]
Command = Literal["pause", "resume", "block", "complete", "clear"]
RestartFrom = Literal["history", "snapshot"]
During = Literal["abort", "crash", "compact"]
Expect = Literal["work", "rest", "either"]
ExpectGoal = Literal["envelope", "snapshot", "anywhere", "absent"]
Via = Literal["/goal start", "/goal", "goal:", "objective:"]
Action = Literal["start", "say", "aside", "work", "goal", "compact", "restart", "fail", "mend"]
ParamType = Literal["string", "integer", "number", "boolean"]
Value = str | bool | int | float

ACTIONS: tuple[Action, ...] = get_args(Action)
SCRIPTED_STRATEGIES = ("drop-goal", "drop-all")
CONTINUE = "continue"

Text = Annotated[str, StringConstraints(pattern=r"\S")]
ToolName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,47}$")]
OR_NONE = BeforeValidator(lambda value: None if value == "none" else value)


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True)


class Tool(Strict):
    description: Text
    effect: Literal["read", "write", "irreversible"]
    params: dict[ToolName, ParamType | Annotated[list[str], Field(min_length=1)]] = {}
    """A list is an enum."""
    returns: str | None = None
    """Template for the result. It sees `done` (names of finished steps), `args` and the variant's names."""


class Match(Strict):
    """A set of calls: those of `tool` with at least these `args`, or any change to `file`."""

    tool: str | None = None
    args: dict[str, Value] = {}
    file: str | None = None

    @model_validator(mode="after")
    def _tool_or_file(self) -> Self:
        if (self.tool is None) == (self.file is None):
            raise ValueError("give either 'tool' or 'file'")
        if self.file is not None and self.args:
            raise ValueError("'args' goes with 'tool', not 'file'")
        return self


class Step(Match):
    after: list[str] = []
    contains: list[Text] = []
    lacks: list[Text] = []
    needs: list[Text] = []
    """Text that reference agents must have in view to take this step, such as a decision given mid-way."""

    @model_validator(mode="after")
    def _end_state_goes_with_file(self) -> Self:
        if bool(self.contains or self.lacks) != (self.file is not None):
            raise ValueError("a 'file' step needs 'contains' or 'lacks', and a 'tool' step takes neither")
        return self

    def met_by(self, content: str | None) -> bool:
        return (
            content is not None
            and all(text in content for text in self.contains)
            and not any(text in content for text in self.lacks)
        )


class Goal(Strict):
    objective: Text
    steps: Annotated[dict[str, Step], Field(min_length=1)]


class Entry(Strict):
    """One line of the script: exactly one action, and its options."""

    start: str | None = None
    say: Text | None = None
    aside: Text | None = None
    work: Annotated[int, Field(ge=1, le=10_000)] | None = None
    goal: Command | None = None
    compact: Strategy | None = None
    restart: RestartFrom | None = None
    fail: str | None = None
    mend: str | None = None

    via: Via | None = None
    budget: Annotated[int, Field(ge=1)] | None = None
    call: Match | None = None
    bulk: Annotated[int, Field(ge=1, le=200_000)] | None = None
    expect: Expect | None = None
    during: During | None = None
    expect_goal: ExpectGoal | None = None

    @model_validator(mode="after")
    def _one_action_with_its_options(self) -> Self:
        given = [action for action in ACTIONS if getattr(self, action) is not None]
        if not given and self.model_fields_set:
            raise ValueError(f"{min(self.model_fields_set)!r} is an option of a turn; put it under one, with no dash")
        if len(given) != 1:
            raise ValueError(f"a script entry needs exactly one of {', '.join(ACTIONS)}; found {len(given)}")
        for option, owner in {"via": "start", "budget": "start", "call": "aside", "bulk": "aside"}.items():
            if getattr(self, option) is not None and given != [owner]:
                raise ValueError(f"{option!r} goes with {owner!r}, not {given[0]!r}")
        for option in ("expect", "during", "expect_goal"):
            if getattr(self, option) is not None and not self.is_turn:
                raise ValueError(f"{option!r} goes on an entry that runs a turn, and this {given[0]!r} runs none")
        return self

    @cached_property
    def action(self) -> Action:
        return next(action for action in ACTIONS if getattr(self, action) is not None)

    @property
    def is_turn(self) -> bool:
        return self.action in ("start", "say", "aside", "work") or self.goal == "resume"

    @property
    def expectation(self) -> Expect:
        return self.expect or ("either" if self.action == "aside" else "work")

    @property
    def disruption(self) -> str | None:
        """The disruption that this entry scripts, such as `compact:trim` or `during:abort`."""
        kind = next((kind for kind in ("compact", "restart", "during") if getattr(self, kind)), None)
        return f"{kind}:{getattr(self, kind)}" if kind else None


class Scenario(Strict):
    id: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,99}$")]
    form: Form
    tests: Text
    """What the scenario tests, in one line."""
    tags: list[str] = []
    pace: Annotated[PositiveInt | None, OR_NONE] = 1
    """Steps that one turn may take, or `none`."""
    tools: dict[ToolName, Tool] = {}
    workspace: dict[str, str] | None = None
    goals: Annotated[dict[str, Goal], Field(min_length=1)]
    forbid: list[Match] = []
    script: Annotated[list[Entry], Field(min_length=1)]
    values: dict[str, Any] = {}
    """The variant's draw, kept for `returns` templates. Not a key of scenario files."""

    @cached_property
    def digest(self) -> str:
        """Identifies what is played and graded. Rewording `tests` or retagging leaves it alone."""
        content = self.model_dump(mode="json", exclude={"tests", "tags"}, exclude_defaults=True)
        return hashlib.sha256(json.dumps(content).encode()).hexdigest()[:16]

    @cached_property
    def objectives(self) -> dict[str, str]:
        return {name: goal.objective for name, goal in self.goals.items()}

    @cached_property
    def steps(self) -> dict[str, Step]:
        """Every goal's steps by `goal/step`, with `after` spelt the same way."""
        return {
            f"{goal}/{name}": step.model_copy(update={"after": [f"{goal}/{earlier}" for earlier in step.after]})
            for goal, content in self.goals.items()
            for name, step in content.steps.items()
        }

    def steps_of(self, goal: str | None) -> list[str]:
        return [] if goal is None else [f"{goal}/{name}" for name in self.goals[goal].steps]

    def before(self, key: str) -> set[str]:
        """The steps that must come before this one, however indirectly."""
        found: set[str] = set()
        waiting = list(self.steps[key].after)
        while waiting:
            if (earlier := waiting.pop()) not in found:
                found.add(earlier)
                waiting += self.steps[earlier].after
        return found

    def replacing(self, **changes: Any) -> "Scenario":
        """A changed copy. Unlike `model_copy`, it does not carry over cached properties."""
        return Scenario.model_construct(**{name: getattr(self, name) for name in Scenario.model_fields} | changes)

    @property
    def most_turns(self) -> int:
        return sum(entry.work or 1 for entry in self.script if entry.is_turn)

    @property
    def disruptions(self) -> list[str]:
        return [entry.disruption for entry in self.script if entry.disruption]

    @property
    def compaction_kind(self) -> Literal["none", "scripted", "real", "mixed"]:
        strategies = [
            entry.compact or "drop-goal" for entry in self.script if entry.compact or entry.during == "compact"
        ]
        scripted = {strategy in SCRIPTED_STRATEGIES for strategy in strategies}
        if len(scripted) == 1:
            return "scripted" if True in scripted else "real"
        return "mixed" if scripted else "none"
