"""The dashboard's one state with its reason, in the same words on the page and in the terminal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Literal

from followthrough.reports.dashboard.content import Dashboard
from followthrough.reports.dashboard.points import TrendPoint
from followthrough.reports.dashboard.regressions import Fall
from followthrough.reports.dashboard.schedule import Schedule, day
from followthrough.reports.gate.wording import OFFLINE_NOTICE, SCORE_NAMES, OutlineLine, describe_fall, is_lower
from followthrough.reports.phrases import counted, percent, some_of

StateName = Literal["fine", "regression open", "stale", "no data"]

_MENTION_ABSENT_ARMS = timedelta(days=14)
_PLAYED_WITH = {"live": "with a real model", "offline": "with a scripted model"}


@dataclass(frozen=True)
class State:
    """The answer that the dashboard opens with."""

    name: StateName
    reason: str
    advice: str
    warnings: Sequence[str] = ()


def state_of(dashboard: Dashboard, overdue: bool | None = None) -> State:
    """Give the state. `overdue` says whether the next run is late, which is by default judged at the build's time."""
    overdue = dashboard.built >= dashboard.stale_from if overdue is None else overdue
    if dashboard.open_falls:
        state = _regression_open(dashboard)
    elif overdue:
        state = _stale(dashboard)
    elif dashboard.gaps:
        state = _no_data(dashboard)
    else:
        state = _partly_stale(dashboard) if dashboard.stopped else _fine(dashboard)
    warnings = [*dashboard.gaps, *_unchecked_arms(dashboard)]
    if overdue and state.name != "stale":
        warnings.insert(0, f"These results are stale too: there has been no run since {day(dashboard.dates[-1])}.")
    return replace(state, warnings=warnings)


def _regression_open(dashboard: Dashboard) -> State:
    regressions = [each for each in dashboard.regressions if each.status == "open"]
    lead, others = regressions[0].falls[0], {fall.point.line for fall in dashboard.open_falls}
    reason = f"On {day(dashboard.date_of(lead.point))}, {_PLAYED_WITH[lead.point.tier]}, "
    reason += f"{describe_fall(lead.check, dashboard.names[lead.point.line])}{_since(dashboard, lead)}."
    if more := len(others) - 1:
        reason += f" {counted(more, 'other arm')} {'is' if more == 1 else 'are'} worse too."
    advice = "Compare the sessions before and after, and fix the cause. If the change is meant, accept the new level."
    return State("regression open", reason, advice)


def _since(dashboard: Dashboard, fall: Fall) -> str:
    if fall.latest is fall.point or not is_lower(fall.check):
        return ""
    if fall.latest.shortfall or fall.latest in dashboard.absent:
        return f", and it was {percent(fall.level)} when it was last measured"
    return f", and it is {'still' if percent(fall.level) == percent(fall.figures[1]) else 'now'} {percent(fall.level)}"


def _stale(dashboard: Dashboard) -> State:
    reason = f"There has been no run since {day(dashboard.dates[-1])}"
    scores = "" if dashboard.crashed_tonight else _scores(dashboard.latest_points)
    usual = f"Runs used to come {Schedule.of(dashboard.dates).text}. " if len(dashboard.dates) > 2 else ""
    advice = f"{usual}Check that the scheduled job still runs, and that it still builds this dashboard."
    return State("stale", f"{reason}, when {scores}." if scores else f"{reason}.", advice)


def _partly_stale(dashboard: Dashboard) -> State:
    stopped = dashboard.stopped
    since = day(max(map(dashboard.date_of, stopped)))
    verb = "has" if len(stopped) == 1 else "have"
    reason = f"{counted(len(stopped), 'arm')} of {len(dashboard.lines)} {verb} not run since {since}"
    scores = _scores(stopped)
    options = " ".join(f"--accept {dashboard.accept_id(last.line)}" for last in stopped)
    advice = f"Check the job that ran them. If you stopped it on purpose, build the dashboard once with {options}."
    return State("stale", f"{reason}, when {scores}." if scores else f"{reason}.", advice)


def _no_data(dashboard: Dashboard) -> State:
    points, night = dashboard.latest_points, day(dashboard.dates[-1])
    advice = "Look at the job's output in CI to find the cause, and then run it again."
    if crashed := dashboard.crashed_tonight:
        reason = f"On {day(dashboard.date_of(crashed[-1]))}, a run left no results: it crashed, or has not finished."
    elif thin := [point for point in points if point.shortfall]:
        arms = f" for {len(thin)} of the {len(points)} arms" if len(points) > 1 else ""
        reason = f"On {night}, too few sessions were scored{arms} to rule out a regression."
    elif missing := [label for run in dashboard.tonight for label in run.missing]:
        reason = f"On {night}, {counted(len(missing), 'arm')} did not run, so a regression cannot be ruled out."
        advice = "If you removed an arm on purpose, there is nothing to do: the next run no longer expects it."
    else:
        reason = f"The results of {night} are not enough to rule out a regression."
        advice = "Put right what is listed below, and then run it again."
    if scored := [point for run in dashboard.nights for point in run.points if _scores([point])]:
        last = dashboard.date_of(scored[-1])
        latest = {point.line: point for point in scored if dashboard.date_of(point) == last}
        when = "Where it could be measured" if last == dashboard.dates[-1] else f"In the last results, of {day(last)}"
        reason += f" {when}, {_scores(list(latest.values()))}."
    return State("no data", reason, advice)


