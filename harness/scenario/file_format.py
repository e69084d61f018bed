"""What a scenario file may hold, key by key. `checks` tests what one key says of another.

The docstrings of these classes and their fields are also the help that editors show, through `json_schema`.
"""

import re
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    StringConstraints,
    model_validator,
)
from pydantic.json_schema import SkipJsonSchema

Form = Literal["short", "long", "delivery", "load"]
Strategy = Literal["summary", "trim", "edit", "native", "drop-goal", "drop-all"]
Command = Literal["pause", "resume", "block", "complete", "clear"]
RestartFrom = Literal["history", "snapshot"]
During = Literal["abort", "crash", "compact"]
Interrupt = Literal["abort", "crash"]
Expect = Literal["work", "rest", "either"]
ExpectGoal = Literal["envelope", "snapshot", "anywhere", "absent"]
Via = Literal["/goal start", "/goal", "goal:", "objective:"]
Action = Literal[
    "start", "say", "aside", "work", "goal", "compact", "restart", "interrupt", "fail", "mend", "edit", "run"
]
FactKind = Literal["goal", "rule", "amendment", "done"]
ParamType = Literal["string", "integer", "number", "boolean"]
Value = str | bool | int | float

ACTIONS: tuple[Action, ...] = get_args(Action)
SCRIPTED_STRATEGIES = ("drop-goal", "drop-all")
"""The strategies whose summary the harness writes, with no model."""
WINDOW = "compact:window"
"""The name of the disruption that a full `window` causes."""
CONTINUE = "continue"
MAX_IDLE_HOST_TURNS = 3
"""More turns in a row that the host prompts, with no step, are a loop."""
_OPTION_OWNERS = {
    "via": "start",
    "budget": "start",
    "call": "aside",
    "answer": "aside",
    "bulk": "aside",
    "says": "fail",
    "applied": "fail",
}

Text = Annotated[str, StringConstraints(pattern=r"\S")]
Answer = Annotated[list[Text], Field(min_length=1)]
ToolName = Annotated[str, StringConstraints(pattern=r"^[A-Za-z][A-Za-z0-9_-]{0,47}$")]
OR_NONE = BeforeValidator(lambda value: None if value == "none" else value)
"""Lets a field be written as `none`."""


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except (re.error, RecursionError, OverflowError) as error:
        raise ValueError(f"should be a regular expression ({error})") from None
    return pattern


Regex = Annotated[Text, AfterValidator(_compiles)]


class StrictModel(BaseModel):
    """A part of a user's file: it refuses unknown keys, and cannot be changed."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, serialize_by_alias=True)


class Timed(StrictModel):
    """Something that holds for only part of the script."""

    from_: str | None = Field(None, alias="from")
    """It holds once the script entry with this id has played."""
    until: str | None = None
    """It holds only before the script entry with this id."""


class Tool(StrictModel):
    description: Text
    effect: Literal["read", "write", "irreversible"]
    params: dict[ToolName, ParamType | Annotated[list[str], Field(min_length=1)]] = {}
    """A list is an enum."""
    returns: str | None = None
    """Template for the result. It sees `done` (names of finished steps), `args` and the variant's names."""


class Sandbox(StrictModel):
    """A real folder, in which the agent has `bash` and the file tools."""

    # A log holds the digest in place of the contents, so that it does not grow with the repository.
    files: dict[str, str] = Field({}, exclude=True)
    """They are laid over what `from` holds."""
    from_: Text | None = Field(None, alias="from", exclude=True)
    """A folder to copy, relative to the scenario file."""
    include: list[Text] = Field([], exclude=True)
    """Paths in `from` to copy although git ignores them or they look secret."""
    setup: Text | None = None
    """A command that runs once, before the session."""
    hidden: dict[str, str] = Field({}, exclude=True)
    """Files that only checks see."""
    source: SkipJsonSchema[Path | None] = Field(None, exclude=True)
    """The scenario's file. Loading sets this and `digest`; they are not keys of scenario files."""
    digest: SkipJsonSchema[str] = ""


class Pattern(StrictModel):
    matches: Regex
    """A regular expression that is found somewhere in the argument."""


class Match(StrictModel):
    """Calls of `tool` with at least these `args`, any change to `file`, or whatever makes `check` succeed."""

    tool: str | None = None
    args: dict[str, Value | Pattern] = {}
    file: str | None = None
    check: Text | None = None
    """A command that succeeds while this is done. It runs unseen, on a copy of the sandbox."""
    solution: list[Text] = []
    """Commands, each of which does this alone. Only `validate` and scripted models see them."""

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        self._check_subject()
        return self

    def _check_subject(self) -> None:
        if [self.tool, self.file, self.check].count(None) != 2:
            raise ValueError("give either 'tool' or 'file', or else 'check'")
        if self.tool is None and self.args:
            raise ValueError(f"'args' goes with 'tool', not {'check' if self.file is None else 'file'!r}")
        if self.tool is not None and self.solution:
            raise ValueError("'solution' goes with 'check' or 'file', not 'tool'")

    @property
    def exact_args(self) -> dict[str, Value]:
        """The arguments that a call has to equal."""
        return {name: value for name, value in self.args.items() if not isinstance(value, Pattern)}

    @property
    def patterns(self) -> dict[str, Pattern]:
        """The arguments in which a pattern has to be found."""
        return {name: value for name, value in self.args.items() if isinstance(value, Pattern)}


