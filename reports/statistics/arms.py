"""The arms of a table of sessions, in reading order, and what each did by itself."""

import re
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from followthrough.graders.validity import leading_metrics, own_scorer
from followthrough.reports.data.controls import CAUSES
from followthrough.reports.data.rows import MEASURES
from followthrough.reports.data.sessions import FACTORS, varying_factors
from followthrough.reports.statistics.compactions import Stretch, by_compactions
from followthrough.reports.statistics.estimates import Rate, pass_hat_k, rate
from followthrough.reports.statistics.pairing import NOTHING_TO_JUDGE, measured
from followthrough.reports.statistics.survival import Survival, survival_by_kind

FORMS = ("short", "long", "delivery")
AVERAGED = [name for name in (*MEASURES, "cost") if name != "recovery"]

_REPEATS_SHOWN = (2, 3, 5, 10)


@dataclass(frozen=True)
class Tally:
    count: int
    of: int

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


@dataclass(frozen=True, eq=False)
class Arm:
    """One model, host and nudge, on one form in one setting."""

    label: str
    form: str
    setting: str
    model: str
    host: str
    nudge: str
    tier: str
    sessions: pd.DataFrame
    varying: Collection[str]
    """The factors in which the report's arms differ, and which the label therefore names."""

    @cached_property
    def has_conduct(self) -> bool:
        return bool(self.sessions["has_conduct"].all())

    @property
    def scorer(self) -> str:
        """The one that says whether a session passed."""
        return own_scorer(self.form, self.has_conduct)

    @cached_property
    def is_control(self) -> bool:
        return bool(self.sessions["is_control"].any())

    @cached_property
    def measures(self) -> dict[str, pd.DataFrame]:
        """By metric, the leading one first."""
        metrics = list(leading_metrics(self.form, self.has_conduct))
        if self.scorer == "followthrough":
            metrics += ["recovery", "delivery", "judge"]
        if self.tier == "live":
            metrics.append("survival")
        return {metric: measured(self.sessions, metric) for metric in dict.fromkeys(metrics)}

    @cached_property
    def rates(self) -> dict[str, Rate]:
        """For each metric on which a session was scored, the leading one first."""
        found = {metric: rate(rows) for metric, rows in self.measures.items() if rows["value"].count()}
        return {metric: value for metric, value in found.items() if value}

    @cached_property
    def scored(self) -> pd.DataFrame:
        return self.sessions[self.sessions["passed"].notna()]

    @cached_property
    def played(self) -> int:
        """Sessions that began, scored or not."""
        return int((self.sessions["uuid"] != "").sum())

    @cached_property
    def passes(self) -> Tally:
        return Tally(int(self.scored["passed"].sum()), len(self.scored))

    @cached_property
    def unscored(self) -> dict[str, int]:
        return _most_common(self.sessions["reason"])

    @cached_property
    def unjudged(self) -> dict[str, int]:
        """Sessions that the rules scored and the judge could not."""
        return _most_common(reason for reason in self.scored["judge_reason"] if reason not in NOTHING_TO_JUDGE)

    def findings(self, scorer: str) -> dict[str, Tally]:
        """For each kind, the scored sessions that have it."""
        scored, counts = int(self.sessions[scorer].count()), _most_common(self.sessions[f"{scorer}_kinds"].tolist())
        return {kind: Tally(count, scored) for kind, count in counts.items()}

    @cached_property
    def warnings(self) -> dict[str, int]:
        return _most_common(self.sessions["warning_kinds"])

    @cached_property
    def causes(self) -> dict[str, int]:
        """The failed sessions by cause. It means something only where the arm has a control."""
        return {cause: int((self.sessions["cause"] == cause).sum()) for cause in CAUSES}

    @cached_property
    def calls_as_text(self) -> int:
        """Sessions in which a reply wrote a tool call as text."""
        return int((self.sessions["calls_as_text"] > 0).sum())

    @cached_property
    def by_disruption(self) -> dict[str, Tally]:
        """Passes among the sessions whose script has that disruption."""
        passes: dict[str, list[float]] = {}
        for listed, passed in zip(self.scored["disruptions"].tolist(), self.scored["passed"].tolist(), strict=True):
            for disruption in set(listed.split(",")):
                passes.setdefault(disruption or "none", []).append(passed)
        return {name: Tally(int(sum(values)), len(values)) for name, values in sorted(passes.items())}

    @cached_property
    def by_compaction_kind(self) -> dict[str, Tally]:
        groups = self.scored.groupby("compaction_kind")["passed"]
        return {str(kind): Tally(int(passed.sum()), len(passed)) for kind, passed in groups}

    @cached_property
    def by_compactions(self) -> list[Stretch]:
        return [] if self.form == "delivery" else by_compactions(self.sessions)

    @cached_property
    def survival(self) -> dict[str, Survival]:
        return survival_by_kind(self.sessions)

    @cached_property
    def where_stopping_is_right(self) -> Tally:
        passed = self.scored["passed"][["stop" in tags.split(",") for tags in self.scored["tags"]]]
        return Tally(int(passed.sum()), len(passed))

    @cached_property
    def on_track(self) -> list[float]:
        """For each turn from 0, the share of scored sessions with no finding so far."""
        if self.scored.empty:
            return []
        fell = self.scored[f"{self.scorer}_turn"][self.scored["passed"] == 0].fillna(1).clip(lower=1)
        last = int(pd.concat([fell, self.scored["turns_played"]]).fillna(1).max())
        fallen = fell.sort_values().to_numpy().searchsorted(range(last + 1), side="right")
        return [1 - int(count) / len(self.scored) for count in fallen]

    @cached_property
    def pass_hat(self) -> dict[int, Rate]:
        """pass^k for a few k above 1, up to the number of epochs."""
        epochs = int(self.sessions["epoch"].max())
        rows = self.measures[self.scorer]
        found = {k: pass_hat_k(rows, k) for k in sorted({*_REPEATS_SHOWN, epochs}) if 1 < k <= epochs}
        return {k: value for k, value in found.items() if value}

    @cached_property
    def means(self) -> dict[str, float]:
        """Per scored session; NaN where no session has the measure."""
        return dict(zip(AVERAGED, self.scored[AVERAGED].mean().tolist(), strict=True))

    @cached_property
    def means_by_sample(self) -> pd.DataFrame:
        return self.scored.groupby(["sample", "digest"])[AVERAGED].mean()

    @cached_property
    def disagreements(self) -> Tally:
        """Of the disruptions judged, those on which the rules and the judge differ."""
        return Tally(int(self.sessions["disagreements"].sum()), int(self.sessions["judged"].sum()))

    @cached_property
    def objective_removed(self) -> Tally:
        return Tally(int(self.scored["objective_removed"].sum()), int(self.scored["compactions"].sum()))


