"""Charts for the pages, which Plotly draws in the browser (see `templates/charts.js`).

A figure is written as plain dicts, in the form of https://plotly.com/javascript/reference/, so Plotly's Python is never
imported. Plotly reads tags in a label, so every text that goes into a figure passes through `label`.
"""

import json
import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from importlib.metadata import distribution
from itertools import groupby
from pathlib import Path
from textwrap import wrap
from typing import Any

from markupsafe import Markup

from followthrough.reports.phrases import printable

LIBRARY = "plotly.min.js"

# The page's script exchanges these for the colours of the light or dark scheme.
TEXT, MUTED, LINE, GOOD, BAD, WARN, CARD = ("--text", "--muted", "--line", "--good", "--bad", "--warn", "--card")
SERIES = tuple(f"--series-{index}" for index in range(8))

PERCENT_AXIS = {"range": [-0.06, 1.06], "tickformat": ".0%", "tickvals": [0, 0.25, 0.5, 0.75, 1]}

Trace = dict[str, Any]

_PHONE_CHARACTERS = 36
_LINE_HEIGHT = 17
_BAR_HEIGHT = 14
_ROW_GAP = 10
_AXIS_HEIGHT = 26


@dataclass(frozen=True)
class Point:
    """A place on a chart. A point with no `y` is a gap in its line."""

    x: float | str
    y: float | None
    hover: str = ""
    link: str = ""
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Segment:
    """A part of a stacked bar. Segments of one series share an entry in the legend, unless the series is ""."""

    series: str
    value: float
    colour: str
    hover: str = ""


@dataclass(frozen=True)
class Row:
    """A row of a chart that lies on its side, with its name and its figure written above it."""

    name: str
    figure: str = ""
    hover: str = ""
    link: str = ""
    segments: Sequence[Segment] = ()


def label(text: str) -> str:
    """Escape text for Plotly, and wrap its lines to fit a phone."""
    lines = (line for paragraph in printable(text).split("\n") for line in wrap(paragraph, _PHONE_CHARACTERS))
    return "<br>".join(escape(line, quote=False).replace("%{", "&#37;{") for line in lines)


def marks(name: str, points: Sequence[Point], colour: str, *, symbol: str = "circle", size: int = 8) -> list[Trace]:
    """Make the traces of separate marks. With no name, they are left out of the legend."""
    marker = {"color": colour, "symbol": symbol, "size": size}
    return [_trace(name, points) | {"mode": "markers", "marker": marker}]


def line(
    name: str,
    points: Sequence[Point],
    colour: str,
    *,
    dash: str = "solid",
    shape: str = "linear",
    symbol: str = "circle",
    size: int = 5,
) -> list[Trace]:
    """Make the traces of a line, with marks unless `size` is 0, and a band where its points have intervals."""
    style = {"mode": "lines+markers" if size else "lines", "line": {"color": colour, "dash": dash, "shape": shape}}
    bands = [
        {
            "mode": "lines",
            "legendgroup": name,
            "showlegend": False,
            "hoverinfo": "skip",
            "x": [point.x for point in (*stretch, *reversed(stretch))],
            "y": [point.low for point in stretch] + [point.high for point in reversed(stretch)],
            "fill": "toself",
            "fillcolor": colour,
            # The outline shows the interval of a lone point, which has no area.
            "line": {"color": colour, "width": 0 if len(stretch) > 1 else 8},
            "opacity": 0.16,
        }
        for has_interval, run in groupby(points, lambda point: None not in (point.y, point.low, point.high))
        if has_interval and (stretch := list(run))
    ]
    return [*bands, marks(name, points, colour, symbol=symbol, size=size)[0] | style]


def side_by_side(curves: Sequence[Sequence[float]], step: float = 0.017) -> list[float]:
    """Give a small shift for each curve of shares, so that curves that coincide lie side by side."""
    shifts = []
    for at, curve in enumerate(curves):
        alike = [
            place
            for place, other in enumerate(curves)
            if all(abs(mine - theirs) < step for mine, theirs in zip(curve, other, strict=False))
        ]
        shifts.append(min(step, 0.1 / len(alike)) * ((len(alike) - 1) / 2 - alike.index(at)))
    return shifts


def chart(traces: Sequence[Trace], description: str, *, height: int = 240, **layout: Any) -> Markup:
    """Make a chart that is as wide as its container. `description` says in words what it shows.

    `height` is in CSS pixels, and the legend adds to it. Other arguments are parts of Plotly's layout.
    """
    figure = json.dumps({"data": traces, "layout": layout | {"height": height}}, separators=(",", ":"), allow_nan=False)
    return Markup(
        '<div class="chart" role="img" aria-label="{description}" style="min-height: {height}px">'
        '<script type="application/json">{figure}</script><noscript>{description}</noscript></div>'
    ).format(description=description, height=height, figure=Markup(figure.replace("<", "\\u003c")))


