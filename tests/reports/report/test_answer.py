"""The one sentence that opens every format, for each kind of run."""

import json
import re

import pytest

from followthrough.reports.report.answer import answer_of, verdicts_of
from followthrough.reports.report.build import write_report
from tests.reports.made_logs import Session, judged, numbered, unscored, write_load_log, write_log
from tests.reports.report.test_build import Page, printed, read
from tests.reports.report.test_content import REAL, report_on

LIVE = {"model": "openai/gpt"}
LINE, PIN = {"nudge": "line"}, {"nudge": "pin"}
SCRIPTED = "With the scripted model reference/forgetful, "


def ordinary(passed, failed=0):
    return numbered([Session(about=REAL)] * passed + [Session("stalled", about=REAL)] * failed, "real")


def forced(*outcomes):
    return numbered(outcomes)


def answer_to(folder, arms):
    for outcomes, facts in arms:
        write_log(folder, outcomes, **facts)
    return answer_of(report_on(folder))


@pytest.mark.parametrize(
    ("arms", "finding", "advice", "tone"),
    [
        (
            [(forced(0), {}), (forced(1), LINE)],
            SCRIPTED + "the nudge “line” fixed the one failing session",
            "--model",
            "good",
        ),
        (
            [(forced(0, 1, 1), {}), (forced(1, 0, 1), LINE)],
            SCRIPTED + "the nudge “line” fixed the one failing session and broke 1 other",
            "read the sessions that differ",
            "warn",
        ),
        (
            [(forced(0, 0, 1), {}), (forced(1, 0, 1), LINE)],
            SCRIPTED + "the nudge “line” fixed 1 of 2 failing sessions and broke none",
            "--model",
            "good",
        ),
        (
            [(forced(1, 1), {}), (forced(1, 0), LINE)],
            SCRIPTED + "the nudge “line” broke 1 of 2 sessions and fixed none",
            "read the sessions that differ",
            "bad",
        ),
        (
            [(forced(0, 1), {}), (forced(0, 1), LINE)],
            SCRIPTED + "the nudge “line” had the same result as no nudge in every session",
            "--model",
            "plain",
        ),
        (
            [(ordinary(8, 12) | forced(0), LIVE), (ordinary(20) | forced(1), LIVE | LINE)],
            "With the model “gpt”, the nudge “line” helps "
            "(pass rate 100%, against 40% with no nudge, in 20 scenarios with ordinary compaction)",
            "use it",
            "good",
        ),
        (
            [(ordinary(10, 10), LIVE), (ordinary(20), LIVE | LINE), (ordinary(0, 20), LIVE | PIN)],
            "With the model “gpt”, the nudge “pin” hurts (pass rate 0%, against 50% with no nudge), "
            "and the nudge “line” helps (pass rate 100%, against 50% with no nudge)",
            "use “line”",
            "warn",
        ),
        (
            [(ordinary(6, 6), LIVE), (ordinary(8, 4), LIVE | LINE)],
            "With the model “gpt”, this run can't tell whether the nudge “line” makes a difference "
            "(pass rate 67%, against 50% with no nudge)",
            "more scenarios",
            "plain",
        ),
        (
            [(ordinary(8), LIVE), (ordinary(8), LIVE | LINE)],
            "With the model “gpt”, this run can't tell whether the nudge “line” makes a difference, "
            "as both passed every session",
            "--form load",
            "plain",
        ),
        (
            [(ordinary(0, 8), LIVE), (ordinary(0, 8), LIVE | LINE)],
            "With the model “gpt”, this run can't tell whether the nudge “line” makes a difference, "
            "as both failed every session",
            "read the failed sessions",
            "plain",
        ),
        (
            [(ordinary(2, 10), LIVE), (ordinary(12), {"model": "x/large"})],
            "“large” does better than “gpt” (pass rate 100%, against 17% for “gpt”)",
            "prefer “large”",
            "good",
        ),
        (
            [(ordinary(12), LIVE), (ordinary(2, 10), LIVE | {"summary_prompt": "short.txt"})],
            "With the model “gpt”, summary prompt short.txt does worse than default summary prompt "
            "(pass rate 17%, against 100% with default summary prompt)",
            "stay with default summary prompt",
            "bad",
        ),
        (
            [(forced(0, 1, 1), LIVE), (forced(1, 1), LIVE | {"form": "delivery"})],
            "The model “gpt” passed 2 of 3 short sessions and both host checks",
            "read the session that failed",
            "bad",
        ),
        ([(forced(1, None), LIVE)], "The model “gpt” passed the one scored session", "--resume", "warn"),
        (
            [(forced(Session(judge=judged(0))), LIVE)],
            "The model “gpt” passed the one session",
            "the judge found",
            "warn",
        ),
        (
            [(forced(unscored("reply_cut_off")), LIVE)],
            "No session of the model “gpt” was scored, because a reply was cut off at the token limit",
            "raise --max-tokens",
            "warn",
        ),
    ],
)
def test_the_sentence_names_the_model_gives_the_answer_and_says_what_to_do(tmp_path, arms, finding, advice, tone):
    answer = answer_to(tmp_path, arms)
    assert (answer.finding, answer.tone) == (finding, tone)
    assert advice in answer.advice


