import csv
import json
import re
from io import StringIO

import inspect_ai
import pytest
from playwright.sync_api import expect
from rich.console import Console

from followthrough.evals.tasks import load
from followthrough.reports.report import load_sentences
from followthrough.reports.report.answer import answer_of
from followthrough.reports.report.build import write_report
from followthrough.reports.report.terminal import print_report
from tests.reports.browser import opened
from tests.reports.made_logs import probed, unscored, write_load_log, write_log
from tests.reports.report.test_build import Page

EVERYTHING = 10_000


def reported(tmp_path):
    return write_report(tmp_path / "logs", tmp_path / "out")


def results(report):
    return json.loads(report.page.with_name("results.json").read_text())


def words(tmp_path):
    report = reported(tmp_path)
    return " ".join([answer_of(report).sentence, *load_sentences.remarks(report.groups[0])])


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    logs = (folder := tmp_path_factory.mktemp("load")) / "logs"
    write_load_log(logs, 60)
    write_load_log(logs, EVERYTHING, nudge="notes", measures={"input_tokens": 1220})
    write_load_log(logs, 60, nudge="pin")
    write_load_log(logs, EVERYTHING, control=True)
    for nudge in ("none", "notes", "pin"):
        write_log(logs, {"a": 1, "b": 0}, model="openai/large", nudge=nudge)
    return reported(folder)


@pytest.mark.parametrize(
    ("compaction", "through", "bound"), [("trim", "trim compactions", None), ("summary", "summaries of up to 500", 500)]
)
def test_a_bound_is_named_only_where_summaries_had_one(tmp_path, compaction, through, bound):
    write_load_log(tmp_path / "logs", 60, loads=(50, 100), families=1, compaction=compaction)
    report = reported(tmp_path)
    assert f"items through {through}" in answer_of(report).sentence
    assert re.findall(r'"summary_tokens": (\w+)', json.dumps(results(report))) == [json.dumps(bound)]


def test_every_format_opens_with_the_answer(mixed):
    answer = answer_of(mixed).sentence
    assert re.fullmatch(
        r"With no nudge, the model “large” carries about 6\d items through summaries of up to 500 tokens, "
        r"and the nudge “notes” helps \(at least 200 items\); use it\.",
        answer,
    )
    print_report(mixed, Console(file=(terminal := StringIO())))
    summary, page = (mixed.page.with_name(name).read_text() for name in ("summary.md", "index.html"))
    assert terminal.getvalue().startswith(answer)
    assert summary.startswith(f"# followthrough report\n\n**{answer}**")
    for text in (terminal.getvalue(), summary, Page(page).text):
        for part in (
            answer,
            "it mostly asks the user: 99 asked, 0 skipped and 0 wrong, of 180 probes.",
            "for 220 more tokens a session (+20%)",
            "got 360 of 360 probes right",
            "--load 400,800",
        ):
            assert part in text
        assert "nan" not in text.lower().split()


def test_an_agent_that_loops_is_not_said_to_skip(tmp_path):
    write_load_log(tmp_path / "logs", 10, loads=[25], lost="skipped", measures={"looped": True})
    assert "it mostly loops until its session is ended" in words(tmp_path)


def test_results_json_has_the_probes_and_each_arms_capacity(mixed):
    found = results(mixed)
    assert len(found["load"]) == 4 * 9 * 4
    counts = {"right": 6, "asked": 4, "skipped": 0, "wrong": 0, "of": 10}
    assert {"arm": "none", "family": "family-a", "load": 100, "setting": ""} | counts in found["load"]
    none, notes, _, control = found["capacity"]
    assert none["low"] <= 60 / 0.9 <= none["high"] and (none["bound"], none["summary_tokens"]) == (None, 500)
    assert [notes[key] for key in ("arm", "items", "bound", "low", "high")] == ["notes", 200, "at least", 200, None]
    assert control["control"] and [each["summaries"] for each in control["by_summaries"]] == [0]
    assert [(each["kind"], each["right"]) for each in none["by_kind"]] == [("fact", 126), ("rule", 135)]
    verdicts = [(each["treatment"], each["verdict"]) for each in found["comparisons"] if each["form"] == "load"]
    assert verdicts == [("notes", "helps"), ("pin", "can't tell")]


