"""Find an arm again in a later run, when its host version, nudge wording or model arguments may have changed."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence

import pandas as pd

from followthrough.reports.data.arm import Arm

SessionsByArm = dict[Arm, pd.DataFrame]
MatchKey = Callable[[Arm], Hashable]
"""Two arms match by a key if it gives the same value for both. Each list below has its closest match first."""

SAME_ARM: Sequence[MatchKey] = (lambda arm: arm, lambda arm: arm.label)
NEW_VERSION: Sequence[MatchKey] = (
    lambda arm: (arm.lineage, arm.model.label),
    lambda arm: (arm.lineage, arm.host.label),
    lambda arm: arm.lineage,
)
REPLACEMENT: Sequence[MatchKey] = (
    lambda arm: (arm.host.label, arm.nudge.label, arm.form, arm.setting),
    lambda arm: (arm.model.label, arm.nudge.label, arm.form, arm.setting),
    lambda arm: (arm.model.label, arm.host.label, arm.form, arm.setting),
    lambda arm: (arm.form, arm.setting),
)


def sessions_by_arm(table: pd.DataFrame) -> SessionsByArm:
    """Split a table of sessions by arm. Unlike a report, this keeps every build apart."""
    return {rows["identity"].iloc[0]: rows for _, rows in table.groupby("identity", sort=False)}


def match_arms(earlier: Iterable[Arm], later: Iterable[Arm], keys: Sequence[MatchKey]) -> dict[Arm, Arm]:
    """Map later arms to earlier ones, trying each key in turn, wherever the choice is unambiguous."""
    matches: dict[Arm, Arm] = {}
    before, after = set(earlier), set(later)
    for key in keys:
        alike: dict[Hashable, tuple[list[Arm], list[Arm]]] = defaultdict(lambda: ([], []))
        for side, arms in enumerate((before - set(matches.values()), after - set(matches))):
            for arm in arms:
                alike[key(arm)][side].append(arm)
        matches |= {new[0]: old[0] for old, new in alike.values() if len(old) == len(new) == 1}
    return matches
