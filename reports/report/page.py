"""`index.html`, with the answer first, then the sessions that differ, then the statistics; and links into that page."""

from collections.abc import Hashable
from math import isnan
from typing import Any

from followthrough.reports import charts
from followthrough.reports.data.arm import LABEL_SEPARATOR
from followthrough.reports.meanings import CAUSES, DISRUPTIONS, FINDINGS, LOST_PROBES, UNSCORED
from followthrough.reports.pages import render
from followthrough.reports.phrases import natural_order
from followthrough.reports.report import keeping, load_plots, load_sentences, load_tables, plots, sentences, terms
from followthrough.reports.report.addresses import pair_address
from followthrough.reports.report.answer import answer_of, background, verdicts_of
from followthrough.reports.report.breakdowns import after_each_compaction, breakdowns
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.first_chart import first_chart
from followthrough.reports.report.tables import cause_table, survival_table
from followthrough.reports.report.timelines import TIMELINES_FOLDER, Timelines
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison, every_pair

_SHARES = ("recovery", "survival")
"""Leading metrics in which two sessions can differ though both pass, or both fail."""
_SHOWN = [
    *("scenario", "variant", "digest", "sample", "disruptions", "epoch", "seed", "passed", "reason", "kinds"),
    *("delivery_kinds", "judge_kinds", "cause", "disagreements", "right", "of"),
]


def page_html(report: Report, timelines: Timelines, library: str = "") -> str:
    """Render the report's page. `library` leads from it to the folder of the charts' library."""
    table, answer = report.sessions.table, answer_of(report)
    files = sorted({name for name, _ in timelines.places.values()})
    numbers = {name: number for number, name in enumerate(files)}
    places = {index: [numbers[name], place] for index, (name, place) in timelines.places.items()}
    return render(
        "report.html.j2",
        report=report,
        answer=answer,
        background=background(report, answer),
        verdicts_of=verdicts_of,
        first_chart=first_chart,
        say=sentences,
        plots=plots,
        keeping=keeping,
        load={"sentences": load_sentences, "tables": load_tables, "plots": load_plots},
        cause_table=cause_table,
        breakdowns=breakdowns,
        after_each_compaction=after_each_compaction,
        survival_table=survival_table,
        terms=terms,
        pair_address=pair_address,
        charts=charts,
        library=library,
        sessions=len(table),
        unscored=sum(sum(arm.unscored.values()) for arm in report.arms),
        scenarios=table["scenario"].nunique(),
        started=table["started"].max()[:16].replace("T", " ") if len(table) else "",
        commits=sorted({commit[:10] for commit in table["commit"] if commit}),
        data={
            "folder": TIMELINES_FOLDER,
            "files": files,
            "meanings": DISRUPTIONS | FINDINGS | LOST_PROBES | UNSCORED | dict(CAUSES.values()),
            "leading": report.groups.index(answer.group) if answer.group else 0,
            "groups": [_matrix(group, places) for group in report.groups],
        },
    )


def _matrix(group: ArmGroup, places: dict[Hashable, list[int]]) -> dict[str, Any]:
    """A row for each sample and content, a cell for each arm, and in it a list for each session."""
    rows: dict[tuple[str, int, str], dict[str, Any]] = {}
    for column, arm in enumerate(group.arms):
        columns = (arm.sessions[name].tolist() for name in (*_SHOWN, group.leading_metric))
        for index, *values in zip(arm.sessions.index, *columns, strict=True):
            scenario, variant, digest, sample, disruptions, *session = values
            if (key := (scenario, variant, digest)) not in rows:
                rows[key] = {"sample": sample, "disruptions": _distinct(disruptions), "cells": [[] for _ in group.arms]}
            rows[key]["cells"][column].append([*_session(arm, *session), places.get(index)])
    return {
        "form": group.form,
        "setting": group.setting,
        "control": "1" if group.is_control else "",
        "arms": [arm.label for arm in group.arms],
        "names": [arm.name for arm in group.arms],
        "metric": sentences.METRIC_NAMES[group.leading_metric] if group.leading_metric in _SHARES else "",
        "fullNames": [full_name(arm.model, arm.host, arm.nudge) for arm in group.arms],
        "controls": [
            (control := group.controls.get(arm))
            and [control.setting, full_name(control.model, control.host, control.nudge)]
            for arm in group.arms
        ],
        "pairs": [_pair(group, each) for each in every_pair(group.arms, group.comparisons)],
        "rows": [rows[key] for key in sorted(rows, key=lambda key: (natural_order(key[0]), *key))],
    }


def _pair(group: ArmGroup, comparison: Comparison) -> dict[str, Any]:
    """What the page says when a reader picks these two arms."""
    verdict, whole = sentences.verdict(comparison), comparison.whole
    remarks = [("warn", caution) for caution in verdict.cautions]
    return {
        "arms": [group.arms.index(comparison.baseline), group.arms.index(comparison.treatment)],
        "planned": comparison in group.comparisons,
        "regraded": comparison.overall.get(comparison.baseline.scorer, whole).left_out.get("grader_changed", []),
        "verdict": [verdict.tone, verdict.word, terms.anchor(verdict.word)],
        "title": verdict.title,
        "figures": verdict.figures,
        "remarks": [*remarks, ("muted", " ".join(verdict.statistics))],
    }


def _session(arm: ArmResults, *values: Any) -> list[Any]:
    """Describe a session in the order that `readSession` in `sessions.js` takes."""
    epoch, seed, passed, reason, kinds, undelivered, judged, cause, disagreements, right, of, score = values
    outcome = [
        None if reason else int(passed),
        reason or kinds,
        "" if arm.scorer == "delivery" else undelivered,
        judged,
    ]
    probes = [int(right), int(of)] if arm.form == "load" and not reason else None
    return [
        epoch,
        seed,
        *outcome,
        CAUSES[cause][0] if cause else "",
        int(disagreements > 0),
        probes,
        None if isnan(score) else round(score, 4),
    ]


def _distinct(joined: str) -> str:
    return ", ".join(dict.fromkeys(joined.split(",")))


def full_name(model: str, host: str, nudge: str) -> str:
    """Name an arm in a way that, unlike its label, does not depend on the other arms in its report."""
    return LABEL_SEPARATOR.join((model, host, nudge))
