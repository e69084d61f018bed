"""A report's answer: one sentence that names the model, says what happened and what to do, and the verdicts under it.

The page, the terminal, `summary.md` and `results.json` all show this one value.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from followthrough.reports.meanings import UNSCORED
from followthrough.reports.phrases import counted, listed, percent
from followthrough.reports.report import load_sentences, sentences
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.keeping import Keeping
from followthrough.reports.report.sentences import Verdict, part_name
from followthrough.reports.statistics.arm_results import ArmResults
from followthrough.reports.statistics.comparisons import Comparison

Chart = Literal["arms", "load", "kept", "disruptions", "unscored"]

_FIRM = ("hurts", "mixed", "helps")
_MOST_NAMES = 4
_RESUMABLE = {"outage", "dead_host", "not_run", "unfinished_log", "budget", "cut_short"}
_RESUME = "play the missing sessions with followthrough run --resume"
_TRY_A_MODEL = "to see what a real model does, run again with --model"
_SESSION_NAMES = {"short": "short session", "long": "long session", "delivery": "host check"}


@dataclass(frozen=True)
class Answer:
    """The first thing that every format says."""

    finding: str
    advice: str
    tone: str
    """`good`, `bad`, `warn` or `plain`."""
    chart: Chart
    group: ArmGroup | None
    """The arms that the sentence is about."""

    @property
    def sentence(self) -> str:
        return f"{self.finding}; {self.advice}."


def answer_of(report: Report) -> Answer:
    """Work out the answer. A firm verdict leads, then what an agent keeps, and otherwise the first form played."""
    groups = [group for group in report.leading_groups if group.metrics]
    if not groups:
        return _nothing_scored(report)
    groups = [group for group in groups if not group.is_control] or groups
    firm = [group for group in groups if any(each.lead.verdict in _FIRM for each in group.comparisons)]
    group = (firm or groups)[0]
    if group.form == "load":
        return _load(report, group)
    if group.comparisons:
        return _compared(report, group)
    if len(report.keepings) == 1:
        return _agent(report.keepings[0], groups)
    return _alone(groups)


def verdicts_of(group: ArmGroup) -> list[Verdict]:
    """Give a verdict for each comparison of a group, the firm ones first, and for each arm that is in none."""
    comparisons = sorted(group.comparisons, key=lambda each: each.lead.verdict not in _FIRM)
    return [*map(sentences.verdict, comparisons), *map(sentences.lone_verdict, group.uncompared)]


def background(report: Report, answer: Answer) -> list[str]:
    """Explain what a newcomer needs to read a scripted run, which is most often their first."""
    scripted = list(dict.fromkeys(arm.identity.model.name for arm in report.arms if arm.is_scripted))
    lines = []
    if scripted and answer.group and any(each.factor == "nudge" for each in answer.group.comparisons):
        lines.append(
            "When an agent's context fills up, a compaction shortens its history, and its goal can be lost. "
            "A nudge is what the program around the model adds to keep the agent on that goal."
        )
    if scripted:
        what = "is a small program that" if len(scripted) == 1 else "are small programs that"
        does = "follows fixed rules" if len(scripted) == 1 else "follow fixed rules"
        if scripted == ["reference/forgetful"]:
            does = "works on a goal only while it can see it"
        lines.append(f"{listed(scripted)} {what} {does}, so this says nothing about any real model.")
    if not all(arm.identity.has_conduct for arm in report.arms):
        lines.append(
            "A scripted model cannot read a live model's summary, so its conduct is not measured, and its sessions "
            "pass or fail on what the host delivered."
        )
    return lines


def _player(arm: ArmResults, with_agent: bool = True) -> str:
    """Name the model whose work is measured, and the agent that it ran in."""
    agent = f" in {part_name(arm, 'host')}" if with_agent and arm.identity.host.name != "builtin" else ""
    if not arm.identity.has_conduct:
        return f"the summariser {dict(arm.identity.host.options)['summariser']}{agent}"
    return f"{'the scripted model ' if arm.is_scripted else ''}{part_name(arm, 'model')}{agent}"


def _capital(text: str) -> str:
    """Begin a sentence. A name keeps its own spelling."""
    return f"T{text[1:]}" if text.startswith(("the ", "this ")) else text


def _nothing_scored(report: Report) -> Answer:
    if not report.arms:
        return Answer("No finished followthrough log could be read", "check the folder", "warn", "unscored", None)
    reasons = sum((Counter(arm.unscored) for arm in report.arms), Counter[str]())
    reason = max(sorted(reasons), key=reasons.__getitem__)
    meaning, _, cure = UNSCORED.get(reason, reason).partition("; ")
    models = listed(list(dict.fromkeys(map(_player, report.arms))), most=_MOST_NAMES)
    finding = f"No session of {models} was scored, {'most often ' if len(reasons) > 1 else ''}because {meaning}"
    advice = _RESUME if reason in _RESUMABLE else cure or "mend that cause, and run again"
    return Answer(finding, advice, "warn", "unscored", report.groups[0])


def _passes(arms: Sequence[ArmResults]) -> str:
    """Count passes in each form, as in "46 of 48 short sessions and all 12 host checks"."""
    counts = []
    for arm in arms:
        passes, noun = arm.passes, _SESSION_NAMES.get(arm.form, "session") if len(arms) > 1 else "session"
        noun = f"scored {noun}" if arm.unscored else noun
        is_all = passes.count == passes.of > 1
        counts.append(f"{'all' if is_all else f'{passes.count:,} of'} {counted(passes.of, noun)}")
    return listed(counts)


def _same_arm(first: ArmResults, groups: Sequence[ArmGroup]) -> list[ArmResults]:
    """Find the scenarios' forms in which this arm played by itself."""
    alone = [arm for group in groups for arm in group.uncompared if arm.form != "load" and arm.passes.of]
    return [arm for arm in alone if (arm.label, arm.setting) == (first.label, first.setting)]