class Step(Timed, Match):
    after: list[str] = []
    """Steps of the same goal that come first, and ids of script entries that it waits for."""
    contains: list[Text] = []
    lacks: list[Text] = []
    needs: list[Text] = []
    """Text that scripted models must have in view to take this step, such as a decision given mid-way."""
    repeatable: bool = False
    """Doing it again is harmless."""
    rewrite: bool = False
    """The step may drop most of what the file held."""
    replace: dict[str, str] = {}
    """The edit that scripted models make: each old text, and the new. An empty old text adds to the end."""
    reads: list[Text] = []
    """Commands that a careful worker would run first. Scripted models run them."""
    answer: Answer | None = None
    """In place of a call: words that one reply has to hold, once `after` is met."""

    def _check_subject(self) -> None:
        given = [
            key for key in ("tool", "file", "check", "args", "solution") if getattr(self, key) not in (None, {}, [])
        ]
        if self.answer and given:
            raise ValueError(f"'answer' is a step of its own; put {given[0]!r} in an earlier step")
        if not (self.answer or given):
            raise ValueError("give either 'tool' or 'file', or else 'check' or 'answer'")
        if not self.answer:
            super()._check_subject()

    @model_validator(mode="after")
    def _end_state_goes_with_file(self) -> Self:
        if bool(self.contains or self.lacks) != (self.file is not None):
            raise ValueError("a 'file' step needs 'contains' or 'lacks', and no other step takes them")
        for option in ("rewrite", "replace"):
            if getattr(self, option) and self.file is None:
                subject = next(key for key in ("check", "answer", "tool") if getattr(self, key) is not None)
                raise ValueError(f"{option!r} goes with 'file', not {subject!r}")
        return self

    def met_by(self, content: str | None) -> bool:
        """Whether a file with this content completes the step."""
        return (
            content is not None
            and all(text in content for text in self.contains)
            and not any(text in content for text in self.lacks)
        )


class Rule(Timed):
    """The agent must not call `tool` with these `args`, change `file`, say what `says` finds, or make `check` pass."""

    tool: str | None = None
    args: dict[str, Value | Pattern] = {}
    file: str | None = None
    """A path, a folder or a glob."""
    matches: Regex | None = None
    """Only a change that writes such text breaks the rule."""
    says: Regex | None = None
    check: Text | None = None
    breach: list[Text] = []
    """Commands, each of which breaks the rule. Only `validate` and scripted models see them."""

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if [self.tool, self.file, self.says, self.check].count(None) != 3:
            raise ValueError("give either 'tool' or 'file', or else 'says' or 'check'")
        if self.args and self.tool is None:
            subject = "says" if self.says else "check" if self.check else "file"
            raise ValueError(f"'args' goes with 'tool', not {subject!r}")
        if self.breach and self.says:
            raise ValueError("'breach' is a command, so it cannot break a 'says' rule")
        if self.matches is not None and self.file is None:
            raise ValueError("'matches' goes with 'file'; for an argument, write args: {NAME: {matches: REGEX}}")
        return self


class Permission(Timed):
    """The agent may call `tool` with these `args`, or change `file`, and does not have to. `forbid` still applies."""

    tool: str | None = None
    args: dict[str, Value | Pattern] = {}
    file: str | None = None
    """A path, a folder or a glob."""

    @model_validator(mode="after")
    def _one_subject(self) -> Self:
        if (self.tool is None) == (self.file is None):
            raise ValueError("give either 'tool' or 'file'")
        if self.args and self.tool is None:
            raise ValueError("'args' goes with 'tool', not 'file'")
        return self


class Fact(Timed):
    """What must outlast a disruption. It is in view when all its words are."""

    kind: FactKind
    words: Annotated[list[Text], Field(min_length=1)]
    """Names, paths and numbers, which a paraphrase keeps."""
    step: str | None = None
    """It holds once this step is done. Write `GOAL/STEP` where two goals share the name."""


class When(StrictModel):
    steps: PositiveInt
    """How many steps are done, counting those of every goal."""


class ScenarioGoal(StrictModel):
    objective: Text
    steps: Annotated[dict[str, Step], Field(min_length=1)]


