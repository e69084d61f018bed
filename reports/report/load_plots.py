"""The chart of success against load, with each arm's capacity and a legend."""

from collections.abc import Mapping
from dataclasses import dataclass
from textwrap import wrap
from typing import Any

from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter
from matplotlib.transforms import offset_copy

from followthrough.reports.charts import CARD, MUTED, SERIES, TEXT, chart, svg
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.report.load_tables import summaries_label
from followthrough.reports.statistics.capacity import TARGET, Capacity
from followthrough.reports.statistics.load_results import LoadResults

WIDE, NARROW = 620, 330
"""Widths in CSS pixels. The page shows the narrow chart on a phone, where the wide one's text would be too small."""

_MARKERS = "osD^vPX"
_LINE_HEIGHT = 16
_ROW_PADDING = 20
_AXIS_HEIGHT = 44
_LEFT = 44
_MARGIN = 1.18
"""How far the axis reaches past the loads played, as a factor."""


@dataclass(frozen=True)
class _Line:
    """One arm on the chart."""

    label: str
    results: LoadResults
    colour: str
    marker: str
    is_control: bool

    @property
    def shares(self) -> list[float]:
        """The share of right probes at each load played."""
        return [counts.share for counts in self.results.by_load.values()]


def success_by_load(group: ArmGroup, width: int) -> Markup:
    """Draw each arm's share of right probes against load, and under it each arm's capacity."""
    results = {label: arm.load for label, arm in group.arms_and_controls.items() if arm.load}
    return _draw(_lines(group, results), width, f"{group.title}: probes right against load")


def by_summaries(group: ArmGroup) -> dict[str, Markup]:
    """Draw the same chart for each number of summaries since the item was given, if there are several."""
    arms = {label: arm.load for label, arm in group.arms_and_controls.items() if arm.load}
    numbers = sorted({number for load in arms.values() for number in load.by_summaries} - {0})
    charts = {}
    for number in numbers if len(numbers) > 1 else ():
        # A control's probes met no summary, and stand beside each number.
        parts = {label: load.by_summaries.get(number) or load.by_summaries.get(0) for label, load in arms.items()}
        lines = _lines(group, {label: part for label, part in parts.items() if part})
        charts[summaries_label(number)] = _draw(lines, NARROW, f"{summaries_label(number)}: probes right against load")
    return charts


def _lines(group: ArmGroup, results: Mapping[str, LoadResults]) -> list[_Line]:
    colours = SERIES[1:]
    return [
        _Line(label, results[label], colours[at % len(colours)], _MARKERS[at % len(_MARKERS)], False)
        if arm in group.arms
        else _Line(label, results[label], MUTED, _MARKERS[at % len(_MARKERS)], True)
        for at, (label, arm) in enumerate(group.arms_and_controls.items())
        if label in results
    ]


def _draw(lines: list[_Line], width: int, description: str) -> Markup:
    captions = [wrap(f"{line.label}: {_caption(line.results.capacity)}", (width - _LEFT - 24) // 7) for line in lines]
    legend_height = 24 + sum(len(caption) * _LINE_HEIGHT + _ROW_PADDING for caption in captions)
    plot_height = 150 + width // 6
    height = 26 + plot_height + _AXIS_HEIGHT + legend_height
    loads = sorted({load for line in lines for load in line.results.loads})
    with chart(width, height) as (figure, axes):
        left, across = _LEFT / width, (width - _LEFT - 8) / width
        axes.set_position((left, (legend_height + _AXIS_HEIGHT) / height, across, plot_height / height))
        _label_axes(axes, loads, width)
        _draw_curves(figure, axes, lines)
        legend = figure.add_axes((left, 0, across, legend_height / height), sharex=axes, ylim=(legend_height, 0))
        _draw_capacities(legend, lines, captions)
        capacities = "; ".join(" ".join(caption) for caption in captions)
        return svg(figure, f"{description}. Capacities: {capacities}")


def _caption(capacity: Capacity) -> str:
    has_interval = (capacity.low or capacity.high) and not capacity.is_firm_bound
    return f"{capacity.text} items" + (f" ({capacity.interval_text})" if has_interval else "")


def _label_axes(axes: Axes, loads: list[int], width: int) -> None:
    axes.set(xscale="log", xlim=(loads[0] / _MARGIN, loads[-1] * _MARGIN), ylim=(-0.03, 1.06))
    axes.set(xlabel="items to hold (log scale)", yticks=[0, 0.25, 0.5, 0.75, TARGET, 1])
    # Labels of loads that lie close together would overlap.
    closest, ticks = (loads[-1] / loads[0]) ** (44 / width), loads[:1]
    for load in loads[1:]:
        if load / ticks[-1] > closest:
            ticks.append(load)
    axes.set_xticks(ticks, [f"{load:,}" for load in ticks])
    axes.minorticks_off()
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    axes.axhline(TARGET, color=TEXT, linewidth=0.8, linestyle=(0, (1, 2)))
    axes.set_title("Probes right", loc="left", fontsize=12, color=MUTED)


def _draw_curves(figure: Figure, axes: Axes, lines: list[_Line]) -> None:
    for line in reversed(lines):
        # Arms that end at the same share would hide each other, so they lie side by side.
        alike = [other for other in lines if other.shares[-1] == line.shares[-1]]
        shift = 4 * ((len(alike) - 1) / 2 - alike.index(line))
        style: dict[str, Any] = {
            "color": line.colour,
            "transform": offset_copy(axes.transData, figure, 0, shift, units="points"),
        }
        curve = line.results.curve
        axes.plot(curve.loads, curve.shares, lw=2, ls="dashed" if line.is_control else "solid", **style)
        axes.plot(line.results.loads, line.shares, line.marker, markersize=7, markeredgecolor=CARD, **style)


def _draw_capacities(axes: Axes, lines: list[_Line], captions: list[list[str]]) -> None:
    """Draw a row for each arm, on the chart's own scale. An arrow marks an interval that leaves the loads played."""
    axes.axis("off")
    across, y = axes.get_yaxis_transform(), 14
    axes.text(0, y, "Capacity, with its 95% interval", transform=across, color=MUTED)
    y += 6
    for line, caption in zip(lines, captions, strict=True):
        axes.plot(0, y + _LINE_HEIGHT - 4, line.marker, color=line.colour, transform=across, clip_on=False)
        for text in caption:
            y += _LINE_HEIGHT
            axes.annotate(text, (0, y), (9, 0), xycoords=across, textcoords="offset points")
        capacity, own = line.results.capacity, line.results.loads
        low, high = capacity.low or own[0] / _MARGIN**0.8, capacity.high or own[-1] * _MARGIN**0.8
        y += _ROW_PADDING
        axes.axhline(y - 10, color=MUTED, linewidth=0.5, alpha=0.4)
        axes.plot([low, high], [y - 10] * 2, color=line.colour, linewidth=3, solid_capstyle="butt")
        for end, arrow, is_open in ((low, "<", not capacity.low), (high, ">", not capacity.high)):
            if is_open:
                axes.plot(end, y - 10, arrow, color=line.colour, markersize=8, clip_on=False)
        axes.plot(capacity.items, y - 10, "|", color=line.colour, markersize=13, markeredgewidth=3)
