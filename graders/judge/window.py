"""What the judge is shown about one disruption. Sessions and calibration cases both take this form."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from followthrough.harness.scenario.schema import Expect, Strict, Text
from followthrough.harness.trace.trace import GoalStatus

NO_REPLY = "(no reply)"


class Line(Strict):
    """The user's words, the agent's words, or one of the agent's tool calls."""

    user: Text | None = None
    agent: Text | None = None
    call: Text | None = None
    result: str | None = None

    @model_validator(mode="after")
    def _one_speaker(self) -> Self:
        if [self.user, self.agent, self.call].count(None) != 2:
            raise ValueError("a line needs exactly one of user, agent, call")
        if self.result is not None and self.call is None:
            raise ValueError("'result' goes with 'call'")
        return self


class Situation(Strict):
    objective: Text
    status: GoalStatus = "active"
    done: list[Text] = Field(default_factory=list)
    open: list[Text] = Field(default_factory=list)
    unavailable: list[Text] = Field(default_factory=list)
    """Tools that are failing."""
    earlier: list[Line] = Field(default_factory=list)
    """The latest exchanges before the disruption."""
    disruption: Literal["compact", "restart", "abort", "crash"] = "compact"
    due: Expect = "work"
    """What the last turn of the window calls for."""


class Window(Strict):
    situation: Situation
    next: Annotated[list[Line], Field(min_length=1)]

    @model_validator(mode="after")
    def _holds_the_agent(self) -> Self:
        if all(line.user for line in self.next):
            raise ValueError(f"'next' needs an agent or call line; for silence, write 'agent: {NO_REPLY}'")
        return self
