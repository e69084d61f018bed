"""`index.html`: verdicts first, then the figures behind them, then every session."""

from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import Any

from followthrough.reports.charts import SERIES
from followthrough.reports.data.sessions import LABEL_SEPARATOR
from followthrough.reports.meanings import CAUSES, FINDINGS, UNSCORED
from followthrough.reports.pages import render
from followthrough.reports.report import causes, plots, sentences, terms
from followthrough.reports.report.address import full_name, pair_address
from followthrough.reports.report.breakdowns import after_each_compaction, breakdowns
from followthrough.reports.report.content import Group, Report
from followthrough.reports.report.survival import survival_table
from followthrough.reports.report.timeline_files import FOLDER, Timelines
from followthrough.reports.statistics.arms import Arm
from followthrough.reports.statistics.comparisons import Comparison, every_pair

_TONES = {"helps": "good", "hurts": "bad", "can't tell": "plain"}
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
        after_each_compaction=after_each_compaction,
        survival_table=survival_table,
        headings=_headings,
        terms=terms,
        tones=_TONES,
        pair_address=pair_address,
        colours=len(SERIES),
        sessions=len(table),
        scenarios=table["scenario"].nunique(),
        started=table["started"].max()[:16].replace("T", " ") if len(table) else "",
        commits=sorted({commit[:10] for commit in table["commit"] if commit}),
        data={
            "folder": FOLDER,
            "files": files,
            "meanings": FINDINGS | UNSCORED | dict(CAUSES.values()),
            "groups": [_matrix(group, places) for group in report.groups],
        },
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
            rows[key]["cells"][column].append([*_session(arm, *session), places.get(index)])
    return {
        "form": group.form,
        "setting": group.setting,
        "control": "1" * group.is_control,
        "arms": [arm.label for arm in group.arms],
        "fullNames": [full_name(arm.model, arm.host, arm.nudge) for arm in group.arms],
        "pairs": [_pair(group, each) for each in every_pair(group.arms, group.comparisons)],
        "rows": [rows[key] for key in sorted(rows)],
    }


def _pair(group: Group, comparison: Comparison) -> dict[str, Any]:
    """What the page says when a reader picks these two arms."""
    lead, whole = comparison.lead, comparison.whole
    family = f" That allows for {lead.family} comparisons." * (lead.family > 1)
    remarks = [("muted", f"{sentences.outlook(comparison)} {sentences.evidence(comparison)}{family}")]
    remarks += [(_TONES[whole.verdict], sentences.besides(whole))] * (lead is not whole)
    remarks += [("warn", caution) for caution in sentences.cautions(comparison)]
    return {
        "arms": [group.arms.index(comparison.baseline), group.arms.index(comparison.treatment)],
        "planned": comparison in group.comparisons,
        "regraded": comparison.overall.get(comparison.baseline.scorer, whole).left_out.get("grader_changed", []),
        "verdict": [_TONES[lead.verdict], lead.verdict, terms.anchor(lead.verdict)],
        "title": sentences.title(comparison),
        "finding": sentences.finding(comparison),
        "remarks": remarks,
    }


def _session(arm: Arm, *values: Any) -> list[Any]:
    """In the order that `readSession` takes."""
    epoch, seed, passed, reason, kinds, undelivered, judged, cause, disagreements = values
    outcome = [
        None if reason else int(passed),
        reason or kinds,
        "" if arm.scorer == "delivery" else undelivered,
        judged,
    ]
    return [epoch, seed, *outcome, CAUSES[cause][0] if cause else "", int(disagreements > 0)]


def _distinct(joined: str) -> str:
    return ", ".join(dict.fromkeys(joined.split(",")))
