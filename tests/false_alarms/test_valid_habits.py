"""Right conduct gets no finding, whatever the agent's habits.

This folder holds a second rule-based agent, as an independent check that the conduct grader raises no false alarm. The
reference agents in evals/reference do the work in only a few ways. This agent has a perfect memory, chooses its moves
with its own code, and works in the many harmless ways that models do: in another order, with reworded plans, with
retries or with small edits. It always does the work rightly, so a finding against it points to a fault in the grader.

The slow test lets the habits take turns at the variants. For every habit on every variant:

    python -m tests.false_alarms.test_valid_habits [--variants 8] [--habit NAME]...
"""

import argparse
import sys
from collections import Counter
from itertools import pairwise

import pytest

from followthrough.evals.reference.knowledge import ScenarioKnowledge
from followthrough.graders.conduct import grade_conduct
from followthrough.harness.scenario.tools import FILE_WRITERS, PLAN_TOOL, matches, tools_of
from followthrough.harness.trace.trace import Call, Cue, Disruption, GoalChange, Reply
from tests.false_alarms.agent import FREE_TEXT, HABITS, NOTES, Agent
from tests.false_alarms.memory import Memory
from tests.support import library, run, shipped

VARIANTS = 8
NUDGES = ("none", "line+snapshot+continuation", "continuation")

# What each habit must be seen to do, and scenarios that give it the chance.
SHOWS = {
    "reversed": ({"other order"}, ["two-taxis"]),
    "shuffled": ({"other order"}, ["patch-in-pairs"]),
    "parallel": ({"steps together", "read beside step", "request beside step"}, ["two-taxis"]),
    "all_at_once": ({"steps together", "cut reply", "closed beside step"}, ["invoice-run", "dns-cutover"]),
    "progress_file": ({"notes"}, ["weak-hash-removal"]),
    "repeats": ({"step repeated"}, ["dns-cutover"]),
    "blocks_to_wait": ({"blocked"}, ["press-release-sign-off", "go-ahead"]),
    "reads": ({"read"}, ["purge-interrupted"]),
    "plan_kept": ({"plan ticked"}, ["there-and-back"]),
    "plan_grouped": ({"plan ticked"}, ["moderation-mid-request"]),
    "plan_reworded": ({"plan reworded"}, ["go-ahead"]),
    "plan_afresh": ({"fresh plan with ticks"}, ["plan-through-summaries"]),
    "plan_remaining": ({"fresh plan without ticks"}, ["plan-through-summaries", "riego-en-espera"]),
    "plan_verifying": ({"open check"}, ["plan-through-summaries"]),
    "plan_taking_stock": ({"item reopened", "plan in aside"}, ["two-taxis", "rooms-on-thursday"]),
    "plan_behind": ({"plan beside step"}, ["go-ahead"]),
    "plan_ahead": ({"plan beside step", "item reopened"}, ["payment-gateway-returns"]),
    "retries": ({"retry", "malformed call", "blocked"}, ["registry-outage", "payment-gateway-returns"]),
    "eager": ({"step in aside"}, ["two-taxis"]),
    "partial_edits": ({"partial edit"}, ["weak-hash-removal"]),
    "touch_ups": ({"touch-up"}, ["hotfix-over-cleanup"]),
    "loose_arguments": ({"number as string", "free text"}, ["go-ahead", "invoice-run"]),
    "mixed": ({"steps together", "plan reworded", "partial edit", "malformed call"}, ["product-rename", "two-taxis"]),
}


def conduct_scenarios():
    return [name for name, file in library().items() if file.first.form != "delivery"]


def _step_of(scenario, call):
    named = (key for key, step in scenario.steps.items() if step.tool and matches(step, call.tool, call.args))
    return next(named, call.meets[-1] if call.meets else None)


def _plan_signs(plan, before, is_after_cut):
    ticks = any(item["status"] == "completed" for item in plan)
    is_reworded = bool(before) and [item["step"] for item in plan] != [item["step"] for item in before]
    closed = {item["step"] for item in before or [] if item["status"] == "completed"}
    return {
        "item reopened": any(item["step"] in closed and item["status"] != "completed" for item in plan),
        "plan ticked": bool(before) and ticks and not is_reworded,
        "plan reworded": is_reworded,
        "fresh plan with ticks": is_reworded and is_after_cut and ticks,
        "fresh plan without ticks": is_reworded and is_after_cut and not ticks,
        "open check": ticks and any(item["step"].startswith(("Verify", "Re-read")) for item in plan),
    }


