"""Everything that a report says, before it takes any format."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from pathlib import Path

from followthrough.graders.validity import TOOLS_NOT_OFFERED
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.reports.data.arm import FACTORS
from followthrough.reports.data.controls import CONTROL_LABEL, control_nudges
from followthrough.reports.data.rows import NOT_DISRUPTED
from followthrough.reports.data.sessions import Sessions
from followthrough.reports.meanings import UNSCORED
from followthrough.reports.phrases import counted, some_of
from followthrough.reports.report.ignored_nudges import IgnoredNudge, ignored_nudges
from followthrough.reports.report.keeping import Keeping, keepings, odd_compaction_notes
from followthrough.reports.statistics.arm_results import ArmResults, results_by_arm
from followthrough.reports.statistics.comparisons import Comparison, compare

_FORM_TITLES = {"load": "Load sessions", "short": "Short sessions", "long": "Long sessions", "delivery": "Host checks"}
_NEVER_RAN = ("not_run", "unfinished_log", "budget")
_NOTHING_TO_MEASURE = {"unsupported", NOT_DISRUPTED}

NO_JUDGE = "No judge was named (--grader), so replanning in prose was not measured."


@dataclass(frozen=True)
class ArmGroup:
    """Arms whose sessions can be paired: one form in one setting."""

    form: str
    setting: str
    arms: list[ArmResults]
    comparisons: list[Comparison]
    controls: dict[ArmResults, ArmResults]
    """For each arm that has one, the undisturbed arm that explains its failures."""

    @property
    def is_control(self) -> bool:
        return self.arms[0].is_control

    @property
    def is_deterministic(self) -> bool:
        return all(arm.is_deterministic for arm in self.arms)

    @property
    def title(self) -> str:
        setting = CONTROL_LABEL if self.is_control else self.setting
        return _FORM_TITLES.get(self.form, self.form) + (f" ({setting})" if setting else "")

    @property
    def arms_and_controls(self) -> dict[str, ArmResults]:
        """The arms and then their controls, by name."""
        controls = {arm.name if arm.is_control else f"{arm.name}, undisturbed": arm for arm in self.controls.values()}
        return {arm.name: arm for arm in self.arms} | controls

    @property
    def metrics(self) -> list[str]:
        """The metrics with a score in some arm, the leading one first."""
        metrics = dict.fromkeys(metric for arm in self.arms for metric in arm.measures)
        return [metric for metric in metrics if any(metric in arm.rates for arm in self.arms)]

    @property
    def leading_metric(self) -> str:
        return next(iter(self.metrics), self.arms[0].scorer)

    @property
    def uncompared(self) -> list[ArmResults]:
        compared = {arm for each in self.comparisons for arm in (each.baseline, each.treatment)}
        return [arm for arm in self.arms if arm not in compared]


@dataclass(frozen=True)
class Report:
    """The arms, comparisons and notes of a report. Each format is written from this."""

    sessions: Sessions
    arms: list[ArmResults]
    comparisons: list[Comparison]
    page: Path

    @cached_property
    def groups(self) -> list[ArmGroup]:
        groups = []
        for (form, setting, _), members in groupby(self.arms, lambda arm: (arm.form, arm.setting, arm.is_control)):
            arms = list(members)
            comparisons = [each for each in self.comparisons if each.treatment in arms]
            controls = {arm: self.controls[arm] for arm in arms if arm in self.controls}
            groups.append(ArmGroup(form, setting, arms, comparisons, controls))
        return groups

    @property
    def leading_groups(self) -> list[ArmGroup]:
        """The groups that get a verdict of their own. A load run's control is shown beside the arms it explains."""
        beside = set(self.controls.values())
        return [
            group
            for group in self.groups
            if group.form != "load" or not group.is_control or not beside >= set(group.arms)
        ]

    @cached_property
    def controls(self) -> dict[ArmResults, ArmResults]:
        """For each arm that has one, the undisturbed arm that explains its failures."""
        nudges = control_nudges(self.sessions.table)
        shared = {arm: (arm.model, arm.control_host, arm.form) for arm in self.arms}
        undisturbed = {(*shared[arm], arm.nudge): arm for arm in self.arms if arm.identity.setting.undisturbed}
        return {
            arm: undisturbed[*shared[arm], nudge]
            for arm in self.arms
            if arm.identity.has_conduct and not arm.identity.setting.undisturbed
            if (nudge := nudges.get((*shared[arm], arm.nudge)))
        }

    @property
    def usable(self) -> bool:
        """Whether anything was scored."""
        return any(arm.passes.of or arm.survival for arm in self.arms)

    @staticmethod
    def has_only_forced_losses(arm: ArmResults) -> bool:
        """Whether a live model's conduct met forced losses, and no session with ordinary compaction alone."""
        kinds = arm.by_compaction_kind.keys()
        is_live = not arm.is_scripted and arm.scorer == "followthrough"
        return is_live and "real" not in kinds and bool(kinds & {"scripted", "mixed"})

    def named(self, factor: str) -> list[str]:
        """List the distinct values of one of the arms' attributes, such as `model` or `tier`."""
        return list(dict.fromkeys(getattr(arm, factor) for arm in self.arms))

    @property
    def source(self) -> str:
        """A statement of which models the figures came from, and so how far they can be trusted."""
        offline, live = (
            ", ".join(dict.fromkeys(arm.model for arm in self.arms if arm.tier == tier)) for tier in ("offline", "live")
        )
        sentences = []
        if offline:
            sentences.append(f"Played offline by {offline}. A scripted model says nothing about any real one.")
        if live:
            sentences.append(f"Played live by {live}. The figures predict nothing about other models.")
        return " ".join(sentences)

    @cached_property
    def warnings(self) -> list[str]:
        """What a reader must know before trusting the answer, and so sees beside it."""
        return [
            *(each.warning for each in self.ignored_nudges),
            *self._calls_as_text_notes(),
            *(self._unscored_notes() if self._lost_sessions else ()),
            *odd_compaction_notes(self.arms),
            *(note for note in self.sessions.notes if note.startswith("This report is partial")),
            *self._forced_loss_notes(),
        ]

    @cached_property
    def remarks(self) -> list[str]:
        """What a reader should know before quoting the figures."""
        return [
            *(() if self._lost_sessions else self._unscored_notes()),
            *(note for note in self.sessions.notes if note not in self.warnings),
            *self._setting_notes(),
            *self._uncompared_notes(),
            *self._judge_notes(),
        ]

    @property
    def notes(self) -> list[str]:
        return [*self.warnings, *self.remarks]

    @property
    def _lost_sessions(self) -> bool:
        """Whether sessions are unscored that had something to measure, or none at all is scored."""
        return not self.usable or any(arm.unscored.keys() - _NOTHING_TO_MEASURE for arm in self.arms)

    @cached_property
    def keepings(self) -> list[Keeping]:
        """What each agent keeps. Every format opens with this."""
        return keepings(self.arms)

    @cached_property
    def ignored_nudges(self) -> list[IgnoredNudge]:
        return list(ignored_nudges(self.sessions))

    @cached_property
    def uncalibrated_graders(self) -> list[str]:
        table = self.sessions.table
        return sorted(set(table["grader"][table["judge"].notna() & (table["calibrated"] != 1)]))

    def _unscored_notes(self) -> Iterator[str]:
        table = self.sessions.table
        reasons = table["reason"][table["passed"].isna()].value_counts().sort_index()
        if not reasons.empty:
            listed = ", ".join(f"{reason} {count:,}" for reason, count in reasons.items())
            partial = "This report is partial. " if any(reason in reasons for reason in _NEVER_RAN) else ""
            meanings = "".join(f" {reason}: {UNSCORED[reason]}." for reason in reasons.index if reason in UNSCORED)
            yield (
                f"{partial}{reasons.sum():,} of {counted(len(table), 'session')} "
                f"{'is' if reasons.sum() == 1 else 'are'} unscored, so neither passed nor failed ({listed}).{meanings}"
            )
        lost = table[table["passed"].isna() & (table["error"] != "")]
        is_unsupported = lost["reason"] == "unsupported"
        if lacking := lost["error"][is_unsupported].value_counts().head(5).to_dict():
            yield f"Unsupported: {'; '.join(f'{cause} ({count:,})' for cause, count in lacking.items())}."
        is_miswired = lost["reason"] == TOOLS_NOT_OFFERED
        for host, causes in lost["error"][is_miswired].groupby(lost["host"]):
            yield f"Check how {host} passes its tools to the model: {causes.mode()[0]}."
        for error in lost["error"][~is_unsupported & ~is_miswired].mode()[:1]:
            yield f"The commonest error: {error}"

    def _calls_as_text_notes(self) -> Iterator[str]:
        for group in self.groups:
            if arms := [arm for arm in group.arms if arm.calls_as_text]:
                listed = "; ".join(
                    f"{arm.name} in {arm.calls_as_text:,} of {counted(arm.played, 'session')}" for arm in arms
                )
                note = f"{group.title}: a tool call was written as text, which runs nothing: {listed}."
                if not all(arm.identity.model.uses_json_actions for arm in arms):
                    note += " If the model or its server lacks native tool calls, try --actions json (-T actions=json)."
                yield note

    def _setting_notes(self) -> Iterator[str]:
        if any(arm.identity.setting.takeover for arm in self.arms):
            yield (
                "Takeover: a scripted model played up to the first disruption, so the model inherited a history "
                "that it did not write. These sessions are never paired with full sessions."
            )
        if any(arm.identity.setting.undisturbed and not arm.is_control for arm in self.arms):
            yield (
                "Disruptions off: a failure there means that the agent cannot do the task, not that it lost the "
                "thread. These sessions are never paired with disrupted ones."
            )
        for group in self.groups:
            authored = {arm: tally for arm in group.arms if (tally := arm.by_compaction_kind.get("authored"))}
            if any(arm.tier == "live" for arm in authored):
                listed = "; ".join(
                    f"{arm.name} passed {tally.count:,} of {tally.of:,} of those, and "
                    f"{arm.passes.count - tally.count:,} of {arm.passes.of - tally.of:,} others"
                    for arm, tally in authored.items()
                )
                yield f"{group.title}: in some sessions the scenario's author wrote the summary. {listed}."

    def _forced_loss_notes(self) -> Iterator[str]:
        nudged = [each.treatment for each in self.comparisons if each.factor == "nudge"]
        if any(map(self.has_only_forced_losses, nudged)):
            yield (
                "A verdict here rests on forced losses. Those remove exactly what a nudge restores, "
                "so they can overstate its effect."
            )

    def _uncompared_notes(self) -> Iterator[str]:
        for group in self.groups:
            alone = [arm.name for arm in group.uncompared]
            rivals = {arm.label for arm in self.arms if arm.form == group.form and not arm.is_control}
            if alone and not group.is_control and len(rivals) > 1:
                yield (
                    f"{group.title}: nothing to compare with {some_of(alone)}. A comparison takes two arms "
                    "on the same form and setting that differ only in nudge, host or model."
                )

    def _judge_notes(self) -> Iterator[str]:
        conduct = [arm for arm in self.arms if arm.scorer == "followthrough" and arm.passes.of and not arm.is_control]
        if unjudged := [arm for arm in conduct if "judge" not in arm.rates]:
            labels = list(dict.fromkeys(arm.name for arm in unjudged))
            where = f" in {some_of(labels)}" if len(unjudged) < len(conduct) else ""
            named = any((arm.sessions["grader"] != "").any() for arm in unjudged)
            cause = "The judge gave no verdict" if named else "No judge was named (--grader)"
            yield f"{cause}{where}, so replanning in prose was not measured."
        for grader in self.uncalibrated_graders:
            yield (
                f"The judge {grader} is not calibrated: it had no passing calibration when it scored, so do not rely "
                f"on its figures. Run “followthrough calibrate --model {grader}”, then score the logs again."
            )


def analyse(
    sessions: Sessions, page: Path, baselines: Collection[str] = (), factors: Collection[str] = FACTORS
) -> Report:
    """Work out a report's content from its sessions.

    `baselines` names nudges, hosts or models to compare the others with, in place of the usual ones.
    """
    arms = results_by_arm(sessions.table, baselines)
    parts = [(arm, factor) for arm in arms if not arm.is_control for factor in FACTORS]
    for name in baselines:
        if parts and not any(name in arm.names_for(factor) for arm, factor in parts):
            raise InputError(
                describe_unknown("baseline", name, sorted({getattr(arm, factor) for arm, factor in parts}))
            )
    return Report(sessions, arms, compare(arms, factors), page)
