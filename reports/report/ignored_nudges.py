"""Find the arms whose host accepted a nudge and never applied it. Any doubt counts in the host's favour."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import pandas as pd

from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.goals import GoalState, Nudge
from followthrough.harness.trace.matching import normalise, sightings
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Cue, Disruption, GoalChange, HostTurn, Part, Reply, Trace
from followthrough.reports.data.logs import traces_of
from followthrough.reports.data.sessions import Sessions
from followthrough.reports.phrases import counted

_SHORTEST_DISTINCTIVE_WORDING = 8
_PLACEBO_OPENING = 30


@dataclass(frozen=True)
class IgnoredNudge:
    """A nudge that a host did not apply, in whole or in part."""

    host: str
    nudge: str
    kinds: dict[str, int]
    """For each part of the nudge that is missing, the sessions that called for it."""

    @property
    def warning(self) -> str:
        missing = "; ".join(
            f"no sign of “{kind}” in the {counted(count, 'session')} that called for it"
            for kind, count in self.kinds.items()
        )
        return (
            f"The host {self.host} ignores the nudge {self.nudge}: {missing}. That arm does not measure the nudge. "
            "The host should apply it, or refuse it with InputError."
        )


def ignored_nudges(sessions: Sessions) -> Iterator[IgnoredNudge]:
    """Find the ignored nudges. A host is judged on all its sessions with a nudge, whatever their model or form."""
    table, metadata = sessions.table, {log.name: log.task_metadata for log in sessions.logs}
    # The builtin host applies every nudge, and reading its traces would slow the commonest report.
    arms: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for (host, name), rows in table[(table["host"] != "builtin") & table["log"].isin(metadata)].groupby(
        ["host", "nudge"]
    ):
        arms[str(host)][str(name)] = rows
    for host, by_nudge in arms.items():
        unnudged = partial(traces_of, by_nudge.get("none", table[:0]))
        for name, rows in by_nudge.items():
            try:
                nudge = _nudge_of(metadata[rows["log"].iloc[0]])
                kinds = ignored_kinds(nudge, traces_of(rows), unnudged) if nudge.kinds else {}
            except Exception:  # noqa: BLE001  A damaged trace proves nothing about the host.
                continue
            if kinds:
                yield IgnoredNudge(host, name, kinds)


def _nudge_of(metadata: dict[str, Any]) -> Nudge:
    """Rebuild a log's nudge. Older logs hold only its name, which is enough only for a built-in nudge."""
    names = metadata["nudge"].split("+")
    stored = metadata.get("nudge_settings") or {"kinds": names if set(names) <= set(Nudge.KINDS) else []}
    settings = {field.name: stored[field.name] for field in fields(Nudge) if field.name in stored}
    settings["kinds"] = frozenset(stored["kinds"]) & frozenset(Nudge.KINDS)
    return Nudge(**settings)


@dataclass(frozen=True)
class _MissedNudge:
    """A session that called for the nudge, and lacks its wording."""

    reminders: set[str]
    """Texts of the host's that could be the nudge in other words."""
    lost_history: bool
    has_written_summary: bool


def ignored_kinds(nudge: Nudge, traces: Iterable[Trace], unnudged: Callable[[], Iterable[Trace]]) -> dict[str, int]:
    """Find each kind of the nudge that the host never applied, and count the sessions that called for it.

    `unnudged` gives the same host's sessions with no nudge. Text that it sends there too is not the nudge.
    """
    wordings = {kind: _wording(nudge, kind) for kind in nudge.kinds}
    missed: dict[str, list[_MissedNudge]] = {kind: [] for kind in Nudge.KINDS if kind in nudge.kinds}
    if 0 in (nudge.max_in_a_row, nudge.max_per_session):
        missed.pop("continuation", None)
    for trace in traces:
        for kind in list(missed):
            if _is_applied(trace, kind, wordings[kind]):
                del missed[kind]
            elif _calls_for(trace, kind):
                reminders = set() if kind == "continuation" else _reminders(trace, wordings.values())
                written = trace.scenario.compaction_kind not in ("scripted", "none")
                missed[kind].append(_MissedNudge(reminders, bool(_history_losses(trace)), written))
        if not missed:
            return {}
    doubts = {kind: _possible_rewordings(occasions) for kind, occasions in missed.items() if occasions}
    usual = {text for trace in unnudged() for text in _reminders(trace, ())} if any(doubts.values()) else set()
    return {kind: len(missed[kind]) for kind, texts in doubts.items() if texts <= usual}