def _failures(arms: Sequence[ArmResults]) -> int:
    return sum(arm.passes.of - arm.passes.count for arm in arms)


def _read_failures(failed: int) -> str:
    return "read the session that failed" if failed == 1 else f"read the {failed:,} sessions that failed"


def _alone(groups: Sequence[ArmGroup]) -> Answer:
    first = next(arm for arm in groups[0].arms if arm.rates)
    arms = _same_arm(first, groups) or [first]
    nudge = "" if first.nudge == "none" else f" with the nudge {part_name(first, 'nudge')}"
    finding = f"{_capital(_player(first))} passed {_passes(arms)}{nudge}"
    if first.identity.setting.undisturbed:
        finding += " when nothing disrupted it"
    if failed := _failures(arms):
        return Answer(finding, _read_failures(failed), "bad", "disruptions", groups[0])
    if any(_RESUMABLE & arm.unscored.keys() for arm in arms):
        return Answer(finding, _RESUME, "warn", "disruptions", groups[0])
    if objections := sum(int((arm.sessions["judge"] == 0).sum()) for arm in arms):
        advice = f"read the {counted(objections, 'session')} in which the judge found a fault"
        return Answer(finding, advice, "warn", "disruptions", groups[0])
    advice = _TRY_A_MODEL if first.is_scripted else "to find its limit, run --form load"
    return Answer(finding, advice, "good", "disruptions", groups[0])


def _agent(keeping: Keeping, groups: Sequence[ArmGroup]) -> Answer:
    first = next(arm for arm in groups[0].arms if arm.rates)
    arms = _same_arm(first, groups) or [first]
    model = _player(first, with_agent=False)
    finding = f"{keeping.sentence.removesuffix('.')}, and with {model} it passed {_passes(arms)}"
    fates, failed = keeping.totals, _failures(arms)
    if fates["lost"] or (keeping.is_live and fates["not_in_summary"]):
        return Answer(finding, "have it restore what it loses", "bad", "kept", groups[0])
    if failed:
        return Answer(finding, _read_failures(failed), "bad", "kept", groups[0])
    if fates["kept"] < fates.total() and not keeping.is_live:
        return Answer(finding, "to see what a real summary keeps, add --summariser", "warn", "kept", groups[0])
    return Answer(finding, "to keep it so, check each change with followthrough gate", "good", "kept", groups[0])


def _load(report: Report, group: ArmGroup) -> Answer:
    first = next(arm for arm in group.arms if arm.load)
    others = _same_arm(first, report.leading_groups)
    passed = "".join(
        f"passed {arm.passes.count:,} of {counted(arm.passes.of, _SESSION_NAMES[arm.form])} and " for arm in others
    )
    opening = "With no nudge" if first.nudge == "none" else f"With the nudge {part_name(first, 'nudge')}"
    finding = f"{opening}, {_player(first)} {passed}{load_sentences.carries(first)}"
    if group.comparisons:
        clause, advice, tone = _outcome(report, group)
        return Answer(f"{finding}, {'and' if tone != 'plain' else 'but'} {clause}", advice, tone, "load", group)
    advice = load_sentences.next_loads(first)
    if not advice and first.nudge == "none" and not first.identity.setting.undisturbed:
        advice = "to see whether notes raise that, run with --nudge none --nudge notes"
    advice = advice or "read the sessions that failed to see what it loses"
    return Answer(finding, advice, "plain", "load", group)


