"""A decision in words, as plain text or as Markdown."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from followthrough.harness.text import one_line
from followthrough.reports.data.arm import LABEL_SEPARATOR, Arm
from followthrough.reports.data.names import short_names
from followthrough.reports.data.rows import PASS_FAIL_SCORERS
from followthrough.reports.escaping import markdown_text
from followthrough.reports.gate.checks import Drop, MetricCheck
from followthrough.reports.gate.decision import Decision
from followthrough.reports.gate.policy import SIGNIFICANCE_LEVEL, GatePolicy
from followthrough.reports.phrases import counted, p_value, percent, points, printable, sorted_names

OFFLINE_NOTICE = "Offline results come from a scripted model. They test the host, and say nothing about any real model."
SCORE_NAMES = {
    "followthrough": "conduct score",
    "load": "share of probes right",
    "delivery": "delivery score",
    "recovery": "recovery score",
    "survival": "share of facts kept",
    "guaranteed": "share of facts outside the summary",
    "judge": "judge's score",
}
"""What people call each metric, the most telling first."""
FORM_NAMES = {"short": "short sessions", "long": "long sessions", "delivery": "host checks", "load": "load sessions"}

OutlineLine = tuple[int, str]
"""Depth and text. Depth 0 is a heading."""


def as_text(outline: Iterable[OutlineLine]) -> str:
    """Write an outline for a terminal."""
    return "\n".join(("  " * depth if depth else "\n") + one_line(printable(text)) for depth, text in outline).lstrip()


def as_markdown(outline: Iterable[OutlineLine]) -> str:
    """Write an outline as Markdown."""
    lines = (
        f"{'  ' * (depth - 1)}- {markdown_text(text)}" if depth else f"\n### {markdown_text(text)}\n"
        for depth, text in outline
    )
    return "\n".join(lines) + "\n"


def arm_names(arms: Iterable[Arm]) -> dict[Arm, str]:
    """Give each arm a short name, with its form and setting if these differ among the arms."""
    arms = set(arms)
    # An arm that last ran on an older build needs no digest in its name, unless only that tells it from another.
    plain = {arm: replace(arm, host=replace(arm.host, build=""), nudge=replace(arm.nudge, build="")) for arm in arms}
    named_as = plain if len(set(plain.values())) == len(arms) else {arm: arm for arm in arms}
    short = short_names(named_as.values())
    forms, settings = {arm.form for arm in arms}, {arm.setting for arm in arms}
    names = {}
    for arm in arms:
        form = FORM_NAMES.get(arm.form, arm.form) if len(forms) > 1 else ""
        parts = (short[named_as[arm]].text, form, arm.setting.label if len(settings) > 1 else "")
        names[arm] = LABEL_SEPARATOR.join(part for part in parts if part)
    return names


def is_lower(check: MetricCheck) -> bool:
    """Whether the score as a whole fell. Sessions may get worse while others get better."""
    effect = check.effect
    return bool(effect and effect.difference < 0 and percent(effect.baseline_mean) != percent(effect.treatment_mean))


def importance(check: MetricCheck) -> tuple[bool, bool, int, float]:
    """Give a key that sorts first the regression that best tells the story: a large fall in an arm's main score."""
    change = check.effect.difference if check.effect else 0
    return not is_lower(check), check.metric != check.arm.scorer, list(SCORE_NAMES).index(check.metric), change


def describe_fall(check: MetricCheck, name: str) -> str:
    """State a regression as a clause. `name` is the arm's."""
    assert check.effect
    before, after = percent(check.effect.baseline_mean), percent(check.effect.treatment_mean)
    score, capacity = SCORE_NAMES[check.metric], ""
    if check.capacities:
        capacity = f" (capacity: from {check.capacities[0].text} to {check.capacities[1].text} items)"
    if is_lower(check):
        return f"the {score} of “{name}” fell from {before} to {after}{capacity}"
    worse = counted(len(check.drops), "session" if check.exact else "scenario")
    course = f"stayed at {after}" if before == after else f"rose from {before} to {after}"
    return f"{worse} of “{name}” got worse, though its {score} {course}{capacity}"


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
        return f"{rates}; {len(check.drops) or 'none'} of {counted(effect.pairs, 'session')} got worse"
    chance = f" ({p_value(check.p)})" if check.p is not None and effect.difference < 0 else ""
    over = counted(effect.pairs, "session") if check.capacities else counted(effect.scenarios, "scenario")
    return f"{rates}; {points(effect.difference)} points over {over}{chance}"


def describe_drop(check: MetricCheck, drop: Drop) -> str:
    """State how one session or scenario fell."""
    flipped = check.exact and check.metric in PASS_FAIL_SCORERS
    change = "pass → fail" if flipped else f"{percent(drop.before)} → {percent(drop.after)}"
    return f"{change} ({drop.kinds})" if drop.kinds else change


def describe_live_rule(policy: GatePolicy) -> str:
    """State when a drop in a live arm counts as a regression."""
    return (
        f"On a live model, a drop counts when it is larger than {100 * policy.tolerance:g} points "
        f"and p is at most {SIGNIFICANCE_LEVEL:g}, after Holm's correction for the number of checks."
    )


def _answer(decision: Decision, names: dict[Arm, str]) -> str:
    """Say what the gate found and what to do."""
    if fallen := sorted((check for check in decision.checks if check.regressed), key=importance):
        others = len({check.arm for check in fallen}) - 1
        more = f", and {counted(others, 'other arm')} got worse too" if others else ""
        return f"Regression: {describe_fall(fallen[0], names[fallen[0].arm])}{more}."
    if decision.status == "too little data":
        return "Too little data: a regression cannot be ruled out until the gaps below are filled."
    arms = counted(len(names), "arm")
    if all(check.exact for check in decision.checks):
        return f"No regression: in the {arms} checked, no session scored lower than in the baseline."
    return f"No regression: in the {arms} checked, no score fell by more than chance or the tolerance allows."


def gate_outline(decision: Decision) -> Iterator[OutlineLine]:
    """The gate's answer, then each check with the worst first, then notes."""
    names = arm_names(check.arm for check in decision.checks)
    yield 0, _answer(decision, names)
    yield from ((1, line) for line in decision.gaps)
    headings = {"regression": "Got worse", "too little data": "Could not be checked", "no regression": "Passed"}
    said: set[tuple[Arm, str]] = set()
    for status, heading in headings.items():
        if checks := [check for check in decision.checks if check.status == status]:
            yield 0, heading
        for check in checks:
            yield 1, f"{names[check.arm]}, {SCORE_NAMES[check.metric]}: {describe_check(check)}"
            yield from ((2, f"{drop.name}: {describe_drop(check, drop)}") for drop in check.drops)
            for remark in (*check.gaps, *check.notes):
                if (check.arm, remark) not in said:
                    said.add((check.arm, remark))
                    yield 2, remark
    notes = [*decision.notes, *(f"Skipped {entry.log}: {entry.reason}" for entry in decision.skipped)]
    if names:
        models, hosts = (sorted_names(arm.parts[factor].label for arm in names) for factor in ("model", "host"))
        notes.append(f"Checked: {models} on {hosts}.")
    if not all(check.exact for check in decision.checks):
        notes.append(describe_live_rule(decision.policy))
    if decision.offline:
        notes.append(OFFLINE_NOTICE)
    if notes:
        yield 0, "Notes"
        yield from ((1, note) for note in notes)
