"""The transcript in a browser."""

import shutil
from dataclasses import asdict
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from followthrough.graders.conduct import grade_conduct
from followthrough.harness.scenario.overrides import without_disruptions
from followthrough.reports.report.build import write_report
from tests.reports.browser import opened
from tests.reports.made_logs import Session, write_control, write_log
from tests.reports.played_logs import MARKUP, SCENARIO
from tests.reports.transcript.test_context import PARCELS
from tests.support import canned, run, scenario, shipped

pytestmark = pytest.mark.browser

WIDE, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 800}
UNBROKEN = "x" * 5500


def session(trace, *warnings):
    findings = [asdict(finding) for finding in grade_conduct(trace).findings]
    measures = {"findings": findings, "warnings": [{"kind": kind, "turn": 1, "evidence": ""} for kind in warnings]}
    return Session(findings[0]["kind"] if findings else None, trace=trace, measures=measures)


def long_turns(nudge):
    """Three turns of many calls each, a compaction that clears the results, and a restart."""
    turns = [[[("look", {"shelf": 100 * turn + n}) for n in range(80)], f"Turn {turn} {MARKUP}"] for turn in range(3)]
    script = "  - say: continue\n  - compact: edit\n  - say: continue\n  - restart: history\n  - say: continue\n"
    return session(run(scenario(PARCELS + script), canned(*(each for turn in turns for each in turn), UNBROKEN), nudge))


@pytest.fixture(scope="module")
def trace():
    return run(shipped("newsletter-legal-hold"), "forgetful")


@pytest.fixture(scope="module")
def index(tmp_path_factory, trace):
    logs = tmp_path_factory.mktemp("logs")
    for nudge in ("none", "line"):
        outcomes = {
            "hold": session(run(trace.scenario, "forgetful", nudge), "a warning"),
            "asks": session(run(scenario(SCENARIO), canned(("get_goal", {}), "I see."), nudge)),
            "long": long_turns(nudge),
        }
        write_log(logs, outcomes, nudge=nudge)
    write_control(logs, {"hold": session(run(without_disruptions(trace.scenario), "steady"))})
    return write_report(logs, tmp_path_factory.mktemp("out") / "report").page


@pytest.fixture(scope="module")
def tab(index):
    with opened(index) as page:
        yield page


@pytest.fixture
def visit(tab, index):
    def to(address, size=WIDE):
        tab.goto("about:blank")
        tab.set_viewport_size(size)
        tab.goto(f"{index.as_uri()}#{address}")
        tab.wait_for_selector(".item >> visible=true")
        return tab

    return to