def _compared(report: Report, group: ArmGroup) -> Answer:
    clause, advice, tone = _outcome(report, group)
    players = {_player(arm, with_agent="host" not in arm.varying) for arm in group.arms}
    # With several models, the clause names them.
    finding = f"With {players.pop()}, {clause}" if len(players) == 1 else _capital(clause)
    return Answer(finding, advice, tone, "arms", group)


def _outcome(report: Report, group: ArmGroup) -> tuple[str, str, str]:
    """Give the clause that states a group's comparisons, the advice that follows from them, and its tone."""
    firm = [each for outcome in _FIRM for each in group.comparisons if each.lead.verdict == outcome]
    stated = firm or group.comparisons
    # Where arms differ in several ways, the sentence is about the first, and the verdicts under it have the rest.
    factor = next(each.factor for each in group.comparisons if each in stated)
    stated = [each for each in stated if each.factor == factor]
    if firm:
        clause, advice = listed(list(_firm_clauses(stated)), ", and "), _firm_advice(report, stated)
        outcomes = {each.lead.verdict for each in stated}
        tone = sentences.TONES[outcomes.pop()] if len(outcomes) == 1 else "warn"
    else:
        (clause, advice), tone = _no_firm_verdict(stated), "plain"
    if fragile := [each for each in stated if each.lead.fragile]:
        reasons = {reason for each in fragile for arm in (each.baseline, each.treatment) for reason in arm.unscored}
        cure = "play them with followthrough run --resume" if reasons & _RESUMABLE else "see why they have no score"
        return clause, f"unscored sessions could change that, so first {cure}", "warn" if firm else tone
    if any(each.nudge == one.treatment.nudge for each in report.ignored_nudges for one in stated) and not firm:
        return clause, "the host ignored a nudge, so mend that first", tone
    return clause, advice, tone


def _subject(comparisons: Sequence[Comparison], joint: str = " and ") -> tuple[str, bool]:
    """Name the treatments, as in "the nudges line and system", and say whether they are several."""
    factor = comparisons[0].factor
    names = list(dict.fromkeys(part_name(each.treatment, factor) for each in comparisons))
    several = len(names) > 1 and joint == " and "
    if factor == "model":
        is_scripted = all(each.treatment.is_scripted for each in comparisons)
        noun = "scripted model" if is_scripted else ""
    else:
        noun = "nudge" if factor == "nudge" and names != ["no nudge"] else ""
    article = f"the {noun}{'s' if several else ''} " if noun else ""
    return article + listed(names, joint, _MOST_NAMES), several


def _models(comparisons: Sequence[Comparison], joint: str) -> str:
    """Name the models for which nudges or hosts were compared, if there are several."""
    if comparisons[0].factor == "model" or "model" not in comparisons[0].treatment.varying:
        return ""
    models = list(dict.fromkeys(part_name(each.treatment, "model") for each in comparisons))
    return f" for {listed(models, joint, _MOST_NAMES)}"


def _against(comparison: Comparison, word: str) -> str:
    """Name the baseline, unless it is the absence of a nudge."""
    is_plain = comparison.factor == "nudge" and comparison.baseline.nudge == "none"
    return "" if is_plain else f"{word} {part_name(comparison.baseline, comparison.factor)}"


def _firm_clauses(comparisons: Sequence[Comparison]) -> Iterator[str]:
    alike = defaultdict(list)
    for each in comparisons:
        alike[each.lead.verdict, each.baseline, _evidence(each) if each.lead.is_deterministic else ""].append(each)
    if len(alike) > _MOST_NAMES - 1:
        # Too many for one sentence, so it only counts them.
        counts = Counter(each.lead.verdict for each in comparisons)
        words = {"helps": "does better", "hurts": "does worse", "mixed": "does both better and worse"}
        parts = [f"{words[outcome]} in {counted(count, 'comparison')}" for outcome, count in counts.items()]
        yield f"{_subject(comparisons, ' or ')[0]} {listed(parts)}{_models(comparisons, ' and ')}"
        return
    for members in alike.values():
        first, (subject, several) = members[0], _subject(members)
        shared = sentences.context(first)
        if first.lead.is_deterministic and first.lead.metric != "load":
            against = _against(first, ", compared with")
            yield f"{subject}{against}{against and ','} {'each ' if several else ''}{_evidence(first)}{shared}"
            continue
        if first.lead.verdict == "mixed":
            does = f"{'do' if several else 'does'} both better and worse{_against(first, ' than')}"
        elif than := _against(first, " than"):
            does = f"{'do' if several else 'does'} {'better' if first.lead.verdict == 'helps' else 'worse'}{than}"
        else:
            does = first.lead.verdict.removesuffix("s") if several else first.lead.verdict
        evidence = {_evidence(each) for each in members}
        figures = f" ({evidence.pop()})" if len(evidence) == 1 else ""
        yield f"{subject} {does}{shared}{figures}"


