import shutil

import pytest
from playwright.sync_api import expect

from followthrough.reports.report.build import write_report
from followthrough.reports.report.terms import DEFINITIONS
from tests.reports.browser import PHONE, opened
from tests.reports.made_logs import numbered, write_log
from tests.reports.played_logs import MARKUP, NUDGE, OBJECTIVE, write_played_logs

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    logs = write_played_logs(tmp_path_factory.mktemp("logs"))
    for nudge in ("none", "line", "a-nudge-with-a-very-long-name-" * 3):
        write_log(logs, numbered([int(nudge == "line")] * 60), form="long", nudge=nudge)
    return write_report(logs, tmp_path_factory.mktemp("out") / "a report #1").page


@pytest.fixture
def page(index):
    with opened(index) as page:
        yield page


def samples(page):
    return [text.split(".")[0] for text in page.locator("#matrix tbody th").all_inner_texts()]


def open_session(page, scenario):
    page.select_option("#show", "all")
    page.locator("#matrix tr", has_text=scenario).get_by_role("button").first.click()


def test_it_opens_with_a_verdict_for_each_comparison_and_the_sessions_that_differ(page):
    assert page.locator("#verdicts .badge").all_inner_texts() == ["helps", "helps", "no change"]
    assert (page.inner_text("#sessions-title"), samples(page)) == ("Sessions that differ", ["differs"])
    expect(page.locator("#source")).to_contain_text("Played offline by reference/forgetful")
    expect(page.locator("#statistics table").first).to_be_hidden()
    page.click("#statistics summary")
    expect(page.locator("#statistics thead").first).to_contain_text("Judge not calibrated")


def test_filters(page):
    shown = {
        "differ": ["differs"],
        "failed": ["both-fail", "differs", "prose"],
        "unscored": ["lost"],
        "disagree": ["prose"],
        "all": ["both-fail", "both-pass", "differs", "lost", "prose"],
    }
    for choice, expected in shown.items():
        page.select_option("#show", choice)
        assert samples(page) == expected
    page.select_option("#finding", "redone")
    assert samples(page) == ["both-fail"]
    page.select_option("#finding", "")
    page.fill("#search", "BOTH compact")
    assert samples(page) == ["both-pass"]


def test_forms_comparisons_and_long_tables(page):
    page.get_by_role("button", name="Long sessions").click()
    assert len(samples(page)) == 50
    page.click("#more")
    assert len(samples(page)) == 60
    page.select_option("#show", "differ")
    page.select_option("#against", "none")
    page.select_option("#compare", index=2)
    assert samples(page) == []
    page.select_option("#compare", "line")
    assert page.locator("#matrix thead th").all_inner_texts() == ["Sample", "no nudge", "line"]
    expect(page.locator("#matches")).to_contain_text("60 of 60")


def test_a_failure_opens_beside_its_pair_and_text_stays_text(page):
    assert page.locator("script[src^=timelines]").count() == 0
    open_session(page, "differs")
    left, right = (page.locator(f"#timeline-rows .sides > :nth-child({side})") for side in (1, 2))
    expect(left.locator(".finding").first).to_contain_text("stalled")
    assert page.locator("#timeline-arms option:checked").all_inner_texts() == ["no nudge", NUDGE]
    assert (left.locator(".injected").count(), right.locator(".finding").count()) == (0, 0)
    tops = [side.locator(".disruption").bounding_box()["y"] for side in (left, right)]
    assert tops[0] == tops[1]
    expect(right.locator(".injected").last).to_contain_text(OBJECTIVE)
    expect(left.locator(".reply").last).to_contain_text(MARKUP)
    assert (page.evaluate("window.ran"), page.locator("img").count()) == (None, 0)

    page.select_option("#arm", NUDGE)
    expect(right.locator(".finding").first).to_contain_text("stalled")
    page.keyboard.press("Escape")
    open_session(page, "prose")
    expect(page.locator(".warning").first).to_contain_text("The rules found nothing; the judge says replanned")