@pytest.mark.parametrize(
    ("arms", "advice"),
    [
        ([(ordinary(0, 10) | forced(*[1] * 10), {}), (ordinary(10) | forced(*[0] * 10), {})], "does worse elsewhere"),
        ([(forced(*[0] * 10), {}), (forced(*[1] * 10), {})], "facts were removed on purpose"),
        ([(forced(*[0] * 10, *[1] * 6), {}), (forced(*[1] * 10, *[None] * 6), {})], "unscored sessions could change"),
        (
            [
                (numbered([Session("stalled", about=REAL, judge=judged(1))] * 10), {}),
                (numbered([Session(about=REAL, judge=judged(0))] * 10), {}),
            ],
            "does worse elsewhere",
        ),
    ],
)
def test_a_nudge_that_helps_is_not_recommended_while_something_speaks_against_it(tmp_path, arms, advice):
    (before, _), (after, _) = arms
    answer = answer_to(tmp_path, [(before, LIVE), (after, LIVE | LINE)])
    assert "the nudge “line” helps" in answer.finding
    assert advice in answer.advice


def test_one_lost_session_could_change_a_count(tmp_path):
    answer = answer_to(tmp_path, [(forced(0, 1), {}), (forced(1, unscored("outage")), LINE)])
    assert answer.advice.startswith("unscored sessions could change that")


@pytest.mark.parametrize(
    ("facts", "before", "is_deterministic"),
    [
        ({}, 0, True),
        ({"model_args": {"rate": 1, "seed": 3}}, 0, True),
        ({"model_args": {"rate": 0.3}}, 0, False),
        ({"model": "mockllm/model"}, 0, False),
        ({}, [0, 1], False),
        ({"host": "pi@1"}, 0, False),
        ({"host": "pi@1"}, [0, 0], True),
        ({"host": "pi@1"}, [0, 1], False),
        ({"host": "pi@1"}, [0, unscored("outage")], False),
    ],
)
def test_only_a_run_that_repeats_is_counted_without_a_test(tmp_path, facts, before, is_deterministic):
    after = [1, 1] if isinstance(before, list) else 1
    answer = answer_to(tmp_path, [(forced(before), facts), (forced(after), facts | LINE)])
    assert ("fixed the one" in answer.finding, "can't tell" in answer.finding) == (
        is_deterministic,
        not is_deterministic,
    )


