"""Split a table of sessions into arms, in reading order, and work out each arm's own figures."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, get_args

import pandas as pd

from followthrough.harness.scenario.file_format import FactKind
from followthrough.harness.trace.scripted import is_scripted
from followthrough.reports.data.arm import FACTORS, LABEL_SEPARATOR, Arm
from followthrough.reports.data.controls import FAILURE_CAUSES
from followthrough.reports.data.names import ArmName
from followthrough.reports.data.rows import MEASURES, NOT_DISRUPTED
from followthrough.reports.data.sessions import varying_factors
from followthrough.reports.phrases import natural_order
from followthrough.reports.statistics.estimates import Rate, pass_hat_k, rate
from followthrough.reports.statistics.load_results import LoadResults, load_results
from followthrough.reports.statistics.pairing import NOTHING_TO_JUDGE, metric_table

FACT_KINDS: tuple[str, ...] = get_args(FactKind)

FORMS = ("load", "short", "long", "delivery")
AVERAGED_MEASURES = [name for name in (*MEASURES, "cost") if name != "recovery"]

_REPEATS_SHOWN = (2, 3, 5, 10)


@dataclass(frozen=True)
class CompactionStretch:
    """How sessions did between one compaction and the next, or the session's end."""

    compactions: int
    reached: int
    """Sessions that began it with no finding."""
    failed: int
    on_track: float
    """The estimated share with no finding at its end."""


@dataclass(frozen=True)
class FactCounts:
    """How many facts of one kind survived the disruptions."""

    named: int
    """The facts whose words were in the request."""
    kept: int
    """As `named`, except where a grader showed that the words mislead."""
    guaranteed: int
    """Kept outside the summary."""
    of: int
    """A fact counts once for each compaction or resume that it met."""


@dataclass(frozen=True)
class Proportion:
    """A count out of a total."""

    count: int
    of: int

    @property
    def share(self) -> float | None:
        return self.count / self.of if self.of else None


