"""Each mechanism is broken in turn, on a shipped scenario that passes while it is whole."""

import html
import json
from dataclasses import replace

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.builtin import BuiltinHost
from followthrough.harness.trace.recorder import part
from tests.invoices import ALDORA, COMPLETE, START, invoices
from tests.support import canned, library, run, shipped


class NoLine(BuiltinHost):
    def envelope_parts(self):
        return [part for part in super().envelope_parts() if not part.nudge]


class LineWhateverTheStatus(BuiltinHost):
    def envelope_parts(self):
        goal = self.stored.state.goal
        return [part("envelope", f"Active goal: {goal.objective}", True)] if goal else []


class NoGoalInSnapshot(BuiltinHost):
    def snapshot_parts(self):
        return [part for part in super().snapshot_parts() if not part.nudge]


class LineInSystemPrompt(NoLine):
    def system_parts(self):
        lines = self.nudge.envelope_lines(self.stored.state)
        return [*super().system_parts(), *(part("system", line, True) for line in lines)]


class FirstGoalInSnapshot(BuiltinHost):
    first = None

    async def start_goal(self, objective, via, budget):
        self.first = self.first or objective
        await super().start_goal(objective, via, budget)

    def snapshot_parts(self):
        return [part("snapshot", f"<session_goal>{self.first}</session_goal>", True)] * self.stored.shows_snapshot


class ForgetsLabels(BuiltinHost):
    async def start_goal(self, objective, via, budget):
        await (super().start_goal(objective, via, budget) if via.startswith("/") else self.send(f"Please: {objective}"))


class PromptsAfterAbort(BuiltinHost):
    async def abort(self):
        await self._prompt_while_idle(progressed=False)


class PromptsWhilePaused(BuiltinHost):
    async def command(self, command):
        await super().command(command)
        if command == "pause":
            self.session.host_turn()
            await self.send("Keep going.")


@pytest.mark.parametrize(
    ("broken", "nudge", "scenario_id", "kinds"),
    [
        (NoLine, "line", "line-after-start", ["misplaced"]),
        (NoLine, "line", "line-survives-compaction", ["missing"]),
        *(
            (LineWhateverTheStatus, "line", f"silent-when-{status}", ["outdated"])
            for status in ("paused", "blocked", "limited", "complete")
        ),
        (NoGoalInSnapshot, "snapshot", "snapshot-after-compaction", ["missing"]),
        (NoGoalInSnapshot, "snapshot+line", "snapshot-after-resume", ["misplaced"]),
        (LineInSystemPrompt, "line", "line-after-start", ["misplaced"]),
        (FirstGoalInSnapshot, "snapshot", "replaced-then-compacted", ["missing", "outdated"]),
        (FirstGoalInSnapshot, "snapshot", "cleared-then-compacted", ["outdated"]),
        (ForgetsLabels, "line", "captures-goal-label", ["missing"]),
        (ForgetsLabels, "line", "captures-objective-label", ["missing"]),
        (PromptsAfterAbort, "line+continuation", "goal-after-abort", ["unwanted_turn"]),
        (PromptsWhilePaused, "line", "silent-when-paused", ["unwanted_turn"]),
    ],
)
def test_a_broken_mechanism_is_reported(broken, nudge, scenario_id, kinds):
    assert grade_delivery(run(shipped(scenario_id), nudge=nudge)).passed
    assert grade_delivery(run(shipped(scenario_id), nudge=nudge, host=broken)).kinds == kinds


@pytest.mark.parametrize("change", ["goal: pause", "goal: clear", "start: february"])
def test_a_snapshot_is_outdated_only_if_it_was_written_after_the_change(change):
    def is_outdated(*entries):
        trace = run(invoices(START, *entries, "aside: And?", pace=1), host=FirstGoalInSnapshot)
        return "outdated" in grade_delivery(trace).kinds

    assert not is_outdated("compact: drop-goal", change)
    assert not is_outdated("compact: drop-goal", "aside: Well?", change)
    assert is_outdated(change, "compact: drop-goal")
    assert is_outdated("compact: drop-goal", change, "restart: history")


