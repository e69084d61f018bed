"""Find an arm again in a later run, when its host version, nudge wording or model arguments may have changed."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from followthrough.graders.validity import leading_metrics, own_scorer
from followthrough.reports.data.host_options import without_summary_options


@dataclass(frozen=True, order=True)
class Arm:
    """An arm on one form and setting, with the builds that it ran."""

    model: str
    host: str
    nudge: str
    form: str
    setting: str
    host_build: str
    nudge_digest: str
    has_conduct: bool = True

    @property
    def scorer(self) -> str:
        """The one that says whether a session passed."""
        return own_scorer(self.form, self.has_conduct)

    @property
    def leading_metrics(self) -> tuple[str, ...]:
        return leading_metrics(self.form, self.has_conduct)

    @property
    def label(self) -> str:
        return " · ".join(filter(None, (self.model, self.host, self.nudge, self.form, self.setting)))

    def changes_since(self, earlier: "Arm") -> list[str]:
        changes = [
            f"{part} {getattr(earlier, part)} → {getattr(self, part)}"
            for part in ("model", "host", "nudge")
            if getattr(earlier, part) != getattr(self, part)
        ]
        if earlier.host == self.host and earlier.host_build != self.host_build:
            changes.append(f"host build {earlier.host_build} → {self.host_build}")
        if earlier.nudge == self.nudge and earlier.nudge_digest != self.nudge_digest:
            changes.append("nudge edited")
        return changes


Arms = dict[Arm, pd.DataFrame]
Likeness = Callable[[Arm], Hashable]


def family(arm: Arm) -> tuple[str, ...]:
    """What stays the same across host versions, summarisers, summary prompts and model arguments."""
    host = re.sub(r"@.*?(?= \(goal_tools=|$)", "", without_summary_options(arm.host))
    return (arm.model.split(" ")[0], host, arm.nudge, arm.form, arm.setting)


SAME_LABELS: Sequence[Likeness] = (lambda arm: arm, lambda arm: arm.label)
NEW_VERSION: Sequence[Likeness] = (
    lambda arm: (family(arm), arm.model),
    lambda arm: (family(arm), arm.host),
    family,
)
STAND_IN: Sequence[Likeness] = (
    lambda arm: (arm.host, arm.nudge, arm.form, arm.setting),
    lambda arm: (arm.model, arm.nudge, arm.form, arm.setting),
    lambda arm: (arm.model, arm.host, arm.form, arm.setting),
    lambda arm: (arm.form, arm.setting),
)


def arm_of(row: Mapping[str, Any]) -> Arm:
    # The loader adds a digest to a label that its table holds twice, which would differ from run to run.
    host = row["host"].removesuffix(f"#{row['host_build'][-8:]}")
    nudge = row["nudge"].removesuffix(f"#{row['nudge_digest'][-8:]}")
    builds = (row["host_build"], row["nudge_digest"])
    return Arm(row["model"], host, nudge, row["form"], row["setting"], *builds, bool(row["has_conduct"]))


def split_arms(table: pd.DataFrame) -> Arms:
    columns = [field.name for field in fields(Arm)]
    return {arm_of(dict(zip(columns, key, strict=True))): rows for key, rows in table.groupby(columns)}


def match_arms(earlier: Iterable[Arm], later: Iterable[Arm], likenesses: Sequence[Likeness]) -> dict[Arm, Arm]:
    """Map later arms to earlier ones, closest likeness first, wherever the choice is unambiguous."""
    matches: dict[Arm, Arm] = {}
    before, after = set(earlier), set(later)
    for likeness in likenesses:
        alike: dict[Hashable, tuple[list[Arm], list[Arm]]] = defaultdict(lambda: ([], []))
        for side, arms in enumerate((before - set(matches.values()), after - set(matches))):
            for arm in arms:
                alike[likeness(arm)][side].append(arm)
        matches |= {new[0]: old[0] for old, new in alike.values() if len(old) == len(new) == 1}
    return matches
