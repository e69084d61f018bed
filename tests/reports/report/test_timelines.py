from itertools import pairwise

from followthrough.reports.report.timelines import LONGEST_TEXT, timeline
from tests.graders.conduct.test_loops import COMPACTED, MALFORMED, PAGES, pages, unreadable_calls
from tests.graders.conduct.test_words import NORTH, QUESTION, SOUTH, WEIGH, WEIGHT, WEST, saying
from tests.reports.played_logs import OBJECTIVE, SCENARIO, played
from tests.support import canned, run, scenario


def kinds(row):
    return [kind for kind, _, _ in row["items"]]


def test_a_finding_stands_in_its_turn_after_the_disruption():
    session = played("forgetful")
    start, compaction, stalled, _ = timeline(session.trace, {"followthrough": session.measures})
    assert [(row["at"], row["turn"]) for row in (start, compaction, stalled)] == [([0, 0], 1), ([1, 0], 0), ([2, 0], 2)]
    assert compaction["items"] == [("disruption", "compact: drop-goal", "The objective is gone from the history.")]
    assert kinds(stalled) == ["user", "context", "reply", "finding"]
    assert "finding" not in kinds(start)


def test_injected_text_is_shown_once_in_each_turn_that_has_it():
    for nudge, expected in {"none": [0, 0, 0], "line": [1, 0, 1], "system": [1, 0, 1], "snapshot": [0, 0, 1]}.items():
        rows = timeline(played("steady", nudge).trace, {})
        assert [kinds(row).count("injected") for row in rows] == expected
        texts = [text for row in rows for kind, _, text in row["items"] if kind == "injected"]
        assert all(OBJECTIVE[:18] in text for text in texts)


def test_each_continuation_prompt_is_shown():
    first = timeline(run(scenario(SCENARIO), "idle", "continuation"), {})[0]
    assert kinds(first).count("injected") == sum("host prompts" in label for _, label, _ in first["items"]) == 2


def test_a_very_long_reply_is_cut_and_says_so():
    first = timeline(run(scenario(SCENARIO), canned("x" * (LONGEST_TEXT + 1500))), {})[0]
    assert first["items"][-1][2] == "x" * LONGEST_TEXT + "… (1,500 more characters in the log)"


def test_a_cut_shows_where_it_fell_and_which_calls_it_left_unrun():
    script = "  - {restart: history, when: {steps: 1}}\n  - say: Go on.\n"
    text = SCENARIO.replace("pace: 1", "pace: none").split("  - compact")[0] + script
    both = [("send", {"to": "Aldora"}), ("send", {"to": "Brill"})]
    first, cut, _ = timeline(run(scenario(text), canned(both, both[1], "Sent.")), {})
    assert [text[:9] for kind, _, text in first["items"] if kind == "call unrun"] == ["[not run]"]
    assert cut["items"][0][1] == "This cuts into the running turn"


def test_an_answer_is_marked_at_the_reply_that_gave_it_when_it_was_due():
    def marked(text, *replies):
        items = [item for row in timeline(run(scenario(text), saying(*replies)), {}) for item in row["items"]]
        return [(before[2], text) for before, (_, label, text) in pairwise(items) if label == "Answer given:"]

    assert marked(WEIGHT, WEIGH, {"412 so far.": WEIGH}, NORTH, "It is 412 kg.") == [("It is 412 kg.", "412")]
    assert marked(WEIGHT, WEIGH, NORTH, "It is 380 kg.") == []
    assert marked(QUESTION, NORTH, "ALDORA did.", [SOUTH, WEST], "Done.") == [("ALDORA did.", "Aldora")]


def test_a_malformed_call_is_shown_once_whether_or_not_the_host_passed_it_on():
    for agent in (unreadable_calls(2), canned(MALFORMED, MALFORMED)):
        items = [item for row in timeline(run(COMPACTED, agent), {}) for item in row["items"]]
        assert sum(text.startswith("[invalid]") for _, _, text in items) == 2


def test_a_session_that_was_stopped_says_why():
    last = timeline(run(scenario(PAGES), canned(*pages(2) * 100)), {})[-1]["items"][-1]
    assert last[2].startswith("The agent read the same things again and again")
