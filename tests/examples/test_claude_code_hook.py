"""The example hook, alone and in the real Claude Code."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery.facts import survival_measures
from followthrough.graders.delivery.requests import replay_delivery
from followthrough.harness.scenario.overrides import with_compaction
from followthrough.harness.trace.trace import Cue
from tests.invoices import OBJECTIVE, START, invoices
from tests.support import run, shipped

FOLDER = Path(__file__).parents[2] / "examples" / "claude-code-hook"
PLAIN, HOOKED = "claude-code@2.1.358", str(FOLDER / "profile.yaml")


def hook(home, event, session="one", **more):
    given = json.dumps({"hook_event_name": event, "session_id": session, **more})
    command, env = [sys.executable, "-S", FOLDER / "pin_messages.py"], {"HOME": str(home), "USERPROFILE": str(home)}
    return subprocess.run(command, input=given, env=env, capture_output=True, text=True, check=True).stdout


def test_it_shows_the_first_and_the_newest_messages_of_this_session_within_claude_codes_limit(tmp_path):
    for prompt in ["Move the café.", *(f"Rule {n}. {'x' * 5000} End {n}." for n in range(3)), "/compact", "Stop."]:
        assert hook(tmp_path, "UserPromptSubmit", prompt=prompt) == ""
    shown = json.loads(hook(tmp_path, "SessionStart"))["hookSpecificOutput"]["additionalContext"]
    words = ["Move the café.", "Rule 0.", "Rule 2.", "End 2.", "/compact", "Stop."]
    assert [word in shown for word in words] == [True, False, True, True, False, True]
    assert len(shown) < 10_000
    assert hook(tmp_path, "SessionStart", session="two") == ""


@pytest.mark.hosts
@pytest.mark.parametrize("name", ["rule-after-summary-and-resume", "rule-before-mid-turn-summary"])
def test_it_takes_later_rules_from_lost_to_kept(name):
    scenario = with_compaction(shipped(name), "drop-all")
    plain, hooked = (
        survival_measures(replay_delivery(run(scenario, host=host, goal_tools=False))) for host in (PLAIN, HOOKED)
    )
    assert "rule" in json.loads(plain["facts"])
    assert (plain["survival"], hooked["guaranteed"]) == (0, 1)


@pytest.mark.hosts
def test_with_goal_tools_off_the_goal_command_no_longer_masks_the_comparison():
    scenario = invoices(START, "compact: drop-goal", "work: 2", pace=1)
    masked = run(scenario, "forgetful", host=PLAIN)
    plain, hooked = (run(scenario, "forgetful", host=host, goal_tools=False) for host in (PLAIN, HOOKED))
    assert [grade_conduct(trace).passed for trace in (masked, plain, hooked)] == [True, False, True]
    assert next(event.text for event in plain.events if isinstance(event, Cue)) == OBJECTIVE
