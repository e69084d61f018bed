"""The page's tables for one group: a column for each arm, and a row for each thing counted."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import isnan

from followthrough.reports.meanings import DISRUPTIONS, FINDINGS, UNSCORED, WARNINGS
from followthrough.reports.phrases import MISSING, counted, percent
from followthrough.reports.report.content import Group
from followthrough.reports.report.sentences import COMPACTION_NAMES
from followthrough.reports.statistics.arms import Arm, Tally
from followthrough.reports.statistics.comparisons import Comparison
from followthrough.reports.statistics.estimates import Rate

_STRETCHES = {
    range(1): "Before the first",
    range(1, 2): "After the 1st",
    range(2, 3): "After the 2nd",
    range(3, 4): "After the 3rd",
    range(4, 7): "After the 4th to 6th",
    range(7, 13): "After the 7th to 12th",
    range(13, sys.maxsize): "After later ones",
}


@dataclass(frozen=True)
class Cell:
    text: str = MISSING
    detail: str = ""
    shade: float = 0.0
    """How bad it is, from 0 to 1."""


@dataclass(frozen=True)
class Line:
    label: str
    cells: list[Cell]
    meaning: str = ""


@dataclass(frozen=True)
class Breakdown:
    title: str
    caption: str
    lines: list[Line]


def breakdowns(group: Group) -> list[Breakdown]:
    tables = [
        Breakdown("By finding", "Sessions with each finding; one can have several.", list(_findings(group))),
        Breakdown("By disruption", "Pass rate where the script has this disruption.", list(_disruptions(group))),
        Breakdown("By compaction", "Pass rate with each kind of compaction.", list(_compaction_kinds(group))),
        Breakdown("Reliability", "pass^k: the chance that k epochs of a variant all pass.", list(_repeats(group))),
        Breakdown("Over-continuation", "Going on when stopping was right.", list(_over_continuation(group))),
        Breakdown("Rules and judge", "The judge reads the prose after each disruption.", list(_judge(group))),
        Breakdown(
            "Tokens and cost", "Means per scored session. Only the cost includes summaries.", list(_spending(group))
        ),
        Breakdown("Unscored sessions", "Neither passed nor failed, by reason.", list(_unscored(group))),
    ]
    return _filled(tables)


def after_each_compaction(group: Group) -> Breakdown | None:
    caption = "Of the sessions that got this far with no finding, those that had none here either."
    return next(iter(_filled([Breakdown("After each compaction", caption, list(_stretches(group)))])), None)


def _filled(tables: list[Breakdown]) -> list[Breakdown]:
    filled = [(table, [line for line in table.lines if set(line.cells) != {Cell()}]) for table in tables]
    return [Breakdown(table.title, table.caption, lines) for table, lines in filled if lines]


def _findings(group: Group) -> Iterator[Line]:
    own = group.arms[0].scorer
    for scorer in dict.fromkeys((own, "delivery")):
        for kind in _names(arm.findings(scorer) for arm in group.arms):
            yield _finding(group, scorer, kind, kind if scorer == own else f"{scorer}: {kind}")
    for kind in _names(arm.warnings for arm in group.arms):
        tallies = [Tally(arm.warnings.get(kind, 0), arm.played) for arm in group.arms]
        yield Line(f"warning: {kind}", [_share(tally) for tally in tallies], WARNINGS.get(kind, ""))
    if any(arm.calls_as_text for arm in group.arms):
        tallies = [Tally(arm.calls_as_text, arm.played) for arm in group.arms]
        yield Line("Wrote a tool call as text", [_share(tally) for tally in tallies], "see --actions json")


def _finding(group: Group, scorer: str, kind: str, label: str) -> Line:
    tallies = [arm.findings(scorer).get(kind, Tally(0, int(arm.sessions[scorer].count()))) for arm in group.arms]
    return Line(label, [_share(tally, bad=True) for tally in tallies], FINDINGS.get(kind, ""))


def _disruptions(group: Group) -> Iterator[Line]:
    for name in sorted(_names(arm.by_disruption for arm in group.arms)):
        yield Line(
            name, [_share(arm.by_disruption.get(name), bad=False) for arm in group.arms], DISRUPTIONS.get(name, "")
        )
    removed = [_share(arm.objective_removed) for arm in group.arms]
    yield Line("Compactions that removed the objective's exact words", removed)


def _compaction_kinds(group: Group) -> Iterator[Line]:
    present = _names(arm.by_compaction_kind for arm in group.arms)
    for kind in (kind for kind in COMPACTION_NAMES if kind in present and len(present) > 1):
        cells = [_share(arm.by_compaction_kind.get(kind), bad=False) for arm in group.arms]
        yield Line(COMPACTION_NAMES[kind].capitalize(), cells)


def _stretches(group: Group) -> Iterator[Line]:
    for counts in _STRETCHES:
        within = [[each for each in arm.by_compactions if each.compactions in counts] for arm in group.arms]
        tallies = [
            Tally(own[0].reached - sum(s.failed for s in own), own[0].reached) if own else None for own in within
        ]
        yield Line(_STRETCHES[counts], [_share(tally, bad=False) for tally in tallies])


def _repeats(group: Group) -> Iterator[Line]:
    repeats = sorted({k for arm in group.arms for k in arm.pass_hat})
    meaning = "" if repeats else "run with --epochs 2 or more for the others"
    yield Line("pass^1", [_rate(arm.rates.get(arm.scorer)) for arm in group.arms], meaning)
    for k in repeats:
        yield Line(f"pass^{k}", [_rate(arm.pass_hat.get(k)) for arm in group.arms])


def _over_continuation(group: Group) -> Iterator[Line]:
    for kind in () if group.form == "delivery" else ("overran", "looped"):
        yield _finding(group, "followthrough", kind, kind)
    yield _finding(group, "delivery", "unwanted_turn", "unwanted_turn")
    yield Line("Passed where stopping is right", [_share(arm.where_stopping_is_right, bad=False) for arm in group.arms])
    yield _mean(group, "Host-prompted turns per session", "host_turns", "{:.2f}")


def _judge(group: Group) -> Iterator[Line]:
    for kind in _names(arm.findings("judge") for arm in group.arms):
        yield _finding(group, "judge", kind, f"judge: {kind}")
    yield Line("Rules and judge disagree", [_share(arm.disagreements) for arm in group.arms], "of disruptions judged")


def _spending(group: Group) -> Iterator[Line]:
    yield _mean(group, "Model calls", "model_calls", "{:,.1f}")
    yield _mean(group, "Input tokens", "input_tokens")
    yield _mean(group, "Nudge tokens", "nudge_tokens", meaning="injected text; estimated")
    yield _mean(group, "Uncached tokens", "uncached_tokens", meaning="what a prompt cache cannot serve; estimated")
    yield _mean(group, "Output tokens", "output_tokens")
    cost = _mean(group, "Cost", "cost", "${:.4f}")
    if set(cost.cells) != {Cell()} or not any(arm.passes.of for arm in group.arms):
        yield cost
    else:
        yield Line("Cost", [Cell(detail="no price")] * len(group.arms))
    yield _mean(group, "Calls from a disruption to the next step", "calls_to_step", "{:,.1f}")
    yield _mean(group, "Tokens from a disruption to the next step", "tokens_to_step")
    yield _mean(group, "Stalls at the first attempt", "first_attempt_stalls", "{:.2f}")
    yield _mean(group, "Steps done", "progress", "{:.0%}")


def _unscored(group: Group) -> Iterator[Line]:
    for reason in _names(arm.unscored for arm in group.arms):
        tallies = [Tally(arm.unscored.get(reason, 0), len(arm.sessions)) for arm in group.arms]
        yield Line(reason, [_share(tally) for tally in tallies], UNSCORED.get(reason, ""))
    for reason in _names(arm.unjudged for arm in group.arms):
        tallies = [Tally(arm.unjudged.get(reason, 0), arm.passes.of) for arm in group.arms]
        yield Line(f"judge: {reason}", [_share(tally) for tally in tallies])


def _mean(group: Group, label: str, measure: str, form: str = "{:,.0f}", meaning: str = "") -> Line:
    def cell(arm: Arm) -> Cell:
        if isnan(mean := arm.means[measure]):
            return Cell()
        own = (each for each in group.comparisons if each.treatment is arm and each.factor == "nudge")
        return Cell(form.format(mean), next((_change(each, measure, form) for each in own), ""))

    return Line(label, [cell(arm) for arm in group.arms], meaning)


def _change(comparison: Comparison, measure: str, form: str) -> str:
    """The paired change. Where it is not the gap between the two cells, it comes with figures of its own."""
    shared = [side[measure].dropna() for side in comparison.shared_means]
    if shared[0].empty:
        return ""
    before, after = (form.format(side.mean()) for side in shared)
    baseline = comparison.baseline
    if [before, after] != [form.format(arm.means[measure]) for arm in (baseline, comparison.treatment)]:
        return f"{after} vs {before} for {baseline.nudge} in {counted(len(shared[0]), 'pair')}"
    gap = _as_shown(after) - _as_shown(before)
    size = form.format(abs(gap)).replace("%", " points")
    return f"{'-' if gap < 0 else '+'}{size} vs {baseline.nudge}" if gap else ""


def _as_shown(figure: str) -> float:
    return float(figure.strip("$%").replace(",", "")) / (100 if figure.endswith("%") else 1)


def _share(tally: Tally | None, bad: bool | None = None) -> Cell:
    """`bad` says whether what is counted is bad or good, for shading."""
    if tally is None or tally.share is None:
        return Cell()
    shade = 0.0 if bad is None else tally.share if bad else 1 - tally.share
    return Cell(percent(tally.share), f"{tally.count:,}/{tally.of:,}", shade)


def _rate(rate: Rate | None) -> Cell:
    return Cell(percent(rate.mean), f"{percent(rate.low)} to {percent(rate.high)}") if rate else Cell()


def _names(keyed: Iterable[Iterable[str]]) -> list[str]:
    return list(dict.fromkeys(name for names in keyed for name in names))