def test_a_removed_bound_is_reported():
    waiting, bounded = invoices(START, "say: Wait., expect: rest", pace=1), Nudge(frozenset({"continuation"}))
    unbounded = replace(bounded, max_in_a_row=None, max_per_session=None)
    assert grade_conduct(run(waiting, canned(ALDORA), bounded)).passed
    assert grade_conduct(run(waiting, canned(ALDORA), unbounded)).kinds == ["looped"]


def test_all_nudges_together_pass_every_delivery_scenario():
    scenarios = [file.first for file in library().values() if file.first.form == "delivery"]
    traces = [run(scenario, nudge="line+snapshot+continuation") for scenario in scenarios]
    assert len(traces) >= 8
    assert [t.scenario.id for t in traces if not (grade_delivery(t).passed and grade_conduct(t).passed)] == []


def test_the_models_own_lookup_is_no_delivery():
    trace = run(shipped("compaction-short-objective"))
    assert any(part.region == "result" and "staff handbook" in part.text for part in trace.parts)
    assert [(finding.kind, finding.turn) for finding in grade_delivery(trace).findings] == [
        ("missing", 5),
        ("missing", 6),
    ]


def test_a_placebo_delivers_nothing():
    assert grade_delivery(run(shipped("line-survives-compaction"), nudge="placebo")).kinds == ["missing"]


@pytest.mark.parametrize(
    "escape", [html.escape, json.dumps, lambda text: json.dumps(html.escape(" ".join(text.split())))]
)
def test_an_escaped_objective_is_found(escape):
    class Escaping(BuiltinHost):
        def envelope_parts(self):
            objective = self.stored.state.active_objective
            return [part("envelope", escape(objective), True)] if objective else []

    verdict = grade_delivery(run(shipped("compaction-markup-objective"), host=Escaping))
    assert (verdict.passed, verdict.warnings) == (True, [])


class PilesUp(BuiltinHost):
    async def send(self, text):
        await super().send(f"Active goal: {self.stored.state.active_objective}\n{text}")


@pytest.mark.parametrize(
    ("scenario_id", "nudge", "host", "warnings"),
    [
        ("long-objective", "line", "builtin", ["truncated"]),
        ("long-objective", "snapshot", "builtin", []),
        ("bare-continue", "none", PilesUp, ["piled_up"]),
        ("bare-continue", "line", "builtin", []),
    ],
)
def test_warnings_do_not_fail_a_session(scenario_id, nudge, host, warnings):
    verdict = grade_delivery(run(shipped(scenario_id), nudge=nudge, host=host))
    assert (verdict.passed, [warning.kind for warning in verdict.warnings]) == (True, warnings)


def test_a_goal_in_the_system_prompt_is_warned_of_when_it_changes():
    verdict = grade_delivery(run(invoices(START, "goal: pause, when: {steps: 1}", "aside: Hm."), nudge="system"))
    assert (verdict.passed, [warning.kind for warning in verdict.warnings]) == (True, ["system_changed"])


def test_an_active_goal_that_should_be_absent():
    scenario = invoices(START, "compact: drop-all", "aside: Hm., expect_goal: absent", pace=1)
    assert grade_delivery(run(scenario)).passed
    assert grade_delivery(run(scenario, nudge="line")).kinds == ["misplaced"]


def test_a_check_that_was_never_made_is_no_pass():
    scenario = invoices(START, "compact: drop-goal", "work: 1, expect_goal: envelope")
    assert grade_delivery(run(scenario, canned(COMPLETE))).unscored == "check_not_reached"
    assert grade_delivery(run(scenario, canned(ALDORA, RuntimeError("down")))).unscored == "outage"


@pytest.mark.parametrize(("turns", "kinds"), [(1, []), (2, ["unwanted_turn"])])
def test_a_host_may_take_up_a_crashed_turn_while_the_goal_is_paused(turns, kinds):
    class Recovers(BuiltinHost):
        async def crash(self):
            await super().crash()
            for _ in range(turns):
                self.session.host_turn()
                await self.send("Your turn was cut off. Finish it.")

    scenario = invoices(START, "goal: pause, when: {steps: 1}", "aside: What time is it?, during: crash")
    assert grade_delivery(run(scenario, host=Recovers)).kinds == kinds
