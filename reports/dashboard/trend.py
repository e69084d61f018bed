"""The arms' scores over the nights, as charts."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from itertools import cycle

from markupsafe import Markup

from followthrough.reports import charts
from followthrough.reports.charts import Point
from followthrough.reports.dashboard.content import Dashboard
from followthrough.reports.dashboard.points import TrendPoint
from followthrough.reports.dashboard.schedule import day, missed_nights
from followthrough.reports.data.names import short_names
from followthrough.reports.gate.wording import FORM_NAMES, SCORE_NAMES, arm_names
from followthrough.reports.output import ENTRY_PAGE
from followthrough.reports.phrases import percent

_MOST_LINES = 5
# More bands than this hide one another. The hover text always has the interval.
_MOST_BANDS = 3
_DASHES = ("solid", "dash", "dot", "dashdot", "longdash")
_DAY_IN_MS = 24 * 3600 * 1000


@dataclass(frozen=True)
class Trend:
    """A chart of one score, with a line for each arm that plays the same sessions."""

    title: str
    subtitle: str
    chart: Markup


def trends(dashboard: Dashboard) -> Iterator[Trend]:
    """Chart every arm's leading scores, live models first."""
    groups = defaultdict(list)
    for points in sorted(dashboard.lines.values(), key=lambda points: points[-1].arm):
        arm = points[-1].arm
        for metric in arm.leading_metrics:
            order = points[-1].tier == "offline", list(SCORE_NAMES).index(metric)
            groups[*order, arm.form, arm.setting.label, metric].append(points)
    for (*_, metric), lines in sorted(groups.items()):
        by_model = defaultdict(list)
        for points in lines:
            by_model[points[-1].arm.model.name if len(lines) > _MOST_LINES else ""].append(points)
        yield from (_trend(dashboard, some, metric) for some in by_model.values())


def _trend(dashboard: Dashboard, lines: Sequence[Sequence[TrendPoint]], metric: str) -> Trend:
    arms = [points[-1].arm for points in lines]
    names, models = arm_names(arms), {name.model for name in short_names(arms).values()}
    offline = lines[0][-1].tier == "offline"
    about = [FORM_NAMES.get(arms[0].form, arms[0].form), arms[0].setting.label, *(models if len(models) == 1 else ())]
    title = "Capacity, in items" if metric == "load" else SCORE_NAMES[metric].capitalize()
    traces, legend, fell, thin = [], [], [], []
    colours = cycle([*charts.SERIES[1:], charts.SERIES[0]])
    for points, colour, dash in zip(lines, colours, cycle(_DASHES), strict=False):
        name = names[points[-1].arm]
        drawn = {point.night: _point(dashboard, point, name, metric) for point in points}
        fell += [drawn[point.night] for point in points if _fell(point, metric)]
        thin += [Point(each.x, 0, each.hover, each.link) for point in points if (each := drawn[point.night]).y is None]
        course = []
        for stretch in comparable_stretches(dashboard, points, metric):
            course += [*(drawn[point.night] for point in stretch), Point(drawn[stretch[-1].night].x, None)]
        if offline or len(lines) > _MOST_BANDS:
            course = [Point(each.x, each.y, each.hover, each.link) for each in course]
        legend.append(f"{name}: {_figure(points[-1], metric)}")
        traces += charts.line(legend[-1], course, colour, dash=dash, size=4 if len(points) > 30 else 6)
    if fell:
        traces += charts.marks("regression", fell, charts.BAD, symbol="triangle-down", size=13)
    if thin:
        traces += charts.marks("too few sessions scored", thin, charts.WARN, symbol="x", size=9)
    dates = {"type": "date", "tickformat": "%-d %b", "nticks": 6}
    if (dashboard.dates[-1] - dashboard.dates[0]).days < 6:
        ends = dashboard.runs[0].time - timedelta(days=1), dashboard.runs[-1].time + timedelta(days=1)
        dates |= {"dtick": _DAY_IN_MS, "range": [f"{end:%Y-%m-%d %H:%M}" for end in ends]}
    yaxis = {"rangemode": "tozero"} if metric == "load" else charts.PERCENT_AXIS
    chart = charts.chart(traces, f"{title}. Latest: {'; '.join(legend)}", height=220, xaxis=dates, yaxis=yaxis)
    return Trend(title, ", ".join(part for part in (*about, "offline" if offline else "") if part), chart)


def comparable_stretches(dashboard: Dashboard, points: Sequence[TrendPoint], metric: str) -> Iterator[list[TrendPoint]]:
    """Split points into the stretches that a line may join, breaking at each gap or change of scenarios."""
    stretch: list[TrendPoint] = []
    missed = list(missed_nights(sorted(set(map(dashboard.date_of, points)))))
    for point in points:
        drawn = _is_measured(point, metric)
        if stretch:
            since, until = dashboard.date_of(stretch[-1]), dashboard.date_of(point)
            if point.breaks or not drawn or any(since < night < until for night in missed):
                yield stretch
                stretch = []
        if drawn:
            stretch.append(point)
    if stretch:
        yield stretch


def _is_measured(point: TrendPoint, metric: str) -> bool:
    return not point.shortfall and (bool(point.capacity) if metric == "load" else metric in point.rates)


def _fell(point: TrendPoint, metric: str) -> bool:
    """Whether this score fell, or one that has no chart of its own."""
    fallen = {check.metric for check in point.checks if check.regressed}
    return metric in fallen or bool(fallen and fallen.isdisjoint(point.arm.leading_metrics))


def _figure(point: TrendPoint, metric: str) -> str:
    if not _is_measured(point, metric):
        return "not measured"
    return point.capacity.text if point.capacity else percent(point.rates[metric].mean)


def _point(dashboard: Dashboard, point: TrendPoint, name: str, metric: str) -> Point:
    night = dashboard.nights[point.night]
    y, low, high, interval = None, None, None, point.shortfall or ""
    if _is_measured(point, metric) and (capacity := point.capacity):
        y, low, high = float(capacity.items), float(capacity.low), float(capacity.high or capacity.items)
        interval = f"95% interval: {capacity.interval_text}"
    elif _is_measured(point, metric):
        y, low, high = (round(getattr(point.rates[metric], part), 4) for part in ("mean", "low", "high"))
        interval = "" if point.tier == "offline" else f"95% interval: {percent(low)} to {percent(high)}"
    fallen = [f"The {SCORE_NAMES[check.metric]} fell." for check in point.checks if check.regressed]
    hover = [f"{name}: {_figure(point, metric)}", interval, f"{day(dashboard.date_of(point))}, run {night.run}"]
    text = "\n".join(line for line in (*hover, *fallen, *point.changes, *point.breaks) if line)
    return Point(f"{night.time:%Y-%m-%d %H:%M}", y, text, f"{night.folder}/{ENTRY_PAGE}", low, high)
