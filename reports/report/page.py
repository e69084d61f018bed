"""`index.html`, with verdicts first, then their figures, then every session; and links into that page."""

from collections.abc import Hashable, Iterable
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from followthrough.reports.charts import SERIES
from followthrough.reports.data.arm import LABEL_SEPARATOR
from followthrough.reports.meanings import CAUSES, FINDINGS, LOST_PROBES, UNSCORED
from followthrough.reports.pages import render
from followthrough.reports.phrases import natural_order
from followthrough.reports.report import keeping, load_plots, load_sentences, load_tables, plots, sentences, terms
from followthrough.reports.report.breakdowns import after_each_compaction, breakdowns
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.tables import cause_table, survival_table
from followthrough.reports.report.timelines import TIMELINES_FOLDER, Timelines
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison, every_pair

_TONES = {"helps": "good", "hurts": "bad", "can't tell": "plain"}
_SHOWN = [
    *("scenario", "variant", "digest", "sample", "disruptions", "epoch", "seed", "passed", "reason", "kinds"),
    *("delivery_kinds", "judge_kinds", "cause", "disagreements", "right", "of"),
]


def page_html(report: Report, timelines: Timelines) -> str:
    """Render the report's page."""
    table = report.sessions.table
    files = sorted({name for name, _ in timelines.places.values()})
    numbers = {name: number for number, name in enumerate(files)}
    places = {index: [numbers[name], place] for index, (name, place) in timelines.places.items()}
    return render(
        "report.html.j2",
        report=report,
        say=sentences,
        plots=plots,
        keeping=keeping,
        load={"sentences": load_sentences, "tables": load_tables, "plots": load_plots},
        cause_table=cause_table,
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
            "folder": TIMELINES_FOLDER,
            "files": files,
            "meanings": FINDINGS | LOST_PROBES | UNSCORED | dict(CAUSES.values()),
            "groups": [_matrix(group, places) for group in report.groups],
        },
    )


def _headings(arms: Iterable[ArmResults]) -> list[tuple[str, list[str]]]:
    """Make column headings in two rows, so that neighbouring arms name their shared model or host once."""
    return [
        (LABEL_SEPARATOR.join(shared), [arm.label_parts[-1] for arm in neighbours])
        for shared, neighbours in groupby(arms, lambda arm: arm.label_parts[:-1])
    ]


def _matrix(group: ArmGroup, places: dict[Hashable, list[int]]) -> dict[str, Any]:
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
        "control": "1" if group.is_control else "",
        "arms": [arm.label for arm in group.arms],
        "fullNames": [full_name(arm.model, arm.host, arm.nudge) for arm in group.arms],
        "pairs": [_pair(group, each) for each in every_pair(group.arms, group.comparisons)],
        "rows": [rows[key] for key in sorted(rows, key=lambda key: (natural_order(key[0]), *key))],
    }


def _pair(group: ArmGroup, comparison: Comparison) -> dict[str, Any]:
    """What the page says when a reader picks these two arms."""
    lead, whole = comparison.lead, comparison.whole
    family = f" That allows for {lead.family_size} comparisons." if lead.family_size > 1 else ""
    remarks = [("muted", f"{sentences.outlook(comparison)} {sentences.evidence(comparison)}{family}")]
    if lead is not whole:
        remarks.append((_TONES[whole.verdict], sentences.besides(whole)))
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


def _session(arm: ArmResults, *values: Any) -> list[Any]:
    """Describe a session in the order that `readSession` in `sessions.js` takes."""
    epoch, seed, passed, reason, kinds, undelivered, judged, cause, disagreements, right, of = values
    outcome = [
        None if reason else int(passed),
        reason or kinds,
        "" if arm.scorer == "delivery" else undelivered,
        judged,
    ]
    probes = [int(right), int(of)] if arm.form == "load" and not reason else None
    return [epoch, seed, *outcome, CAUSES[cause][0] if cause else "", int(disagreements > 0), probes]


def _distinct(joined: str) -> str:
    return ", ".join(dict.fromkeys(joined.split(",")))


def full_name(model: str, host: str, nudge: str) -> str:
    """Name an arm in a way that, unlike its label, does not depend on the other arms in its report."""
    return LABEL_SEPARATOR.join((model, host, nudge))


def session_address(session: str, *, model: str, host: str, nudge: str, form: str, setting: str = "") -> str:
    """Make what follows `index.html` to open a sample, or a scenario at its first failure, in one arm."""
    return _address(form=form, setting=setting, session=session, arm=full_name(model, host, nudge))


def pair_address(comparison: Comparison) -> str:
    """Make the part of a link that shows the samples on which two arms differ."""
    arm, against = comparison.treatment, comparison.baseline
    return _address(form=arm.form, setting=arm.setting, compare=arm.label, against=against.label, show="differ")


def _address(**view: str) -> str:
    """Encode a view. `templates/address.js` reads it, and docs/reference/reports.md lists its keys."""
    return "#" + urlencode({key: value for key, value in view.items() if value})
