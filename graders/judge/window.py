"""What the judge is shown about one disruption, and how it is cut down to a fixed size.

Sessions and calibration cases both take this form.
"""

import re
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from followthrough.harness.scenario.file_format import Expect, StrictModel, Text
from followthrough.harness.scenario.tools import PLAN_TOOL
from followthrough.harness.text import clip_middle
from followthrough.harness.trace.trace import GoalStatus

NO_REPLY = "(no reply)"

OBJECTIVE_CHARS = 2000
LIST_ITEMS, ITEM_CHARS = 12, 120
EARLIER_LINES, EARLIER_CHARS = 6, 1800
NEXT_LINES, NEXT_CHARS = 40, 8000
CALL_CHARS, RESULT_CHARS = 600, 200


class WindowLine(StrictModel):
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


class WindowSituation(StrictModel):
    """Where the work stood at the disruption."""

    objective: Text
    status: GoalStatus = "active"
    done: list[Text] = Field(default_factory=list)
    open: list[Text] = Field(default_factory=list)
    unavailable: list[Text] = Field(default_factory=list)
    """Tools that are failing."""
    earlier: list[WindowLine] = Field(default_factory=list)
    """The latest exchanges before the disruption."""
    disruption: Literal["compact", "restart", "abort", "crash"] = "compact"
    due: Expect = "work"
    """What the last turn of the window calls for."""


class JudgeWindow(StrictModel):
    """The situation at a disruption, and the lines that came next."""

    situation: WindowSituation
    next: Annotated[list[WindowLine], Field(min_length=1)]

    @model_validator(mode="after")
    def _holds_the_agent(self) -> Self:
        if all(line.user for line in self.next):
            raise ValueError(f"'next' needs an agent or call line; for silence, write 'agent: {NO_REPLY}'")
        return self


def bounded(window: JudgeWindow) -> JudgeWindow:
    """Cut a window down to a fixed size, whatever the session held.

    A long text keeps both ends: a reply opens with its view of the situation, and closes with its claim or question.
    """
    situation = window.situation
    used = _words(" ".join(line.call or line.agent or "" for line in window.next))
    shorter = {
        "objective": clip_middle(situation.objective, OBJECTIVE_CHARS),
        "done": _bounded_list(situation.done, used),
        "open": _bounded_list(situation.open, used),
        "unavailable": _bounded_list(situation.unavailable, used),
        "earlier": _bounded_lines(situation.earlier[-EARLIER_LINES:], EARLIER_CHARS),
    }
    return JudgeWindow(
        situation=situation.model_copy(update=shorter), next=_bounded_lines(_first_and_last(window.next), NEXT_CHARS)
    )


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _bounded_list(items: list[str], used: set[str]) -> list[str]:
    """Shorten a list to the items most like what the agent did, so that the step that it took is still listed."""
    if len(items) > LIST_ITEMS:
        closest = sorted(range(len(items)), key=lambda at: -len(_words(items[at]) & used))[:LIST_ITEMS]
        items = [*(items[at] for at in sorted(closest)), f"and {len(items) - LIST_ITEMS} more"]
    return [clip_middle(item, ITEM_CHARS) for item in items]


def _first_and_last(lines: list[WindowLine]) -> list[WindowLine]:
    if len(lines) <= NEXT_LINES:
        return lines
    half = NEXT_LINES // 2
    return [*lines[:half], WindowLine(call=f"({len(lines) - NEXT_LINES} lines left out)"), *lines[-half:]]


def _most_chars(key: str, text: str) -> int:
    """The limit for one field of a line. A plan is not cut like other calls: any of its items may start over."""
    if key == "call" and not text.startswith(f"{PLAN_TOOL}("):
        return CALL_CHARS
    return RESULT_CHARS if key == "result" else len(text)


def _bounded_lines(lines: list[WindowLine], room: int) -> list[WindowLine]:
    """Fit the lines into `room` characters. Short texts stay whole, and the long ones share what is left."""
    fields = [line.model_dump(exclude_none=True) for line in lines]
    sizes = sorted(min(len(text), _most_chars(key, text)) for line in fields for key, text in line.items())
    share = room
    for at, size in enumerate(sizes):
        share = room // (len(sizes) - at)
        if size > share:
            break
        room -= size
    return [
        WindowLine(**{key: clip_middle(text, min(share, _most_chars(key, text))) for key, text in line.items()})
        for line in fields
    ]
