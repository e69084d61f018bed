"""Matplotlib figures as inline SVG that takes its colours and font from the page."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import StringIO
from typing import Any

from markupsafe import Markup
from matplotlib import rc_context, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Stand-ins that `svg` exchanges for the page's CSS variables.
_NAMES = ("text", "muted", "line", "good", "bad", "warn", "card", *(f"series-{index}" for index in range(8)))
_VARIABLES = {f"#0a0b{index:02x}": name for index, name in enumerate(_NAMES)}
TEXT, MUTED, LINE, GOOD, BAD, WARN, CARD, *SERIES = _VARIABLES

_POINTS_PER_INCH = 72
_STYLE: dict[Any, Any] = {
    "svg.fonttype": "none",
    "svg.hashsalt": "followthrough",
    "text.parse_math": False,
    "text.color": TEXT,
    "font.size": 12,
    "axes.edgecolor": LINE,
    "axes.labelcolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": LINE,
    "legend.frameon": False,
    "xtick.color": LINE,
    "ytick.color": LINE,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
}


@contextmanager
def chart(width: float, height: float) -> Iterator[tuple[Figure, Axes]]:
    """Make a figure of this size in CSS pixels, ignoring the user's own Matplotlib settings."""
    defaults = {key: value for key, value in rcParamsDefault.items() if key != "backend"}
    with rc_context(defaults | _STYLE), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", message="Glyph .* missing|Matplotlib currently does not support")
        figure = Figure(figsize=(width / _POINTS_PER_INCH, height / _POINTS_PER_INCH))
        yield figure, figure.add_subplot()


def svg(figure: Figure, description: str) -> Markup:
    """Turn a figure into SVG for a page. Call it inside the `chart` block, so that the style applies."""
    drawn = StringIO()
    figure.savefig(drawn, format="svg", transparent=True, metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    attributes, body = re.split(r"<svg ([^>]*)>", drawn.getvalue(), maxsplit=1)[1:]
    box = attributes.split('viewBox="')[1].split('"')[0]
    body = re.sub(r"<style.*?</style>", "", body, flags=re.S)
    body = re.sub(r"<[^>]+>", _restyle, body)
    opening = Markup('<svg class="chart" role="img" aria-label="{}" viewBox="{}" style="max-width: {}px">')
    return opening.format(description, box, round(float(box.split()[2]) * 1.15)) + Markup(body)


def _restyle(tag: re.Match[str]) -> str:
    text = re.sub(r"#0a0b0[0-9a-f]\b", lambda colour: f"var(--{_VARIABLES[colour[0]]})", tag[0])
    # Every figure numbers its groups from 1, and a page holds several.
    return re.sub(r'^<g id="[\w.]+_\d+"', "<g", text)
