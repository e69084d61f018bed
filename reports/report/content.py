"""Everything that a report says, before it takes any format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from followthrough.harness.scenario.errors import InputError, unknown
from followthrough.reports.data.controls import CONTROL_LABEL, control_nudges
from followthrough.reports.data.host_options import without_summary_options
from followthrough.reports.data.rows import UNDISTURBED
from followthrough.reports.data.sessions import FACTORS, Sessions
from followthrough.reports.meanings import UNSCORED
from followthrough.reports.phrases import counted, some_of
from followthrough.reports.report.ignored_nudges import Ignored, ignored_nudges
from followthrough.reports.statistics.arms import Arm, arms_of, is_named
from followthrough.reports.statistics.comparisons import COMPACTION_KINDS, Comparison, compare

_FORM_TITLES = {"short": "Short form", "long": "Long form", "delivery": "Delivery"}
_NEVER_RAN = ("not_run", "unfinished_log", "budget")


@dataclass(frozen=True)
class Group:
    """Arms whose sessions can be paired: one form in one setting."""

    form: str
    setting: str
    arms: list[Arm]
    comparisons: list[Comparison]
    controls: dict[Arm, Arm]
    """For each arm that has one, the undisturbed arm that explains its failures."""

    @property
    def is_control(self) -> bool:
        return self.arms[0].is_control

    @property
    def title(self) -> str:
        setting = CONTROL_LABEL if self.is_control else self.setting
        return _FORM_TITLES.get(self.form, self.form) + (f" ({setting})" if setting else "")

    @property
    def metrics(self) -> list[str]:
        """Those with a score in some arm, the leading one first."""
        metrics = dict.fromkeys(metric for arm in self.arms for metric in arm.measures)
        return [metric for metric in metrics if any(metric in arm.rates for arm in self.arms)]

    @property
    def leading_metric(self) -> str:
        return next(iter(self.metrics), self.arms[0].scorer)

    @property
    def uncompared(self) -> list[Arm]:
        compared = {arm for each in self.comparisons for arm in (each.baseline, each.treatment)}
        return [arm for arm in self.arms if arm not in compared]

    @property
    def compaction_kinds(self) -> list[str]:
        """Those that some comparison is split by."""
        present = {split.compaction for comparison in self.comparisons for split in comparison.splits}
        return [kind for kind in COMPACTION_KINDS if kind in present]


@dataclass(frozen=True)
class Report:
    sessions: Sessions
    arms: list[Arm]
    comparisons: list[Comparison]
    page: Path

    @cached_property
    def groups(self) -> list[Group]:
        groups = []
        for (form, setting, _), members in groupby(self.arms, lambda arm: (arm.form, arm.setting, arm.is_control)):
            arms = list(members)
            comparisons = [each for each in self.comparisons if each.treatment in arms]
            controls = {arm: self.controls[arm] for arm in arms if arm in self.controls}
            groups.append(Group(form, setting, arms, comparisons, controls))
        return groups

    @cached_property
    def controls(self) -> dict[Arm, Arm]:
        nudges = control_nudges(self.sessions.table)
        players = {arm: (arm.model, without_summary_options(arm.host), arm.form) for arm in self.arms}
        undisturbed = {(*players[arm], arm.nudge): arm for arm in self.arms if UNDISTURBED in arm.setting}
        return {
            arm: undisturbed[*players[arm], nudge]
            for arm in self.arms
            if arm.has_conduct and UNDISTURBED not in arm.setting
            if (nudge := nudges.get((*players[arm], arm.nudge)))
        }

    @property
    def usable(self) -> bool:
        return any(arm.passes.of or arm.survival for arm in self.arms)

    def named(self, factor: str) -> list[str]:
        return list(dict.fromkeys(getattr(arm, factor) for arm in self.arms))

    @property
    def source(self) -> str:
        """Which tier and models it came from, and so how far it can be trusted."""
        offline, live = (
            ", ".join(dict.fromkeys(arm.model for arm in self.arms if arm.tier == tier)) for tier in ("offline", "live")
        )
        if not all(arm.has_conduct for arm in self.arms):
            live += (
                ", with a live summariser. A reference agent cannot read a model's summary, so its conduct is not "
                "measured, and its sessions pass or fail on what the host delivered"
            )
        texts = {
            f"Offline tier: {offline}. Reference agents prove the harness, the host and the graders, "
            "and say nothing about any real model.": offline,
            f"Live tier: {live}. The figures hold for what is named here and predict nothing about other models.": live,
        }
        return " ".join(text for text, applies in texts.items() if applies)

    @cached_property
    def notes(self) -> list[str]:
        """What a reader must know before trusting the figures."""
        return [
            *(each.warning for each in self.ignored_nudges),
            *self._calls_as_text(),
            *self._lost(),
            *self.sessions.notes,
            *self._settings(),
            *self._uncompared(),
            *self._judging(),
        ]

    @cached_property
    def ignored_nudges(self) -> list[Ignored]:
        return list(ignored_nudges(self.sessions))

    @cached_property
    def uncalibrated_graders(self) -> list[str]:
        table = self.sessions.table
        return sorted(set(table["grader"][table["judge"].notna() & (table["calibrated"] != 1)]))

    def _lost(self) -> Iterator[str]:
        table = self.sessions.table
        reasons = table["reason"][table["passed"].isna()].value_counts().sort_index()
        if not reasons.empty:
            listed = ", ".join(f"{reason} {count:,}" for reason, count in reasons.items())
            partial = "This report is partial. " * any(reason in reasons for reason in _NEVER_RAN)
            meanings = "".join(f" {reason}: {UNSCORED[reason]}." for reason in reasons.index if reason in UNSCORED)
            yield (
                f"{partial}Unscored, so neither passed nor failed: "
                f"{reasons.sum():,} of {counted(len(table), 'session')} ({listed}).{meanings}"
            )
        lost = table[table["passed"].isna() & (table["error"] != "")]
        is_unsupported = lost["reason"] == "unsupported"
        if lacking := lost["error"][is_unsupported].value_counts().head(5).to_dict():
            yield f"Unsupported: {'; '.join(f'{cause} ({count:,})' for cause, count in lacking.items())}."
        for error in lost["error"][~is_unsupported].mode()[:1]:
            yield f"The commonest error: {error}"

    def _calls_as_text(self) -> Iterator[str]:
        for group in self.groups:
            if arms := [arm for arm in group.arms if arm.calls_as_text]:
                listed = "; ".join(
                    f"{arm.label} in {arm.calls_as_text:,} of {counted(arm.played, 'session')}" for arm in arms
                )
                native = any("actions=json" not in arm.model for arm in arms)
                advice = " If the model or its server lacks native tool calls, try --actions json (-T actions=json)."
                yield f"{group.title}: a tool call was written as text, which runs nothing: {listed}.{advice * native}"

    def _settings(self) -> Iterator[str]:
        if any("takeover" in arm.setting for arm in self.arms):
            yield (
                "Takeover: the reference agent played up to the first disruption, so the model inherited a history "
                "that it did not write. These sessions are never paired with full sessions."
            )
        if any(UNDISTURBED in arm.setting and not arm.is_control for arm in self.arms):
            yield (
                "Disruptions off: a failure there means that the agent cannot do the task, not that it lost the "
                "thread. These sessions are never paired with disrupted ones."
            )
        for group in self.groups:
            authored = {arm: tally for arm in group.arms if (tally := arm.by_compaction_kind.get("authored"))}
            if any(arm.tier == "live" for arm in authored):
                listed = "; ".join(
                    f"{arm.label} passed {tally.count:,} of {tally.of:,} of those, and "
                    f"{arm.passes.count - tally.count:,} of {arm.passes.of - tally.of:,} others"
                    for arm, tally in authored.items()
                )
                yield f"{group.title}: in some sessions the scenario's author wrote the summary. {listed}."
        live = [arm for arm in self.arms if arm.tier == "live" and arm.scorer == "followthrough"]
        kinds = {kind for arm in live for kind in arm.scored["compaction_kind"]}
        if "scripted" in kinds and "real" not in kinds:
            yield (
                "No live session used real compaction alone. A scripted one removes exactly what a nudge restores, "
                "so it can overstate the nudge's effect."
            )

    def _uncompared(self) -> Iterator[str]:
        for group in self.groups:
            alone = [arm.label for arm in group.uncompared]
            if alone and not group.is_control and len({arm.label for arm in self.arms if not arm.is_control}) > 1:
                yield (
                    f"{group.title}: nothing to compare with {some_of(alone)}. A comparison takes two arms "
                    "on the same form and setting that differ only in nudge, host or model."
                )

    def _judging(self) -> Iterator[str]:
        conduct = [arm for arm in self.arms if arm.scorer == "followthrough" and arm.passes.of and not arm.is_control]
        if unjudged := [arm for arm in conduct if "judge" not in arm.rates]:
            labels = list(dict.fromkeys(arm.label for arm in unjudged))
            where = f" in {some_of(labels)}" if len(unjudged) < len(conduct) else ""
            named = any((arm.sessions["grader"] != "").any() for arm in unjudged)
            cause = "The judge gave no verdict" if named else "No grader was named (--grader)"
            yield f"{cause}{where}: replanning in prose not measured."
        for grader in self.uncalibrated_graders:
            yield (
                f"The judge {grader} is not calibrated: it had no passing calibration when it scored, so do not rely "
                f"on its figures. Run “followthrough calibrate --model {grader}”, then score the logs again."
            )


def analyse(
    sessions: Sessions, page: Path, baselines: Collection[str] = (), factors: Collection[str] = FACTORS
) -> Report:
    """`baselines` names nudges, hosts or models to compare the others with, in place of the usual ones."""
    labels = sorted({label for factor in FACTORS for label in sessions.table[factor][~sessions.table["is_control"]]})
    for name in baselines if labels else ():
        if not any(is_named(label, [name]) for label in labels):
            raise InputError(unknown("baseline", name, labels))
    arms = arms_of(sessions.table, baselines)
    return Report(sessions, arms, compare(arms, factors), page)
