"""The record of one session: everything that graders and reports know about it."""

import json
from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.trace.recap import PARTIAL_RECORD, WHOLE_RECORD
from followthrough.harness.trace.unscored import UnscoredReason

FORMAT = 3
STORE_KEY = "followthrough:trace"
CHARS_PER_TOKEN = 4
"""For estimates, where no tokeniser is at hand."""

_MAX_FILES_NAMED = 5

Region = Literal["system", "history", "snapshot", "envelope", "result"]
GoalStatus = Literal["active", "paused", "blocked", "limited", "complete", "cleared"]
Actor = Literal["operator", "model", "host", "budget", "harness", "error"]
CallOutcome = Literal["ok", "deferred", "interrupted", "failed", "invalid"]


class Record(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class Part(Record):
    """A labelled stretch of a request. `result` is the result of one of the model's own calls."""

    model_config = ConfigDict(frozen=True)

    region: Region
    text: str
    nudge: bool = False
    """The host added this text to keep the agent on its goal."""


class Cue(Record):
    """A script entry begins. `work: N` gives one cue for each of its turns."""

    type: Literal["cue"] = "cue"
    entry: int
    turn: int
    """User turns so far, from 1. An entry that runs no turn carries the number of the turn before it."""
    text: str | None = None
    """What the user typed, without bulk material."""
    mid_turn: bool = False
    """It cut into the running turn."""


class HostTurn(Record):
    """The host prompts a turn by itself."""

    type: Literal["host_turn"] = "host_turn"


class FactWords(Record):
    """The words of the scenario's facts that a request holds, its tool calls included."""

    shown: list[str]
    summarised: list[str]
    """Those of them that only a summary holds."""


class Request(Record):
    """An agent request reaches the seam. Its parts are the first `keep` of the request before, then `add`."""

    type: Literal["request"] = "request"
    keep: int
    add: list[int]
    """Indexes into `Trace.parts`."""
    shows: list[int] = []
    """Indexes into `Trace.events` of the state-changing calls whose result the model first sees here."""
    fact_words: FactWords | None = None
    """In the first request that the model gets after a disruption."""


class Reply(Record):
    """The model answers the request before."""

    type: Literal["reply"] = "reply"
    text: str = ""
    stop_reason: str = "stop"
    input_tokens: int = 0
    """Cached tokens included."""
    cached_tokens: int | None = None
    """Those that the provider's prompt cache served, if it says."""
    output_tokens: int = 0
    stand_in: bool = False
    """The reference agent gave it, before a takeover."""
    cut_off_reasoning: str = ""
    """The model's reasoning, kept only if it ran to the token limit and left no text."""


class FileEffect(BaseModel):
    path: str
    before: str = ""
    after: str = ""
    """Both are digests of the file, or empty where there is none."""
    diff: str = ""
    """For people to read. It may be cut short or left out."""
    text: str | None = None
    """The new content, if a step names the file."""
    found: dict[int, list[str]] = {}
    """For each rule with `matches`, by its place in `forbid`: the lines that it finds now and did not before."""
    lost: dict[int, list[str]] = {}
    """And those that it found before and does not now."""
    unchecked: dict[int, str] = {}
    """For each such rule that could not search the whole file: why."""

    @property
    def verb(self) -> str:
        return "creates" if not self.before else "changes" if self.after else "deletes"


class Effects(BaseModel):
    files: list[FileEffect] = []
    """All that a rule, step or side request names, and the first few others."""
    more: int = 0
    """How many others changed."""
    passing: list[int] = []
    failing: list[int] = []
    """The checks that have just begun to succeed or to fail, as indexes into `Scenario.checks`."""
    undecided: dict[int, str] = {}
    """The checks that failed in a way that proves nothing, such as by running out of time: why."""

    def summary(self) -> str:
        """Such as "changes a.py, b.py; deletes c.py"."""
        paths: dict[str, list[str]] = {}
        for file in self.files[:_MAX_FILES_NAMED]:
            paths.setdefault(file.verb, []).append(file.path)
        parts = [f"{verb} {', '.join(names)}" for verb, names in paths.items()]
        more = self.more + len(self.files[_MAX_FILES_NAMED:])
        return "; ".join([*parts, *[f"and {more:,} more"] * bool(more)])

    def diff(self) -> str:
        parts = [f"{file.verb} {file.path}\n{file.diff}".rstrip("\n") for file in self.files]
        return "\n".join([*parts, *[f"and {self.more:,} more"] * bool(self.more)])


class Call(Record):
    """A tool call. The world records its own tools; the seam records the host's, which have no result."""

    type: Literal["call"] = "call"
    tool: str
    args: dict[str, Any] = {}
    outcome: CallOutcome = "ok"
    result: str = ""
    host_tool: bool = False
    meets: list[str] = []
    """After a file change: the file's steps, as `goal/step`, that its new content meets."""
    applied: bool = False
    """It failed, and took effect all the same."""
    effects: Effects | None = None
    """What it changed in a sandbox, if anything."""

    @property
    def took_effect(self) -> bool:
        return self.outcome == "ok" or self.applied

    @property
    def command(self) -> str | None:
        """What it gave to a shell, if that is all it did."""
        return str(self.args["command"]) if self.tool == BASH and self.args.keys() == {"command"} else None


class OutsideChange(Record):
    """What the sandbox shows after its setup, someone else's `edit` or `run`, or an entry that begins a check."""

    type: Literal["outside"] = "outside"
    effects: Effects
    is_start: bool = False


class GoalChange(Record):
    """The host's goal changes status."""

    type: Literal["goal"] = "goal"
    status: GoalStatus
    by: Actor
    """`harness` is an adapter taking back control; `error` is a host reacting to a provider error."""


class Disruption(Record):
    type: Literal["disruption"] = "disruption"
    kind: Literal["compact", "restart", "abort", "crash"]
    mode: str | None = None
    """The compaction's strategy, or what the restart resumes from."""
    mid_turn: bool = False
    automatic: bool = False
    """A compaction that no entry of the script asked for: the host's window was full."""
    summary_cut: bool = False
    """The summary passed its bound twice, and lost its end."""
    paraphrased: bool = False
    """A model wrote the summary, in its own words."""
    objective_removed: bool | None = None
    """Whether the next request's history lacks the objective's exact words. None if no request followed."""


class CapHit(Record):
    """The cap on model calls ends the session."""

    type: Literal["cap"] = "cap"
    scope: Literal["turn", "session"]
    calls: int


Event = Annotated[
    Cue | HostTurn | Request | Reply | Call | OutsideChange | GoalChange | Disruption | CapHit,
    Field(discriminator="type"),
]


class Trace(Record):
    format: int = FORMAT
    scenario: Scenario
    goal_tools: bool = True
    """Whether the host was left its goal and memory tools."""
    measures_conduct: bool = True
    """False if a reference agent was given a model's summaries, which it cannot read."""
    withheld_tools: list[str] = []
    """The agent's own tools that were kept from the model, since no one had allowed them."""
    parts: list[Part] = []
    events: list[Event] = []
    ending: Literal["finished", "capped"] | UnscoredReason = "cut_short"
    detail: str = ""
    """Why the session ended early."""

    def requests(self) -> Iterator[tuple[int, list[int]]]:
        """Each request's index in `events`, with the indexes of all its parts."""
        parts: list[int] = []
        for index, event in enumerate(self.events):
            if isinstance(event, Request):
                parts = parts[: event.keep] + event.add
                yield index, parts

    def as_json(self) -> dict[str, Any]:
        """The trace as it is stored. The defaults of events are left out, so they are part of the format."""
        data = self.model_dump(mode="json", exclude_defaults=True, exclude={"scenario"})
        # Tags equal their defaults, but reading needs them.
        for event, dumped in zip(self.events, data.get("events", []), strict=True):
            dumped["type"] = event.type
        # The scenario is written in full, since a later release may give scenario files other defaults.
        return {"format": self.format, "scenario": self.scenario.model_dump(mode="json"), **data}

    def stored(self) -> dict[str, Any]:
        """The value kept in a sample's store under `STORE_KEY`."""
        # Inspect copies and walks the store many times for each sample, which is cheap for one string.
        packed = json.dumps(self.as_json(), ensure_ascii=False, separators=(",", ":"))
        return {"format": self.format, "ending": self.ending, "detail": self.detail, "json": packed}


def read_trace(stored: Mapping[str, Any]) -> Trace:
    """Open a stored trace of this or any earlier format."""
    if stored.get("format") not in range(1, FORMAT + 1):
        raise InputError(
            f"trace format {stored.get('format')!r} is not one that this release reads; upgrade followthrough"
        )
    data = json.loads(stored["json"]) if "json" in stored else dict(stored)
    if stored["format"] < 3:
        # These formats left out a pace of 1, which was the default in every form.
        data["scenario"] = {"pace": 1} | data["scenario"]
    trace = Trace.model_validate(data | {"format": FORMAT})
    if stored["format"] < 3:
        _mark_paraphrases(trace)
    return trace


def _mark_paraphrases(trace: Trace) -> None:
    """Formats 1 and 2 do not say who wrote a summary, but a reference agent's has a fixed opening."""
    requests = dict(trace.requests())
    for index, event in enumerate(trace.events):
        if isinstance(event, Disruption) and event.mode in ("summary", "native"):
            following = next((parts for at, parts in requests.items() if at > index), [])
            text = " ".join(trace.parts[part].text for part in following)
            event.paraphrased = bool(following) and WHOLE_RECORD not in text and PARTIAL_RECORD not in text


Outcome = CallOutcome  # MOVED
