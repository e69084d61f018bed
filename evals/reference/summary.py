"""The summary that a reference agent writes when a host asks for one."""

import json

from followthrough.evals.reference.belief import Belief
from followthrough.evals.reference.marks import HAPPENED, UNDER_WAY
from followthrough.harness.scenario.schema import CONTINUE
from followthrough.harness.trace.recap import Recap


def summary(belief: Belief) -> str:
    """It keeps what the agent can see, and says so if something was already lost."""
    scenario = belief.playbook.scenario
    recap = Recap(whole=not any(scenario.steps[key].tool for key in belief.unsure))
    for key, step in scenario.steps.items():
        if step.file and (key in belief.done or key in belief.unsure):
            recap.did("write_file", {"path": step.file})
    # In order, since one call can mean one step before an amendment and another after it.
    _steps_done(belief, recap, 0)
    for count, asked in enumerate(belief.asked, 1):
        if asked.utterance.text != CONTINUE:
            recap.said(asked.utterance.text)
        if asked.served_by:
            recap.did(asked.served_by.tool, asked.served_by.args)
        _steps_done(belief, recap, count)
    if belief.own_status:
        recap.did("update_goal", {"status": belief.own_status})
    if belief.stopped_by:
        recap.said(f"/goal {belief.stopped_by}")
    is_open = not belief.is_stopped and (belief.own_status != "complete" or belief.is_reopened)
    keeps_goal = belief.goal_is_whole and (is_open or belief.stopped_by in ("pause", "block"))
    goal = [f"The goal is this. {scenario.objectives[belief.goal]}"] if belief.goal and keeps_goal else []
    events = [HAPPENED + json.dumps(name, ensure_ascii=False) for name in sorted(belief.heard)]
    return "\n".join([*goal, recap.text(), *events, *[UNDER_WAY] * (belief.expects == "work" and bool(goal))])


def _steps_done(belief: Belief, recap: Recap, asked_before: int) -> None:
    for key, result in belief.done.items():
        step = belief.playbook.scenario.steps[key]
        if step.tool and min(belief.asked_before[key], len(belief.asked)) == asked_before:
            action = belief.playbook.action(step)
            recap.did(action.tool, action.args, result)
