"""`index.html`: verdicts first, then the figures behind them, then every session."""

from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import Any

from followthrough.reports.charts import SERIES
from followthrough.reports.data.sessions import LABEL_SEPARATOR
from followthrough.reports.pages import render
from followthrough.reports.report import causes, plots, sentences
from followthrough.reports.report.breakdowns import breakdowns
from followthrough.reports.report.content import Group, Report
from followthrough.reports.report.timeline_files import FOLDER, Timelines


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
    names = ["scenario", "variant", "digest", "sample", "disruptions", "epoch", "passed", "reason", "kinds"]
    for column, arm in enumerate(group.arms):
        for session in arm.sessions[[*names, "judge_kinds", "disagreements"]].itertuples():
            index, scenario, variant, digest, sample, disruptions, epoch, passed, reason, kinds, judged, split = session
            row = rows.setdefault(
                (scenario, variant, digest),
                {"sample": sample, "disruptions": _distinct(disruptions), "cells": [[] for _ in group.arms]},
            )
            outcome = None if reason else int(passed)
            row["cells"][column].append([epoch, outcome, reason or kinds, judged, int(split > 0), places.get(index)])
    comparisons = [
        {
            "title": sentences.title(each),
            "arms": [group.arms.index(each.baseline), group.arms.index(each.treatment)],
            "regraded": each.overall.get(each.baseline.scorer, each.whole).left_out.get("grader_changed", []),
        }
        for each in group.comparisons
    ]
    ordered = [rows[key] for key in sorted(rows)]
    return {"arms": [arm.label for arm in group.arms], "comparisons": comparisons, "rows": ordered}


def _distinct(joined: str) -> str:
    return ", ".join(dict.fromkeys(joined.split(",")))
