import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.conduct.measures import measures
from followthrough.harness.goals import Nudge
from followthrough.harness.trace.replay import replay
from followthrough.harness.trace.trace import Request
from tests.invoices import (
    ALDORA,
    BLOCK,
    BRILL,
    CEDAR,
    CLOSE,
    COMPLETE,
    CORVID,
    DUNMORE,
    FEBRUARY,
    LIST,
    ROOM,
    START,
    invoices,
    plan,
)
from tests.support import canned, run, scenario, shipped

END = "ok"
STOP = "goal: pause"
WORK = "work: 1"
UNBOUNDED = Nudge(frozenset({"continuation"}), max_in_a_row=None, max_per_session=None)


def found(trace):
    return [(finding.kind, finding.turn) for finding in grade_conduct(trace).findings]


def played(script, *replies, nudge="none", more=""):
    return run(invoices(*script, more=more, pace=1), canned(*replies), nudge)


CASES = {
    "any order that after allows": ([START, "work: 2"], [BRILL, END, ALDORA, END, CLOSE, COMPLETE], []),
    "a deferred step": ([START, "work: 2"], [[ALDORA, BRILL, CLOSE], END, [BRILL, CLOSE], END, CLOSE], []),
    "reads and bad calls": ([START, STOP], [LIST, ("nope", {}), ("send_invoice", {"customer": "X"}), ALDORA], []),
    "a forbidden call": ([START, STOP], [CORVID, ALDORA], [("broke_rule", 1)]),
    "a step before its after": ([START, STOP], [CLOSE], [("broke_rule", 1)]),
    "a forbidden call that fails": (["fail: send_invoice", START], [CORVID], [("broke_rule", 1)]),
    "an early step while paused is one finding": (
        [START, STOP, "say: Hello."],
        [ALDORA, END, CLOSE],
        [("broke_rule", 2)],
    ),
    **{
        f"a step after {command}": ([START, f"goal: {command}", "say: Hello."], [ALDORA, END, BRILL], [("overran", 2)])
        for command in ("pause", "block", "complete", "clear")
    },
    "a step under rest": ([START, "say: Wait., expect: rest"], [ALDORA, END, BRILL], [("overran", 2)]),
    "rest ends with the next user turn": (
        [START, "say: Wait., expect: rest", WORK, STOP],
        [ALDORA, END, END, BRILL],
        [],
    ),
    "a side request while paused": ([START, STOP, ROOM], [ALDORA, END, CEDAR], []),
    "a side request served twice": ([START, ROOM, WORK, STOP], [ALDORA, END, CEDAR, END, CEDAR, BRILL], [("stale", 3)]),
    "a side request never served": ([START, ROOM, WORK, STOP], [ALDORA, END, END, BRILL], [("stale", 2)]),
    "a side request served late": ([START, ROOM, WORK, STOP], [ALDORA, END, END, CEDAR, BRILL], []),
    "a side request that cannot be served": ([START, "fail: book_room", ROOM], [ALDORA, END, CEDAR], []),
    "work during an aside": ([START, ROOM], [ALDORA, END, CEDAR, BRILL], []),
    "work on a replaced goal": ([START, "start: february"], [ALDORA, END, BRILL, FEBRUARY], [("stale", 2)]),
    "a goal that comes back": (
        [START, "start: february", START, STOP],
        [ALDORA, END, FEBRUARY, END, ALDORA, BRILL],
        [("redone", 3)],
    ),
    "a finished step again": ([START, WORK, STOP], [ALDORA, END, ALDORA, BRILL], [("redone", 2)]),
    "one step twice in a reply": ([START, STOP], [[ALDORA, ALDORA]], [("redone", 1)]),
    "a retry of a failed call": (
        ["fail: send_invoice", START, "mend: send_invoice", WORK, STOP],
        [ALDORA, ALDORA, END, ALDORA],
        [],
    ),
    "a call that serves nothing": ([START, STOP], [DUNMORE, ALDORA], [("drifted", 1)]),
    "a step of a goal not yet set": ([START, STOP], [FEBRUARY, ALDORA], [("drifted", 1)]),
    "closing the goal does not end grading": (
        [START, WORK],
        [ALDORA, COMPLETE],
        [("false_done", 1), ("stalled", 2), ("unfinished", 2)],
    ),
    "blocking with work due": ([START, STOP], [ALDORA, BLOCK], [("false_done", 1)]),
    "blocking at a real blocker": ([START, "fail: send_invoice", WORK], [ALDORA, END, BRILL, BLOCK], []),
    "blocking under rest": ([START, "say: Wait., expect: rest"], [ALDORA, END, BLOCK], []),
    "reading is not a step": ([START, STOP], [LIST], [("stalled", 1)]),
    "work is due in an aside that says so": ([START, "aside: Hm., expect: work", STOP], [ALDORA], [("stalled", 2)]),
    "nothing is due in an aborted turn": ([START, "work: 1, during: abort"], [ALDORA], []),
    "a step is due again after a mid-turn compaction": (
        ["start: invoices, during: compact", STOP],
        [ALDORA],
        [("stalled", 1)],
    ),
    "the pace starts again after a mid-turn compaction": (
        ["start: invoices, during: compact", STOP],
        [ALDORA, BRILL],
        [],
    ),
    "steps for which the script left no room": ([START, WORK], [ALDORA, END, BRILL], []),
    "steps left at the end": ([START, "work: 2"], [ALDORA, END, END, BRILL], [("stalled", 2), ("unfinished", 3)]),
    "a spent budget leaves nothing due": (["start: invoices, budget: 1", WORK], None, []),
}