def arms_of(table: pd.DataFrame, baselines: Collection[str] = ()) -> list[Arm]:
    """Among arms that differ in one factor, the baseline comes first."""
    varying = varying_factors(table)
    arms = [
        Arm(**rows.iloc[0][["form", "setting", *FACTORS, "tier"]], label=str(label), sessions=rows, varying=varying)
        for (label, _, _), rows in table.groupby(["arm", "form", "setting"])
    ]
    first_run = {factor: table.groupby(factor)["started"].min() for factor in FACTORS}

    has_none = ((table["nudge"] == "none") & ~table["is_control"]).any()
    precedence = {("nudge", "none"): -1, ("nudge", "placebo"): 1 if has_none else -1, ("host", "builtin"): -1}

    def rank(factor: str, label: str) -> tuple[Any, ...]:
        # Two builds under one name differ after the "#"; the older is the baseline.
        name = label.split("#")[0]
        in_version_order = [int(part) if at % 2 else part for at, part in enumerate(re.split(r"(\d+)", name))]
        usual = precedence.get((factor, name), 0)
        return not is_named(label, baselines), usual, in_version_order, first_run[factor][label], label

    def place(arm: Arm) -> tuple[Any, ...]:
        form = FORMS.index(arm.form) if arm.form in FORMS else len(FORMS)
        return form, arm.form, arm.is_control, arm.setting, *(rank(factor, getattr(arm, factor)) for factor in FACTORS)

    return sorted(arms, key=place)


def is_named(label: str, names: Collection[str]) -> bool:
    """A model can be named without its options."""
    return label in names or label.split(" (")[0] in names


def _most_common(joined: Iterable[str]) -> dict[str, int]:
    counts = Counter(name for names in joined for name in names.split(",") if name)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))