def _possible_rewordings(occasions: list[_MissedNudge]) -> set[str]:
    # A model's summary may quote the objective by itself, so prefer sessions that lost their history in another way.
    plain = [each for each in occasions if not each.has_written_summary]
    deciding = plain if any(each.lost_history for each in plain) else occasions
    return {text for each in deciding for text in each.reminders}


def _wording(nudge: Nudge, kind: str) -> str:
    """Give the longest part of the nudge's text that is the same for every goal, or "" if it is too short to trust."""
    if kind == "placebo":
        state = GoalState()
        state.start("x")
        return Nudge(frozenset({kind})).envelope_lines(state)[0][:_PLACEBO_OPENING]
    longest = max(map(normalise, str(getattr(nudge, f"{kind}_text")).split("{objective}")), key=len)
    return longest if len(longest) >= _SHORTEST_DISTINCTIVE_WORDING else ""


def _is_applied(trace: Trace, kind: str, wording: str) -> bool:
    if kind == "continuation" and any(isinstance(event, HostTurn) for event in trace.events):
        return True
    return bool(wording) and any(wording in normalise(part.text) for part in trace.parts)


def _calls_for(trace: Trace, kind: str) -> bool:
    owed = [request.event for request in replay_delivery(trace).requests if request.is_owed]
    if kind == "snapshot":
        return any(request > loss for loss in _history_losses(trace)[:1] for request in owed)
    if kind == "notes":
        return any(isinstance(event, Reply) for event in trace.events)
    if kind == "recall":
        return any(isinstance(event, Reply) for loss in _history_losses(trace)[:1] for event in trace.events[loss:])
    if kind == "pin":
        return any(isinstance(event, Disruption) and event.objective_removed for event in trace.events)
    if kind == "continuation":
        return any(start < request <= end for start, end in _idle_turns(trace) for request in owed)
    return bool(owed)


def _history_losses(trace: Trace) -> list[int]:
    """The events after which a host must rebuild the history."""
    return [
        index
        for index, event in enumerate(trace.events)
        if isinstance(event, Disruption) and (event.kind == "compact" or event.mode == "snapshot")
    ]


def _idle_turns(trace: Trace) -> Iterator[tuple[int, int]]:
    """The first and last event of each turn that had work due, tried none, and left the goal's status alone."""
    session = replay(trace)
    for turn in session.turns:
        tried = any(turn.start <= attempt.at.event <= turn.end for attempt in session.attempts)
        closed = any(isinstance(event, GoalChange) for event in trace.events[turn.start : turn.end + 1])
        if turn.stalled and not (tried or closed):
            yield turn.start, turn.end


def _reminders(trace: Trace, wordings: Iterable[str]) -> set[str]:
    """What the host labelled as a nudge, or wrote with an objective in it, unless a known wording accounts for it."""
    said = {normalise(event.text or "") for event in trace.events if isinstance(event, Cue | Reply)}
    known = [wording for wording in wordings if wording]

    def is_reminder(part: Part) -> bool:
        text = normalise(part.text)
        if part.region == "result" or text in said:
            return False
        explained = sum(wording in text for wording in known)
        return len(sightings(text, trace.scenario.objectives)) > explained or (part.nudge and not explained)

    # Without digits, so that a clock does not make two arms' texts differ.
    return {re.sub(r"\d+", "", normalise(part.text)) for part in trace.parts if is_reminder(part)}