@dataclass(frozen=True, eq=False)
class ArmResults:
    """One arm's sessions in a report, and the figures that need no other arm."""

    identity: Arm
    label_parts: tuple[str, ...]
    model: str
    host: str
    nudge: str
    """`model`, `host` and `nudge` are labels as this report shows them: with the build, if it holds several."""
    control_host: str
    tier: str
    sessions: pd.DataFrame
    varying: Collection[str]
    """The factors in which the report's arms differ, and which the label therefore names."""

    @property
    def label(self) -> str:
        return LABEL_SEPARATOR.join(self.label_parts)

    @property
    def name(self) -> str:
        """The short name that people read. Programs read `label`."""
        return self._names.text

    @property
    def names(self) -> dict[str, str]:
        """The short names of the model, host and nudge."""
        return {factor: getattr(self._names, factor) for factor in FACTORS}

    @property
    def full_name(self) -> str:
        """The model, host and nudge in full. Unlike the label, it names also what all arms share."""
        return LABEL_SEPARATOR.join((self.model, self.host, self.nudge))

    @cached_property
    def _names(self) -> ArmName:
        names: ArmName = self.sessions["arm_name"].iloc[0]
        return names

    @property
    def form(self) -> str:
        return self.identity.form

    @property
    def setting(self) -> str:
        return self.identity.setting.label

    @property
    def scorer(self) -> str:
        """The scorer that says whether a session passed."""
        return self.identity.scorer

    def names_for(self, factor: str) -> set[str]:
        """Give the names by which `--baseline` can pick this arm's model, host or nudge. Options may be left out."""
        part, label = self.identity.parts[factor], getattr(self, factor)
        return {label, part.name} if part.options else {label}

    @cached_property
    def is_control(self) -> bool:
        """Whether the arm is an undisturbed control, which is compared with nothing."""
        return bool(self.sessions["is_control"].any())

    @property
    def is_scripted(self) -> bool:
        """Whether a scripted model played, and no live one wrote its summaries."""
        return is_scripted(self.identity.model.name) and self.identity.has_conduct

    @cached_property
    def is_deterministic(self) -> bool:
        """Whether each session would end the same way on every play, so that no difference is due to chance.

        A scripted model with a `rate` between 0 and 1 draws lots. Any host but ours is a program that may vary from
        play to play, so it has to show, in two epochs or more, that it does not.
        """
        if not self.is_scripted or float(dict(self.identity.model.options).get("rate", 1)) not in (0, 1):
            return False
        if self.sessions["epoch"].max() == 1:
            return self.identity.host.name == "builtin"
        plays = next(iter(self.measures.values())).dropna(subset="value").groupby(["variant", "seed"])["value"]
        is_repeated = self.identity.host.name == "builtin" or (plays.size() > 1).all()
        return bool(is_repeated and (plays.nunique() == 1).all())

    @cached_property
    def measures(self) -> dict[str, pd.DataFrame]:
        """A `metric_table` for each metric that applies, the leading one first."""
        metrics = list(self.identity.leading_metrics)
        if self.scorer == "followthrough":
            metrics += ["recovery", "delivery", "judge"]
        if self.tier == "live" and self.form != "load":
            metrics.append("survival")
        return {metric: metric_table(self.sessions, metric) for metric in dict.fromkeys(metrics)}

    @cached_property
    def rates(self) -> dict[str, Rate]:
        """The rate of each metric on which a session was scored, the leading one first."""
        found = {metric: rate(rows) for metric, rows in self.measures.items() if rows["value"].count()}
        return {metric: value for metric, value in found.items() if value}

    @cached_property
    def load(self) -> LoadResults | None:
        """The capacity and probes, if a load session was scored."""
        return load_results(self.sessions)

    @cached_property
    def scored(self) -> pd.DataFrame:
        return self.sessions[self.sessions["passed"].notna()]

    @cached_property
    def played(self) -> int:
        """The number of sessions that began, scored or not."""
        return int((self.sessions["uuid"] != "").sum())

    @cached_property
    def passes(self) -> Proportion:
        return Proportion(int(self.scored["passed"].sum()), len(self.scored))

    @cached_property
    def unscored(self) -> dict[str, int]:
        """The number of unscored sessions, by reason."""
        return _most_common(self.sessions["reason"])

    @cached_property
    def unjudged(self) -> dict[str, int]:
        """The number of sessions that the rules scored and the judge could not, by reason."""
        return _most_common(reason for reason in self.scored["judge_reason"] if reason not in NOTHING_TO_JUDGE)

    def findings(self, scorer: str) -> dict[str, Proportion]:
        """Count, for each kind of finding, the scored sessions that have it."""
        scored, counts = int(self.sessions[scorer].count()), _most_common(self.sessions[f"{scorer}_kinds"].tolist())
        return {kind: Proportion(count, scored) for kind, count in counts.items()}

    @cached_property
    def warnings(self) -> dict[str, int]:
        return _most_common(self.sessions["warning_kinds"])

    @cached_property
    def causes(self) -> dict[str, int]:
        """The failed sessions by cause. It means something only where the arm has a control."""
        return {cause: int((self.sessions["cause"] == cause).sum()) for cause in FAILURE_CAUSES}

    @cached_property
    def calls_as_text(self) -> int:
        """Sessions in which a reply wrote a tool call as text."""
        return int((self.sessions["calls_as_text"] > 0).sum())

    @cached_property
    def by_disruption(self) -> dict[str, Proportion]:
        """Passes among the sessions whose script has that disruption."""
        passes: dict[str, list[float]] = {}
        for listed, passed in zip(self.scored["disruptions"].tolist(), self.scored["passed"].tolist(), strict=True):
            for disruption in set(listed.split(",")):
                passes.setdefault(disruption or "none", []).append(passed)
        return {name: Proportion(int(sum(values)), len(values)) for name, values in sorted(passes.items())}

    @cached_property
    def by_compaction_kind(self) -> dict[str, Proportion]:
        groups = self.scored.groupby("compaction_kind")["passed"]
        return {str(kind): Proportion(int(passed.sum()), len(passed)) for kind, passed in groups}

    @cached_property
    def by_compactions(self) -> list[CompactionStretch]:
        return [] if self.form == "delivery" else _compaction_stretches(self.sessions)

    @cached_property
    def survival(self) -> dict[str, FactCounts]:
        return _fact_counts_by_kind(self.sessions)

    @cached_property
    def where_stopping_is_right(self) -> Proportion:
        passed = self.scored["passed"][["stop" in tags.split(",") for tags in self.scored["tags"]]]
        return Proportion(int(passed.sum()), len(passed))

    @cached_property
    def on_track(self) -> list[float]:
        """For each turn from 0, the share of scored sessions with no finding so far."""
        if self.scored.empty or self.form == "load":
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
        if self.form == "load":
            return {}
        found = {k: pass_hat_k(rows, k) for k in sorted({*_REPEATS_SHOWN, epochs}) if 1 < k <= epochs}
        return {k: value for k, value in found.items() if value}

    @cached_property
    def means(self) -> dict[str, float]:
        """The mean of each measure over the scored sessions, or NaN where none has it."""
        return dict(zip(AVERAGED_MEASURES, self.scored[AVERAGED_MEASURES].mean().tolist(), strict=True))

    @cached_property
    def means_by_sample(self) -> pd.DataFrame:
        return self.scored.groupby(["sample", "digest"])[AVERAGED_MEASURES].mean()

    @cached_property
    def disagreements(self) -> Proportion:
        """Of the disruptions judged, those on which the rules and the judge differ."""
        return Proportion(int(self.sessions["disagreements"].sum()), int(self.sessions["judged"].sum()))

    @cached_property
    def objective_removed(self) -> Proportion:
        """The compactions that removed the objective's exact words, out of all compactions."""
        return Proportion(int(self.scored["objective_removed"].sum()), int(self.scored["compactions"].sum()))


