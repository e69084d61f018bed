"""The report's charts. Each is narrow enough for a phone, and the page sets them side by side."""

from collections.abc import Sequence
from textwrap import wrap

from markupsafe import Markup
from matplotlib.ticker import FuncFormatter, MaxNLocator, PercentFormatter
from matplotlib.transforms import offset_copy

from followthrough.reports.charts import BAD, GOOD, MUTED, SERIES, chart, svg
from followthrough.reports.phrases import points
from followthrough.reports.report import sentences
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.statistics.comparisons import MetricDifference

DASHES = ("solid", "dashed", "dotted")
FEWEST_ON_A_CURVE = 3

_COLOURS = {"helps": GOOD, "hurts": BAD, "can't tell": MUTED}
_FOREST_WIDTH = 280
_LABEL_CHARACTERS = 33
_LINE_HEIGHT = 15
_CURVE_WIDTH = 2


def forests(group: ArmGroup) -> dict[str, Markup]:
    """Draw a forest plot for each metric, with the same rows and the same scale."""
    columns = {metric: [each.overall.get(metric) for each in group.comparisons] for metric in group.metrics}
    effects = [each.effect for column in columns.values() for each in column if each and each.effect]
    if not effects:
        return {}
    low, high = min(-0.1, *(effect.low for effect in effects)), max(0.1, *(effect.high for effect in effects))
    labels = [wrap(sentences.title(each), _LABEL_CHARACTERS) for each in group.comparisons]
    return {metric: _forest(metric, labels, column, low, high) for metric, column in columns.items() if any(column)}


def _forest(
    metric: str, labels: Sequence[list[str]], estimates: Sequence[MetricDifference | None], low: float, high: float
) -> Markup:
    rows = sum(len(lines) * _LINE_HEIGHT + 26 for lines in labels)
    with chart(_FOREST_WIDTH, rows + 26) as (figure, axes):
        figure.subplots_adjust(left=0.01, right=0.99, top=1, bottom=26 / (rows + 26))
        margin = (high - low) * 0.05
        axes.set(xlim=(low - margin, high + margin), ylim=(rows, 0), yticks=[])
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
        axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: f"{100 * x:+g}" if abs(x) > 1e-9 else "0"))
        across, y = axes.get_yaxis_transform(), 0
        for lines, estimate in zip(labels, estimates, strict=True):
            for line in lines:
                y += _LINE_HEIGHT
                axes.text(0, y, line, transform=across)
            effect, colour = (estimate.effect, _COLOURS[estimate.verdict]) if estimate else (None, MUTED)
            value = points(effect.difference if effect else None)
            axes.text(1, y, value, transform=across, ha="right", color=colour, weight="bold")
            axes.plot([0, 0], [y + 4, y + 22], color=MUTED, linewidth=1)
            if effect:
                axes.plot([effect.low, effect.high], [y + 13] * 2, color=colour, linewidth=2.5, solid_capstyle="round")
                axes.plot(effect.difference, y + 13, "o", color=colour, markersize=8)
            y += 26
        return svg(figure, f"Differences in {sentences.METRIC_NAMES[metric]}, in points, with 95% intervals")


def on_track(group: ArmGroup) -> Markup:
    """Draw each arm's share of sessions with no finding so far, by turn."""
    last = max(len(arm.on_track) for arm in group.arms)
    return _curves(group, [arm.on_track + arm.on_track[-1:] * (last - len(arm.on_track)) for arm in group.arms], "turn")


def by_compactions(group: ArmGroup) -> Markup:
    """Draw the same share by number of compactions. A curve ends where too few of its sessions go on."""
    curves = [
        [each.on_track for each in stretches if each.reached >= min(FEWEST_ON_A_CURVE, stretches[0].reached)]
        for stretches in (arm.by_compactions for arm in group.arms)
    ]
    return _curves(group, curves, "compactions so far")


def _curves(group: ArmGroup, curves: list[list[float]], unit: str) -> Markup:
    """Draw a step curve for each arm. Colours and dashes go in order, as in the page's legend."""
    last = max(map(len, curves)) - 1
    with chart(340, 210) as (figure, axes):
        figure.subplots_adjust(left=0.14, right=0.97, top=0.97, bottom=0.2)
        for at, curve in enumerate(curves):
            if curve:
                # Equal curves would hide each other, so they lie side by side.
                shift = _CURVE_WIDTH * ((curves.count(curve) - 1) / 2 - curves[:at].count(curve))
                beside = offset_copy(axes.transData, figure, shift, shift, units="points")
                colour, dashes = SERIES[at % len(SERIES)], DASHES[at // len(SERIES) % len(DASHES)]
                places, shares = [*range(len(curve)), len(curve) - 0.5], curve + curve[-1:]
                axes.step(places, shares, where="post", lw=_CURVE_WIDTH, color=colour, ls=dashes, transform=beside)
        axes.set(xlim=(0, last + 0.5), ylim=(-0.05, 1.05), xlabel=unit, yticks=[0, 0.25, 0.5, 0.75, 1])
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
        return svg(figure, f"{group.title}: the share of sessions with no finding so far, by {unit}")
