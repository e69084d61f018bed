"""A comparison's one verdict and its figures in words, the same on the page, in the summary and in the terminal."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from math import isnan

from followthrough.reports.data.arm import FACTORS, ArmHost
from followthrough.reports.data.names import short_names
from followthrough.reports.meanings import FINDINGS
from followthrough.reports.phrases import counted, out_of, p_value, percent, points, some_of
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison, MetricDifference, differing_factors
from followthrough.reports.statistics.estimates import ALPHA, MIN_SCENARIOS, Effect, Outcome, effect_sought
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
    "real": "ordinary compaction",
    "scripted": "a forced loss",
    "mixed": "both kinds of compaction",
    "authored": "an authored summary",
    "none": "no compaction",
}
TONES: dict[Outcome, str] = {
    "helps": "good",
    "hurts": "bad",
    "mixed": "warn",
    "no change": "plain",
    "can't tell": "plain",
}

_MOST_FINDINGS = 3
_NEARLY_ALL = 0.98


@dataclass(frozen=True)
class Verdict:
    """What a report says of one comparison, or of an arm that is compared with none."""

    word: str
    tone: str
    """`good`, `bad`, `warn` or `plain`."""
    title: str
    figures: str
    statistics: list[str]
    """Sentences for a reader who asks for them. They hold no second verdict."""
    cautions: list[str]
    comparison: Comparison | None = None
    asides: Sequence[str] = ()
    """Figures that help to read the verdict, and are no second one."""


def verdict(comparison: Comparison) -> Verdict:
    """Put a comparison into words."""
    outcome = comparison.lead.verdict
    # A nudge helps or hurts. A model or an agent is better or worse.
    word = outcome if comparison.factor == "nudge" else {"helps": "better", "hurts": "worse"}.get(outcome, outcome)
    return Verdict(
        word,
        TONES[outcome],
        title(comparison),
        _figures(comparison),
        list(_statistics(comparison)),
        list(cautions(comparison)),
        comparison,
        list(_asides(comparison)),
    )


def lone_verdict(arm: ArmResults) -> Verdict:
    """Say how an arm did by itself."""
    passes, statistics = arm.passes, []
    if not passes.of:
        return Verdict("not scored", "warn", arm.name, "No session has a result.", [], [])
    if arm.load:
        figures = f"It got {arm.load.total.right:,} of {counted(arm.load.total.of, 'probe')} right."
        return Verdict(f"{percent(arm.load.total.share)} right", "plain", arm.name, figures, [], [])
    if not arm.is_deterministic:
        statistics = [
            f"{METRIC_NAMES[metric].capitalize()} is {percent(rate.mean)} "
            f"(95% interval {percent(rate.low)} to {percent(rate.high)})."
            for metric, rate in list(arm.rates.items())[:1]
        ]
    figures = f"It passed {out_of(passes.count, passes.of, 'session')}."
    if failed := passes.of - passes.count:
        commonest = list(arm.findings(arm.scorer).items())[:_MOST_FINDINGS]
        faults = [
            f"The finding “{kind}” is in {counted(tally.count, 'session')}: {FINDINGS.get(kind, kind)}."
            for kind, tally in commonest
        ]
        return Verdict(f"{failed:,} failed", "bad", arm.name, figures, statistics, [], asides=faults)
    return Verdict("all passed", "good", arm.name, figures, statistics, [])


def agent_name(arm: ArmResults, with_options: bool = True) -> str:
    """Name an arm's agent. Where arms differ only in its options, their short names leave the agent out."""
    plain = replace(arm.identity, host=ArmHost(arm.identity.host.name))
    agent, name = short_names([plain])[plain].host, arm.names["host"]
    return agent if not with_options else name if agent in name else f"{agent} with {name}"


def part_name(arm: ArmResults, factor: str) -> str:
    """Give the short name of an arm's model, host or nudge, or for `label` that of the whole arm."""
    return arm.name if factor == "label" else arm.names[factor]


def quoted_name(arm: ArmResults, factor: str) -> str:
    """Name a part for the headline, where the name of a nudge or a live model could be read as an ordinary word."""
    is_quoted = (factor == "nudge" and arm.nudge != "none") or (factor == "model" and not arm.is_scripted)
    return f"“{part_name(arm, factor)}”" if is_quoted else part_name(arm, factor)


def interval(effect: Effect) -> str:
    return f"{points(effect.low)} to {points(effect.high)}"


def title(comparison: Comparison) -> str:
    """Name the two arms, as in "line against no nudge, on pi"."""
    treatment, baseline = (part_name(arm, comparison.factor) for arm in (comparison.treatment, comparison.baseline))
    shared = context(comparison)
    return f"{treatment} against {baseline}{shared and ','}{shared}"


def context(comparison: Comparison, name: Callable[[ArmResults, str], str] = part_name) -> str:
    """Name what the two arms share, where other arms of the report differ in it, as in " for gpt-5"."""
    arm = comparison.baseline
    shared = [factor for factor in FACTORS if comparison.factor not in (factor, "label") and factor in arm.varying]
    # A host may be named by its options alone, as in "summary prompt short.txt".
    words = {"model": "for", "host": "on" if agent_name(arm) == arm.names["host"] else "with", "nudge": "with"}
    return "".join(f" {words[factor]} {name(arm, factor)}" for factor in shared)


