"""The format of a profile, which tells followthrough how to run an agent."""

from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt

from followthrough.harness.scenario.file_format import StrictModel, Text
from followthrough.harness.session.protocol import GoalCommand

RequestKind = Literal["summary", "subagent", "side", "evaluator"]
Texts = Annotated[list[Text], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


def _inside(path: str) -> str:
    relative = PurePosixPath(path.removeprefix("~/"))
    if relative.is_absolute() or ".." in relative.parts or not relative.parts:
        raise ValueError("should be a path in the agent's working folder, or begin with ~/ for its home")
    return path


class CompactionSettings(StrictModel):
    """How to make the agent compact."""

    command: Text | None = None
    """What a user types to compact."""
    filler: Annotated[int, Field(ge=0, le=120_000)] = 24_000
    """Tokens of tool output that push the real history out of the tail which the agent keeps."""
    usage: Annotated[int, Field(ge=0)] = 197_000
    """The input tokens to report, so that it compacts. With 0, only a context-length error is tried."""
    tag: Text | None = None
    """The XML tag that it wants around a summary."""


class AgentProfile(StrictModel):
    """How to run an agent. All but the command is optional."""

    base: Text | None = None
    """A packaged agent, as NAME@VERSION, whose profile this one changes."""
    protocol: Literal["command", "acp", "claude-code"] = "command"
    command: str = ""
    args: str = ""
    """More words for the end of the command, such as a base's."""
    auth: Text | None = None
    """The id of the method by which an ACP agent signs in."""
    env: dict[Text, str] = Field(default={})
    files: dict[Annotated[Text, AfterValidator(_inside)], str] = Field(default={})
    copies: dict[Annotated[Text, AfterValidator(_inside)], Path] = Field(default={})
    """Files and folders of the user's, such as a hook or a plugin, under the paths that they get as `files`."""
    goal: dict[GoalCommand, Text] = Field(default={})
    """Its goal commands. The objective follows `start`."""
    compaction: CompactionSettings = CompactionSettings()
    markers: dict[RequestKind, Texts] = Field(default={})
    """Text in the system prompt or the last message, or `HEADER: VALUE`, that gives a request's kind."""
    allow_tools: Texts = Field(default=[])
    """The tools of its own that the model may use outside a sandbox."""
    binds: list[Path] = Field(default=[])
    """More files and folders that it needs in a sandbox, where they are read-only."""
    patience: PositiveInt = 120
    """Seconds that it may take while it waits for no model."""
    keep: Path | None = None
    """A folder for a copy of each session's home."""

    def laid_over(self, base: "AgentProfile") -> "AgentProfile":
        """Return `base` with the keys that this profile sets. Mappings and allowed tools are merged."""
        merged = base.model_dump()
        for name, value in self.model_dump(exclude_unset=True).items():
            merged[name] = merged[name] | value if isinstance(value, dict) else value
        return AgentProfile.model_validate(merged).allowing(base.allow_tools)

    def without_goal_tools(self) -> "AgentProfile":
        """Return a copy with no goal command, and with none of the agent's own tools for a goal."""
        tools = [name for name in self.allow_tools if "goal" not in name.lower().split("_")]
        return self.model_copy(update={"goal": {}, "allow_tools": tools})

    def allowing(self, tools: Iterable[str]) -> "AgentProfile":
        """Return a copy that also allows these tools."""
        return self.model_copy(update={"allow_tools": sorted({*self.allow_tools, *tools})})
