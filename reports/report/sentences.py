"""A comparison in words, the same on the page, in the summary and in the terminal."""

from followthrough.reports.data.arm import FACTORS
from followthrough.reports.phrases import counted, p_value, percent, points, some_of
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison, MetricDifference, differing_factors
from followthrough.reports.statistics.estimates import ALPHA, MIN_SCENARIOS, Effect, effect_sought
from followthrough.reports.statistics.pairing import LEFT_OUT

METRIC_NAMES = {
    "followthrough": "pass rate",
    "recovery": "recovery",
    "delivery": "goal delivery",
    "judge": "judge's pass rate",
    "survival": "fact survival",
    "load": "probes right",
}
COMPACTION_NAMES = {
    "real": "real compaction",
    "scripted": "scripted compaction",
    "mixed": "both kinds of compaction",
    "authored": "authored summary",
    "none": "no compaction",
}

_PREPOSITIONS = {"model": "for", "host": "on", "nudge": "with nudge"}


def interval(effect: Effect) -> str:
    return f"{points(effect.low)} to {points(effect.high)}"


def rates(effect: Effect) -> str:
    return f"{percent(effect.baseline_mean)} → {percent(effect.treatment_mean)}"


def title(comparison: Comparison) -> str:
    """Name the two arms, as in "line against none, on builtin"."""
    treatment, baseline = (getattr(arm, comparison.factor) for arm in (comparison.treatment, comparison.baseline))
    return f"{treatment} against {baseline}{context(comparison)}"


def context(comparison: Comparison) -> str:
    """Name what the two arms share, where other arms of the report differ in it."""
    arm = comparison.baseline
    shared = [factor for factor in FACTORS if comparison.factor not in (factor, "label") and factor in arm.varying]
    return "".join(f", {_PREPOSITIONS[factor]} {getattr(arm, factor)}" for factor in shared)


def finding(comparison: Comparison) -> str:
    """State the effect and its interval. This follows the title and the verdict."""
    lead = comparison.lead
    if not (effect := lead.effect):
        return "No pair of sessions could be compared."
    metric = METRIC_NAMES[lead.metric]
    subject = f"with {COMPACTION_NAMES[lead.compaction]}, {metric}" if lead.compaction else metric
    return (
        f"{subject.capitalize()} {rates(effect)}: {points(effect.difference)} points (95% interval {interval(effect)})."
    )


def outlook(comparison: Comparison) -> str:
    """Say how many more scenarios it would take, if the verdict is "can't tell"."""
    lead = comparison.lead
    if not (lead.effect and (more := lead.more_scenarios)):
        return ""
    if lead.metric == "load":
        return _load_outlook(lead, lead.effect, more)
    aim = "detect" if lead.effect.spread or lead.effect.difference else "rule out"
    return (
        f"{_obstacle(lead, lead.effect)}It would take about {counted(more, 'more scenario')} "
        f"to {aim} {_size(lead.effect)}."
    )


def evidence(comparison: Comparison) -> str:
    """Say how many pairs and scenarios the verdict rests on, and its p-value."""
    lead = comparison.lead
    if not (effect := lead.effect):
        return ""
    corrected = "corrected " if lead.family_size > 1 else ""
    if lead.metric == "load":
        return f"{counted(effect.pairs, 'pair')} of sessions in these families, {corrected}{p_value(lead.p_holm)}."
    text = f"{counted(effect.pairs, 'pair')} in {counted(effect.scenarios, 'scenario')}"
    kinds = set(comparison.baseline.scored["compaction_kind"])
    if kinds in ({"real"}, {"scripted"}, {"authored"}):
        text += f" with {COMPACTION_NAMES[kinds.pop()]}"
    return f"{text}, {corrected}{p_value(lead.p_holm)}."


def besides(estimate: MetricDifference) -> str:
    """State a figure other than the leading one: over all scenarios, or for another kind of compaction."""
    if not (effect := estimate.effect):
        return ""
    scenarios = counted(effect.scenarios, "scenario")
    kind = COMPACTION_NAMES.get(estimate.compaction or "")
    scope = f"With {kind}, in {scenarios}" if kind else f"Over all {scenarios}"
    figures = f"{rates(effect)}: {points(effect.difference)} points ({interval(effect)})"
    return f"{scope}, {figures}; {estimate.verdict}. {doubt(estimate)}".strip()


def doubt(estimate: MetricDifference) -> str:
    """Say why the verdict is "can't tell" though the interval excludes zero."""
    effect = estimate.effect
    if not effect or estimate.verdict != "can't tell" or effect.low <= 0 <= effect.high:
        return ""
    return _obstacle(estimate, effect).strip()


def findings(arm: ArmResults) -> str:
    """Say how many of an arm's sessions have each finding, of any scorer."""
    return ", ".join(
        f"{kind} {tally.count:,}" if scorer == arm.scorer else f"{scorer}: {kind} {tally.count:,}"
        for scorer in dict.fromkeys((arm.scorer, "delivery", "judge"))
        for kind, tally in arm.findings(scorer).items()
    )


def cautions(comparison: Comparison) -> list[str]:
    """Say what was left out of a comparison, and whether that could matter."""
    texts, lead = [], comparison.lead
    if comparison.factor == "label":
        differing = differing_factors(comparison.baseline, comparison.treatment)
        texts.append(f"These arms differ in {' and '.join(differing)}, so the cause could be any of them.")
    if lead.fragile and lead.extremes:
        worst, best = lead.extremes
        texts.append(
            f"Unscored sessions could change this verdict: worst case {points(worst.difference)} points "
            f"({interval(worst)}), best case {points(best.difference)} ({interval(best)})."
        )
    texts += [_left_out(reason, samples) for reason, samples in comparison.whole.left_out.items()]
    for metric, estimate in comparison.overall.items():
        regraded = estimate.left_out.get("grader_changed")
        if regraded and regraded != comparison.whole.left_out.get("grader_changed"):
            texts.append(_left_out("grader_changed", regraded, f" of the {METRIC_NAMES[metric]}"))
    return texts


def _left_out(reason: str, samples: list[str], of: str = "") -> str:
    return f"Left out{of}: {counted(len(samples), 'sample')} {LEFT_OUT[reason]} ({some_of(samples)})."


def _load_outlook(estimate: MetricDifference, effect: Effect, more: int) -> str:
    if min(effect.baseline_mean, effect.treatment_mean) > 0.98:
        return "Both arms got nearly everything right, so only a higher --load can tell them apart."
    if max(effect.baseline_mean, effect.treatment_mean) < 0.02:
        return "Both arms got nearly nothing right, so only a lower --load can tell them apart."
    if not effect.spread:
        return "Play more sessions, with --variants."
    chance = f"Among {estimate.family_size} comparisons, that could be chance. " if effect.p < ALPHA else ""
    return f"{chance}It would take about {counted(more, 'more pair')} (--variants) to detect {_size(effect)}."


def _obstacle(estimate: MetricDifference, effect: Effect) -> str:
    if effect.scenarios < MIN_SCENARIOS:
        return f"Too little data: {counted(effect.scenarios, 'scenario')}. "
    if effect.low <= 0 <= effect.high:
        return "" if effect.spread or effect.difference else "No scenario differed. "
    if estimate.family_size > 1 and effect.direction(effect.p) != "can't tell":
        return f"Among {estimate.family_size} comparisons, that could be chance. "
    return "Too few scenarios differ to exclude chance. "


def _size(effect: Effect) -> str:
    sought = effect_sought(effect)
    return "an effect of this size" if sought == abs(effect.difference) else f"a {100 * sought:.0f}-point effect"