def changes(comparison: Comparison, effect: Effect) -> str:
    """Count what differed, as in "fixed 15 of 17 failing sessions and broke none"."""
    if not (effect.better or effect.worse):
        return f"had the same {result(comparison)} in {out_of(effect.pairs, effect.pairs, unit(comparison))}"
    is_mended = comparison.factor == "nudge" and result(comparison) == "result"
    if is_mended and effect.better:
        fixed = f"fixed {out_of(effect.better, effect.baseline_failing, f'failing {unit(comparison)}')}"
        if effect.baseline_failing == effect.pairs and not effect.worse:
            return fixed
        return f"{fixed} and broke {counted(effect.worse, 'other') if effect.worse else 'none'}"
    up, down = ("fixed", "broke") if is_mended else ("did better in", "did worse in")
    (first, count), (second, other) = (up, effect.better), (down, effect.worse)
    if not count:
        (first, count), (second, other) = (second, other), (first, count)
    rest = "" if count == effect.pairs else f" and {second.removeprefix('did ')} {f'{other:,}' if other else 'none'}"
    return f"{first} {out_of(count, effect.pairs, unit(comparison))}{rest}"


def result(comparison: Comparison) -> str:
    """Name what is compared in each session: its `result`, if that is a pass or a failure, or else the score."""
    metric = comparison.lead.metric
    return {"followthrough": "result", "delivery": "result", "load": "score"}.get(metric, METRIC_NAMES[metric])


def unit(comparison: Comparison) -> str:
    """Name what a pair is on each side: one session, or a sample that was played several times."""
    return "session" if comparison.treatment.sessions["epoch"].max() == 1 else "sample"


def limit(effect: Effect) -> str:
    """Say whether both arms are at the `ceiling` or on the `floor`, where no difference could show."""
    if min(effect.baseline_mean, effect.treatment_mean) > _NEARLY_ALL:
        return "ceiling"
    return "floor" if max(effect.baseline_mean, effect.treatment_mean) < 1 - _NEARLY_ALL else ""


def scope(estimate: MetricDifference) -> str:
    """Name the sessions that a figure is limited to, as in " with ordinary compaction"."""
    return f" with {COMPACTION_NAMES[estimate.compaction]}" if estimate.compaction else ""


def findings(arm: ArmResults) -> str:
    """Say how many of an arm's sessions have each finding, of any scorer."""
    return ", ".join(
        f"{kind} {tally.count:,}" if scorer == arm.scorer else f"{scorer}: {kind} {tally.count:,}"
        for scorer in dict.fromkeys((arm.scorer, "delivery", "judge"))
        for kind, tally in arm.findings(scorer).items()
    )


def cautions(comparison: Comparison) -> Iterator[str]:
    """Say what could make a verdict mislead."""
    lead = comparison.lead
    if comparison.factor == "label":
        differing = differing_factors(comparison.baseline, comparison.treatment)
        yield f"These arms differ in {' and '.join(differing)}, so the cause could be any of them."
    if lead.fragile and lead.extremes:
        worst, best = lead.extremes
        if lead.is_deterministic:
            cases = f"at worst it does worse in {worst.worse:,}, and at best it does better in {best.better:,}"
        else:
            cases = f"the worst case is {points(worst.difference)} points, and the best {points(best.difference)}"
        yield f"Unscored sessions could change this verdict: {cases}."
    for other in falls_elsewhere(comparison):
        assert other.effect
        fall = f"in {counted(other.effect.worse, unit(comparison))}" if other.is_deterministic else "beyond chance"
        yield f"{METRIC_NAMES[other.metric].capitalize()}{scope(other)} fell {fall}: {_rates(other.effect)}."
    for reason in ("scenario_changed", "grader_changed"):
        if samples := comparison.whole.left_out.get(reason):
            yield _left_out(reason, samples)


def falls_elsewhere(comparison: Comparison) -> list[MetricDifference]:
    """Find the first firm fall that the verdict does not show: in other sessions, or in another score."""
    falls = ("hurts", "mixed")
    if comparison.lead.verdict in falls:
        return []
    return [each for each in (*comparison.splits, *comparison.overall.values()) if each.verdict in falls][:1]


def _asides(comparison: Comparison) -> Iterator[str]:
    lead, whole = comparison.lead.effect, comparison.whole.effect
    if lead and whole and (lead.better, lead.worse) != (whole.better, whole.worse):
        flattery = ", which favours a nudge" if comparison.factor == "nudge" else ""
        forced = f" That includes forced losses: scenarios that remove the goal or other facts on purpose{flattery}."
        has_forced = any(split.compaction in ("scripted", "mixed") for split in comparison.splits)
        yield f"Over all sessions: {_rates(whole)}.{forced if has_forced else ''}"
    if (judged := comparison.overall.get("judge")) and judged.effect:
        judges = [arm.sessions["calibrated"].dropna() for arm in (comparison.baseline, comparison.treatment)]
        doubt = "" if all((each == 1).all() for each in judges) else ", who is not calibrated"
        yield f"Passed by the judge{doubt}, over all sessions: {_rates(judged.effect)}."


