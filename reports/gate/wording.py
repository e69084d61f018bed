"""A decision in words, as plain text or as Markdown."""

from collections.abc import Iterator

from followthrough.harness.text import one_line
from followthrough.reports.data.rows import FACT_SHARES
from followthrough.reports.escaping import markdown_text
from followthrough.reports.gate.checks import Drop, MetricCheck
from followthrough.reports.gate.decision import Decision
from followthrough.reports.gate.policy import SIGNIFICANCE_LEVEL, GatePolicy
from followthrough.reports.phrases import counted, p_value, percent, points, printable

OFFLINE_NOTICE = "Offline results test the harness, the host and the graders. They say nothing about any real model."

_OutlineLine = tuple[int, str]
"""Depth and text. Depth 0 is a heading."""


def decision_text(decision: Decision, subject: str) -> str:
    """Write a decision for a terminal, under the heading `subject`."""
    return "\n".join(
        ("  " * depth if depth else "\n") + one_line(printable(text)) for depth, text in _outline(decision, subject)
    ).lstrip()


def decision_markdown(decision: Decision, subject: str) -> str:
    """Write a decision as Markdown, under the heading `subject`."""
    lines = (
        f"{'  ' * (depth - 1)}- {markdown_text(text)}" if depth else f"\n### {markdown_text(text)}\n"
        for depth, text in _outline(decision, subject)
    )
    return "\n".join(lines) + "\n"


def describe_check(check: MetricCheck) -> str:
    """State a check's scores before and after."""
    effect = check.effect
    if effect is None:
        return "nothing to compare"
    rates = f"{percent(effect.baseline_mean)} → {percent(effect.treatment_mean)}"
    if check.capacities:
        before, after = check.capacities
        rates = f"capacity {before.text} → {after.text} items; probes right {rates}"
    if check.exact:
        return f"{rates}; {len(check.drops) or 'none'} of {counted(effect.pairs, 'session')} got worse (exact)"
    chance = f" ({p_value(check.p)})" if check.p is not None and effect.difference < 0 else ""
    over = counted(effect.pairs, "session") if check.capacities else counted(effect.scenarios, "scenario")
    return f"{rates}; {points(effect.difference)} points over {over}{chance}"


def describe_drop(check: MetricCheck, drop: Drop) -> str:
    """State how one session or scenario fell."""
    flipped = check.exact and check.metric not in ("recovery", "load", *FACT_SHARES)
    change = "pass → fail" if flipped else f"{percent(drop.before)} → {percent(drop.after)}"
    return f"{change} ({drop.kinds})" if drop.kinds else change


def describe_live_rule(policy: GatePolicy) -> str:
    """State when a drop in a live arm counts as a regression."""
    return (
        f"A live drop counts when it is larger than {100 * policy.tolerance:g} points "
        f"and p is at most {SIGNIFICANCE_LEVEL:g}, after Holm's correction for the number of checks."
    )


def _outline(decision: Decision, subject: str) -> Iterator[_OutlineLine]:
    yield 0, f"{subject}: {decision.status}"
    yield from ((1, line) for line in (*decision.open_regressions, *decision.gaps))
    said: set[tuple[str, str]] = set()
    for check in sorted(decision.checks, key=lambda check: (not check.regressed, not check.gaps)):
        yield 1, f"{check.status.capitalize()}: {check.arm.label}, {check.metric} score: {describe_check(check)}"
        yield from ((2, f"{drop.name}: {describe_drop(check, drop)}") for drop in check.drops)
        for remark in (*check.gaps, *check.notes):
            if (check.arm.label, remark) not in said:
                said.add((check.arm.label, remark))
                yield 2, remark
    notes = [*decision.notes, *(f"Skipped {entry.log}: {entry.reason}" for entry in decision.skipped)]
    if not all(check.exact for check in decision.checks):
        notes.append(describe_live_rule(decision.policy))
    if decision.offline:
        notes.append(OFFLINE_NOTICE)
    if notes:
        yield 0, "Notes"
        yield from ((1, note) for note in notes)
