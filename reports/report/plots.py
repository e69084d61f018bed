"""The report's charts, apart from those of load. Each is narrow enough for a phone."""

from collections.abc import Sequence

from markupsafe import Markup

from followthrough.reports import charts
from followthrough.reports.charts import MUTED, PERCENT_AXIS, SERIES, Point, Row, RowChart
from followthrough.reports.phrases import counted, percent, points
from followthrough.reports.report import sentences
from followthrough.reports.report.addresses import arm_address, pair_address
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison

FEWEST_ON_A_CURVE = 3

_DASHES = ("solid", "dash", "dot")


def colour(group: ArmGroup, arm: ArmResults) -> str:
    """Give an arm's colour, which is the same in every chart of its group. Grey is for no nudge, and for controls."""
    if arm not in group.arms:
        return MUTED
    first = group.arms[0]
    starts_grey = first.nudge == "none" and any(other.nudge != "none" for other in group.arms)
    return SERIES[(group.arms.index(arm) + (0 if starts_grey else 1)) % len(SERIES)]


def forests(group: ArmGroup) -> dict[str, Markup]:
    """Draw each comparison's difference in each metric, with the same rows and the same scale."""
    columns = {metric: [each.overall.get(metric) for each in group.comparisons] for metric in group.metrics}
    effects = [each.effect for column in columns.values() for each in column if each and each.effect]
    if not effects:
        return {}
    low, high = min(-0.1, *(effect.low for effect in effects)), max(0.1, *(effect.high for effect in effects))
    margin = (high - low) * 0.05
    span = [100 * (low - margin), 100 * (high + margin)]
    return {metric: _forest(metric, group.comparisons, span) for metric, column in columns.items() if any(column)}


def _forest(metric: str, comparisons: Sequence[Comparison], span: list[float]) -> Markup:
    rows, effects = [], []
    for comparison in comparisons:
        estimate, title = comparison.overall.get(metric), sentences.title(comparison)
        effect = estimate.effect if estimate else None
        figure = points(effect.difference if effect else None)
        hover = (
            f"{title}\n{figure} points\n95% interval: {points(effect.low)} to {points(effect.high)}" if effect else ""
        )
        rows.append(Row(title, figure, hover, pair_address(comparison)))
        effects.append(effect)
    chart = RowChart(rows)
    for at, effect in enumerate(effects):
        if effect:
            chart.add_interval(at, 100 * effect.low, 100 * effect.difference, 100 * effect.high, SERIES[1])
    description = f"Differences in {sentences.METRIC_NAMES[metric]}, in points"
    return chart.draw(description, range=span, zeroline=True, nticks=6)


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
    return _curves(group, curves, "compaction")


def _curves(group: ArmGroup, curves: list[list[float]], unit: str) -> Markup:
    drawn = {arm: curve for arm, curve in zip(group.arms, curves, strict=True) if curve}
    traces = []
    for (arm, curve), shift in zip(drawn.items(), charts.side_by_side(list(drawn.values())), strict=True):
        link, dash = arm_address(arm), _DASHES[group.arms.index(arm) // len(SERIES) % len(_DASHES)]
        steps = [
            Point(at, share + shift, f"{arm.full_name}\n{percent(share)} on track after {counted(at, unit)}", link)
            for at, share in enumerate(curve)
        ]
        traces += charts.line(arm.name, steps, colour(group, arm), dash=dash, shape="hv", size=4)
    last = max(map(len, curves)) - 1
    ends = "; ".join(f"{arm.name} ends at {percent(curve[-1])}" for arm, curve in drawn.items())
    return charts.chart(
        traces,
        f"{group.title}: the share of sessions with no finding, by {unit}s so far. {ends}",
        xaxis={"title": {"text": f"{unit}s so far"}, "range": [-0.1, last + 0.3], "dtick": last // 8 + 1},
        yaxis=PERCENT_AXIS,
    )