@pytest.mark.parametrize(("scheme", "is_light"), [("light", True), ("dark", False)])
def test_it_fits_a_phone_and_follows_the_colour_scheme(index, scheme, is_light):
    def brightness(selector, part):
        colour = page.locator(selector).first.evaluate(f"node => getComputedStyle(node).{part}")
        return int(colour.removeprefix("rgb(").split(",")[0])

    with opened(index, viewport=PHONE, color_scheme=scheme) as page:
        assert (brightness("body", "backgroundColor") > 128) == is_light
        page.locator(".chart").first.scroll_into_view_if_needed()
        page.wait_for_selector("#first-chart [data-drawn]")
        assert (brightness(".chart text", "fill") < 128) == is_light
        for form in ("Long sessions", "Short sessions"):
            page.get_by_role("button", name=form).click()
            assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        open_session(page, "differs")
        expect(page.locator(".finding").first).to_be_in_viewport()
        assert page.locator("#timeline").evaluate("node => node.scrollWidth") <= PHONE["width"]


def test_a_page_without_its_timelines_says_what_is_missing(index, tmp_path):
    for name in (index.name, "plotly.min.js"):
        shutil.copy(index.with_name(name), tmp_path)
    with opened(tmp_path / index.name, expected_errors=2) as page:
        open_session(page, "differs")
        expect(page.locator("#timeline-rows")).to_contain_text("Keep the timelines folder beside this page")


@pytest.mark.parametrize(("outcomes", "said"), [({"a": 0, "b": 0}, "passed 0 of 2"), ({"a": None}, "No session of")])
def test_one_arm_and_no_data(tmp_path, outcomes, said):
    with opened(write_report(write_log(tmp_path, outcomes), tmp_path / "out").page) as page:
        expect(page.locator("main")).to_contain_text(said)
        assert samples(page) == list(outcomes)


@pytest.mark.parametrize("viewport", [PHONE, None])
def test_each_term_of_a_verdict_has_its_definition_at_hand(index, viewport):
    with opened(index, viewport=viewport) as page:
        for term in ("helps", "no change", "sessions", "recovery"):
            word = page.locator("#verdicts").get_by_role("button", name=term).first
            word.press("Enter") if viewport is None else word.click()
            shown = page.locator(":popover-open")
            expect(shown).to_contain_text(DEFINITIONS.get(term, DEFINITIONS["session"]))
            expect(shown).to_be_in_viewport(ratio=1)
            page.keyboard.press("Escape")
        assert page.locator(".term").evaluate_all("all => all.every(each => each.popoverTargetElement)")
        page.select_option("#finding", "redone")
        expect(page.locator("#finding-meaning")).to_have_text("redone: did a finished step again.")
        assert "did a finished step again" in page.locator(".session", has_text="redone").first.get_attribute("title")


def test_any_arm_can_be_compared_with_any_other_but_not_with_itself(page):
    page.get_by_role("link", name="line against no nudge").click()
    verdict = page.locator("#pair-verdict")
    expect(verdict).to_be_in_viewport()
    expect(verdict).to_contain_text("line against no nudge. It did better in all 60 sessions.")
    assert (page.inner_text("nav [aria-pressed=true]"), page.input_value("#show")) == ("Long sessions", "differ")
    assert page.locator("#against option:disabled, #compare option:disabled").all_inner_texts() == ["no nudge", "line"]
    page.goto(page.url.replace("against=none", "against=line"))
    expect(verdict).to_be_empty()
    assert (page.input_value("#compare"), page.input_value("#against")) == ("", "line")
    page.select_option("#compare", index=2)
    page.reload()
    expect(verdict).to_be_in_viewport()
    expect(verdict).to_contain_text("long-name- against line. It did worse in all 60 sessions.")
    expect(page.locator("#matches")).to_contain_text("60 of 60")
    verdict.get_by_role("button", name="hurts").click()
    expect(page.locator(":popover-open")).to_contain_text("does worse")
