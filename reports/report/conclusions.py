"""Sum up the comparisons of one group of arms in a clause, and say what follows from them."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from followthrough.reports.phrases import counted, listed, percent
from followthrough.reports.report import load_sentences, sentences
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.sentences import quoted_name
from followthrough.reports.statistics.comparisons import Comparison
from followthrough.reports.statistics.estimates import MIN_SCENARIOS

FIRM = ("hurts", "mixed", "helps")
MOST_NAMES = 4
RESUMABLE = {"outage", "dead_host", "not_run", "unfinished_log", "budget", "cut_short"}
RESUME = "play the missing sessions with followthrough run --resume"
TRY_A_MODEL = "to see what a real model does, run again with --model"

_MOST_CLAUSES = 3
_MOST_SCENARIOS_ADVISED = 300


class Conclusion(NamedTuple):
    """What a group's comparisons show. The clause and the advice are parts of the answer's sentence."""

    clause: str
    advice: str
    tone: str


def conclude(report: Report, group: ArmGroup) -> Conclusion:
    """State the firm verdicts, or else that there is none, and why."""
    factor = _factor(group)
    alike = [each for each in group.comparisons if each.factor == factor]
    firm = [each for outcome in FIRM for each in alike if each.lead.verdict == outcome]
    stated = firm or alike
    if firm:
        contexts = {_context(each) for each in alike}
        clause, advice = listed(list(_firm_clauses(firm, contexts)), ", and "), _firm_advice(report, firm, contexts)
        tones = {sentences.TONES[each.lead.verdict] for each in stated}
        is_clear = len(tones) == 1 and not any(map(sentences.falls_elsewhere, stated))
        tone = tones.pop() if is_clear else "warn"
    else:
        (clause, advice), tone = _no_firm_verdict(stated), "plain"
    if fragile := [each for each in stated if each.lead.fragile]:
        cure = "play them with followthrough run --resume" if _can_resume(fragile) else "see why they have no score"
        return Conclusion(clause, f"unscored sessions could change that, so first {cure}", "warn" if firm else tone)
    arms = {(arm.host, arm.nudge) for each in stated for arm in (each.baseline, each.treatment)}
    if any((each.host, each.nudge) in arms for each in report.ignored_nudges):
        return Conclusion(clause, "the host ignored a nudge, so mend that first", "warn")
    return Conclusion(clause, advice, tone)


def _factor(group: ArmGroup) -> str:
    """Choose what the sentence is about, where arms differ in several ways. The verdicts under it have the rest."""
    # Nudges are played by default, whereas two summary prompts or the like are always the user's own question.
    factors = [each.factor for each in group.comparisons]
    if "host" in factors and len({arm.identity.host.name for arm in group.arms}) == 1:
        return "host"
    return next((each.factor for each in group.comparisons if each.lead.verdict in FIRM), factors[0])


def _context(comparison: Comparison) -> str:
    return sentences.context(comparison, quoted_name)


def _can_resume(comparisons: Sequence[Comparison]) -> bool:
    return any(RESUMABLE & arm.unscored.keys() for each in comparisons for arm in (each.baseline, each.treatment))


def _names(comparisons: Sequence[Comparison], factor: str = "") -> list[str]:
    return list(dict.fromkeys(quoted_name(each.treatment, factor or each.factor) for each in comparisons))


def _subject(comparisons: Sequence[Comparison], joint: str = " and ") -> str:
    """Name the treatments, as in "the nudges “line” and “system”"."""
    factor, names, noun = comparisons[0].factor, _names(comparisons), ""
    if factor == "model" and all(each.treatment.is_scripted for each in comparisons):
        noun = "scripted model"
    elif factor == "nudge" and all(each.treatment.nudge != "none" for each in comparisons):
        noun = "nudge"
    article = f"the {noun}{'s' if len(names) > 1 and joint == ' and ' else ''} " if noun else ""
    return article + listed(names, joint, MOST_NAMES)


def _for_models(comparisons: Sequence[Comparison], joint: str) -> str:
    """Name the models for which nudges or hosts were compared, if the report has several."""
    if comparisons[0].factor == "model" or "model" not in comparisons[0].treatment.varying:
        return ""
    return f" for {listed(_names(comparisons, 'model'), joint, MOST_NAMES)}"


def _rival(comparison: Comparison) -> str:
    """Name the baseline, unless it is the absence of a nudge, which goes without saying."""
    is_plain = comparison.factor == "nudge" and comparison.baseline.nudge == "none"
    return "" if is_plain else quoted_name(comparison.baseline, comparison.factor)


def _hold_everywhere(comparisons: Sequence[Comparison], contexts: Collection[str]) -> bool:
    """Whether each treatment is here in every context that was played, such as for every model."""
    return len(comparisons) == len(_names(comparisons)) * len(contexts)


def _firm_clauses(comparisons: Sequence[Comparison], contexts: Collection[str]) -> Iterator[str]:
    alike = defaultdict(list)
    for each in comparisons:
        alike[each.lead.verdict, _rival(each), _evidence(each) if _is_counted(each) else ""].append(each)
    clauses = []
    for members in alike.values():
        if _hold_everywhere(members, contexts):
            clauses.append(_firm_clause(members, _for_models(members, " and ")))
            continue
        for shared in dict.fromkeys(map(_context, members)):
            clauses.append(_firm_clause([each for each in members if _context(each) == shared], shared))
    if len(clauses) <= _MOST_CLAUSES:
        yield from clauses
        return
    words = {"helps": "does better", "hurts": "does worse", "mixed": "does both better and worse"}
    counts = Counter(each.lead.verdict for each in comparisons)
    parts = [f"{words[outcome]} in {counted(count, 'comparison')}" for outcome, count in counts.items()]
    yield f"{_subject(comparisons, ' or ')} {listed(parts)}{_for_models(comparisons, ' and ')}"


def _firm_clause(alike: Sequence[Comparison], shared: str) -> str:
    """State comparisons that have the same baseline and the same verdict. `shared` says where they hold."""
    first, subject, several = alike[0], _subject(alike), len(_names(alike)) > 1
    rival, outcome = _rival(first), first.lead.verdict
    if _is_counted(first):
        against = f", compared with {rival}," if rival else ""
        return f"{subject}{against} {'each ' if several else ''}{_evidence(first)}{shared}"
    if rival or outcome == "mixed":
        how = {"helps": "better", "hurts": "worse"}.get(outcome, "both better and worse")
        does = f"{'do' if several else 'does'} {how}{rival and ' than '}{rival}"
    else:
        does = outcome.removesuffix("s") if several else outcome
    evidence = {_evidence(each) for each in alike}
    return f"{subject} {does}{shared}" + (f" ({evidence.pop()})" if len(evidence) == 1 else sentences.scope(first.lead))


def _is_counted(comparison: Comparison) -> bool:
    """Whether the sentence counts the sessions that differ. On load it gives capacities instead."""
    return comparison.lead.is_deterministic and comparison.lead.metric != "load"


def _evidence(comparison: Comparison) -> str:
    lead, effect = comparison.lead, comparison.lead.effect
    assert effect
    if lead.metric == "load" and comparison.treatment.load:
        return f"{comparison.treatment.load.capacity.text} items"
    if lead.is_deterministic:
        return sentences.changes(comparison, effect)
    baseline = (
        f"{'for' if comparison.factor == 'model' else 'with'} {quoted_name(comparison.baseline, comparison.factor)}"
    )
    rates = f"{percent(effect.treatment_mean)}, against {percent(effect.baseline_mean)} {baseline}"
    is_few = effect.scenarios < MIN_SCENARIOS
    within = f", in {'only ' if is_few else ''}{counted(effect.scenarios, 'scenario')}{sentences.scope(lead)}"
    return f"{sentences.METRIC_NAMES[lead.metric]} {rates}{within if is_few or lead.compaction else ''}"


def _firm_advice(report: Report, comparisons: Sequence[Comparison], contexts: Collection[str]) -> str:
    first, factor = comparisons[0], comparisons[0].factor
    # What does harm in any form, or for any model, is not recommended.
    harmful = {
        getattr(each.treatment, factor)
        for each in report.comparisons
        if each.factor == factor and (each.lead.verdict in ("hurts", "mixed") or sentences.falls_elsewhere(each))
    }
    helpful = [each for each in comparisons if getattr(each.treatment, factor) not in harmful]
    if any(each.treatment.is_scripted for each in comparisons):
        if factor == "nudge" and len(helpful) == len(comparisons):
            return "to see whether a real model needs a nudge, run with --model"
        return "read the sessions that differ"
    if not helpful:
        if any(each.lead.verdict == "helps" for each in comparisons):
            return "it does worse elsewhere, so read the verdicts below before you choose"
        keep = f"stay with {quoted_name(first.baseline, factor)}, and " if len(_names(comparisons)) == 1 else ""
        return f"{keep}read the sessions that got worse"
    if factor == "nudge" and any(each.treatment.nudge == "placebo" for each in helpful):
        return "a placebo holds no goal, so read the sessions that differ before you choose"
    if factor == "nudge" and report.has_only_forced_losses(first.treatment):
        return "facts were removed on purpose, so check that with --compaction summary"
    shared = {""} if _hold_everywhere(helpful, contexts) else {_context(each) for each in helpful}
    if len(shared) > 1:
        return "choose by the verdicts below"
    is_one_nudge = factor == "nudge" and len(_names(comparisons)) == 1
    names = "it" if is_one_nudge else listed(_names(helpful), " or ", MOST_NAMES)
    return f"{'use' if factor == 'nudge' else 'prefer'} {names}{shared.pop()}"


def _no_firm_verdict(comparisons: Sequence[Comparison]) -> tuple[str, str]:
    first, whose = comparisons[0], _for_models(comparisons, " or ")
    baseline = quoted_name(first.baseline, first.factor)
    if not (paired := [each for each in comparisons if each.lead.effect]):
        clause = f"no session could be paired to compare {_subject(comparisons)} with {baseline}{whose}"
        return clause, RESUME if _can_resume(comparisons) else "play and score both on the same scenarios"
    first, end = paired[0], _shared_limit(paired)
    if all(each.lead.verdict == "no change" for each in paired):
        clause = f"{_subject(paired)} had the same {sentences.result(first)} as {baseline}{whose}"
        clause += f", as {_at_the_limit(paired, end)}" if end else " in every session"
    else:
        does = f"does better or worse than {baseline}" if _rival(first) else "makes a difference"
        clause = f"this run can't tell whether {_subject(comparisons, ' or ')} {does}{whose}"
        if end:
            clause += f", as {_at_the_limit(paired, end)}{sentences.scope(first.lead)}"
        elif len(comparisons) == 1:
            clause += f" ({_evidence(first)})"
        else:
            clause += sentences.scope(first.lead)
    return clause, _advice_without_verdict(paired, end)


def _shared_limit(comparisons: Sequence[Comparison]) -> str:
    ends = {sentences.limit(each.lead.effect) for each in comparisons if each.lead.effect}
    return ends.pop() if len(ends) == 1 else ""


def _at_the_limit(comparisons: Sequence[Comparison], end: str) -> str:
    """Say that all arms are at the ceiling or on the floor, as in "both passed every session"."""
    effects = [each.lead.effect for each in comparisons if each.lead.effect]
    nearly = "" if all(each.baseline_mean == each.treatment_mean in (0, 1) for each in effects) else "nearly "
    ceiling, floor = {
        "load": (f"got {nearly}every probe right", f"missed {nearly}every probe"),
        "survival": (f"kept {nearly}every fact", f"lost {nearly}every fact"),
        "recovery": (f"recovered from {nearly}every disruption", f"failed after {nearly}every disruption"),
    }.get(comparisons[0].lead.metric, (f"passed {nearly}every session", f"failed {nearly}every session"))
    return f"{'both' if len(comparisons) == 1 else 'all'} {ceiling if end == 'ceiling' else floor}"


def _advice_without_verdict(comparisons: Sequence[Comparison], end: str) -> str:
    first = comparisons[0]
    if any(map(sentences.falls_elsewhere, comparisons)):
        return "another figure fell, so read the verdicts below"
    prompts = {dict(arm.identity.host.options).get("summary_prompt") for arm in (first.baseline, first.treatment)}
    if len(prompts) > 1 and first.treatment.is_scripted:
        return "a scripted model ignores the prompt, so add --summariser with a live model"
    if first.lead.metric == "load" and end:
        return load_sentences.next_loads(first.baseline) or "try other loads with --load"
    if end == "floor":
        return "read the failed sessions to see why"
    if first.treatment.is_scripted and (end or first.lead.is_deterministic):
        return TRY_A_MODEL
    hosts = {arm.identity.host.name for each in comparisons for arm in (each.baseline, each.treatment)}
    if first.treatment.is_scripted and hosts != {"builtin"} and first.treatment.sessions["epoch"].max() == 1:
        return "an agent can vary from play to play, so add --epochs 2 to see whether its results repeat"
    if end:
        return "for a harder test, run with --form load"
    if first.lead.metric == "load":
        return "to find out, play more sessions with --variants"
    such = "such " if first.lead.compaction else ""
    if first.lead.effect and first.lead.effect.scenarios < MIN_SCENARIOS:
        return f"play at least {MIN_SCENARIOS} {such}scenarios in all"
    more = min(filter(None, (each.lead.more_scenarios for each in comparisons)), default=0)
    if 0 < more <= _MOST_SCENARIOS_ADVISED:
        return f"to find out, play about {counted(more, f'more {such}scenario')}"
    return "to find out, you would need hundreds more scenarios"
