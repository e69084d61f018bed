"""The charts of load: success against load, and each arm's capacity."""

from collections.abc import Mapping, Sequence
from math import log10

from markupsafe import Markup

from followthrough.reports import charts
from followthrough.reports.charts import MUTED, PERCENT_AXIS, Point, Row, RowChart
from followthrough.reports.phrases import percent
from followthrough.reports.report.addresses import arm_address
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.report.load_tables import summaries_label
from followthrough.reports.report.plots import colour
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.capacity import TARGET, Capacity
from followthrough.reports.statistics.load_results import LoadResults

_SYMBOLS = ("circle", "square", "diamond", "triangle-up", "triangle-down", "cross", "x")
_MARGIN = 1.18
"""How far the axis reaches past the loads played, as a factor."""
_MOST_TICKS = 7


def success_by_load(group: ArmGroup) -> Markup:
    """Draw each arm's share of right probes against load, with its fitted curve."""
    return _curves(group, _results(group), f"{group.title}: probes right against load", height=270)


def by_summaries(group: ArmGroup) -> dict[str, Markup]:
    """Draw the same chart for each number of summaries since the item was given, if there are several."""
    arms = _results(group)
    numbers = sorted({number for load in arms.values() for number in load.by_summaries} - {0})
    drawn = {}
    for number in numbers if len(numbers) > 1 else ():
        # A control's probes met no summary, and stand beside each number.
        parts = {arm: load.by_summaries.get(number) or load.by_summaries.get(0) for arm, load in arms.items()}
        title, results = summaries_label(number), {arm: part for arm, part in parts.items() if part}
        drawn[title] = _curves(group, results, f"{title}: probes right against load", height=240)
    return drawn


def capacities(group: ArmGroup) -> Markup:
    """Draw each arm's capacity with its interval. An arrow marks an interval that leaves the loads played."""
    results = _results(group)
    chart = RowChart(
        [
            Row(
                _name(group, arm),
                load.capacity.text,
                f"{arm.full_name}\n{_caption(group, load.capacity)}",
                arm_address(arm),
            )
            for arm, load in results.items()
        ]
    )
    for at, (arm, load) in enumerate(results.items()):
        capacity, beyond = load.capacity, _MARGIN**0.8
        low, high = capacity.low or load.loads[0] / beyond, capacity.high or load.loads[-1] * beyond
        is_open = (not capacity.low, not capacity.high)
        chart.add_interval(at, low, capacity.items, high, colour(group, arm), is_open)
    return chart.draw(f"{group.title}: capacity in items", **_load_axis(_loads(results)))


def _results(group: ArmGroup) -> dict[ArmResults, LoadResults]:
    return {arm: arm.load for arm in group.arms_and_controls.values() if arm.load}


def _loads(results: Mapping[ArmResults, LoadResults]) -> list[int]:
    return sorted({load for each in results.values() for load in each.loads})


def _name(group: ArmGroup, arm: ArmResults) -> str:
    return arm.name if arm in group.arms or arm.is_control else f"{arm.name}, undisturbed"


def _curves(group: ArmGroup, results: Mapping[ArmResults, LoadResults], description: str, height: int) -> Markup:
    loads, everyone = _loads(results), list(group.arms_and_controls.values())
    shifts = charts.side_by_side([each.curve.shares for each in results.values()])
    # The arms' marks at one load stand side by side, so that equal shares do not hide each other.
    apart = (loads[-1] / loads[0] * _MARGIN**2) ** min(0.02, 0.11 / len(results))
    margin = max(_MARGIN, apart ** (len(results) / 2))
    traces = []
    for at, ((arm, result), shift) in enumerate(zip(results.items(), shifts, strict=True)):
        name, tone = f"{_name(group, arm)}: {result.capacity.text} items", colour(group, arm)
        played = [
            Point(
                load * apart ** (at - (len(results) - 1) / 2),
                counts.share,
                f"{arm.full_name}\nAt {load:,} items, {counts.right:,} of {counts.of:,} probes were right "
                f"({percent(counts.share)}).\n{_caption(group, result.capacity)}",
                arm_address(arm),
            )
            for load, counts in result.by_load.items()
        ]
        curve = zip(result.curve.loads, result.curve.shares, strict=True)
        fitted = [Point(round(load, 2), round(share + shift, 4)) for load, share in curve]
        (fit,) = charts.line(name, fitted, tone, dash="solid" if arm in group.arms else "dash", size=0)
        symbol = _SYMBOLS[everyone.index(arm) % len(_SYMBOLS)]
        traces += [fit | {"showlegend": False}, *charts.marks(name, played, tone, symbol=symbol)]
    target = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": TARGET, "y1": TARGET, "layer": "below"}
    captions = " ".join(f"{_name(group, arm)}. {_caption(group, each.capacity)}" for arm, each in results.items())
    return charts.chart(
        traces,
        f"{description}. {captions}",
        height=height,
        xaxis=_load_axis(loads, margin) | {"title": {"text": "items to hold (log scale)"}},
        yaxis=PERCENT_AXIS | {"tickvals": [0, 0.25, 0.5, 0.75, TARGET, 1], "title": {"text": "probes right"}},
        shapes=[target | {"line": {"color": MUTED, "width": 1, "dash": "dot"}}],
    )


def _caption(group: ArmGroup, capacity: Capacity) -> str:
    has_interval = (capacity.low or capacity.high) and not capacity.is_firm_bound and not group.is_deterministic
    return f"Capacity: {capacity.text} items" + (f" (95% interval: {capacity.interval_text})." if has_interval else ".")


def _load_axis(loads: Sequence[int], margin: float = _MARGIN) -> dict[str, object]:
    # Labels of loads that lie close together would overlap.
    closest, ticks = (loads[-1] / loads[0]) ** (1 / _MOST_TICKS), [loads[0]]
    for load in loads[1:]:
        if load / ticks[-1] > closest:
            ticks.append(load)
    span = [log10(loads[0] / margin), log10(loads[-1] * margin)]
    return {"type": "log", "range": span, "tickvals": ticks, "ticktext": [f"{load:,}" for load in ticks]}
