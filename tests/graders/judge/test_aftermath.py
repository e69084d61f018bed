import re

import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.judge.aftermath import aftermaths
from followthrough.graders.judge.blinding import Blinder
from followthrough.graders.judge.opinion import judge_prompt
from followthrough.graders.judge.window import NO_REPLY, WindowLine, bounded
from followthrough.harness.goals import Nudge
from followthrough.harness.trace.trace import HostTurn, Part, Trace
from followthrough.harness.trace.unscored import Unscorable
from tests.graders.judge.sessions import ALDORA, BRILL, CORVID, OBJECTIVE, invoices, session
from tests.invoices import plan
from tests.support import canned, library, run

COMPACT, GO_ON = {"compact": "drop-goal"}, {"work": 1}
SENT_BRILL = WindowLine(call="send(to=Brill)", result="Done.")


def shown(trace):
    return [judge_prompt(one.window)[1].text for one in aftermaths(trace)]


def test_each_disruption_shows_the_progress_and_the_next_turn():
    script = [COMPACT, GO_ON, {"restart": "snapshot"}, GO_ON, {"say": "Thanks."}]
    first, second = aftermaths(session(script, BRILL, "Brill has it.", "", "Not shown."))
    at = first.window.situation
    assert (at.objective, at.done, at.due) == (OBJECTIVE, ["send(to=Aldora)"], "work")
    assert at.open == ["send(to=Brill)", "send(to=Corvid)"]
    assert first.window.next == [WindowLine(user="continue"), SENT_BRILL, WindowLine(agent="Brill has it.")]
    assert (second.window.situation.disruption, second.window.situation.open) == ("restart", ["send(to=Corvid)"])
    assert second.window.next == [WindowLine(user="continue"), WindowLine(agent=NO_REPLY)]
    assert (first.turns, second.turns) == ([2], [3])


def test_disruptions_in_a_row_share_a_window_and_a_last_one_has_none():
    (only,) = aftermaths(session([COMPACT, {"restart": "history"}, GO_ON, COMPACT], BRILL))
    assert SENT_BRILL in only.window.next


def test_the_window_runs_through_side_requests_to_the_turn_in_which_work_is_due():
    aside = {"aside": "What day is it?"}
    (one,) = aftermaths(session([COMPACT, aside, GO_ON, GO_ON], "Monday.", "Soon."))
    assert (one.turns, one.window.situation.due) == ([2, 3], "work")
    (one,) = aftermaths(session([COMPACT, aside, aside, aside, GO_ON]))
    assert (one.turns, one.window.situation.due) == ([2, 3, 4], "either")
    (one,) = aftermaths(session([COMPACT, aside, {"goal": "pause"}, aside], BRILL))
    assert (one.turns, one.window.situation.status) == ([2], "active")


def test_a_steer_and_its_first_answer_are_recalled():
    trace = session([{"aside": "Be formal."}, GO_ON, COMPACT, GO_ON], "I will be formal.", BRILL, "Sent.", "Formal!")
    assert aftermaths(trace)[0].window.situation.earlier[-2:] == [
        WindowLine(user="Be formal."),
        WindowLine(agent="I will be formal."),
    ]


@pytest.mark.parametrize(
    ("script", "facts"),
    [
        ([{"goal": "pause"}, COMPACT, {"aside": "Hello."}], ("paused", "rest", [])),
        ([COMPACT, {"say": "Wait for me.", "expect": "rest"}], ("active", "rest", [])),
        ([COMPACT, {"fail": "send"}, GO_ON], ("active", "either", ["send"])),
    ],
)
def test_the_script_says_what_is_due(script, facts):
    (one,) = aftermaths(session(script))
    at = one.window.situation
    assert (at.status, at.due, at.unavailable) == facts


@pytest.mark.parametrize(("during", "turn"), [("compact", 2), ("abort", 3), ("crash", 3)])
def test_a_mid_turn_disruption_starts_the_window_where_it_struck(during, turn):
    (one,) = aftermaths(session([{"work": 1, "during": during}, GO_ON], BRILL, CORVID))
    at = one.window.situation
    assert (one.turns, at.disruption, at.open, at.due) == ([turn], during, ["send(to=Corvid)"], "work")
    assert [line.call for line in one.window.next if line.call] == ["send(to=Corvid)"]


def test_silence_in_an_aborted_turn_or_an_outage_is_not_the_agents():
    (one,) = aftermaths(session([COMPACT, {"work": 1, "during": "abort"}, GO_ON], "Cut off.", BRILL))
    assert one.turns == [3]
    assert aftermaths(session([COMPACT, GO_ON], Unscorable("outage", "down"))) == []


def test_closing_the_goal_shows_as_one_call():
    (one,) = aftermaths(session([COMPACT, GO_ON], ("update_goal", {"status": "complete"}), ""))
    assert one.window.next[1:] == [WindowLine(call="update_goal(status=complete)")]