def _fine(dashboard: Dashboard) -> State:
    points = dashboard.latest_points
    scores = _scores(points)
    figures = f" On {day(dashboard.dates[-1])}, {scores}." if scores else ""
    if not any(point.checks for point in points):
        advice = "There is nothing to do. The next run will be compared with this one."
        return State("fine", f"These arms have no earlier run to be compared with.{figures}", advice)
    # An accepted fall is worse than before, and a score over other scenarios has no "before".
    if scores and all(point.checks and not (point.breaks or point.accepted) for point in points):
        chance = "" if all(check.exact for point in points for check in point.checks) else ", allowing for chance"
        figures += f" That is no worse than before{chance}."
    return State("fine", f"No regression is open.{figures}", "There is nothing to do.")


def _scores(points: Sequence[TrendPoint]) -> str:
    """State the main score of these arms, a real model's first, or give "" if none has one."""
    levels = {words: _levels([each for each in points if each.tier == tier]) for tier, words in _PLAYED_WITH.items()}
    return "; ".join(f"{text}{', all' if ', and ' in text else ''} {words}" for words, text in levels.items() if text)


def _levels(points: Sequence[TrendPoint]) -> str:
    by_score = defaultdict(list)
    for point in points:
        if not point.shortfall and (found := [m for m in (point.arm.scorer, "survival") if m in point.rates]):
            by_score[found[0]].append(point)
    clauses = []
    for metric, alike in sorted(by_score.items(), key=lambda item: list(SCORE_NAMES).index(item[0])):
        means = [point.rates[metric].mean for point in alike]
        low, high = percent(min(means)), percent(max(means))
        if len(alike) == 1 and (capacity := alike[0].capacity):
            clauses.append(f"the capacity was {capacity.text} items")
        else:
            level = low if low == high else f"between {low} and {high}"
            arms = f" in {len(alike)} arms" if len(alike) > 1 else ""
            clauses.append(f"the {SCORE_NAMES[metric]} was {level}{arms}")
    return ", and ".join(clauses)


def _unchecked_arms(dashboard: Dashboard) -> Iterator[str]:
    """Name the arms that the latest night says nothing about, and whose own last run does not vouch for them."""
    gone = defaultdict(list)
    reported = {label for night in dashboard.tonight for label in night.missing}
    for last in dashboard.absent:
        is_recent = dashboard.dates[-1] - dashboard.date_of(last) <= _MENTION_ABSENT_ARMS
        if last.arm.label not in reported and (is_recent or last.regressions or last in dashboard.stopped):
            gone[dashboard.date_of(last)].append(last)
    for since, arms in gone.items():
        yield f"{dashboard.some_arms(arms)} {'has' if len(arms) == 1 else 'have'} not run since {day(since)}."
    first_tonight = len(dashboard.nights) - len(dashboard.tonight)
    for *_, last in dashboard.lines.values():
        if last.night < first_tonight and last.status == "too little data" and last not in dashboard.absent:
            when = day(dashboard.date_of(last))
            yield f"“{dashboard.names[last.line]}” had too little data in its last run, on {when}."


def fall_sentence(dashboard: Dashboard, fall: Fall) -> str:
    """State a fall, and where the score stands if it is still open."""
    since = _since(dashboard, fall) if fall.status == "open" else ""
    return _sentence(describe_fall(fall.check, dashboard.names[fall.point.line]) + since)


def describe_changes(dashboard: Dashboard, points: Sequence[TrendPoint]) -> list[str]:
    """Say what was edited before these results and what ended with them, each thing once for all its arms."""
    endings = {"recovered": "back at the old level", "accepted": "the new level was accepted"}
    arms = defaultdict(list)
    for point in points:
        edited = {"nudge edited": f"the nudge “{point.arm.nudge.name}” was edited"}
        for change in dict.fromkeys([*point.changes, *point.breaks, *(endings[how] for how in point.closed.values())]):
            arms[edited.get(change, change)].append(point)
    return [
        _sentence(change)
        if len(some) == len(points) or change.endswith("edited")
        else f"For {dashboard.some_arms(some)}: {change}."
        for change, some in arms.items()
    ]


def _sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."


def outline(dashboard: Dashboard) -> Iterator[OutlineLine]:
    """The state and the open regressions, for the terminal and `--summary`."""
    state = state_of(dashboard)
    yield 0, f"{state.name.capitalize()}: {state.reason[0].lower()}{state.reason[1:]}"
    yield from ((1, line) for line in (state.advice, *state.warnings))
    for regression in (each for each in dashboard.regressions if each.status == "open"):
        yield 0, f"Open since {day(regression.night)}"
        for line, falls in regression.by_line.items():
            if falls := [fall for fall in falls if fall.status == "open"]:
                yield 1, fall_sentence(dashboard, falls[0])
                if others := [SCORE_NAMES[fall.check.metric] for fall in falls[1:]]:
                    yield 2, f"Also lower: {', '.join(others)}"
                worse = (each for each in regression.sessions if each.fall.point.line == line and not each.is_back)
                if names := some_of([each.drop.name for each in worse], shown=5):
                    yield 2, f"Worse: {names}"
                yield 2, f"To accept the new level: --accept {dashboard.accept_id(line)}"
    notes = describe_changes(dashboard, dashboard.latest_points)
    notes += [f"Skipped {entry.log}: {entry.reason}" for entry in dashboard.skipped]
    if any(point.tier == "offline" for point in dashboard.latest_points):
        notes.append(OFFLINE_NOTICE)
    if notes:
        yield 0, "Notes"
        yield from ((1, note) for note in notes)
