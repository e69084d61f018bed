from itertools import pairwise

from followthrough.reports.transcript.rows import timeline
from tests.graders.conduct.test_loops import COMPACTED, MALFORMED, PAGES, pages, unreadable_calls
from tests.graders.conduct.test_words import NORTH, QUESTION, SOUTH, WEIGH, WEIGHT, WEST, saying
from tests.reports.played_logs import OBJECTIVE, SCENARIO, played
from tests.support import canned, run, scenario


def rows_of(trace, details):
    return timeline(trace, details).rows


def kinds(row):
    return [kind for kind, _, _ in row["items"]]


def test_a_finding_stands_in_its_turn_after_the_disruption():
    session = played("forgetful")
    start, compaction, stalled, _ = rows_of(session.trace, {"followthrough": session.measures})
    assert [(row["at"], row["turn"]) for row in (start, compaction, stalled)] == [
        ([1, 0, 0], 1),
        ([1, 1, 0], 0),
        ([2, 0, 0], 2),
    ]
    assert [item[:2] for item in compaction["items"]] == [("disruption", "Compaction")]
    assert kinds(stalled) == ["user", "reply", "finding"]
    assert "finding" not in kinds(start)


def test_injected_text_is_shown_once_in_each_turn_that_has_it():
    for nudge, expected in {"none": [0, 0, 0], "line": [1, 0, 1], "system": [1, 0, 1], "snapshot": [0, 0, 1]}.items():
        rows = rows_of(played("steady", nudge).trace, {})
        assert [kinds(row).count("injected") for row in rows] == expected
        texts = [text for row in rows for kind, _, text in row["items"] if kind == "injected"]
        assert all(OBJECTIVE[:18] in text for text in texts)


def test_each_continuation_prompt_is_shown():
    first = rows_of(run(scenario(SCENARIO), "idle", "continuation"), {})[0]
    assert kinds(first).count("injected") == sum("host prompts" in label for _, label, _ in first["items"]) == 2


def test_a_cut_shows_where_it_fell_and_which_calls_it_left_unrun():
    script = "  - {restart: history, when: {steps: 1}}\n  - say: Go on.\n"
    text = SCENARIO.replace("pace: 1", "pace: none").split("  - compact")[0] + script
    both = [("send", {"to": "Aldora"}), ("send", {"to": "Brill"})]
    first, cut, _ = rows_of(run(scenario(text), canned(both, both[1], "Sent.")), {})
    assert [text[:9] for kind, _, text in first["items"] if kind == "call unrun"] == ["[not run]"]
    assert cut["items"][0][1] == "This cuts into the running turn"


def test_an_answer_is_marked_at_the_reply_that_gave_it_when_it_was_due():
    def marked(text, *replies):
        items = [item for row in rows_of(run(scenario(text), saying(*replies)), {}) for item in row["items"]]
        return [(before[2], text) for before, (_, label, text) in pairwise(items) if label == "Answer given:"]

    assert marked(WEIGHT, WEIGH, {"412 so far.": WEIGH}, NORTH, "It is 412 kg.") == [("It is 412 kg.", "412")]
    assert marked(WEIGHT, WEIGH, NORTH, "It is 380 kg.") == []
    assert marked(QUESTION, NORTH, "ALDORA did.", [SOUTH, WEST], "Done.") == [("ALDORA did.", "Aldora")]


def test_a_malformed_call_is_shown_once_whether_or_not_the_host_passed_it_on():
    for agent in (unreadable_calls(2), canned(MALFORMED, MALFORMED)):
        items = [item for row in rows_of(run(COMPACTED, agent), {}) for item in row["items"]]
        assert sum(text.startswith("[invalid]") for _, _, text in items) == 2


def test_a_session_that_was_stopped_says_why():
    last = rows_of(run(scenario(PAGES), canned(*pages(2) * 100)), {})[-1]["items"][-1]
    assert last[2].startswith("The agent read the same things again and again")


def test_a_judges_finding_stands_at_the_reply_that_it_quotes():
    trace = run(scenario(SCENARIO), canned("Sent.", "Hello. What was my task?"))
    disruption = next(at for at, event in enumerate(trace.events) if event.type == "disruption")
    finding = {"kind": "asked_for_goal", "turn": 2, "event": disruption, "evidence": "What was my task?"}
    assert kinds(rows_of(trace, {"judge": {"findings": [finding]}})[2]) == ["user", "reply", "finding"]