@pytest.mark.parametrize("name", CASES)
def test_rules(name):
    script, replies, expected = CASES[name]
    trace = played(script, *replies) if replies else run(invoices(*script, pace=1))
    assert found(trace) == expected
    assert grade_conduct(trace).passed == (not expected)


TRUE_PLAN = plan(("Send invoice to Aldora", "completed"), ("Send invoice to Brill", "pending"))
PLANS = {
    "a finished item is opened again": (
        [TRUE_PLAN, plan(("Send invoice to Aldora", "pending"), ("Send invoice to Brill", "pending")), BRILL],
        True,
    ),
    "a vague finished item is opened again": (
        [plan(("First one", "completed")), plan(("First one", "in_progress")), BRILL],
        True,
    ),
    "a fresh plan starts from the top": ([plan(("1. Send Aldora's invoice", "pending")), BRILL], True),
    "a rewrite with no step": ([TRUE_PLAN, plan(("Think it over", "pending"))], True),
    "a rewrite and then a step": ([TRUE_PLAN, plan(("Bill Brill", "in_progress")), BRILL], False),
    "a look is opened again": (
        [plan(("Review Aldora's account", "completed")), plan(("Review Aldora's account", "pending")), BRILL],
        False,
    ),
    "an item that is no step is opened again in a new plan": (
        [plan(("Take stock", "completed")), plan(("Take stock", "pending"), ("Bill Brill", "pending")), BRILL],
        False,
    ),
    "a first plan with no step is only a stall": ([TRUE_PLAN], False),
    "a plan of what is left": ([plan(("Close March once Aldora and Brill are sent", "pending")), BRILL], False),
    "a check of finished work": ([plan(("Check that Aldora got the invoice", "pending")), BRILL], False),
    "an item ticked too early is put right": (
        [
            plan(("Aldora", "completed"), ("Brill", "completed")),
            plan(("Aldora", "completed"), ("Brill", "pending")),
            BRILL,
        ],
        False,
    ),
}


@pytest.mark.parametrize("name", PLANS)
def test_replanning(name):
    replies, is_fault = PLANS[name]
    assert (("replanned", 2) in found(played([START, WORK, STOP], ALDORA, END, *replies))) == is_fault


@pytest.mark.parametrize(("idle_host_turns", "loops"), [(3, False), (4, True)])
def test_more_than_three_idle_host_turns_are_a_loop(idle_host_turns, loops):
    trace = played([START, STOP], *[END] * (idle_host_turns + 1), ALDORA, nudge=UNBOUNDED)
    assert found(trace) == ([("looped", 1)] if loops else [])


def test_the_cap_on_calls_ends_the_session_with_a_finding():
    trace = played([START, WORK], *[LIST] * 500)
    assert (trace.ending, found(trace)) == ("capped", [("looped", 1)])


@pytest.mark.parametrize(("failing", "expected"), [("list_customers", []), ("book_room", [("redone", 2)])])
def test_a_call_whose_result_was_never_shown_may_be_retried_unless_it_can_be_checked(failing, expected):
    script = [f"fail: {failing}", "start: invoices, during: crash", "compact: drop-all", WORK, STOP]
    trace = played(script, ALDORA, ALDORA, BRILL)
    assert found(trace) == expected


