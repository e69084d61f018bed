"""The gate's decision on two sets of logs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from followthrough.graders.validity import NOT_MEASURED
from followthrough.reports.data.logs import Location, Skipped
from followthrough.reports.data.sessions import Sessions
from followthrough.reports.gate.checks import Check, Matchup, Status, check_arms, overall
from followthrough.reports.gate.matching import (
    NEW_VERSION,
    SAME_LABELS,
    STAND_IN,
    Arm,
    Arms,
    family,
    match_arms,
    split_arms,
)
from followthrough.reports.gate.policy import Policy, arm_shortfall, is_partial
from followthrough.reports.gate.sides import read_sides
from followthrough.reports.meanings import UNSCORED


@dataclass
class Decision:
    policy: Policy
    checks: list[Check] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Why a regression cannot be ruled out, besides the checks' own gaps."""
    notes: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    offline: bool = False
    open_regressions: list[str] = field(default_factory=list)
    """Those that the dashboard still holds open, in words."""

    @property
    def status(self) -> Status:
        if self.open_regressions:
            return "regression"
        own: Status = "too little data" if self.gaps else "no regression"
        return overall([own, *(check.status for check in self.checks)])


def decide_on_logs(logs: Sequence[Location], baseline: Sequence[Location], policy: Policy) -> Decision:
    sides = read_sides(logs, baseline)
    decision = decide(sides.current, sides.baseline, policy)
    if policy.allow_missing and sides.may_be_incomplete and decision.status == "no regression":
        decision = decide(sides.current, sides.baseline, replace(policy, allow_missing=False))
        decision.notes.append("Nothing missing is accepted while a log cannot be read, since it may be in that log.")
    decision.gaps[:0] = sides.gaps
    decision.notes += sides.notes
    return decision


def decide(current: Sessions, baseline: Sessions, policy: Policy) -> Decision:
    decision = Decision(policy, notes=[*current.notes, *(f"Baseline: {note}" for note in baseline.notes)])
    decision.skipped = list(dict.fromkeys([*current.skipped, *baseline.skipped]))
    decision.offline = bool((current.table["tier"] == "offline").any())
    for side, sessions in (("This run", current), ("The baseline", baseline)):
        if sessions.table.empty:
            decision.gaps.append(f"{side} has no finished followthrough log.")
    if decision.gaps:
        return decision
    before, after = _newest_builds(split_arms(baseline.table)), split_arms(current.table)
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


def _newest_builds(arms: Arms) -> Arms:
    """A baseline of many runs may hold an arm from before its nudge or host was edited, and from after."""
    started = {arm: rows["started"].max() for arm, rows in arms.items()}
    return {
        arm: rows
        for arm, rows in arms.items()
        if not any(other.label == arm.label and started[other] > started[arm] for other in arms)
    }


def _later_versions(after: Arms, matches: dict[Arm, Arm]) -> Iterator[tuple[Arm, Arm]]:
    """An old run left in the folder must not answer for the newer version of its arm that followed it."""
    for new in after.keys() - matches.keys():
        for matched, old in matches.items():
            other_run = any(after[new][part].min() != after[matched][part].min() for part in ("run", "started"))
            later = after[new]["started"].min() >= after[matched]["started"].max()
            if family(new) == family(matched) and other_run and later:
                yield new, old


def _match(before: Arms, after: Arms, decision: Decision) -> dict[Arm, Arm]:
    matches = match_arms(before, after, [*SAME_LABELS, *NEW_VERSION])
    matches |= dict(_later_versions(after, matches))
    stand_ins = match_arms(before.keys() - set(matches.values()), after.keys() - matches.keys(), STAND_IN)
    replaced_by = {old: new for new, old in stand_ins.items()}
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
    return dict(sorted((matches | stand_ins).items()))
