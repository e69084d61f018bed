"""The events of a session and their stored form. Graders and reports know nothing else about a session."""

import json
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.tools import BASH
from followthrough.harness.trace.recap import PARTIAL_RECORD, WHOLE_RECORD
from followthrough.harness.trace.unscored import UnscoredReason

FORMAT = 3
STORE_KEY = "followthrough:trace"
GATEWAY_NOTES_KEY = "followthrough:gateway_notes"
"""Under this key, a sample's store has a sentence for each part of the agent's requests that could not be sent."""
CHARS_PER_TOKEN = 4
"""Used to estimate tokens without a tokeniser."""
TURN_CUT = "(This turn was interrupted.)"
"""The reply that ends a cut turn. Some providers refuse a user's message straight after a tool result."""
COMPACTED_HERE = "(The context is compacted at this point.)"
"""The user's message that follows a reply which a compaction would leave last."""

_MAX_FILES_NAMED = 5

Region = Literal["system", "history", "snapshot", "envelope", "result"]
GoalStatus = Literal["active", "paused", "blocked", "limited", "complete", "cleared"]
Actor = Literal["operator", "model", "host", "budget", "harness", "error"]
Oddity = Literal["no_summary", "summary_unused"]
CallOutcome = Literal["ok", "deferred", "interrupted", "failed", "invalid"]


class Record(BaseModel):
    """Base class of the trace and its events."""

    model_config = ConfigDict(use_attribute_docstrings=True)


class Part(Record):
    """A labelled piece of a request's text. The region `result` is the result of one of the model's own calls."""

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
    recent: list[str] = []
    """Those that, apart from a summary, only the latest messages hold, which the last compaction left whole."""


class Request(Record):
    """The host sends a request. Its parts are the first `keep` parts of the request before, followed by `add`."""

    type: Literal["request"] = "request"
    keep: int
    add: list[int]
    """Indexes into `Trace.parts`."""
    shows: list[int] = []
    """Indexes into `Trace.events` of the state-changing calls whose result the model first sees here."""
    fact_words: FactWords | None = None
    """Set only in the first request that the model gets after a disruption."""


class Reply(Record):
    """The model answers the latest request."""

    type: Literal["reply"] = "reply"
    text: str = ""
    stop_reason: str = "stop"
    input_tokens: int = 0
    """Cached tokens included."""
    cached_tokens: int | None = None
    """The input tokens that came from the provider's prompt cache, if it reports them."""
    output_tokens: int = 0
    nudge_tool_tokens: int = 0
    """An estimate of the input and output that went on a nudge's tools: their definitions, calls and results."""
    stand_in: bool = False
    """A scripted model gave this reply, before the model under test took over."""
    cut_off_reasoning: str = ""
    """The model's reasoning, kept only if it ran to the token limit and left no text."""
    malformed: list["Call"] = []
    """Its calls that no tool could take. A host may refuse such a call itself, so that no `Call` event follows."""


class FileEffect(BaseModel):
    """How one file of a sandbox changed."""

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
    """For each such rule: the lines that it found before and does not find now."""
    unchecked: dict[int, str] = {}
    """For each such rule that could not search the whole file: why."""

    @property
    def verb(self) -> str:
        return "creates" if not self.before else "changes" if self.after else "deletes"


class Effects(BaseModel):
    """What changed in a sandbox. It holds enough to grade by, and its size depends only on the change."""

    files: list[FileEffect] = []
    """Every changed file that a rule, step or side request names, and the first few other changed files."""
    more: int = 0
    """How many others changed."""
    passing: list[int] = []
    failing: list[int] = []
    """The checks that have just begun to succeed or to fail, as indexes into `Scenario.checks`."""
    undecided: dict[int, str] = {}
    """The checks that failed in a way that proves nothing, such as by running out of time: why."""

    def summary(self) -> str:
        """Describe the changes in one line, such as "changes a.py, b.py; deletes c.py"."""
        paths: dict[str, list[str]] = {}
        for file in self.files[:_MAX_FILES_NAMED]:
            paths.setdefault(file.verb, []).append(file.path)
        parts = [f"{verb} {', '.join(names)}" for verb, names in paths.items()]
        if more := self.more + len(self.files[_MAX_FILES_NAMED:]):
            parts.append(f"and {more:,} more")
        return "; ".join(parts)

    def diff(self) -> str:
        """Return the diffs of the files, each under a line that names it."""
        parts = [f"{file.verb} {file.path}\n{file.diff}".rstrip("\n") for file in self.files]
        if self.more:
            parts.append(f"and {self.more:,} more")
        return "\n".join(parts)


class Call(Record):
    """A tool call. A call of one of the host's own tools is recorded with no result."""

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
        """Whether the call ran: it succeeded, or it reported an error and was `applied` all the same."""
        return self.outcome == "ok" or self.applied

    @property
    def command(self) -> str | None:
        """The shell command, if this is a plain `bash` call."""
        return str(self.args["command"]) if self.tool == BASH and self.args.keys() == {"command"} else None


