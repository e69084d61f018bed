"""`index.html`: verdicts first, then the figures behind them, then every session."""

from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import Any

from followthrough.reports.charts import SERIES
from followthrough.reports.data.sessions import LABEL_SEPARATOR
from followthrough.reports.meanings import CAUSES
from followthrough.reports.pages import render
from followthrough.reports.report import causes, plots, sentences
from followthrough.reports.report.address import full_name
from followthrough.reports.report.breakdowns import breakdowns
from followthrough.reports.report.content import Group, Report
from followthrough.reports.report.timeline_files import FOLDER, Timelines

_SHOWN = [
    *("scenario", "variant", "digest", "sample", "disruptions", "epoch", "seed", "passed", "reason", "kinds"),
    *("delivery_kinds", "judge_kinds", "cause", "disagreements"),
]


def page_html(report: Report, timelines: Timelines) -> str:
    table = report.sessions.table
    files = sorted({name for name, _ in timelines.places.values()})
    numbers = {name: number for number, name in enumerate(files)}
    places = {index: [numbers[name], place] for index, (name, place) in timelines.places.items()}
    return render(
        "report.html.j2",
        report=report,
        say=sentences,
        plots=plots,
        causes=causes,
        breakdowns=breakdowns,
        headings=_headings,
        colours=len(SERIES),
        sessions=len(table),
        scenarios=table["scenario"].nunique(),
        started=table["started"].max()[:16].replace("T", " ") if len(table) else "",
        commits=sorted({commit[:10] for commit in table["commit"] if commit}),
        data={"folder": FOLDER, "files": files, "groups": [_matrix(group, places) for group in report.groups]},
    )


def _headings(labels: Iterable[str]) -> list[tuple[str, list[str]]]:
    """Column headings in two rows, so that neighbouring arms name their shared model or host once."""
    parts = [label.rpartition(LABEL_SEPARATOR) for label in labels]
    return [(shared, [last for _, _, last in run]) for shared, run in groupby(parts, lambda part: part[0])]


def _matrix(group: Group, places: dict[Hashable, list[int]]) -> dict[str, Any]:
    """A row for each sample and content, a cell for each arm, and in it a list for each session."""
    rows: dict[tuple[str, int, str], dict[str, Any]] = {}
    for column, arm in enumerate(group.arms):
        shown = arm.sessions[_SHOWN]
        for index, *values in zip(shown.index, *(shown[name].tolist() for name in _SHOWN), strict=True):
            scenario, variant, digest, sample, disruptions, *session = values
            if (key := (scenario, variant, digest)) not in rows:
                rows[key] = {"sample": sample, "disruptions": _distinct(disruptions), "cells": [[] for _ in group.arms]}
            rows[key]["cells"][column].append([*_session(group, *session), places.get(index)])
    comparisons = [
        {
            "arms": [group.arms.index(each.baseline), group.arms.index(each.treatment)],
            "regraded": each.overall.get(each.baseline.scorer, each.whole).left_out.get("grader_changed", []),
        }
        for each in group.comparisons
    ]
    return {
        "form": group.form,
        "setting": group.setting,
        "control": "1" * group.is_control,
        "arms": [arm.label for arm in group.arms],
        "fullNames": [full_name(arm.model, arm.host, arm.nudge) for arm in group.arms],
        "comparisons": comparisons,
        "rows": [rows[key] for key in sorted(rows)],
    }


def _session(group: Group, *values: Any) -> list[Any]:
    """In the order that `readSession` takes."""
    epoch, seed, passed, reason, kinds, undelivered, judged, cause, disagreements = values
    outcome = [None if reason else int(passed), reason or kinds, undelivered * (group.form != "delivery"), judged]
    return [epoch, seed, *outcome, CAUSES[cause][0] if cause else "", int(disagreements > 0)]


def _distinct(joined: str) -> str:
    return ", ".join(dict.fromkeys(joined.split(",")))