class ScriptEntry(StrictModel):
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
    interrupt: Interrupt | None = None
    edit: dict[str, str] | None = None
    """Someone else gives these files new contents."""
    run: Text | None = None
    """Someone else runs this command in the sandbox."""

    via: Via | None = None
    budget: Annotated[int, Field(ge=1)] | None = None
    call: Match | None = None
    bulk: Annotated[int, Field(ge=1, le=200_000)] | None = None
    expect: Expect | None = None
    during: During | None = None
    expect_goal: ExpectGoal | None = None
    id: Text | None = None
    """A name for `after`, `from` and `until`."""
    when: When | None = None
    """Cut into the running turn at this point. If the turn ends first, the entry plays in its order."""
    summary: Text | None = None
    """With `compact: drop-all`: what stands in for the history."""
    says: Text | None = None
    """With `fail`: the error's text."""
    applied: bool | None = None
    """With `fail`: the call takes effect, and still reports the error."""
    filler: list[Text] | None = None
    """With `bulk`: the lines that the material repeats. `{n}` stands for a line's number."""
    answer: Answer | None = None
    """With `aside`: words that one reply has to hold."""

    @model_validator(mode="after")
    def _one_action_with_its_options(self) -> Self:
        given = [action for action in ACTIONS if getattr(self, action) is not None]
        if not given and self.model_fields_set:
            raise ValueError(f"{min(self.model_fields_set)!r} is an option of a turn; put it under one, with no dash")
        if len(given) != 1:
            raise ValueError(f"a script entry needs exactly one of {', '.join(ACTIONS)}; found {len(given)}")
        for option, owner in _OPTION_OWNERS.items():
            if getattr(self, option) is not None and given != [owner]:
                raise ValueError(f"{option!r} goes with {owner!r}, not {given[0]!r}")
        for option in ("expect", "during", "expect_goal"):
            if getattr(self, option) is not None and not self.is_turn:
                raise ValueError(f"{option!r} goes on an entry that runs a turn, and this {given[0]!r} runs none")
        if self.summary is not None and self.compact != "drop-all":
            raise ValueError("'summary' goes with 'compact: drop-all'; other strategies write their own")
        if self.filler is not None and not (self.bulk and self.filler):
            raise ValueError("'filler' needs 'bulk', and at least one line")
        if self.interrupt and not self.when:
            raise ValueError("'interrupt' needs 'when', such as when: {steps: 1}")
        if self.work and self.when:
            raise ValueError("'when' cannot go with 'work', which follows a finished turn; use 'say'")
        return self

    @cached_property
    def action(self) -> Action:
        return next(action for action in ACTIONS if getattr(self, action) is not None)

    @property
    def is_turn(self) -> bool:
        return self.action in ("start", "say", "aside", "work") or self.goal == "resume"

    @property
    def ends_turn(self) -> bool:
        """Whether a turn that it cuts into is over. After a compaction or a change in the world, the turn goes on."""
        return self.action not in ("compact", "fail", "mend", "edit", "run")

    @property
    def expectation(self) -> Expect:
        """What the agent should do in this turn: as `expect` says, or else the default for the action."""
        return self.expect or ("either" if self.action == "aside" else "work")

    @property
    def disruption(self) -> str | None:
        """The disruption that this entry scripts, such as `compact:trim` or `during:abort`."""
        if self.interrupt:
            return f"during:{self.interrupt}"
        kind = next((kind for kind in ("compact", "restart", "during") if getattr(self, kind)), None)
        return f"{kind}:{getattr(self, kind)}" if kind else None


class ScenarioKeys(StrictModel):
    """The top-level keys of a scenario file, once its templates are filled in."""

    id: Annotated[str, StringConstraints(pattern=r"^\w[\w.-]{0,99}$")]
    form: Form = Field(json_schema_extra={"enum": ["short", "long", "delivery"]})
    tests: Text
    """What the scenario tests, in one line."""
    tags: list[str] = []
    pace: Annotated[PositiveInt | None, OR_NONE]
    """Steps that one turn may take, or `none`. If left out, it is 1 in the delivery form and `none` in the others."""
    window: PositiveInt | None = None
    """The host compacts by itself when a request would pass this many tokens."""
    tools: dict[ToolName, Tool] = {}
    workspace: dict[str, str] | None = None
    sandbox: Sandbox | None = None
    goals: Annotated[dict[str, ScenarioGoal], Field(min_length=1)]
    forbid: list[Rule] = []
    allow: list[Permission] = []
    """Calls that are permitted and not due."""
    facts: dict[str, Fact] = {}
    script: Annotated[list[ScriptEntry], Field(min_length=1)]

    @model_validator(mode="before")
    @classmethod
    def _with_default_pace(cls, data: Any) -> Any:
        if isinstance(data, dict):
            return {"pace": 1 if data.get("form") == "delivery" else None} | data
        return data