class RowChart:
    """A chart of bars or intervals, one under another. Names stand above their rows, which leaves a phone room."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self._rows = rows
        self._traces: list[Trace] = []
        self._places: list[float] = []
        self._height = 0
        for row in rows:
            self._height += (label(row.name).count("<br>") + 1) * _LINE_HEIGHT + _BAR_HEIGHT + _ROW_GAP
            self._places.append(self._height - _BAR_HEIGHT / 2 - _ROW_GAP / 2)

    def add_bars(self) -> None:
        """Add each row's segments, end to end."""
        by_series = defaultdict(list)
        for row, place in zip(self._rows, self._places, strict=True):
            for segment in row.segments:
                point = Point(segment.value, place, segment.hover or row.hover, row.link)
                by_series[segment.series].append((point, segment.colour))
        for series, members in by_series.items():
            points, colours = zip(*members, strict=True)
            style = {"type": "bar", "orientation": "h", "width": _BAR_HEIGHT, "marker": {"color": colours}}
            self._traces.append(_trace(series, points) | style)

    def add_interval(
        self, at: int, low: float, middle: float, high: float, colour: str, is_open: tuple[bool, bool] = (False, False)
    ) -> None:
        """Add an estimate with its interval to one row. An end that is open gets an arrow."""
        row = self._rows[at]
        points = [Point(x, self._places[at], row.hover, row.link) for x in (low, middle, high)]
        symbols = [
            "triangle-left" if is_open[0] else "line-ns",
            "circle",
            "triangle-right" if is_open[1] else "line-ns",
        ]
        marker = {"color": colour, "symbol": symbols, "size": 10, "opacity": 1}
        outline = {"line": {"color": colour, "width": [2, 0, 2]}}
        self._traces.append(line("", points, colour)[0] | {"marker": marker | outline})

    def draw(self, description: str, **xaxis: Any) -> Markup:
        """Make the chart. Its description goes on to list the rows."""
        texts = []
        for row, place in zip(self._rows, self._places, strict=True):
            above = {"xref": "paper", "y": place - _BAR_HEIGHT / 2, "yanchor": "bottom", "showarrow": False}
            above |= {"hovertext": label(row.hover), "name": row.link, "borderpad": 0}
            if xaxis.get("zeroline"):
                above["bgcolor"] = CARD
            figure = {"text": f"<b>{label(row.figure)}</b>"}
            texts += [above | {"x": 0, "text": label(row.name), "align": "left"}, above | {"x": 1} | figure]
        return chart(
            self._traces,
            f"{description}. " + "; ".join(map(_describe, self._rows)),
            height=self._height + _AXIS_HEIGHT,
            annotations=texts,
            barmode="stack",
            margin={"l": 10, "r": 16, "t": 0, "b": _AXIS_HEIGHT},
            xaxis=xaxis,
            yaxis={"range": [self._height, 0], "tickvals": self._places, "showticklabels": False},
        )


def stacked_bars(rows: Sequence[Row], description: str, *, counts: bool = False) -> Markup:
    """Make a chart with a bar for each row. Its segments are shares of 1, or else `counts`."""
    bars = RowChart(rows)
    bars.add_bars()
    if counts:
        longest = max((sum(segment.value for segment in row.segments) for row in rows), default=0)
        return bars.draw(description, range=[0, longest or 1], dtick=1 if longest < 8 else None, tickformat=",d")
    return bars.draw(description, **PERCENT_AXIS | {"range": [0, 1]})


def _trace(name: str, points: Sequence[Point]) -> Trace:
    trace = {"name": label(name), "legendgroup": name, "showlegend": bool(name), "cliponaxis": False}
    trace |= {"x": [point.x for point in points], "y": [point.y for point in points]}
    if not any(point.hover or point.link for point in points):
        return trace | {"hoverinfo": "skip"}
    hovers, links = [label(point.hover) for point in points], [point.link for point in points]
    return trace | {"hoverinfo": "text", "hovertext": hovers, "customdata": links}


def _describe(row: Row) -> str:
    details = [row.figure, *(segment.hover.replace("\n", " ") for segment in row.segments)]
    return f"{row.name}: {', '.join(filter(None, details))}"


def write_library(folder: Path) -> None:
    """Copy Plotly's script from its installed package into a folder of pages."""
    shutil.copyfile(str(distribution("plotly").locate_file(f"plotly/package_data/{LIBRARY}")), folder / LIBRARY)


def script(folder: str = "") -> Markup:
    """Make the script that ends a page with charts. `folder` leads from the page to the library, as in `../../`."""
    code = (Path(__file__).parent / "templates" / "charts.js").read_text(encoding="utf-8")
    return Markup('<script data-library="{}">\n{}</script>').format(folder + LIBRARY, Markup(code))