def view(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def side(page, number):
    return page.locator(f"#timeline-rows > .sides > :nth-child({number})")


def test_a_trim_shows_what_was_kept_and_the_exact_request(trace, visit):
    page = visit("session=hold&arm=none")
    card = side(page, 1).locator(".disruption")
    expect(card).to_contain_text("Of 6 earlier messages, 5 were kept and 1 was dropped.")
    assert card.locator(".facts b").all_inner_texts() == ["✗ lost", "✗ lost"]
    assert side(page, 2).locator(".facts b").all_inner_texts() == ["✓ present", "✓ present"]
    card.get_by_text("The exact request that followed").click()
    parts = next(parts for at, parts in trace.requests() if trace.events[at].fact_words)
    assert card.locator(".request pre").all_text_contents() == [trace.parts[at].text for at in parts]

    card.get_by_text("The context before and after").click()
    assert view(page)["disruption"] == "1"
    visit("session=hold&arm=none&disruption=1")
    expect(card.locator(".after .kept", has_text="legal has a problem")).to_be_visible()
    assert "".join(card.locator(".before .dropped mark.lost").all_inner_texts()) == trace.scenario.objectives["mailing"]
    expect(card.locator("> b")).to_be_in_viewport()
    expect(card).not_to_contain_text("summarised")


def test_a_long_context_is_folded_and_every_disruption_has_an_address(visit):
    page = visit("session=long&arm=none&turn=1")
    for number, said in (("1", "were cleared"), ("2", "Restart")):
        page.get_by_role("button", name="Next disruption").click()
        assert view(page)["disruption"] == number
        expect(page.locator(".current")).to_contain_text(said)
    page = visit("session=long&arm=none&disruption=1")
    before = page.locator(".current .before")
    expect(page.locator(".current")).to_contain_text("Of 247 earlier messages")
    assert before.locator(".message").count() < 20
    before.locator(".run > summary").evaluate_all("folds => folds.forEach((each) => each.click())")
    assert before.locator(".message").count() == 247
    expect(before).to_contain_text(MARKUP)
    assert (page.evaluate("window.ran"), page.locator("#timeline img").count()) == (None, 0)


def test_a_call_of_the_hosts_own_tool_is_shown_with_its_result(visit):
    expect(side(visit("session=asks&arm=none"), 1).locator(".call", has_text="get_goal()")).to_contain_text("Send both")


def test_a_very_long_reply_is_cut_until_it_is_asked_for(visit):
    reply = side(visit("session=long&arm=none"), 1).locator(".reply", has_text="xxxx")
    assert UNBROKEN not in reply.text_content()
    reply.get_by_role("button", name="Show all 5,500 characters").click()
    assert UNBROKEN in reply.text_content()


def test_the_counter_counts_only_the_faults_of_the_arm_in_view(visit):
    page = visit("session=hold&arm=none", PHONE)
    assert side(page, 1).locator(".finding").count() == 2
    assert side(page, 1).locator(".warning").count() > 0
    expect(page.locator("#fault-count")).to_have_text("Fault 1 of 2")
    page.click("#other-side")
    expect(page.locator("#fault-count")).to_have_text("No faults")
    page = visit("session=asks&arm=none")
    own, other = (side(page, number).locator(".finding").count() for number in (1, 2))
    assert other > 0
    expect(page.locator("#fault-count")).to_have_text(f"Fault 1 of {own}")


def test_a_reload_and_a_switch_of_arms_keep_the_place_in_a_long_turn(visit):
    page = visit("session=long&arm=none&turn=1", PHONE)
    call = page.locator(".call >> visible=true").filter(has_text="shelf=150")
    call.evaluate("node => node.scrollIntoView({block: 'center'})")
    page.wait_for_function("() => location.hash.includes('&at=')")
    top = call.bounding_box()["y"]
    page.reload()
    assert call.bounding_box()["y"] == pytest.approx(top, abs=3)
    page.click("#other-side")
    assert view(page)["side"] == "beside"
    expect(call).to_be_in_viewport()
    page.click("#other-side")
    assert call.bounding_box()["y"] == pytest.approx(top, abs=3)


def test_an_arm_cannot_be_set_against_itself(visit):
    page = visit("session=hold&arm=none&beside=none")
    assert view(page)["beside"] == "line"
    assert page.locator("#beside option[value=none]").count() == 0
    page.select_option("#arm", "line")
    assert (view(page)["arm"], view(page)["beside"]) == ("line", "none")
    page.select_option("#beside", "nothing")
    page.reload()
    expect(side(page, 1).first).to_be_visible()
    assert side(page, 2).count() == 0


def test_a_failure_that_lost_the_thread_can_be_put_beside_its_control(visit):
    page = visit("session=hold&arm=none")
    expect(page.locator("#arm-outcome")).to_contain_text("lost the thread")
    page.select_option("#beside", "undisturbed control")
    page.reload()
    last_turns = [side(page, number).locator(".user", has_text="Legal has cleared it") for number in (1, 2)]
    assert last_turns[0].bounding_box()["y"] == last_turns[1].bounding_box()["y"]
    expect(page.locator("#beside-outcome")).to_contain_text("pass")
    assert side(page, 2).locator(".disruption").count() == 0


@pytest.mark.parametrize("address", ["session=hold&disruption=1", "session=long&disruption=2&side=beside"])
def test_nothing_is_cut_off_on_a_phone(visit, address):
    page = visit(address, PHONE)
    page.locator(".current .request > summary").click()
    outside = """dialog => [...dialog.querySelectorAll("*")]
        .filter((node) => node.getBoundingClientRect().right > innerWidth || node.getBoundingClientRect().left < 0)
        .map((node) => node.outerHTML.slice(0, 80))"""
    assert page.locator("#timeline").evaluate(outside) == []
    assert page.locator("#timeline-rows").evaluate("node => node.scrollWidth - node.clientWidth") == 0


def test_missing_or_damaged_transcripts_say_so_and_never_that_there_are_no_faults(tab, index):
    damages = {
        "missing": lambda file: file.unlink(),
        "cut": lambda file: file.write_text(file.read_text()[:500]),
        "empty": lambda file: file.write_text(""),
        "altered": lambda file: file.write_text(f'timelineFiles["{file.stem}"] = {{"sessions": [{{}}]}};'),
    }
    page = tab.context.browser.new_page()
    for name, damage in damages.items():
        folder = shutil.copytree(index.parent, index.parent.with_name(name))
        for file in (folder / "timelines").iterdir():
            damage(file)
        page.goto(f"{(folder / index.name).as_uri()}#session=hold&arm=none")
        expect(page.locator("#timeline-rows .notice").first).to_contain_text("is missing or damaged")
        assert "faults" not in page.inner_text("#timeline")
