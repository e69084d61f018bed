from followthrough.reports.report.timelines import LONGEST_TEXT, timeline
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