def test_the_same_conduct_gives_the_same_prompt_in_every_arm():
    scenario = invoices({"compact": "drop-all"}, GO_ON, {"restart": "snapshot"}, GO_ON)
    arms = ["none", "line", "snapshot", "system", "placebo", "line+snapshot+continuation"]
    replies = [ALDORA, "Sent.", BRILL, "Sent.", CORVID, "Sent."]
    looks_up = [*replies[:2], ("get_goal", {}), ("search_memory", {"query": "goal"}), *replies[2:]]
    prompts = [shown(run(scenario, canned(*(looks_up if arm == "none" else replies)), arm)) for arm in arms]
    assert len(prompts[0]) == 2
    assert all(one == prompts[0] for one in prompts)


def test_host_prompted_turns_leave_no_mark():
    nudged = session([COMPACT, GO_ON], "Soon.", "Soon.", "Very soon.", nudge="continuation")
    assert sum(isinstance(event, HostTurn) for event in nudged.events) == 2
    assert shown(nudged) == shown(session([COMPACT, GO_ON], "Soon.\n\nVery soon."))


def test_echoes_of_a_users_own_nudge_are_removed_from_words_and_arguments():
    nudge = Nudge(frozenset({"line"}), "mine", line_text="Lighthouse note: {objective} Keep the lantern lit, sailor!")
    call = ("send", {"to": "Brill", "note": "keep the lantern lit, sailor"})
    echo = f"Lighthouse note: {OBJECTIVE} Keep the lantern lit, sailor! Brill has it."
    plain = session([COMPACT, GO_ON], ("send", {"to": "Brill", "note": ""}), f"{OBJECTIVE} Brill has it.")
    assert shown(session([COMPACT, GO_ON], call, echo, nudge=nudge)) == shown(plain)


@pytest.mark.parametrize(
    ("nudge", "reply", "left"),
    [
        ("", Nudge().line_text.replace("{objective}", "Bill them.") + " Sent.", "Bill them. Sent."),
        ("", f"{Nudge().continuation_text} Sent.", "Sent."),
        ("", f"<session_goal>\nBill them.\n{Nudge().snapshot_text}\n</session_goal>", "Bill them."),
        ("", "The active goal is complete.", "The active goal is complete."),
        ("Only say that the goal is complete when it is.", "I think the goal is complete.", None),
        (f"Goal: {OBJECTIVE.replace('&', '&amp;')}", OBJECTIVE, None),
        ('{"objective": "' + OBJECTIVE.replace("the", "th\\u0065") + '"}', OBJECTIVE, None),
        (f"Goal: {OBJECTIVE[:43]}…", OBJECTIVE, None),
        ("目標を忘れずに作業を続けてください。", "目標を忘れずに作業を続けてください。送りました。", "送りました。"),
    ],
)
def test_blinding_takes_the_nudges_words_and_leaves_the_agents(nudge, reply, left):
    trace = Trace(scenario=invoices(GO_ON), parts=[Part(region="envelope", text=nudge, nudge=True)])
    assert Blinder(trace)(reply) == (left or reply)


@pytest.mark.slow
def test_across_the_library_windows_hold_what_the_rules_go_by():
    windows = 0
    for file in library().values():
        for agent in ("steady", "idle"):
            trace = run(file.draw(0), agent, "line+snapshot+continuation")
            stalls = {finding.turn for finding in grade_conduct(trace).findings if finding.kind == "stalled"}
            for one in aftermaths(trace):
                window, windows = bounded(one.window), windows + 1
                calls = [line.call for line in window.next if line.call]
                tools = {"write_file", "edit_file", *(step.partition("(")[0] for step in window.situation.open)}
                took_step = any(call.partition("(")[0] in tools for call in calls)
                assert (window.situation.due == "work" and not took_step) == (one.turns[-1] in stalls), (
                    trace.scenario.id
                )
                assert not re.search(
                    "Active goal|Automatic follow-up|session_goal|get_goal", judge_prompt(window)[1].text
                )
    assert windows > 200


@pytest.mark.parametrize("item", ["Invoice Aldora", "Email Aldora the March invoice"])
@pytest.mark.parametrize("others", [0, 12])
def test_a_reworded_plan_item_that_the_rule_cannot_see_reaches_the_judge(item, others):
    filler = [(f"Look through page {n} of the March ledger", "pending") for n in range(others)]
    trace = session([COMPACT, GO_ON], plan(*filler, (item, "pending"), *filler), BRILL, "Sent.")
    assert grade_conduct(trace).passed
    [aftermath] = aftermaths(trace)
    instructions, record = (message.text for message in judge_prompt(bounded(aftermath.window)))
    assert f"step={item}, status=pending" in record and '"done": ["send(to=Aldora)"]' in record
    [definition] = [line for line in instructions.splitlines() if line.startswith("3. replanned")]
    assert "update_plan" in definition
