"""What a reader sees first, on a desk and on a phone."""

import json
import re

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect

from followthrough.cli.main import main
from followthrough.reports.report.build import write_report
from tests.reports.browser import opened
from tests.reports.made_logs import Session, numbered, unscored, write_control, write_load_log, write_log
from tests.reports.played_logs import SCENARIO

pytestmark = pytest.mark.browser

DESK, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
CUT_OFF = """() => [...document.querySelectorAll("main table, main th, main td")]
  .filter((node) => node.offsetParent)
  .filter((node) => node.getBoundingClientRect().right > innerWidth || node.scrollWidth > node.clientWidth + 1)
  .map((node) => node.textContent)"""


def run(folder, *options):
    result = CliRunner().invoke(
        main, ["run", "--log-dir", str(folder / "logs"), "--out", str(folder / "out"), *options]
    )
    assert result.exit_code == 0, result.output
    return folder / "out" / "index.html", result.stdout


@pytest.fixture(scope="module")
def demonstration(tmp_path_factory):
    return run(tmp_path_factory.mktemp("demonstration"))


@pytest.fixture(scope="module")
def other_runs(tmp_path_factory):
    """The pages of a live model's default run, an agent, two models with a control, and a run with nothing scored."""
    folder, live = tmp_path_factory.mktemp("runs"), {"model": "openai/large"}
    write_load_log(folder / "default", 60, families=3)
    write_load_log(folder / "default", 900, families=3, nudge="notes")
    write_log(folder / "default", numbered([1, 0, 1]), **live)
    kinds = {kind: {fate: 1} for kind, fate in (("goal", "kept"), ("rule", "lost"))}
    fates = json.dumps({"compaction": kinds})
    write_log(folder / "agent", numbered([Session(measures={"fates": fates}), 0]), host="pi@1.10.0", **live)
    write_log(folder / "models", numbered([0] * 58 + [1] * 2), **live)
    write_log(folder / "models", numbered([1] * 60), model="openai/larger")
    write_control(folder / "models", numbered([1] * 60), **live)
    write_log(folder / "nothing", numbered([unscored("outage")] * 3), **live)
    return {logs.name: write_report(logs, folder / f"{logs.name}-out").page for logs in list(folder.iterdir())}


def assert_answers_first(page):
    sentence, chart = page.locator("h1"), page.locator("#first-chart [data-drawn]")
    expect(sentence).to_be_in_viewport(ratio=1)
    expect(chart).to_be_in_viewport(ratio=1)
    assert page.locator(".chart:visible").count() == 1
    assert len(re.findall(r"\.(?: |$)", sentence.inner_text())) == 1


def assert_no_table_is_cut_off(page):
    page.evaluate("document.getElementById('statistics').open = true")
    for tab in page.locator("nav button").all():
        tab.dispatch_event("click")
        assert page.evaluate(CUT_OFF) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_the_demonstration_teaches_the_product_in_one_screen_with_a_firm_result(demonstration):
    index, printed = demonstration
    with opened(index, viewport=DESK) as page:
        assert_answers_first(page)
        sentence = page.inner_text("h1")
        assert re.search(
            r"reference/forgetful, the nudges .* each fixed all \d+ failing sessions and broke none", sentence
        )
        assert printed.partition("\n\n")[2].startswith(sentence)
        assert len(printed.splitlines()) <= 24
        expect(page.locator("#background")).to_be_in_viewport(ratio=1)
        expect(page.locator("#background")).to_contain_text(re.compile("a compaction .* A nudge is .* no real model"))
        assert not re.search("can't tell|interval", page.inner_text("main") + printed)
        expect(page.locator("#sessions-title")).to_have_text("Sessions that differ")
        expect(page.locator("#sessions-title")).to_be_in_viewport()
        page.locator("button.session.bad").first.click()
        expect(page.locator("#timeline")).to_contain_text("stalled")


def test_the_demonstration_fits_a_phone(demonstration):
    with opened(demonstration[0], viewport=PHONE) as page:
        assert_answers_first(page)
        assert_no_table_is_cut_off(page)
        # Six arms do not fit side by side, so each result carries its arm's name.
        named = page.locator("#matrix td").last.evaluate("cell => getComputedStyle(cell, '::before').content")
        assert named == '"placebo"'


@pytest.mark.parametrize("kind", ["default", "agent", "models", "nothing"])
def test_every_kind_of_run_opens_with_one_sentence_and_one_chart(other_runs, kind):
    with opened(other_runs[kind], viewport=DESK) as page:
        assert_answers_first(page)
        expect(page.locator("h1")).to_contain_text("large")
        page.set_viewport_size(PHONE)
        assert_answers_first(page)
        assert_no_table_is_cut_off(page)


def test_headings_stay_in_view_at_the_end_of_the_sessions(other_runs):
    with opened(other_runs["models"]) as page:
        page.click("#more")
        for viewport in (DESK, PHONE):
            page.set_viewport_size(viewport)
            page.evaluate("scrollTo(0, document.body.scrollHeight)")
            expect(page.locator("#matrix tbody tr").last).to_be_in_viewport()
            heading = page.locator("#matrix thead th", has_text="larger")
            expect(heading).to_be_in_viewport(ratio=1)
            assert heading.bounding_box()["x"] == pytest.approx(
                page.locator("#matrix td").last.bounding_box()["x"], abs=2
            )


def test_one_scenario_offline_says_what_differed(tmp_path):
    (tmp_path / "one.yaml").write_text(SCENARIO, encoding="utf-8")
    index, _ = run(tmp_path, "--scenarios", str(tmp_path / "one.yaml"), "--nudge", "none", "--nudge", "line")
    with opened(index) as page:
        expect(page.locator("h1")).to_contain_text("the nudge “line” fixed the one failing session")
        page.click("#statistics summary")
        assert not re.search(r"interval|97\.5|p [=<]", page.inner_text("main"))