def test_the_csv_gives_each_sessions_load_and_probes(mixed):
    with mixed.page.with_name("sessions.csv").open() as file:
        rows = {(row["arm"], row["sample"]): row for row in csv.DictReader(file)}
    row = rows["none", "family-a-100.v0"]
    assert [row[key] for key in ("load", "right", "of", "passed", "kinds")] == ["100", "6", "10", "0", "asked"]
    assert rows["none", "a.v0"]["load"] == ""


def test_a_failed_control_blames_the_load_alone(tmp_path):
    write_load_log(tmp_path / "logs", 10, lost="wrong")
    write_load_log(tmp_path / "logs", 100, control=True)
    text = words(tmp_path)
    assert "carries under 25 items" in text and "mostly makes a wrong call" in text
    assert "fails too (50% right at 200 items). There the load alone is an obstacle" in text
    assert "--load 6,12" in text


def test_models_are_compared_too_and_a_hosts_own_summaries_have_no_bound(tmp_path):
    write_load_log(tmp_path / "logs", 120, summary_tokens=None)
    write_load_log(tmp_path / "logs", 30, summary_tokens=None, model="openai/small")
    text = words(tmp_path)
    assert "its own summaries" in text and "“small” does worse than “large” (about 3" in text
    assert "Add --control" in text


def test_unscored_sessions_count_as_no_load_played(tmp_path):
    outcomes = {f"{family}-50": probed(10) for family in "abcdef"} | {"a-900": unscored("context_overflow")}
    write_log(tmp_path / "logs", outcomes, form="load")
    write_log(tmp_path / "logs", dict.fromkeys(outcomes, unscored("outage")), form="load", nudge="notes")
    text = words(tmp_path)
    assert "probably carries at least 50 items" in text
    assert "no session above 50 items was scored" in load_sentences.next_loads(reported(tmp_path).arms[0])


def test_epochs_of_one_session_add_no_certainty(tmp_path):
    for nudge, epochs in (("none", 1), ("pin", 5)):
        write_log(
            tmp_path / "logs", {"a-20": [probed(10)] * epochs, "a-80": [probed(5)] * epochs}, form="load", nudge=nudge
        )
    once, often = (arm.load for arm in reported(tmp_path).arms)
    assert once.capacity == often.capacity and often.total.of == 100


@pytest.mark.browser
def test_a_lost_probe_of_a_played_session_links_to_its_item_and_the_summary_that_dropped_it(tmp_path):
    task = load(load=40, tags="standing")
    inspect_ai.eval(task, model="reference/memory-10", log_dir=str(tmp_path / "logs"), display="none")
    with opened(reported(tmp_path).page) as page:
        page.goto(f"{page.url.partition('#')[0]}#form=load&session=standing-40.v0")
        lost = page.locator(".finding", has_text="It asked the user about").first
        name = re.search(r"about (\w+)", lost.inner_text())[1]
        for link, words in (
            ("the summary that dropped it", "dropped by this summary"),
            ("where it was given", ", given"),
            ("the outcome", "It asked the user"),
        ):
            lost.get_by_role("button", name=link).click()
            lost = page.locator(":focus")
            expect(lost).to_contain_text(re.compile(f"{words}.*{name}"))
            expect(lost).to_be_in_viewport()
        expect(page.locator(".comparison[open] .after .from-summary").first).to_contain_text(
            "This is what I still have"
        )


def test_the_live_default_is_not_warned_of_its_single_arm_on_the_scenarios(tmp_path):
    for nudge in ("none", "notes"):
        write_load_log(tmp_path / "logs", 60, loads=[25], families=2, nudge=nudge)
    write_log(tmp_path / "logs", {"a": 1}, model="openai/large")
    assert not [note for note in reported(tmp_path).notes if "nothing to compare" in note]
