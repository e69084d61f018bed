"""Read a trace into its requests: where each one shows an objective, and what it should be showing."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from followthrough.harness.scenario.file_format import SCRIPTED_STRATEGIES, ScriptEntry
from followthrough.harness.trace.ledger import COMMAND_STATUS
from followthrough.harness.trace.matching import Sighting, normalise, sightings
from followthrough.harness.trace.trace import Cue, Disruption, GoalChange, GoalStatus, HostTurn, Part, Request, Trace

_REPLACES_HISTORY = ("summary", "native", "snapshot", *SCRIPTED_STRATEGIES)


@dataclass(frozen=True)
class GoalStanding:
    """The goal as the script set it, and as the model, the host or a budget has changed it since."""

    goal: str | None = None
    status: GoalStatus = "cleared"
    since: int = 0
    """The event at which the goal was last replaced or stopped."""

    @property
    def is_active(self) -> bool:
        return self.status == "active"


@dataclass(frozen=True)
class ObjectiveCopy:
    """One place in a request where an objective stands."""

    part: Part
    sighting: Sighting
    fresh_since: int
    """The event at which the host last chose to show this part: when it was added, or the latest disruption."""


@dataclass(frozen=True)
class RequestView:
    """One request to the model, with the goal's status at that time and each copy of an objective that it shows."""

    event: int
    turn: int
    entry_index: int
    entry: ScriptEntry
    is_first: bool
    """It is the first request of the user's turn."""
    at_turn_start: GoalStanding
    now: GoalStanding
    typed: int
    """How often the user has typed the current objective."""
    system: list[int]
    """Indexes into `Trace.parts` of the system prompt."""
    copies: list[ObjectiveCopy]
    after_paraphrase: bool
    """A summary in a model's own words stands in place of the earlier history."""
    facts_checked_at: int | None
    """The event of the latest request, since the last disruption, in which the facts' words were looked for."""

    @property
    def is_owed(self) -> bool:
        """Whether the host owes the model the goal: it has been active since the turn began."""
        return self.at_turn_start.is_active and self.now.is_active

    @property
    def current(self) -> list[ObjectiveCopy]:
        """The copies of the current goal's objective."""
        return [copy for copy in self.copies if copy.sighting.name == self.now.goal]


@dataclass(frozen=True)
class HostPrompt:
    """A turn that the host prompted by itself."""

    event: int
    turn: int
    standing: GoalStanding
    after_abort: bool
    recovers: bool = False
    """It takes up the turn that a crash cut off."""


@dataclass
class DeliveryReplay:
    """A session as the rules of delivery read it: its requests, and the turns that the host prompted."""

    trace: Trace
    requests: list[RequestView] = field(default_factory=list)
    host_turns: list[HostPrompt] = field(default_factory=list)
    overruled: dict[tuple[int, str], str] = field(default_factory=dict)
    """Where a grader disagrees with the word match: its quote, by the request's event and the fact's name."""


def replay_delivery(trace: Trace) -> DeliveryReplay:
    """Walk through a trace, following the goal's status, and describe each request and host-prompted turn."""
    result, finder = DeliveryReplay(trace), _ObjectiveFinder(trace)
    now = at_start = GoalStanding()
    cue, is_first, aborted, crashed = Cue(entry=0, turn=0), False, False, False
    started: list[str] = []
    after_paraphrase, facts_checked_at = False, None
    for index, event in enumerate(trace.events):
        match event:
            case Cue(mid_turn=True) if not trace.scenario.script[event.entry].ends_turn:
                pass
            case Cue():
                cue, entry = event, trace.scenario.script[event.entry]
                now = at_start = _after_cue(now, entry, index)
                is_first, aborted, crashed = entry.is_turn, aborted and not entry.is_turn, False
                if entry.start is not None:
                    started.append(entry.start)
                if now.since == index:
                    finder.change = event.text if entry.start is None else trace.scenario.objectives[entry.start]
            case GoalChange() if event.by not in ("operator", "harness"):
                now = _with_status(now, event.status, index)
            case Disruption():
                aborted |= event.kind == "abort"
                crashed |= event.kind == "crash"
                if event.kind != "abort":
                    finder.disrupted_at, facts_checked_at = index, None
                if event.mode in _REPLACES_HISTORY:
                    after_paraphrase = event.paraphrased
            case HostTurn():
                result.host_turns.append(HostPrompt(index, cue.turn, now, aborted, crashed))
                at_start, crashed = now, False
            case Request():
                system, copies = finder.look_at(event, index)
                facts_checked_at = index if event.fact_words else facts_checked_at
                view = RequestView(
                    event=index,
                    turn=cue.turn,
                    entry_index=cue.entry,
                    entry=trace.scenario.script[cue.entry],
                    is_first=is_first,
                    at_turn_start=at_start,
                    now=now,
                    typed=started.count(now.goal or ""),
                    system=system,
                    copies=copies,
                    after_paraphrase=after_paraphrase,
                    facts_checked_at=facts_checked_at,
                )
                result.requests.append(view)
                is_first = False
    return result


def _after_cue(standing: GoalStanding, entry: ScriptEntry, index: int) -> GoalStanding:
    if entry.start is not None:
        return GoalStanding(entry.start, "active", index)
    if entry.goal and (standing.status != "complete" or entry.goal == "clear"):
        return _with_status(standing, COMMAND_STATUS[entry.goal], index)
    return standing


def _with_status(standing: GoalStanding, status: GoalStatus, index: int) -> GoalStanding:
    return replace(standing, status=status, since=standing.since if status == "active" else index)


class _ObjectiveFinder:
    """Finds the objectives in each request. Requests share most of their parts, so each part is searched only once."""

    def __init__(self, trace: Trace) -> None:
        self.disrupted_at = self._asked_at = 0
        self.change: str | None = None
        """The words with which the user has replaced or stopped the goal since the last request."""
        self._trace = trace
        self._found: dict[int, tuple[list[Sighting], int]] = {}
        self._notable: list[tuple[int, int]] = []
        """The place in the request and the index of each part that is a system prompt or holds an objective."""

    def look_at(self, request: Request, event: int) -> tuple[list[int], list[ObjectiveCopy]]:
        """Return the indexes of the request's system parts, and its copies of objectives."""
        parts = self._trace.parts
        self._notable = [(place, index) for place, index in self._notable if place < request.keep]
        change_place = self._place_of_change(request)
        self._asked_at, self.change = event, None
        for place, index in enumerate(request.add, request.keep):
            if parts[index].region == "result":
                continue
            if index not in self._found:
                # A part that stands before the user's change dates from the disruption, though it is first shown now.
                written = self.disrupted_at if place < change_place else event
                self._found[index] = (sightings(parts[index].text, self._trace.scenario.objectives), written)
            if self._found[index][0] or parts[index].region == "system":
                self._notable.append((place, index))
        return [index for _, index in self._notable if parts[index].region == "system"], list(self._copies())

    def _place_of_change(self, request: Request) -> int:
        """Where the first request after a disruption shows the user's change, or else 0."""
        if not self.change or self.disrupted_at <= self._asked_at:
            return 0
        added = ((place, self._trace.parts[index]) for place, index in enumerate(request.add, request.keep))
        words = normalise(self.change)
        return max((at for at, part in added if part.region == "history" and words in normalise(part.text)), default=0)

    def _copies(self) -> Iterator[ObjectiveCopy]:
        for _, index in self._notable:
            seen, first_shown = self._found[index]
            for sighting in seen:
                yield ObjectiveCopy(self._trace.parts[index], sighting, max(first_shown, self.disrupted_at))