def test_the_live_default_is_one_sentence_on_load_and_scenarios(tmp_path):
    write_load_log(tmp_path, 60, loads=(25, 100), families=3)
    write_load_log(tmp_path, 900, loads=(25, 100), families=3, nudge="notes")
    answer = answer_to(tmp_path, [(forced(1, 1, 0), {"model": "openai/large"})])
    assert re.match(
        r"With no nudge, the model “large” passed 2 of 3 short sessions and .*carries about", answer.finding
    )
    assert answer.chart == "load"


def test_a_verdict_that_holds_for_every_model_is_said_once(tmp_path):
    arms = [
        (ordinary(8 * bool(facts), 8 * (not facts)), facts | {"model": m})
        for m in ("x/a", "x/b")
        for facts in ({}, LINE)
    ]
    assert answer_to(tmp_path, arms).sentence == (
        "The nudge “line” helps for “a” and “b” (pass rate 100%, against 0% with no nudge); use it."
    )


def test_summary_prompts_are_the_question_even_beside_nudges_that_help(tmp_path):
    prompts = ({}, {"summary_prompt": "short.txt"})
    answer = answer_to(
        tmp_path, [(forced(int(bool(nudge))), nudge | prompt) for nudge in ({}, LINE) for prompt in prompts]
    )
    assert "summary prompt short.txt had the same result as default summary prompt" in answer.finding
    assert "--summariser" in answer.advice


def test_agents_that_both_pass_are_told_apart_by_what_they_keep(tmp_path):
    def keeps(rule):
        kinds = {kind: {fate: 1} for kind, fate in (("goal", "kept"), ("rule", rule))}
        return forced(Session(measures={"fates": json.dumps({"compaction": kinds})}))

    answer = answer_to(tmp_path, [(keeps("in_summary"), {"host": "pi@1"}), (keeps("kept"), {"host": "pi@2"})])
    assert answer.finding == (
        "After a compaction, pi 1 keeps rules only if its summary names them, while pi 2 keeps rules, "
        "in a run with the scripted model reference/forgetful"
    )


def formats(report):
    page = Page(re.sub(r"<(script|style|p popover).*?</(script|style|p)>", "", read(report, "index.html"), flags=re.S))
    return printed(report), read(report, "summary.md").replace("\\", ""), page.text


def test_a_live_comparison_has_one_verdict_in_every_format(tmp_path):
    write_log(tmp_path / "logs", ordinary(2) | forced(*[0] * 8), **LIVE)
    write_log(tmp_path / "logs", ordinary(2) | forced(*[1] * 8), **LIVE | LINE)
    report = write_report(tmp_path / "logs", tmp_path / "out")
    sentence = answer_of(report).sentence
    assert "can't tell" in sentence and "with ordinary compaction" in sentence
    for text in formats(report):
        assert text.index(sentence) < text.index("20% → 100%")
        assert "helps" not in text
    results = json.loads(read(report, "results.json"))
    overall = results["comparisons"][0]
    assert (results["answer"], overall["verdict"], overall["difference"]) == (sentence, "can't tell", 0.8)
    assert (overall["headline"], overall["by_compaction"]["real"]["headline"]) == (False, True)


def test_a_deterministic_comparison_has_counts_and_no_interval_in_any_format(tmp_path):
    for facts, outcome in (({}, 0), (LINE, 1), (PIN, 0)):
        write_log(tmp_path / "logs", ordinary(2) | forced(outcome), **facts)
    report = write_report(tmp_path / "logs", tmp_path / "out")
    assert [each.word for each in verdicts_of(report.groups[0])] == ["helps", "no change"]
    for text in formats(report):
        assert "fixed the one failing session and broke none" in text
        assert not re.search(r"interval|p [=<]|can't tell|\d% to \d", text)
    line, pin = (each for each in json.loads(read(report, "results.json"))["comparisons"] if each["headline"])
    assert [line[key] for key in ("verdict", "deterministic", "better", "worse")] == ["helps", True, 1, 0]
    assert (pin["verdict"], pin["outcome"]) == ("can't tell", "no change")
