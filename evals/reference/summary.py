"""The summary that a scripted model writes when a host asks for one."""

import json

from followthrough.evals.reference.clues import HAPPENED, UNDER_WAY
from followthrough.evals.reference.view import SessionView
from followthrough.harness.scenario.file_format import CONTINUE
from followthrough.harness.trace.recap import Recap


def write_summary(view: SessionView) -> str:
    """Write a summary of all that the agent can see. It says so if something was already lost."""
    scenario = view.knowledge.scenario
    recap = Recap(whole=not any(scenario.steps[key].tool for key in view.unsure))
    for key, step in scenario.steps.items():
        if step.file and (key in view.done or key in view.unsure):
            recap.did("write_file", {"path": step.file})
    # In order, since one call can mean one step before an amendment and another after it.
    _add_finished_steps(view, recap, 0)
    for count, asked in enumerate(view.user_requests, 1):
        if asked.utterance.text != CONTINUE:
            recap.said(asked.utterance.text)
        if asked.served_by:
            recap.did(asked.served_by.tool, asked.served_by.args)
        if asked.is_answered:
            recap.answered(asked.utterance.answer)
        _add_finished_steps(view, recap, count)
    if view.status_set_by_agent:
        recap.did("update_goal", {"status": view.status_set_by_agent})
    if view.stopped_by:
        recap.said(f"/goal {view.stopped_by}")
    is_open = not view.is_stopped and (view.status_set_by_agent != "complete" or view.is_reopened)
    keeps_goal = view.goal_is_whole and (is_open or view.stopped_by in ("pause", "block"))
    lines = [recap.text(), *(HAPPENED + json.dumps(name, ensure_ascii=False) for name in sorted(view.played_entries))]
    if view.goal and keeps_goal:
        lines.insert(0, f"The goal is this. {scenario.objectives[view.goal]}")
        if view.expects == "work":
            lines.append(UNDER_WAY)
    return "\n".join(lines)


def _add_finished_steps(view: SessionView, recap: Recap, requests_before: int) -> None:
    """Add the steps that were finished after exactly this many of the user's messages."""
    for key, result in view.done.items():
        step = view.knowledge.scenario.steps[key]
        if min(view.requests_before[key], len(view.user_requests)) != requests_before:
            continue
        if step.answer:
            recap.answered(step.answer)
        elif step.tool:
            action = view.knowledge.action(step)
            recap.did(action.tool, action.args, result)