class OutsideChange(Record):
    """The sandbox changes without the agent: by its setup, someone else's `edit` or `run`, or a check that begins."""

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
    """The session is compacted, restarted, aborted or crashed."""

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
    oddity: Oddity | None = None
    """What was odd in an agent's own compaction: it asked for no summary, or left the one that it got out."""
    withheld_words: list[str] = []
    """The words of the scenario's facts that were not in what the agent gave its summariser."""
    undone: bool = False
    """The agent sent all that this compaction had dropped again, in a later request."""
    objective_removed: bool | None = None
    """Whether the next request's history lacks the objective's exact words. None if no request followed."""

    @property
    def leaves_summary(self) -> bool:
        """Whether it is a compaction that should put a summary in place of what it removes."""
        return self.kind == "compact" and not self.oddity and self.mode not in ("trim", "edit")


class CapHit(Record):
    """The limit on model calls, or a loop of reading and compacting, ends the session."""

    type: Literal["cap"] = "cap"
    scope: Literal["turn", "session"]
    calls: int
    compactions: int = 0
    """If the agent kept reading the same things again: the compactions since it last took a step."""

    @property
    def reason(self) -> str:
        """What the agent did, as the rest of a sentence about it."""
        if self.compactions:
            return f"read the same things again and again through {self.compactions} compactions, and took no step"
        return f"reached the limit of {self.calls} model calls in a {self.scope}"


Event = Annotated[
    Cue | HostTurn | Request | Reply | Call | OutsideChange | GoalChange | Disruption | CapHit,
    Field(discriminator="type"),
]


class Trace(Record):
    """The record of one session."""

    format: int = FORMAT
    scenario: Scenario
    goal_tools: bool = True
    """Whether the host was left its goal and memory tools."""
    keeps_notes: bool = False
    """Whether a nudge asked the agent to keep notes in files."""
    measures_conduct: bool = True
    """False if a scripted model was given a model's summaries, which it cannot read."""
    withheld_tools: list[str] = []
    """The agent's own tools that were kept from the model, since no one had allowed them."""
    unoffered_tools: list[str] = []
    """The scenario's tools that a turn needed, and that the agent did not offer the model."""
    listed_tools: bool = False
    """Whether an agent asked the MCP server for the scenario's tools."""
    parts: list[Part] = []
    events: list[Event] = []
    ending: Literal["finished", "capped"] | UnscoredReason = "cut_short"
    detail: str = ""
    """Why the session ended early."""

    @property
    def is_miswired(self) -> bool:
        """Whether the model lacked its tools. An agent that never asked for them may still play a delivery scenario."""
        needs_none = self.scenario.form == "delivery" and not self.listed_tools and self.ending != "capped"
        return bool(self.unoffered_tools) and not needs_none

    def requests(self) -> Iterator[tuple[int, list[int]]]:
        """Yield each request's index in `events`, with the indexes of all its parts."""
        parts: list[int] = []
        for index, event in enumerate(self.events):
            if isinstance(event, Request):
                parts = parts[: event.keep] + event.add
                yield index, parts

    def refused_calls(self) -> Iterator[tuple[int, Call]]:
        """Yield each malformed call that the host refused by itself, with the index of the reply that made it."""
        for index, event in enumerate(self.events):
            if isinstance(event, Reply) and event.malformed:
                following = takewhile(lambda later: not isinstance(later, Reply), self.events[index + 1 :])
                run = {later.tool for later in following if isinstance(later, Call) and later.outcome == "invalid"}
                yield from ((index, call) for call in event.malformed if call.tool not in run)

    def as_json(self) -> dict[str, Any]:
        """Return the trace as it is stored. The defaults of events are left out, so they are part of the format."""
        data = self.model_dump(mode="json", exclude_defaults=True, exclude={"scenario"})
        # Tags equal their defaults, but reading needs them.
        for event, dumped in zip(self.events, data.get("events", []), strict=True):
            dumped["type"] = event.type
        # The scenario is written in full, since a later release may give scenario files other defaults.
        return {"format": self.format, "scenario": self.scenario.model_dump(mode="json"), **data}

    def stored(self) -> dict[str, Any]:
        """Return the value that a sample's store keeps under `STORE_KEY`."""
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
    """Work out which summaries a model wrote. Formats 1 and 2 do not say, but a scripted one has a fixed opening."""
    requests = dict(trace.requests())
    for index, event in enumerate(trace.events):
        if isinstance(event, Disruption) and event.mode in ("summary", "native"):
            following = next((parts for at, parts in requests.items() if at > index), [])
            text = " ".join(trace.parts[part].text for part in following)
            event.paraphrased = bool(following) and WHOLE_RECORD not in text and PARTIAL_RECORD not in text