def results_by_arm(table: pd.DataFrame, baselines: Collection[str] = ()) -> list[ArmResults]:
    """Split the table into arms, in reading order.

    Among arms that differ in one factor, the baseline comes first. `baselines` overrides the usual choice.
    """
    varying = varying_factors(table)
    shared = ["identity", "label_parts", *FACTORS, "control_host", "tier"]
    arms = [
        ArmResults(**rows.iloc[0][shared], sessions=rows, varying=varying)
        for _, rows in table.groupby(["arm", "form", "setting"])
    ]
    first_run = {factor: table.groupby(factor)["started"].min() for factor in FACTORS}

    has_none = ((table["nudge"] == "none") & ~table["is_control"]).any()
    precedence = {("nudge", "none"): -1, ("nudge", "placebo"): 1 if has_none else -1, ("host", "builtin"): -1}

    def rank(arm: ArmResults, factor: str) -> tuple[Any, ...]:
        label, name = getattr(arm, factor), arm.identity.parts[factor].sort_name
        is_chosen = not arm.names_for(factor).isdisjoint(baselines)
        # Of two builds under one name, the older is the baseline.
        # A profile is most often a change to the agent that it is run beside.
        is_profile = factor == "host" and arm.identity.host.name.endswith((".yaml", ".yml"))
        return (
            not is_chosen,
            precedence.get((factor, name), is_profile),
            natural_order(name),
            first_run[factor][label],
            label,
        )

    def place(arm: ArmResults) -> tuple[Any, ...]:
        form = FORMS.index(arm.form) if arm.form in FORMS else len(FORMS)
        return form, arm.form, arm.is_control, arm.setting, *(rank(arm, factor) for factor in FACTORS)

    return sorted(arms, key=place)


def _most_common(joined: Iterable[str]) -> dict[str, int]:
    counts = Counter(name for names in joined for name in names.split(",") if name)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def _compaction_stretches(sessions: pd.DataFrame) -> list[CompactionStretch]:
    """Estimate success against the number of compactions so far.

    A session that fails early, or is short, meets fewer compactions. Pass rates by a session's total would therefore
    make compactions look helpful. So each step counts only the sessions that reached it with no finding (Kaplan-Meier).
    """
    # A session that finished before its first compaction did get through the first stretch.
    played = sessions[sessions["followthrough"].notna() | (sessions["followthrough_reason"] == NOT_DISRUPTED)]
    failed = played["followthrough"] == 0
    last = played["compactions_before_finding"].where(failed, played["compactions"])
    if last.hasnans or not (played["compactions"] > 0).any():
        return []
    stretches, on_track = [], 1.0
    for count in range(int(last.max()) + 1):
        reached, fell = int((last >= count).sum()), int((failed & (last == count)).sum())
        on_track *= 1 - fell / reached
        stretches.append(CompactionStretch(count, reached, fell, on_track))
    return stretches


def _fact_counts_by_kind(sessions: pd.DataFrame) -> dict[str, FactCounts]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for counts in filter(None, sessions["facts"]):
        for kind, count in json.loads(counts).items():
            totals[kind].update({"named": count["kept"]} | count)  # Earlier releases stored no `named`.
    return {kind: FactCounts(**totals[kind]) for kind in FACT_KINDS if kind in totals}
