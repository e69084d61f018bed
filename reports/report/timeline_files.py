"""Write the timelines of failures and their counterparts, as files that the page loads when one is opened.

They are scripts, since a page on disk may not fetch. They are named by content, so no page can load another's.
"""

import gc
import hashlib
import json
from collections.abc import Collection, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from inspect_ai.log import EvalSample

from followthrough.harness.trace.trace import STORE_KEY, read_trace
from followthrough.reports.data.logs import corrupt
from followthrough.reports.data.rows import SCORERS, latest_score
from followthrough.reports.data.timeline import Item, listed, timeline
from followthrough.reports.data.traces import read_samples

FOLDER = "timelines"
SESSIONS_PER_FILE = 50


@dataclass
class Timelines:
    """Sessions are keyed by their index in the table."""

    places: dict[Hashable, tuple[str, int]] = field(default_factory=dict)
    """The file's name without its suffix, and the session's place in it."""
    evidence: dict[Hashable, list[str]] = field(default_factory=dict)
    """A line for each finding of the form's own scorer."""
    problems: dict[str, str] = field(default_factory=dict)
    """By log."""


@contextmanager
def _collecting_only_new_objects() -> Iterator[None]:
    """Parsing samples sets off full collections, and walking every imported module in each took a third of the time."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@_collecting_only_new_objects()
def write_timelines(table: pd.DataFrame, folder: Path, also: Collection[str] = ()) -> Timelines:
    timelines = Timelines()
    (folder / FOLDER).mkdir()
    for log, sessions in _worth_opening(table, also).groupby("log"):
        for start in range(0, len(sessions), SESSIONS_PER_FILE):
            try:
                drawn = _draw(str(log), sessions.iloc[start : start + SESSIONS_PER_FILE], timelines)
            except Exception as error:  # noqa: BLE001  The scores were read, and stand without their timelines.
                reason = corrupt(str(log), error).reason
                timelines.problems[str(log)] = f"Some timelines are missing. {log} is partly {reason}."
                continue
            if drawn:
                name = _write_file(list(drawn.values()), folder / FOLDER)
                timelines.places |= {index: (name, place) for place, index in enumerate(drawn)}
    return timelines


def _worth_opening(table: pd.DataFrame, also: Collection[str]) -> pd.DataFrame:
    amiss = (table["passed"] != 1) | (table["judge"] == 0) | (table["recovery"] < 1) | (table["disagreements"] > 0)
    amiss |= (table["delivery"] == 0) | table["sample"].isin(also) | table["scenario"].isin(also)
    in_any_arm = amiss.groupby([table[name] for name in ("form", "setting", "sample")]).transform("any")
    return table[in_any_arm & (table["uuid"] != "")]


def _draw(log: str, sessions: pd.DataFrame, timelines: Timelines) -> dict[Hashable, dict[str, Any]]:
    samples, scorer = read_samples(log, sessions), sessions["scorer"].iloc[0]
    drawn: dict[Hashable, dict[str, Any]] = {}
    for index, sample in zip(sessions.index, samples, strict=True):
        details = _details(sample)
        findings = listed(details.get(scorer, {}), "findings")
        timelines.evidence[index] = [f"turn {each['turn']}, {each['kind']}: {each['evidence']}" for each in findings]
        if STORE_KEY in sample.store:
            trace = read_trace(sample.store[STORE_KEY])
            drawn[index] = {"tests": trace.scenario.tests, "rows": timeline(trace, details)}
    return drawn


def _details(sample: EvalSample) -> dict[str, dict[str, Any]]:
    scores = {scorer: latest_score(sample.scores, scorer) for scorer in SCORERS}
    return {scorer: score.metadata for scorer, score in scores.items() if score and score.metadata}


def _write_file(sessions: Sequence[dict[str, Any]], folder: Path) -> str:
    # Most items recur, so each is stored once and referred to by number.
    numbers: dict[Item, int] = {}
    for session in sessions:
        for row in session["rows"]:
            row["items"] = [numbers.setdefault(item, len(numbers)) for item in row["items"]]
    content = json.dumps({"items": list(numbers), "sessions": sessions}, separators=(",", ":")).replace("<", "\\u003c")
    name = hashlib.sha256(content.encode()).hexdigest()[:16]
    (folder / f"{name}.js").write_text(f'timelineFiles["{name}"] = {content};\n', encoding="ascii")
    return name