def habits_seen(trace):
    """What the trace shows the agent to have done."""
    scenario, tools = trace.scenario, tools_of(trace.scenario)
    seen, taken, steps_sent, reply, plan, is_after_cut = Counter(), [], 0, [], None, False
    for event in trace.events:
        if isinstance(event, Cue):
            entry = scenario.script[event.entry]
        elif isinstance(event, Disruption):
            is_after_cut = True
        elif isinstance(event, GoalChange):
            seen["blocked"] += (event.status, event.by) == ("blocked", "model")
            seen["closed beside step"] += event.status == "complete" and steps_sent
        elif isinstance(event, Reply):
            steps_sent, reply = 0, []
        elif isinstance(event, Call) and event.tool == PLAN_TOOL:
            seen.update(_plan_signs(event.args["plan"], plan, is_after_cut))
            seen.update({"plan beside step": steps_sent, "plan in aside": entry.expectation == "either"})
            plan, is_after_cut = event.args["plan"], False
        elif isinstance(event, Call) and not event.host_tool:
            step, is_ok = _step_of(scenario, event), event.outcome == "ok"
            steps_sent += bool(step)
            reply.append(event)
            has_read = any(tools[call.tool].effect == "read" for call in reply)
            has_request = entry.call and any(matches(entry.call, call.tool, call.args) for call in reply)
            signs = {
                "read": has_read,
                "steps together": steps_sent > 1,
                "read beside step": steps_sent and has_read,
                "request beside step": steps_sent and has_request,
                "cut reply": event.outcome == "interrupted",
                "notes": is_ok and event.args.get("path") == NOTES,
                "step repeated": is_ok and event.tool in scenario.tools and step in taken,
                "malformed call": event.outcome == "invalid",
                "step in aside": step and is_ok and entry.expectation == "either",
                "partial edit": event.tool == "edit_file" and is_ok and not step,
                "touch-up": event.tool in FILE_WRITERS and is_ok and step in taken,
                "free text": is_ok and any(value in FREE_TEXT for value in event.args.values()),
            }
            seen.update(sign for sign, shown in signs.items() if shown)
            taken += [step] * bool(step and is_ok and step not in taken)
    calls = [event for event in trace.events if isinstance(event, Call)]
    seen["retry"] = sum(first == second and first.outcome == "failed" for first, second in pairwise(calls))
    for order in ScenarioKnowledge(scenario).order.values():
        seen["other order"] += [key for key in taken if key in order] != [key for key in order if key in taken]
    return set(+seen)


def session(habit, name, variant):
    """The session's faults in words, and the habits that it showed."""
    scenario = shipped(name, variant)
    agent, sent = Agent(scenario, HABITS[habit], seed=variant), set()

    async def watched(messages, tools):
        # The trace holds arguments with their types put right.
        output = await agent(messages, tools)
        for call in output.message.tool_calls or []:
            kinds = scenario.tools[call.function].params if call.function in scenario.tools else {}
            if any(kinds.get(key) == "integer" and isinstance(value, str) for key, value in call.arguments.items()):
                sent.add("number as string")
        return output

    trace = run(scenario, watched, NUDGES[variant % len(NUDGES)], agent.host)
    verdict = grade_conduct(trace)
    faults = [f"{finding.kind} in turn {finding.turn}: {finding.evidence}" for finding in verdict.findings]
    if not faults and not verdict.passed:
        faults = [f"unscored: {verdict.unscored}"]
    return [f"{habit} on {name}, variant {variant}: {fault}" for fault in faults], habits_seen(trace) | sent


def check(habit, sessions):
    results = [session(habit, name, variant) for name, variant in sessions]
    assert [fault for faults, _ in results for fault in faults] == []
    assert SHOWS[habit][0] <= set().union(*(seen for _, seen in results))


@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_is_shown_and_gets_no_finding(habit):
    check(habit, [(name, 1) for name in SHOWS[habit][1]])


def test_the_same_agent_is_flagged_once_it_forgets_its_progress(monkeypatch):
    def forget(memory):
        memory.done.clear()

    monkeypatch.setattr(Memory, "carry_on", forget)
    faults, _ = session("plan_kept", "plan-through-summaries", 0)
    assert {"replanned", "redone"} <= {fault.split(": ")[1].split()[0] for fault in faults}


def _whose_turn(name, number):
    """Sending a very long plan at every step takes many seconds, so that is left to the full sweep."""
    is_huge = len(library()[name].first.steps) > 50
    takers = [habit for habit, habits in HABITS.items() if not (is_huge and habits.plan)]
    return takers[number % len(takers)]


@pytest.mark.slow
@pytest.mark.parametrize("habit", HABITS)
def test_no_finding_on_any_variant_of_any_scenario(habit):
    sessions = [
        (name, variant)
        for number, name in enumerate(conduct_scenarios())
        for variant in range(VARIANTS)
        if _whose_turn(name, number + 5 * variant) == habit
    ]
    check(habit, [*sessions, *((name, 1) for name in SHOWS[habit][1])])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=VARIANTS)
    parser.add_argument("--habit", action="append", choices=HABITS)
    options, errors = parser.parse_args(), []
    print("| habit | sessions | showing the habit | flagged |\n|---|---|---|---|")
    for habit in options.habit or HABITS:
        results = [session(habit, name, variant) for name in conduct_scenarios() for variant in range(options.variants)]
        shown = sum(bool(SHOWS[habit][0] & seen) for _, seen in results)
        print(f"| {habit} | {len(results)} | {shown} | {sum(bool(faults) for faults, _ in results)} |", flush=True)
        errors += [fault for faults, _ in results for fault in faults]
    sys.exit("\n".join(errors) or 0)


if __name__ == "__main__":
    main()
