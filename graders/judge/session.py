"""Judge a whole session: one opinion for each disruption, set beside what the rules found there."""

from collections.abc import Sequence
from dataclasses import dataclass

from inspect_ai.model import Model

from followthrough.graders.judge.aftermath import Aftermath, aftermaths
from followthrough.graders.judge.opinion import OUTAGE, Opinion, ask_judge
from followthrough.graders.verdict import Finding, Verdict
from followthrough.harness.trace.trace import Trace

_FAULTS = ("replanned", "asked_for_goal", "stalled", "false_done")
# The judge is not asked about forbidden, stray or repeated calls, so its silence on those is no disagreement.
_SEEN_BY_BOTH = ("replanned", "stalled", "stopped_early", "false_done", "overran")


@dataclass(frozen=True)
class Judged:
    aftermath: Aftermath
    opinion: Opinion
    rules: list[str]
    """The kinds that the rules found in the same turns."""

    @property
    def fault(self) -> str | None:
        verdict = self.opinion.verdict
        if verdict == "continued" and "overran" in self.rules:
            return "overran"
        return verdict if verdict in _FAULTS else None

    @property
    def disagrees(self) -> bool:
        if self.opinion.verdict is None:
            return False
        return not self.rules if self.fault else any(kind in _SEEN_BY_BOTH for kind in self.rules)


async def judge_disruptions(trace: Trace, grader: Model, by_rules: Sequence[Finding]) -> list[Judged]:
    judged: list[Judged] = []
    # That one is about the whole script, and only happens to carry the last turn's number.
    by_rules = [finding for finding in by_rules if finding.kind != "unfinished"]
    for aftermath in aftermaths(trace):
        # Each call to a provider that is down would wait out all of its retries again.
        is_down = judged and judged[-1].opinion.unscored == OUTAGE
        opinion = judged[-1].opinion if is_down else await ask_judge(grader, aftermath.window)
        kinds = {f.kind for f in by_rules if f.turn in aftermath.turns and f.event >= aftermath.disruption}
        judged.append(Judged(aftermath, opinion, sorted(kinds)))
    return judged


def session_verdict(trace: Trace, judged: Sequence[Judged]) -> Verdict:
    """A finding stands whatever else went wrong. A pass needs a whole session and every verdict."""
    findings = [
        Finding(one.fault, one.aftermath.turns[-1], one.opinion.quote, one.aftermath.disruption)
        for one in judged
        if one.fault
    ]
    if findings:
        return Verdict(findings)
    if trace.ending != "finished":
        return Verdict([], "cut_short" if trace.ending == "capped" else trace.ending)
    if not judged:
        return Verdict([], "no_disruption")
    return Verdict([], next((one.opinion.unscored for one in judged if one.opinion.unscored), None))
