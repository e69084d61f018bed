"""Write sessions' transcripts to files that the page loads on demand.

The files are scripts, because a page on disk may not fetch. Each is named by its content, so a page never loads a
file of another report.
"""

import gc
import hashlib
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
from inspect_ai.log import EvalSample

from followthrough.harness.trace.trace import (
    STORE_KEY,
    read_trace,
)
from followthrough.reports.data.logs import read_samples, skipped_as_corrupt
from followthrough.reports.data.rows import SCORERS, latest_score
from followthrough.reports.escaping import script_json
from followthrough.reports.transcript.packing import TimelineFile
from followthrough.reports.transcript.rows import list_at, timeline

TIMELINES_FOLDER = "timelines"
SESSIONS_PER_FILE = 50
SMALL_RUN = 500
"""A report of at most this many sessions holds the transcripts of them all."""


@dataclass
class Timelines:
    """Where each session's timeline was written, and its evidence. Sessions are keyed by their index in the table."""

    places: dict[Hashable, tuple[str, int]] = field(default_factory=dict)
    """The file's name without its suffix, and the session's place in it."""
    evidence: dict[Hashable, list[str]] = field(default_factory=dict)
    """A line for each finding of the form's own scorer."""
    problems: dict[str, str] = field(default_factory=dict)
    """For each log that was partly unreadable, a note that says so."""


@contextmanager
def _collecting_only_new_objects() -> Iterator[None]:
    """Hide existing objects from the garbage collector.

    Scanning them while samples were parsed took a third of the time.
    """
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@_collecting_only_new_objects()
def write_timelines(table: pd.DataFrame, folder: Path, everything: bool | None = None) -> Timelines:
    """Write the timelines of each sample that went wrong in some arm, or of `everything`.

    By default, everything is written for a small run and for an agent.
    """
    timelines = Timelines()
    (folder / TIMELINES_FOLDER).mkdir()
    for log, sessions in _worth_opening(table, everything).groupby("log"):
        for start in range(0, len(sessions), SESSIONS_PER_FILE):
            file = TimelineFile()
            try:
                places = _read_into(file, str(log), sessions.iloc[start : start + SESSIONS_PER_FILE], timelines)
            except Exception as error:  # noqa: BLE001  The scores are still valid without their timelines.
                reason = skipped_as_corrupt(str(log), error).reason
                timelines.problems[str(log)] = f"Some timelines are missing. {log} is partly {reason}."
                continue
            if places:
                name = _write_file(file, folder / TIMELINES_FOLDER)
                timelines.places |= {index: (name, place) for index, place in places.items()}
    return timelines


def _worth_opening(table: pd.DataFrame, everything: bool | None) -> pd.DataFrame:
    went_wrong = (table["passed"] != 1) | (table["judge"] == 0) | (table["recovery"] < 1) | (table["disagreements"] > 0)
    went_wrong |= (table["delivery"] == 0) | (table["oddity"] != "")
    in_any_arm = went_wrong.groupby([table[name] for name in ("form", "setting", "sample")]).transform("any")
    # A failure can be put beside its control, which was played with another setting.
    has_control = ((table["cause"] != "") | (table["form"] == "load")) & went_wrong
    explains = has_control.groupby([table[name] for name in ("form", "model", "sample")]).transform("any")
    undisturbed = table["identity"].map(lambda arm: arm.setting.undisturbed).astype(bool)
    is_agent = table["identity"].map(lambda arm: arm.host.name != "builtin").astype(bool)
    by_default = is_agent | (len(table) <= SMALL_RUN)
    wanted = in_any_arm | (explains & undisturbed) | (by_default if everything is None else everything)
    return table[wanted & (table["uuid"] != "")]


def _read_into(file: TimelineFile, log: str, sessions: pd.DataFrame, timelines: Timelines) -> dict[Hashable, int]:
    samples, scorer = read_samples(log, sessions), sessions["scorer"].iloc[0]
    places: dict[Hashable, int] = {}
    for index, sample in zip(sessions.index, samples, strict=True):
        details = _score_metadata(sample)
        findings = list_at(details.get(scorer, {}), "findings")
        timelines.evidence[index] = [f"turn {each['turn']}, {each['kind']}: {each['evidence']}" for each in findings]
        if STORE_KEY in sample.store:
            trace = read_trace(sample.store[STORE_KEY])
            read = timeline(trace, details)
            if scorer == "load" and read.probes:
                lost = [probe for probe in read.probes if probe.outcome != "right"]
                timelines.evidence[index] = [f"{probe.outcome}: {probe.evidence}" for probe in lost]
            places[index] = file.add(trace, read)
    return places


def _score_metadata(sample: EvalSample) -> dict[str, dict[str, Any]]:
    scores = {scorer: latest_score(sample.scores, scorer) for scorer in SCORERS}
    return {scorer: score.metadata for scorer, score in scores.items() if score and score.metadata}


def _write_file(file: TimelineFile, folder: Path) -> str:
    content = script_json(file.content())
    name = hashlib.sha256(content.encode()).hexdigest()[:16]
    (folder / f"{name}.js").write_text(f'timelineFiles["{name}"] = {content};\n', encoding="ascii")
    return name