def _figures(comparison: Comparison) -> str:
    lead = comparison.lead
    if not (effect := lead.effect):
        return "No pair of sessions could be compared."
    price = f", for {tokens}" if lead.metric == "load" and (tokens := _cost(comparison)) else ""
    if not lead.is_deterministic:
        is_partial = comparison.whole.left_out.keys() & {"only_baseline", "only_treatment"}
        shared = f" in the {counted(effect.pairs, unit(comparison))} that both played" if is_partial else ""
        return f"{METRIC_NAMES[lead.metric].capitalize()}{scope(lead)}{shared}: {_rates(effect)}{price}."
    return f"It {changes(comparison, effect)}{price}."


def _cost(comparison: Comparison) -> str:
    """Say how many tokens the treatment adds to a session, as in "3,200 more tokens a session (+21%)"."""
    before, after = (
        means[["input_tokens", "output_tokens"]].dropna().sum(axis=1).mean() for means in comparison.shared_means
    )
    if isnan(before) or not before:
        return ""
    if abs(after / before - 1) < 0.005:
        return "about the same number of tokens"
    direction = "more" if after > before else "fewer"
    return f"{abs(after - before):,.0f} {direction} tokens a session ({after / before - 1:+.0%})"


def _rates(effect: Effect) -> str:
    return f"{percent(effect.baseline_mean)} → {percent(effect.treatment_mean)}"


def _statistics(comparison: Comparison) -> Iterator[str]:
    lead = comparison.lead
    if lead.effect and not lead.is_deterministic:
        effect, corrected = lead.effect, "corrected " if lead.family_size > 1 else ""
        within = (
            "of sessions in these families" if lead.metric == "load" else f"in {counted(effect.scenarios, 'scenario')}"
        )
        yield (
            f"The difference is {points(effect.difference)} points (95% interval {interval(effect)}), "
            f"from {counted(effect.pairs, 'pair')} {within}; {corrected}{p_value(lead.p_holm)}."
        )
        if text := outlook(comparison):
            yield text
    others = [each for each in (comparison.whole, *comparison.splits) if each is not lead]
    for other in others if not lead.is_deterministic or lead.verdict != "no change" else ():
        if other.effect and lead.is_deterministic:
            yield f"{scope(other).strip().capitalize()}, it {changes(comparison, other.effect)}."
        elif other.effect:
            yield _subset(other)
    for reason, samples in comparison.whole.left_out.items():
        if reason not in ("scenario_changed", "grader_changed"):
            yield _left_out(reason, samples)
    for metric, estimate in comparison.overall.items():
        regraded = estimate.left_out.get("grader_changed")
        if regraded and regraded != comparison.whole.left_out.get("grader_changed"):
            yield _left_out("grader_changed", regraded, f" of the {METRIC_NAMES[metric]}")


def _subset(estimate: MetricDifference) -> str:
    assert estimate.effect
    effect = estimate.effect
    scenarios = counted(effect.scenarios, "scenario")
    where = f"In {scenarios}{scope(estimate)}" if estimate.compaction else f"Over all {scenarios}"
    return f"{where}: {_rates(effect)}, or {points(effect.difference)} points ({interval(effect)})."


def _left_out(reason: str, samples: list[str], of: str = "") -> str:
    return f"Left out{of}: {counted(len(samples), 'sample')} {LEFT_OUT[reason]} ({some_of(samples)})."


def outlook(comparison: Comparison) -> str:
    """Say why the verdict is "can't tell", and how much more data it would take."""
    lead = comparison.lead
    if not ((effect := lead.effect) and (more := lead.more_scenarios)):
        return ""
    if end := limit(effect):
        return f"Both arms got nearly {'everything' if end == 'ceiling' else 'nothing'} right, so no gap could show."
    if lead.metric == "load" and not effect.spread:
        return "Play more sessions, with --variants."
    aim = "detect" if effect.spread or effect.difference else "rule out"
    needed = f"{counted(more, 'more pair')} (--variants)" if lead.metric == "load" else counted(more, "more scenario")
    sought = effect_sought(effect)
    size = "an effect of this size" if sought == abs(effect.difference) else f"a {100 * sought:.0f}-point effect"
    return f"{_obstacle(lead, effect)}It would take about {needed} to {aim} {size}."


def _obstacle(estimate: MetricDifference, effect: Effect) -> str:
    if estimate.family_size > 1 and effect.p < ALPHA and not effect.low <= 0 <= effect.high:
        return f"Among {estimate.family_size} comparisons, that could be chance. "
    if estimate.metric == "load":
        return ""
    if effect.scenarios < MIN_SCENARIOS:
        return f"It takes at least {MIN_SCENARIOS} scenarios to exclude chance. "
    if effect.low <= 0 <= effect.high:
        return "" if effect.spread or effect.difference else "No scenario differed. "
    return "Too few scenarios differ to exclude chance. "
