"""One arm's score over the nights, as a chart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from followthrough.reports.dashboard.history import Night
from followthrough.reports.dashboard.points import TrendPoint
from followthrough.reports.dashboard.svg_charts import BAD, CARD, MUTED, SERIES, WARN, chart, svg
from followthrough.reports.phrases import counted, percent

WIDTH, HEIGHT = 380, 180


@dataclass(frozen=True)
class RegressionMarker:
    """Where a regression is drawn, in shares of the chart's size, so that the page can lay a link over it."""

    point: TrendPoint
    left: float
    bottom: float


@dataclass(frozen=True)
class Trend:
    """A chart, and the places of its regressions."""

    svg: Markup
    markers: list[RegressionMarker]


def trend_chart(points: Sequence[TrendPoint], nights: Sequence[Night], metric: str) -> Trend:
    """Draw one arm's score over its runs. Runs are spaced evenly, so that several on one day stay apart."""
    places = {point.night: place for place, point in enumerate(points)}
    top = _top(points)
    with chart(WIDTH, HEIGHT) as (figure, axes):
        figure.subplots_adjust(left=0.11, right=0.97, top=0.88, bottom=0.14)
        for stretch in comparable_stretches(points, metric):
            _draw_stretch(axes, [places[point.night] for point in stretch], stretch, metric, top, len(points) <= 40)
        for place, point in enumerate(points):
            if point.breaks:
                axes.axvline(place - 0.5, color=MUTED, linestyle=(0, (3, 3)), linewidth=1)
        thin = [place for place, point in enumerate(points) if point.shortfall]
        axes.plot(thin, [0] * len(thin), "x", color=WARN, markersize=6, markeredgewidth=1.5, clip_on=False)
        _label_axes(axes, [nights[point.night].started[5:10] for point in points], top)
        markers = list(_mark_regressions(axes, points, nights, metric, top))
        levels = [
            f"{point.capacity.text} items" if point.capacity else percent(point.rates[metric].mean)
            for point in points
            if metric in point.rates and not point.shortfall
        ]
        course = f"from {levels[0]} to {levels[-1]}" if levels else "too few sessions scored"
        description = f"{metric} over {counted(len(points), 'run')}: {course}, {counted(len(markers), 'regression')}"
        return Trend(svg(figure, description), markers)


def comparable_stretches(points: Sequence[TrendPoint], metric: str) -> Iterator[list[TrendPoint]]:
    """Split points into the stretches that a line may join, breaking at each gap or change of scenarios."""
    stretch: list[TrendPoint] = []
    for point in points:
        drawn = metric in point.rates and not point.shortfall
        if stretch and (point.breaks or not drawn):
            yield stretch
            stretch = []
        if drawn:
            stretch.append(point)
    if stretch:
        yield stretch


def _top(points: Sequence[TrendPoint]) -> float:
    """The top of the chart: 1 for a share, and for a capacity a round number above every figure."""
    figures = [each.high or 1.2 * each.items for point in points if (each := point.capacity)]
    return float(MaxNLocator(2, integer=True).tick_values(0, max(figures))[-1]) if figures else 1.0


def _level(point: TrendPoint, metric: str, top: float) -> tuple[float, float, float]:
    """The figure to draw, and its interval. An interval with no upper end reaches the top."""
    if capacity := point.capacity:
        return capacity.items, capacity.low, capacity.high or top
    rate = point.rates[metric]
    return rate.mean, rate.low, rate.high


def _draw_stretch(
    axes: Axes, places: list[int], stretch: Sequence[TrendPoint], metric: str, top: float, dots: bool
) -> None:
    mean, low, high = np.array([_level(point, metric, top) for point in stretch]).T
    # The band reaches a little past its ends, so that a lone point has one too.
    edges = [places[0] - 0.25, *places, places[-1] + 0.25]
    axes.fill_between(edges, np.pad(low, 1, "edge"), np.pad(high, 1, "edge"), color=SERIES[1], alpha=0.16, linewidth=0)
    marker = "o" if dots or len(places) == 1 else ""
    axes.plot(places, mean, color=SERIES[1], linewidth=1.8, marker=marker, markersize=3.5, clip_on=False)


def _mark_regressions(
    axes: Axes, points: Sequence[TrendPoint], nights: Sequence[Night], metric: str, top: float
) -> Iterator[RegressionMarker]:
    marked = [(place, point) for place, point in enumerate(points) if point.status == "regression"]
    room = float(len(points) * 2)
    for place, point in reversed(marked):
        height = _level(point, metric, top)[0] if metric in point.rates and not point.shortfall else 0
        axes.axvline(place, color=BAD, linewidth=1, alpha=0.6)
        axes.plot(place, height, "v", color=BAD, markeredgecolor=CARD, markersize=10, clip_on=False)
        yield RegressionMarker(point, *(axes.transData - axes.figure.transFigure).transform((place, height)))
        if place <= room:
            night = nights[point.night]
            new_host = point.has_new_host and point.arm.host.has_version
            label = point.arm.host.build[:12] if new_host else night.commit[:7] or night.started[5:10]
            across = min(0.9, max(0.1, (place + 0.5) / len(points)))
            axes.text(across, 1.04, label, color=BAD, fontsize=11, ha="center", transform=axes.transAxes)
            room = place - len(points) / 3.5


def _label_axes(axes: Axes, dates: Sequence[str], top: float) -> None:
    ticks = range(len(dates) - 1, -1, -max(1, -(-len(dates) // 5)))
    axes.set_xticks(list(ticks), [dates[tick] for tick in ticks])
    heights = [0, top / 2, top]
    axes.set_yticks(heights, [percent(height) if top == 1 else f"{height:,g}" for height in heights])
    axes.set(xlim=(-0.6, len(dates) - 0.4), ylim=(0, top))
    axes.tick_params(labelsize=11)
    axes.grid(axis="y")