def _evidence(comparison: Comparison) -> str:
    lead = comparison.lead
    assert lead.effect
    if lead.metric == "load" and comparison.treatment.load:
        return f"{comparison.treatment.load.capacity.text} items"
    if lead.is_deterministic:
        return sentences.changes(comparison, lead.effect)
    rates = f"{percent(lead.effect.treatment_mean)} against {percent(lead.effect.baseline_mean)}"
    return f"{sentences.METRIC_NAMES[lead.metric]} {rates}{sentences.scope(lead)}"


def _firm_advice(report: Report, comparisons: Sequence[Comparison]) -> str:
    factor = comparisons[0].factor
    # What hurts in any form or for any model is not recommended.
    harmful = {
        getattr(each.treatment, factor)
        for each in report.comparisons
        if each.factor == factor and (each.lead.verdict in ("hurts", "mixed") or sentences.falls_elsewhere(each))
    }
    helpful = [each for each in comparisons if getattr(each.treatment, factor) not in harmful]
    if any(each.treatment.is_scripted for each in comparisons):
        if factor == "nudge" and helpful == list(comparisons):
            return "to see whether a real model needs a nudge, run again with --model"
        return "read the sessions that differ"
    if len({sentences.context(each) for each in helpful}) > 1:
        return "choose by the verdicts below"
    if helpful:
        names = listed([part_name(each.treatment, factor) for each in helpful], " or ", _MOST_NAMES)
        return f"use {names}{sentences.context(helpful[0])}"
    if any(each.lead.verdict == "helps" for each in comparisons):
        return "it does worse in other sessions, so read those before you choose"
    return "read the sessions that got worse" + (
        f", and stay with {part_name(comparisons[0].baseline, factor)}" if len(comparisons) == 1 else ""
    )


def _no_firm_verdict(comparisons: Sequence[Comparison]) -> tuple[str, str]:
    first, (subject, _) = comparisons[0], _subject(comparisons, " or ")
    effects = [each.lead.effect for each in comparisons if each.lead.effect]
    whose = _models(comparisons, " or ")
    if not effects:
        baseline = part_name(first.baseline, first.factor)
        clause = f"this run has no pair of sessions in which to compare {subject} with {baseline}{whose}"
        return clause, "play both on the same scenarios, and score them with the same version"
    ends = {sentences.limit(effect) for effect in effects}
    end, is_load = ends.pop() if len(ends) == 1 else "", first.lead.metric == "load"
    if all(each.lead.verdict == "no change" for each in comparisons):
        subject, _ = _subject(comparisons)
        clause = f"{subject} gave the same result as {part_name(first.baseline, first.factor)} in every session{whose}"
    else:
        than = _against(first, " than")
        does = f"does better or worse{than}" if than else "makes a difference"
        clause = f"this run can't tell whether {subject} {does}{whose}{sentences.scope(first.lead)}"
    if end:
        is_exact = all(each.baseline_mean == each.treatment_mean in (0, 1) for each in effects)
        what = ("everything" if end == "ceiling" else "nothing") if is_load else "every session"
        verb = "got" if is_load else "passed" if end == "ceiling" else "failed"
        both = "both" if len(comparisons) == 1 else "all"
        if first.lead.metric == "survival":
            verb, what = "kept" if end == "ceiling" else "lost", "every fact"
        clause += f", as {both} {verb} {'' if is_exact else 'nearly '}{what}{' right' if is_load else ''}"
    return clause, _advice_without_verdict(comparisons, end)


def _advice_without_verdict(comparisons: Sequence[Comparison], end: str) -> str:
    first = comparisons[0]
    if first.lead.metric == "load" and end:
        return load_sentences.next_loads(first.baseline) or "try other loads with --load"
    if end == "floor":
        return "read the failed sessions to see why"
    if first.treatment.is_scripted:
        if not end and not first.lead.is_deterministic and first.treatment.sessions["epoch"].max() == 1:
            hosts = {arm.identity.host.name for each in comparisons for arm in (each.baseline, each.treatment)}
            if hosts != {"builtin"}:
                return "an agent can vary from play to play, so add --epochs 2 to see whether the results repeat"
        if end or first.lead.is_deterministic:
            return _TRY_A_MODEL
    if end:
        return "for a harder test, run --form load"
    more = min(each.lead.more_scenarios or 0 for each in comparisons if each.lead.effect)
    if first.lead.metric == "load":
        return "to find out, play more sessions with --variants"
    return (
        f"to find out, play about {counted(more, 'more scenario')}"
        if 0 < more <= 500
        else "to find out, play many more scenarios"
    )
