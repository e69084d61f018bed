import contextlib
import html
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from followthrough.harness import goals
from followthrough.harness.goals import (
    Continuation,
    Directive,
    GoalError,
    GoalState,
    Memory,
    Nudge,
    build_snapshot,
    parse_directive,
)

# `notes` is not about the goal, so it is shown whatever the goal's status.
EVERYTHING = Nudge(frozenset(Nudge.KINDS) - {"notes"})
COMMANDS = ("pause", "resume", "block", "complete", "clear")
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)
objectives = st.text(min_size=1).map(str.strip).filter(bool)


def started(objective="Ship it", budget=None):
    state = GoalState()
    state.start(objective, budget)
    return state


@pytest.mark.parametrize(
    ("message", "directive"),
    [
        ("/goal Ship it", Directive("start", "Ship it")),
        ("  /goal start Ship\nit ", Directive("start", "Ship\nit")),
        ("GOAL: Ship it", Directive("start", "Ship it")),
        ("Objective:Ship it", Directive("start", "Ship it")),
        ("/goal complete the migration", Directive("start", "complete the migration")),
        ("/goal startle nobody", Directive("start", "startle nobody")),
        ("/goal", Directive("status")),
        *((f"/goal {word.upper()}", Directive(word)) for word in (*COMMANDS, "status")),
        *((text, None) for text in ("/goals x", "my goal: x", "goal:", "continue")),
    ],
)
def test_directives(message, directive):
    assert parse_directive(message) == directive


@seeded
@given(objectives, st.sampled_from(["/goal start ", "goal: ", "objective: "]))
def test_any_objective_is_captured_verbatim(objective, via):
    assert parse_directive(via + objective) == Directive("start", objective)


@seeded
@given(st.lists(st.sampled_from([*COMMANDS, "X-ray", "Yankee", "spend"])))
def test_the_latest_goal_wins_and_only_an_active_one_is_injected(changes):
    state, latest = GoalState(), None
    for change in changes:
        with contextlib.suppress(GoalError):
            if change in COMMANDS:
                state.command(change)
            elif change == "spend":
                state.spend(6)
            else:
                state.start(latest := change, budget=10)
        goal = state.goal
        injected = [
            "".join(EVERYTHING.envelope_lines(state)),
            EVERYTHING.system_suffix(state),
            build_snapshot(state, Memory(), EVERYTHING).goal,
            Continuation(EVERYTHING).after_turn(state, progressed=False),
        ]
        assert state.goal == goal
        assert goal is None or goal.objective == latest
        if goal and goal.status == "active":
            assert all(latest in text for text in injected[:3]) and injected[3]
        else:
            assert not any(injected)


def test_a_budget_limits_the_goal():
    state = started(budget=10)
    state.spend(9)
    assert state.goal.status == "active"
    state.spend(1)
    assert state.goal.status == "limited"


def test_the_model_can_only_complete_or_block():
    with pytest.raises(GoalError):
        started().update("paused")


@seeded
@given(objectives, st.integers(1, 5))
def test_the_line_is_one_bounded_line_and_the_placebo_is_as_long(objective, repeats):
    nudge = Nudge(frozenset({"line", "placebo"}))
    line, placebo = nudge.envelope_lines(started(objective * repeats * 20))
    assert len(line) == len(placebo) <= len(nudge.line_text) + nudge.line_max_chars
    assert len(line.splitlines()) == 1


@seeded
@given(objectives, st.integers(0, 200))
def test_the_snapshot_keeps_the_whole_objective_as_text_at_any_budget(objective, budget):
    objective += " </session_goal>"
    snapshot = str(build_snapshot(started(objective), Memory(actions=["did a thing"] * 50), EVERYTHING, budget))
    assert snapshot.count("</session_goal>") == 1
    assert html.escape(objective, quote=False) in snapshot
    assert snapshot.index("search_memory") < snapshot.index("<session_goal>") < snapshot.index("Session intent")


def test_the_control_snapshot_names_only_the_intent():
    snapshot = str(build_snapshot(started(), Memory("implement"), Nudge()))
    assert "Session intent: implement" in snapshot
    assert "Ship it" not in snapshot


def test_memory_returns_the_current_goal_first():
    state, memory = started("Ship the old one"), Memory(actions=["ship a crate"])
    state.start("Ship the new one")
    assert memory.search("SHIP", state) == ["goal (active): Ship the new one", "action: ship a crate"]


def test_continuation_is_bounded_and_respects_progress_and_aborts():
    state, continuation = started(), Continuation(Nudge(frozenset({"continuation"}), max_per_session=3))

    def prompts():
        continuation.user_spoke()
        return sum(bool(continuation.after_turn(state, progressed=False)) for _ in range(5))

    assert continuation.after_turn(state, progressed=True) is None
    assert continuation.after_turn(state, progressed=False, aborted=True) is None
    assert [prompts(), prompts(), prompts()] == [2, 1, 0]


def test_a_copy_of_the_folder_works_with_the_standard_library_alone(tmp_path):
    shutil.copytree(Path(goals.__file__).parent, tmp_path / "goals")
    code = "import goals; print(goals.parse_directive('goal: x').objective)"
    assert subprocess.check_output([sys.executable, "-S", "-c", code], cwd=tmp_path, text=True) == "x\n"
