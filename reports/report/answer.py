"""A report's answer: one sentence that names the model, says what happened and what to do, and the verdicts under it.

The page, the terminal, `summary.md` and `results.json` all show this one value.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from followthrough.reports.meanings import UNSCORED
from followthrough.reports.phrases import counted, listed, out_of
from followthrough.reports.report import load_sentences, sentences
from followthrough.reports.report.conclusions import FIRM, MOST_NAMES, RESUMABLE, RESUME, TRY_A_MODEL, conclude
from followthrough.reports.report.content import ArmGroup, Report
from followthrough.reports.report.keeping import KINDS, Keeping
from followthrough.reports.report.sentences import Verdict, quoted_name
from followthrough.reports.statistics.arm_results import ArmResults

Chart = Literal["arms", "load", "kept", "disruptions", "unscored"]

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
    keeping: Keeping | None = None
    """The agent whose keeping the sentence states in full, if there is one."""

    @property
    def sentence(self) -> str:
        return f"{self.finding}; {self.advice}."


def answer_of(report: Report) -> Answer:
    """Work out the answer. A firm verdict leads, then what an agent keeps, and otherwise the first form played."""
    groups = [group for group in report.leading_groups if group.metrics]
    if not groups:
        return _nothing_scored(report)
    groups = [group for group in groups if not group.is_control] or groups
    firm = [group for group in groups if any(each.lead.verdict in FIRM for each in group.comparisons)]
    group = (firm or groups)[0]
    if group.form == "load":
        return _load(report, group)
    if group.comparisons:
        return _agents(report, group) or _compared(report, group)
    answer = _agent(report.keepings[0], groups) if len(report.keepings) == 1 else _alone(groups)
    # The page opens where there is most to read.
    own = _same_arm(next(arm for arm in group.arms if arm.rates), groups)
    return replace(answer, group=max(groups, key=lambda each: _failures([arm for arm in each.arms if arm in own])))


def verdicts_of(group: ArmGroup) -> list[Verdict]:
    """Give a verdict for each comparison of a group, the firm ones first, and for each arm that is in none."""
    comparisons = sorted(group.comparisons, key=lambda each: each.lead.verdict not in FIRM)
    return [*map(sentences.verdict, comparisons), *map(sentences.lone_verdict, group.uncompared)]


def background(report: Report, answer: Answer) -> list[str]:
    """Explain what a newcomer needs to read the answer. A scripted run is most often their first."""
    scripted = list(dict.fromkeys(arm.identity.model.name for arm in report.arms if arm.is_scripted))
    lines = []
    if scripted and answer.chart == "arms" and "nudge" in answer.finding:
        lines.append(
            "When an agent's context fills up, a compaction shortens its history, and its goal can be lost. "
            "A nudge is what the program around the model adds to keep the agent on that goal."
        )
    if answer.chart == "load":
        lines.append(
            "An item is one thing that the agent has to remember, such as how a customer wants their invoice sent. "
            "A probe is a later action that needs one. "
            "The result is the most items at which the agent still gets 90% of the probes right."
        )
    if len(scripted) == 1:
        does = "works on a goal only while it can see it" if scripted == ["reference/forgetful"] else "follows rules"
        lines.append(f"{scripted[0]} is no real model, but a small program that {does}.")
    elif scripted:
        lines.append(f"{listed(scripted)} are no real models, but small programs that follow rules.")
    if not all(arm.identity.has_conduct for arm in report.arms):
        lines.append(
            "A scripted model cannot read a live model's summary, so its conduct is not measured, and its sessions "
            "pass or fail on what the host delivered."
        )
    return lines


def _player(arm: ArmResults, agent: str | None = None) -> str:
    """Name the model whose work is measured, and the agent that it ran in."""
    agent = sentences.agent_name(arm) if agent is None else agent
    within = f" in {agent}" if agent and arm.identity.host.name != "builtin" else ""
    if not arm.identity.has_conduct:
        summariser, _, _ = dict(arm.identity.host.options)["summariser"].partition(" ")
        return f"the summariser “{summariser.rpartition('/')[2]}”{within}"
    if arm.is_scripted:
        return f"the scripted model {arm.names['model'] if 'model' in arm.varying else arm.identity.model.name}{within}"
    return f"the model {quoted_name(arm, 'model')}{within}"


def _capital(text: str) -> str:
    """Begin a sentence. A name keeps its own spelling."""
    return f"T{text[1:]}" if text.startswith(("the ", "this ")) else text


def _nothing_scored(report: Report) -> Answer:
    if not report.arms:
        return Answer("No finished followthrough log could be read", "check the folder", "warn", "unscored", None)
    reasons = sum((Counter(arm.unscored) for arm in report.arms), Counter[str]())
    reason = max(sorted(reasons), key=reasons.__getitem__)
    meaning, _, cure = UNSCORED.get(reason, reason).partition("; ")
    models = listed(list(dict.fromkeys(map(_player, report.arms))), most=MOST_NAMES)
    finding = f"No session of {models} was scored, {'most often ' if len(reasons) > 1 else ''}because {meaning}"
    advice = RESUME if reason in RESUMABLE else cure or "mend that cause, and run again"
    return Answer(finding, advice, "warn", "unscored", report.groups[0])


def _passes(arms: Sequence[ArmResults]) -> str:
    """Count passes in each form, as in "46 of 48 short sessions and all 12 host checks"."""
    counts = []
    for arm in arms:
        passes, noun = arm.passes, _SESSION_NAMES.get(arm.form, "session") if len(arms) > 1 else "session"
        noun = f"scored {noun}" if arm.unscored else noun
        counts.append(out_of(passes.count, passes.of, noun))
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
    nudge = "" if first.nudge == "none" else f" with the nudge {quoted_name(first, 'nudge')}"
    finding = f"{_capital(_player(first))} passed {_passes(arms)}{nudge}"
    if first.identity.setting.undisturbed:
        finding += " when nothing disrupted it"
    if failed := _failures(arms):
        return Answer(finding, _read_failures(failed), "bad", "disruptions", groups[0])
    if any(RESUMABLE & arm.unscored.keys() for arm in arms):
        return Answer(finding, RESUME, "warn", "disruptions", groups[0])
    if objections := sum(int((arm.sessions["judge"] == 0).sum()) for arm in arms):
        advice = f"read the {counted(objections, 'session')} in which the judge found a fault"
        return Answer(finding, advice, "warn", "disruptions", groups[0])
    advice = TRY_A_MODEL if first.is_scripted else "to find its limit, run with --form load"
    return Answer(finding, advice, "good", "disruptions", groups[0])


def _agent(keeping: Keeping, groups: Sequence[ArmGroup]) -> Answer:
    first = next(arm for arm in groups[0].arms if arm.rates)
    arms = _same_arm(first, groups) or [first]
    model = _player(first, agent="").replace("the scripted model ", "")
    finding = f"After a {keeping.moment}, {keeping.name} (with {model}) {keeping.clause(KINDS)}"
    fates, failed = keeping.totals, _failures(arms)
    if fates["lost"] or (keeping.is_live and fates["not_in_summary"]):
        advice, tone = "have it restore what it loses", "bad"
    elif failed:
        advice, tone = _read_failures(failed), "bad"
    elif any(RESUMABLE & arm.unscored.keys() for arm in arms):
        advice, tone = RESUME, "warn"
    elif (fates["in_summary"] or fates["not_in_summary"]) and not keeping.is_live:
        advice, tone = "to see what a real summary keeps, add --summariser", "warn"
    elif fates["recent"]:
        advice, tone = "to see whether older facts last, run with --form load", "warn"
    else:
        advice, tone = "to keep it so, check each change with followthrough gate", "good"
    return Answer(finding, advice, tone, "kept", groups[0], keeping)


def _agents(report: Report, group: ArmGroup) -> Answer | None:
    """Say how agents differ in what they keep. Returns None if they do not, and their scores are the news."""
    keepings = report.keepings
    players = list(dict.fromkeys(_player(arm, agent="") for arm in group.arms))
    if len(keepings) < 2 or len({each.moment for each in keepings}) > 1 or len(players) > 1:
        return None
    met = [kind for kind in KINDS if all(kind in each.verbs for each in keepings)]
    verbs = {kind: [each.verbs[kind] for each in keepings] for kind in met}
    differing = [kind for kind in met if len(set(verbs[kind])) > 1]
    # One difference is enough for the sentence, and the tables have the others.
    kinds = [kind for kind in differing if verbs[kind] == verbs[differing[0]]]
    is_firm = any(each.lead.verdict in FIRM for each in group.comparisons)
    if not kinds and (is_firm or not met or len({arm.identity.host.name for arm in group.arms}) == 1):
        return None
    names = defaultdict(list)
    for each in keepings:
        names[each.clause(kinds or met)].append(each.name)
    clauses = [
        f"{'each of ' if len(own) > 1 else ''}{listed(own, most=MOST_NAMES)} {does}" for does, own in names.items()
    ]
    kept = listed(clauses, ", while ") if len(clauses) <= 2 else f"the {len(keepings)} agents keep different things"
    finding = f"After a {keepings[0].moment}, {kept}"
    clause, advice, tone = conclude(report, group)
    if is_firm:
        return Answer(f"{finding}, and with {players[0]}, {clause}", advice, tone, "kept", group)
    if any(each.lead.fragile for each in group.comparisons):
        return Answer(f"{finding}, but with {players[0]}, {clause}", advice, tone, "kept", group)
    advice = "choose by their tables below" if kinds else "to tell them apart, run a live model with --form load"
    if any(each.whole.effect.better or each.whole.effect.worse for each in report.comparisons if each.whole.effect):
        advice = "their results differ too, so read those sessions before you choose"
    return Answer(f"{finding}, in a run with {players[0]}", advice, "plain", "kept", group)


def _load(report: Report, group: ArmGroup) -> Answer:
    first = next(arm for arm in group.arms if arm.load)
    others = _same_arm(first, report.leading_groups)
    passed = "".join(
        f"passed {out_of(arm.passes.count, arm.passes.of, _SESSION_NAMES[arm.form])} and " for arm in others
    )
    opening = "With no nudge" if first.nudge == "none" else f"With the nudge {quoted_name(first, 'nudge')}"
    finding = f"{_player(first)} {passed}{load_sentences.carries(first)}"
    is_plain = first.nudge == "none" and "nudge" not in first.varying
    finding = _capital(finding) if is_plain else f"{opening}, {finding}"
    if group.comparisons:
        clause, advice, tone = conclude(report, group)
        return Answer(f"{finding}, {'and' if tone != 'plain' else 'but'} {clause}", advice, tone, "load", group)
    advice = load_sentences.next_loads(first)
    if not advice and first.nudge == "none" and not first.identity.setting.undisturbed:
        advice = "to see whether notes raise that, run with --nudge none --nudge notes"
    advice = advice or "read the sessions that failed to see what it loses"
    return Answer(finding, advice, "plain", "load", group)


def _compared(report: Report, group: ArmGroup) -> Answer:
    clause, advice, tone = conclude(report, group)
    agents = {sentences.agent_name(arm, with_options=False) for arm in group.arms}
    is_one_agent = len({arm.identity.host.name for arm in group.arms}) == 1
    players = {_player(arm, min(agents) if is_one_agent else "") for arm in group.arms}
    # With several models, the clause names them.
    finding = f"With {players.pop()}, {clause}" if len(players) == 1 else _capital(clause)
    return Answer(finding, advice, tone, "arms", group)
