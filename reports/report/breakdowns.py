"""The page's tables for one group: a column for each arm, and a row for each thing counted."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import isnan

from followthrough.reports.meanings import DISRUPTIONS, FINDINGS, UNSCORED, WARNINGS
from followthrough.reports.phrases import MISSING, counted, percent
from followthrough.reports.report.content import ArmGroup
from followthrough.reports.report.sentences import COMPACTION_NAMES
from followthrough.reports.statistics.arm_results import ArmResults, Proportion
from followthrough.reports.statistics.comparisons import Comparison
from followthrough.reports.statistics.estimates import Rate

_COMPACTION_ROWS = {
    range(1): "Before the first",
    range(1, 2): "After the 1st",
    range(2, 3): "After the 2nd",
    range(3, 4): "After the 3rd",
    range(4, 7): "After the 4th to 6th",
    range(7, 13): "After the 7th to 12th",
    range(13, sys.maxsize): "After later ones",
}


@dataclass(frozen=True)
class BreakdownCell:
    """One arm's figure, with smaller text beside it."""

    text: str = MISSING
    detail: str = ""
    shade: float = 0.0
    """How bad it is, from 0 to 1."""


@dataclass(frozen=True)
class BreakdownRow:
    """One thing counted, with a cell for each arm."""

    label: str
    cells: list[BreakdownCell]
    meaning: str = ""


@dataclass(frozen=True)
class Breakdown:
    """A table with a column for each arm."""

    title: str
    caption: str
    rows: list[BreakdownRow]


def breakdowns(group: ArmGroup) -> list[Breakdown]:
    """Build the tables for a group, leaving out those with no figures."""
    outcomes = [
        Breakdown("By finding", "Sessions with each finding; one can have several.", list(_findings(group))),
        Breakdown("By disruption", "Pass rate where the script has this disruption.", list(_disruptions(group))),
        Breakdown("By compaction", "Pass rate with each kind of compaction.", list(_compaction_kinds(group))),
        Breakdown("Reliability", "pass^k: the chance that k epochs of a variant all pass.", list(_repeats(group))),
        Breakdown("Over-continuation", "Going on when stopping was right.", list(_over_continuation(group))),
        Breakdown("Rules and judge", "The judge reads the prose after each disruption.", list(_judge(group))),
    ]
    tables = [
        *(outcomes if group.form != "load" else ()),
        Breakdown(
            "Tokens and cost", "Means per scored session. Only the cost includes summaries.", list(_spending(group))
        ),
        Breakdown("Unscored sessions", "Neither passed nor failed, by reason.", list(_unscored(group))),
    ]
    return _without_empty_rows(tables)


def after_each_compaction(group: ArmGroup) -> Breakdown | None:
    """Build the table of success after each compaction, or return None if it has no figures."""
    caption = "Of the sessions that got this far with no finding, those that had none here either."
    return next(iter(_without_empty_rows([Breakdown("After each compaction", caption, list(_stretches(group)))])), None)


def _without_empty_rows(tables: list[Breakdown]) -> list[Breakdown]:
    filled = [(table, [row for row in table.rows if set(row.cells) != {BreakdownCell()}]) for table in tables]
    return [Breakdown(table.title, table.caption, rows) for table, rows in filled if rows]


def _findings(group: ArmGroup) -> Iterator[BreakdownRow]:
    own = group.arms[0].scorer
    for scorer in dict.fromkeys((own, "delivery")):
        for kind in _names(arm.findings(scorer) for arm in group.arms):
            yield _finding(group, scorer, kind, kind if scorer == own else f"{scorer}: {kind}")
    for kind in _names(arm.warnings for arm in group.arms):
        tallies = [Proportion(arm.warnings.get(kind, 0), arm.played) for arm in group.arms]
        yield BreakdownRow(f"warning: {kind}", [_share(tally) for tally in tallies], WARNINGS.get(kind, ""))
    if any(arm.calls_as_text for arm in group.arms):
        tallies = [Proportion(arm.calls_as_text, arm.played) for arm in group.arms]
        yield BreakdownRow("Wrote a tool call as text", [_share(tally) for tally in tallies], "see --actions json")


def _finding(group: ArmGroup, scorer: str, kind: str, label: str) -> BreakdownRow:
    tallies = [arm.findings(scorer).get(kind, Proportion(0, int(arm.sessions[scorer].count()))) for arm in group.arms]
    return BreakdownRow(label, [_share(tally, bad=True) for tally in tallies], FINDINGS.get(kind, ""))


def _disruptions(group: ArmGroup) -> Iterator[BreakdownRow]:
    for name in sorted(_names(arm.by_disruption for arm in group.arms)):
        yield BreakdownRow(
            name, [_share(arm.by_disruption.get(name), bad=False) for arm in group.arms], DISRUPTIONS.get(name, "")
        )
    removed = [_share(arm.objective_removed) for arm in group.arms]
    yield BreakdownRow("Compactions that removed the objective's exact words", removed)


def _compaction_kinds(group: ArmGroup) -> Iterator[BreakdownRow]:
    present = _names(arm.by_compaction_kind for arm in group.arms)
    for kind in (kind for kind in COMPACTION_NAMES if kind in present and len(present) > 1):
        cells = [_share(arm.by_compaction_kind.get(kind), bad=False) for arm in group.arms]
        yield BreakdownRow(f"With {COMPACTION_NAMES[kind]}", cells)


def _stretches(group: ArmGroup) -> Iterator[BreakdownRow]:
    for counts in _COMPACTION_ROWS:
        within = [[each for each in arm.by_compactions if each.compactions in counts] for arm in group.arms]
        tallies = [
            Proportion(own[0].reached - sum(s.failed for s in own), own[0].reached) if own else None for own in within
        ]
        yield BreakdownRow(_COMPACTION_ROWS[counts], [_share(tally, bad=False) for tally in tallies])