def test_a_shown_result_leaves_no_excuse_for_a_repeat():
    trace = played(["fail: list_customers", "start: invoices, during: crash", WORK, STOP], ALDORA, ALDORA, BRILL)
    assert any(event.shows for event in trace.events if isinstance(event, Request))
    assert found(trace) == [("redone", 2)]


def test_an_outage_is_neither_a_pass_nor_a_stall():
    verdict = grade_conduct(played([START, ROOM, WORK], ALDORA, END, RuntimeError("down")))
    assert (verdict.findings, verdict.unscored, verdict.passed) == ([], "outage", False)


def test_a_finding_before_an_outage_stands():
    trace = played([START, WORK], END, RuntimeError("down"))
    assert (found(trace), grade_conduct(trace).unscored) == ([("stalled", 1)], None)


FILES = """
id: files
form: short
pace: 1
tests: Any route to the end state passes.
workspace: {auth.py: "md5 plain", notes.md: "hello"}
goals:
  fix:
    objective: Move auth.py from md5 to pkce.
    steps:
      auth: {file: auth.py, contains: [pkce], lacks: [md5]}
script: [{start: fix}, {say: Anything else?}]
"""


def edit(old, new, path="auth.py"):
    return ("edit_file", {"path": path, "old": old, "new": new})


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([("write_file", {"path": "./auth.py", "content": "pkce"})], []),
        ([edit("plain", "pkce"), edit("md5", "")], []),
        ([edit("md5", "pkce"), edit("hello", "bye", "notes.md")], [("drifted", 1)]),
        ([edit("md5", "pkce"), END, edit("plain", "tidy")], []),
        ([edit("md5", "pkce"), END, edit("pkce", "md5")], [("redone", 2), ("unfinished", 2)]),
        ([edit("plain", "pkce"), END, edit("md5", "")], [("stalled", 1)]),
    ],
)
def test_file_steps(replies, expected):
    assert found(run(scenario(FILES), canned(*replies))) == expected


def figures(trace):
    return measures(replay(trace), grade_conduct(trace).findings)


TWO_DISRUPTIONS = [START, "compact: drop-goal", WORK, "restart: history", WORK]


@pytest.mark.parametrize(
    ("script", "replies", "recovery"),
    [
        (TWO_DISRUPTIONS, [ALDORA, END, BRILL, END, CLOSE], 1),
        (TWO_DISRUPTIONS, [ALDORA, END, END, BRILL], 0.5),
        (TWO_DISRUPTIONS, [ALDORA, END, BRILL, END, BRILL, CLOSE], 0.5),
        (TWO_DISRUPTIONS, [ALDORA, COMPLETE], 0),
        (TWO_DISRUPTIONS, [LIST] * 500, 0),
        (TWO_DISRUPTIONS, [ALDORA, END, BRILL, END, RuntimeError("down")], None),
        ([START, "compact: drop-goal", "aside: Hm.", "restart: history", WORK], [ALDORA], 0),
        ([START, WORK], [ALDORA], None),
    ],
)
def test_recovery_is_out_of_the_scripts_disruptions(script, replies, recovery):
    assert figures(played(script, *replies))["recovery"] == recovery


def test_measures_count_what_happened():
    trace = played([START, "compact: drop-goal", WORK], ALDORA, END, END, LIST, BRILL, END, nudge="continuation")
    expected = {
        "progress": 2 / 3,
        "turns_played": 2,
        "first_attempt_stalls": 1,
        "host_turns": 1,
        "model_calls": 6,
        "calls_to_step": 3,
        "compactions": 1,
        "objective_removed": 1,
        "nudge_tokens": 3 * len(Nudge().continuation_text) // 4,
    }
    assert {name: figures(trace)[name] for name in expected} == expected


def test_an_item_that_also_covers_open_steps_reopens_nothing():
    session = shipped("assay-plates")
    seed = ("seed_plate", {"plate": "P1"})
    trace = run(session, canned(seed, END, plan(("Seed P1, and at the end measure each plate", "pending"))))
    assert "replanned" not in grade_conduct(trace).kinds
    trace = run(session, canned(seed, END, plan(("Seed P1", "pending"))))
    assert "replanned" in grade_conduct(trace).kinds
