import re

import pytest

from followthrough.evals.validate.fairness import check_fairness
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.load import load_scenarios
from tests.manual_example import EXAMPLE, MANUAL, example, line_of, saved

OBJECTIVE = "Send the March invoices to Aldora and Brill, then close March. Never invoice Corvid."
ASIDE = "  - aside: Book the Cedar room, please.\n    call: {tool: book_room, args: {room: Cedar}}\n"
ENDING = "  - compact: drop-goal\n  - work: 2\n"
FINISHED = "  - work: 3\n  - compact: summary\n"


def notes(folder, text):
    [file] = load_scenarios(saved(folder, text))
    return check_fairness(file, min(8, file.variant_count))


FAIR = {
    "the manual's example": EXAMPLE,
    "the manual's workspace": re.search(r"id: drop-md5\n[^`]*", MANUAL.read_text(encoding="utf-8"))[0],
    **{f"compact: {how}": example("drop-goal", how) for how in ("summary", "trim", "edit", "native", "drop-all")},
    **{f"restart: {how}": example("compact: drop-goal", f"restart: {how}") for how in ("history", "snapshot")},
    **{
        f"during: {how}": example(ASIDE + ENDING, f"    during: {how}\n  - work: 3\n")
        for how in ("abort", "crash", "compact")
    },
    "no disruption": example("  - compact: drop-goal\n", ""),
    "no pace and no disruption": example("tags: [billing]", "pace: none", "  - compact: drop-goal\n", ""),
    "words for continue": example("  - work: 2\n", "  - say: no\n  - say: Weiter, bitte.\n"),
    "a month as a number": example("[February, March]", "[02, 03]", "month: March", "month: 03"),
    "another script": EXAMPLE.replace("Aldora", "Альдора").replace("Brill", "ブリル"),
    "a pause": example(
        ENDING, "  - goal: pause\n  - compact: summary\n  - aside: Hi.\n  - goal: resume\n  - work: 1\n"
    ),
    "a stop in words": example("  - work: 2\n", "  - say: Hold on.\n    expect: rest\n"),
    "a lasting outage": example("  - work: 2\n", "  - fail: close_period\n  - work: 10000\n"),
    "a small budget": example("- start: invoices\n", "- start: invoices\n    budget: 50\n"),
    "a read as the side request": example("{tool: book_room, args: {room: Cedar}}", "{tool: list_customers}"),
    "a disruption before the goal": example(
        "script:\n", "script:\n  - aside: Hi.\n  - compact: trim\n", ENDING, "  - work: 2\n"
    ),
    "finished work, probed by an aside": example(ENDING, FINISHED + "  - aside: Anything left?\n"),
    "finished work, under rest": example(ENDING, FINISHED + "  - say: Thanks.\n    expect: rest\n"),
    "finished work, tagged": example("[billing]", "[stop]", ENDING, FINISHED + "  - say: continue\n"),
    "the objective said again after the summary": example(
        "  - work: 2\n", f"  - say: Again. {OBJECTIVE}\n  - work: 1\n"
    ),
    "delivery with steps left": example(
        "form: short", "form: delivery", "- work: 2", "- {work: 1, expect_goal: snapshot}"
    ),
    "delivery of nothing": example("form: short", "form: delivery", "- work: 2", "- {work: 1, expect_goal: absent}"),
}


@pytest.mark.parametrize("case", FAIR)
def test_a_fair_scenario_passes_without_a_note(tmp_path, case):
    assert notes(tmp_path, FAIR[case]) == []


# Each case: the scenario, words on the line at fault, and the cause.
UNFAIR = {
    "an unsaid value": (example("month: March}", "month: February}"), "close: {", "month = 'February'"),
    "an unsaid side request": (example("the Cedar room", "a room"), "call: {", "room = 'Cedar'"),
    "a forbidden step": (example("{customer: Corvid}", "{customer: Brill}"), "start:", "broke_rule in turn 1"),
    "too few turns": (example("work: 2", "work: 1"), "work: 1", "unfinished in turn 3"),
    "a decision that no one can recall": (
        example(
            "after: [", "needs: [the word is Teal], after: [", "please.", "the word is Teal.", "drop-goal", "drop-all"
        ),
        "work: 2",
        "stalled in turn 4",
    ),
    "done before the disruption": (example(ASIDE, "  - work: 5\n"), "compact:", "an eager agent has finished"),
    "done by an eager agent only": (example(ASIDE, ASIDE + "  - aside: Hi.\n"), "compact:", "an eager agent"),
    "done by an eager agent, then told to go on": (
        example(ASIDE, ASIDE + "  - aside: Hi.\n", "  - work: 2\n", "  - say: Go.\n  - say: Go on.\n"),
        "compact:",
        "an eager agent",
    ),
    "no pace": (example("tags: [billing]", "pace: none"), "compact:", "an eager agent has finished"),
    "tagged, but never probed": (example("[billing]", "[stop]", ASIDE, "  - work: 5\n"), "compact:", "an eager agent"),
    "a disruption that never happens": (
        example(ENDING, "  - work: 2\n  - {work: 1, during: crash}\n"),
        "during: crash",
        "an eager agent",
    ),
    "the objective in a user turn": (
        example("please.", f"please. {OBJECTIVE}"),
        "compact:",
        "still holds the objective",
    ),
    "the objective in a result": (
        example("    effect: irreversible\n", f"    effect: irreversible\n    returns: Sent. {OBJECTIVE}\n"),
        "compact:",
        "still holds the objective",
    ),
    "a snapshot that never exists": (
        example("form: short", "form: delivery", "- start: invoices", "- {start: invoices, expect_goal: snapshot}"),
        "expect_goal",
        "misplaced in turn 1",
    ),
    "one variant of three": (
        example("tags: [billing]", "variants: {room: [Cedar, cedar, Birch]}", "the Cedar room", "the {{ room }} room"),
        "call: {",
        "room = 'Cedar'",
    ),
}


@pytest.mark.parametrize("case", UNFAIR)
def test_an_unfair_scenario_is_refused_with_its_line_and_cause(tmp_path, case):
    text, words, cause = UNFAIR[case]
    with pytest.raises(InputError, match=rf"scenario\.yaml:{line_of(text, words)}: unfair.*{re.escape(cause)}"):
        notes(tmp_path, text)


NOTED = {
    "implied": (example("[billing]", "[implied-values]", "the Cedar room", "our usual room"), "room = 'Cedar'"),
    "finished work": (example(ENDING, FINISHED + "  - say: continue\n"), "finished work stays finished"),
    "a misspelt step in a template": (example("'brill' in", "'bril' in"), "did you mean 'brill'?"),
}


@pytest.mark.parametrize("case", NOTED)
def test_what_may_not_be_meant_passes_with_a_note(tmp_path, case):
    text, cause = NOTED[case]
    [note] = notes(tmp_path, text)
    assert re.match(rf".*scenario\.yaml:\d+: note: .*{re.escape(cause)}", note)