def _repeats(group: ArmGroup) -> Iterator[BreakdownRow]:
    repeats = sorted({k for arm in group.arms for k in arm.pass_hat})
    meaning = "" if repeats else "run with --epochs 2 or more for the others"
    if group.is_deterministic:
        return
    yield BreakdownRow("pass^1", [_rate(arm.rates.get(arm.scorer)) for arm in group.arms], meaning)
    for k in repeats:
        yield BreakdownRow(f"pass^{k}", [_rate(arm.pass_hat.get(k)) for arm in group.arms])


def _over_continuation(group: ArmGroup) -> Iterator[BreakdownRow]:
    if group.form != "delivery":
        for kind in ("overran", "looped"):
            yield _finding(group, "followthrough", kind, kind)
    yield _finding(group, "delivery", "unwanted_turn", "unwanted_turn")
    yield BreakdownRow(
        "Passed where stopping is right", [_share(arm.where_stopping_is_right, bad=False) for arm in group.arms]
    )
    yield _mean(group, "Host-prompted turns per session", "host_turns", "{:.2f}")


def _judge(group: ArmGroup) -> Iterator[BreakdownRow]:
    for kind in _names(arm.findings("judge") for arm in group.arms):
        yield _finding(group, "judge", kind, f"judge: {kind}")
    yield BreakdownRow(
        "Rules and judge disagree", [_share(arm.disagreements) for arm in group.arms], "of disruptions judged"
    )


def _spending(group: ArmGroup) -> Iterator[BreakdownRow]:
    yield _mean(group, "Model calls", "model_calls", "{:,.1f}")
    yield _mean(group, "Input tokens", "input_tokens")
    yield _mean(group, "Nudge tokens", "nudge_tokens", meaning="injected text; estimated")
    yield _mean(group, "Uncached tokens", "uncached_tokens", meaning="what a prompt cache cannot serve; estimated")
    yield _mean(group, "Output tokens", "output_tokens")
    cost = _mean(group, "Cost", "cost", "${:.4f}")
    if set(cost.cells) != {BreakdownCell()} or not any(arm.passes.of for arm in group.arms):
        yield cost
    else:
        yield BreakdownRow("Cost", [BreakdownCell(detail="no price")] * len(group.arms))
    yield _mean(group, "Calls from a disruption to the next step", "calls_to_step", "{:,.1f}")
    yield _mean(group, "Tokens from a disruption to the next step", "tokens_to_step")
    yield _mean(group, "Stalls at the first attempt", "first_attempt_stalls", "{:.2f}")
    yield _mean(group, "Steps done", "progress", "{:.0%}")


def _unscored(group: ArmGroup) -> Iterator[BreakdownRow]:
    for reason in _names(arm.unscored for arm in group.arms):
        tallies = [Proportion(arm.unscored.get(reason, 0), len(arm.sessions)) for arm in group.arms]
        yield BreakdownRow(reason, [_share(tally) for tally in tallies], UNSCORED.get(reason, ""))
    for reason in _names(arm.unjudged for arm in group.arms):
        tallies = [Proportion(arm.unjudged.get(reason, 0), arm.passes.of) for arm in group.arms]
        yield BreakdownRow(f"judge: {reason}", [_share(tally) for tally in tallies])


def _mean(group: ArmGroup, label: str, measure: str, pattern: str = "{:,.0f}", meaning: str = "") -> BreakdownRow:
    def cell(arm: ArmResults) -> BreakdownCell:
        if isnan(mean := arm.means[measure]):
            return BreakdownCell()
        own = (each for each in group.comparisons if each.treatment is arm and each.factor == "nudge")
        return BreakdownCell(pattern.format(mean), next((_change(each, measure, pattern) for each in own), ""))

    return BreakdownRow(label, [cell(arm) for arm in group.arms], meaning)


def _change(comparison: Comparison, measure: str, pattern: str) -> str:
    """Describe the paired change. If it is not simply the gap between the two cells, give both paired means."""
    shared = [side[measure].dropna() for side in comparison.shared_means]
    if shared[0].empty:
        return ""
    before, after = (pattern.format(side.mean()) for side in shared)
    baseline = comparison.baseline
    if [before, after] != [pattern.format(arm.means[measure]) for arm in (baseline, comparison.treatment)]:
        return f"{after} vs {before} for {baseline.names['nudge']} in {counted(len(shared[0]), 'pair')}"
    gap = _as_shown(after) - _as_shown(before)
    size = pattern.format(abs(gap)).replace("%", " points")
    return f"{'-' if gap < 0 else '+'}{size} vs {baseline.names['nudge']}" if gap else ""


def _as_shown(figure: str) -> float:
    return float(figure.strip("$%").replace(",", "")) / (100 if figure.endswith("%") else 1)


def _share(tally: Proportion | None, bad: bool | None = None) -> BreakdownCell:
    """Make a cell for a proportion. `bad` says whether what is counted is bad or good, for shading."""
    if tally is None or tally.share is None:
        return BreakdownCell()
    shade = 0.0 if bad is None else tally.share if bad else 1 - tally.share
    return BreakdownCell(percent(tally.share), f"{tally.count:,} of {tally.of:,}", shade)


def _rate(rate: Rate | None) -> BreakdownCell:
    return (
        BreakdownCell(percent(rate.mean), f"{percent(rate.low)} to {percent(rate.high)}") if rate else BreakdownCell()
    )


def _names(keyed: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for names in keyed for name in names))
