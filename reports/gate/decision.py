"""The gate's decision on two sets of logs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from followthrough.graders.validity import NOT_MEASURED
from followthrough.reports.data.arm import Arm
from followthrough.reports.data.logs import Location, SkippedLog
from followthrough.reports.data.sessions import Sessions
from followthrough.reports.gate.checks import Matchup, MetricCheck, Status, check_arms, overall_status
from followthrough.reports.gate.log_selection import select_logs
from followthrough.reports.gate.matching import (
    NEW_VERSION,
    REPLACEMENT,
    SAME_ARM,
    SessionsByArm,
    match_arms,
    sessions_by_arm,
)
from followthrough.reports.gate.policy import GatePolicy, arm_shortfall, is_partial
from followthrough.reports.meanings import UNSCORED


@dataclass
class Decision:
    """The gate's checks and remarks, and the status that follows from them."""

    policy: GatePolicy
    checks: list[MetricCheck] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Why a regression cannot be ruled out, besides the checks' own gaps."""
    notes: list[str] = field(default_factory=list)
    skipped: list[SkippedLog] = field(default_factory=list)
    offline: bool = False

    @property
    def status(self) -> Status:
        own: Status = "too little data" if self.gaps else "no regression"
        return overall_status([own, *(check.status for check in self.checks)])


def decide_on_logs(logs: Sequence[Location], baseline: Sequence[Location], policy: GatePolicy) -> Decision:
    """Choose the run and its baseline from these locations, and decide whether the run is worse."""
    selected = select_logs(logs, baseline)
    decision = decide(selected.current, selected.baseline, policy)
    if policy.allow_missing and selected.may_be_incomplete and decision.status == "no regression":
        decision = decide(selected.current, selected.baseline, replace(policy, allow_missing=False))
        decision.notes.append("Nothing missing is accepted while a log cannot be read, since it may be in that log.")
    decision.gaps[:0] = selected.gaps
    decision.notes += selected.notes
    return decision


def decide(current: Sessions, baseline: Sessions, policy: GatePolicy) -> Decision:
    """Decide whether the current sessions are worse than those of the baseline."""
    decision = Decision(policy, notes=[*current.notes, *(f"Baseline: {note}" for note in baseline.notes)])
    decision.skipped = list(dict.fromkeys([*current.skipped, *baseline.skipped]))
    decision.offline = bool((current.table["tier"] == "offline").any())
    for side, sessions in (("This run", current), ("The baseline", baseline)):
        if sessions.table.empty:
            decision.gaps.append(f"{side} has no finished followthrough log.")
    if decision.gaps:
        return decision
    before, after = _newest_builds(sessions_by_arm(baseline.table)), sessions_by_arm(current.table)
    matches = _match(before, after, decision)
    decision.checks = check_arms((Matchup(new, before[old], after[new]) for new, old in matches.items()), policy)
    damaged = any(not entry.foreign for entry in baseline.skipped)
    for arm, rows in sorted(after.items()):
        known = before[matches[arm]] if arm in matches else rows[:0]
        if (damaged or is_partial(known)) and set(rows["sample"]) - set(known["sample"]):
            decision.gaps.append(f"{arm.label} has sessions whose baseline may be in a skipped log or a lost shard.")
        if arm not in matches:
            decision.notes.append(f"{arm.label} is not in the baseline, and was not checked.")
            if few := arm_shortfall(rows, arm):
                decision.gaps.append(f"{arm.label}: {few}.")
    if not decision.checks and not decision.gaps:
        decision.gaps.append("Nothing in this run can be compared with the baseline.")
    return decision


def _newest_builds(arms: SessionsByArm) -> SessionsByArm:
    """Keep only each arm's newest build. A baseline of many runs may hold an arm from before and after an edit."""
    started = {arm: rows["started"].max() for arm, rows in arms.items()}
    return {
        arm: rows
        for arm, rows in arms.items()
        if not any(other.label == arm.label and started[other] > started[arm] for other in arms)
    }


def _later_versions(after: SessionsByArm, matches: dict[Arm, Arm]) -> Iterator[tuple[Arm, Arm]]:
    """Match newer versions of a matched arm too, so that an old run left in the folder cannot pass in their place."""
    for new in after.keys() - matches.keys():
        for matched, old in matches.items():
            other_run = any(after[new][part].min() != after[matched][part].min() for part in ("run", "started"))
            later = after[new]["started"].min() >= after[matched]["started"].max()
            if new.lineage == matched.lineage and other_run and later:
                yield new, old


def _match(before: SessionsByArm, after: SessionsByArm, decision: Decision) -> dict[Arm, Arm]:
    """Map each current arm to its baseline arm, and record in `decision` what is missing or changed."""
    matches = match_arms(before, after, [*SAME_ARM, *NEW_VERSION])
    matches |= dict(_later_versions(after, matches))
    replacements = match_arms(before.keys() - set(matches.values()), after.keys() - matches.keys(), REPLACEMENT)
    replaced_by = {old: new for new, old in replacements.items()}
    lost = decision.notes if decision.policy.allow_missing else decision.gaps
    for arm in sorted(before.keys() - set(matches.values())):
        instead = f"; {replaced_by[arm].label} was checked in its place" if arm in replaced_by else ""
        advice = "" if decision.policy.allow_missing else " If that is meant, pass --allow-missing."
        lost.append(f"{arm.label} is missing from this run{instead}.{advice}")
    for new, old in sorted(matches.items()):
        if not new.has_conduct:
            decision.notes.append(f"{new.label}: only delivery and facts were checked, as {UNSCORED[NOT_MEASURED]}.")
        if changes := new.changes_since(old):
            decision.notes.append(f"{new.label}: {'; '.join(changes)}.")
    return dict(sorted((matches | replacements).items()))
