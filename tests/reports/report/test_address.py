"""Every view of the page has an address, and a transcript can be walked by keyboard and on a phone."""

from dataclasses import asdict
from urllib.parse import parse_qsl, urlsplit

import pytest
from inspect_ai.scorer import Score
from playwright.sync_api import expect

from followthrough.graders.delivery import grade_delivery
from followthrough.reports.report import addresses
from followthrough.reports.report.build import write_report
from tests.reports.browser import PHONE, opened
from tests.reports.made_logs import Session, numbered, write_control, write_log
from tests.reports.played_logs import NUDGE, SCENARIO, played
from tests.support import run, scenario

pytestmark = pytest.mark.browser

LONG = SCENARIO.replace("form: short", "form: long").replace("work: 2", "work: 30")
ARM = "reference/forgetful · builtin · {}"


def failing(*turns):
    findings = [{"kind": "stalled", "turn": turn, "evidence": f"in turn {turn}", "event": None} for turn in turns]
    return Session("stalled", trace=run(scenario(LONG), "idle"), measures={"findings": findings})


def deliver(log):
    """The host shows the goal everywhere but in `unseen`, which passes all the same."""
    missing = [asdict(finding) for finding in grade_delivery(played("steady").trace).findings]
    for sample in log.samples:
        findings = missing if sample.id == "unseen.v0" else []
        details = {"findings": findings, "kinds": "missing" * bool(findings), "grader_version": 1}
        sample.scores["delivery"] = Score(value=int(not findings), metadata=details)


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    logs, fine = tmp_path_factory.mktemp("logs"), played("steady")
    common = numbered([[1, 1]] * 55, "calm") | {name: [fine] * 2 for name in ("kept", "plain", "unseen", "weak.v0")}
    write_log(logs, common | {"weak.v1": [fine, failing(5, 25)]}, edit=deliver)
    write_log(logs, common | {"weak.v1": [fine, failing(15)]}, nudge=NUDGE, edit=deliver)
    write_control(logs, {"weak.v1": 1})
    for seed, outcome in enumerate((failing(3), failing(9))):
        write_log(logs, {"seeded": outcome}, form="long", seed=seed, edit=deliver)
    return write_report(logs, tmp_path_factory.mktemp("out") / "a report #1", all_transcripts=False).page


@pytest.fixture
def page(index):
    with opened(index) as page:
        yield page


def view(page):
    return dict(parse_qsl(urlsplit(page.evaluate("location.href")).fragment))


def visit(page, address):
    """As a colleague would, from nowhere."""
    url = page.url.split("#")[0] + address
    page.goto("about:blank")
    page.goto(url)


def table(page):
    controls = [page.input_value(f"#{name}") for name in ("compare", "against", "show", "finding", "search")]
    return page.inner_text("nav [aria-pressed=true]"), controls, page.inner_text("#matrix")


def current(page):
    return page.locator("#timeline-rows .current")


def test_back_and_reload_restore_every_filter(page):
    page.select_option("#show", "all")
    seen = [table(page)]
    for act in (
        lambda: page.click("#more") or page.select_option("#show", "failed"),
        lambda: page.select_option("#compare", NUDGE),
        lambda: page.select_option("#finding", "lost the thread"),
        lambda: page.locator("#search").press_sequentially("no such"),
        lambda: page.get_by_role("button", name="Long sessions").click(),
    ):
        act()
        seen.append(table(page))
    assert len(set(map(str, seen))) == len(seen)
    page.reload()
    assert table(page) == seen[-1]
    for earlier in reversed(seen[1:-1]):
        page.go_back()
        assert table(page) == earlier
    page.reload()
    assert table(page) == seen[1]
    page.go_back()
    assert (table(page)[:2], page.locator("#matrix tbody tr").count()) == (seen[0][:2], 60)


def test_the_open_session_and_its_place_are_in_the_address(page):
    page.fill("#search", "weak")
    page.locator("button.session.bad").first.click()
    expect(current(page)).to_contain_text("in turn 5")
    session = {"form": "short", "search": "weak", "session": "weak.v1", "arm": "none", "epoch": "2", "beside": NUDGE}
    assert view(page) == session | {"turn": "5", "fault": "1"}
    page.locator(".turn[value='20']").first.evaluate("node => node.closest('.sides').scrollIntoView()")
    expect(current(page)).to_have_text("Turn 20")
    assert view(page) == session | {"turn": "20"}
    page.reload()
    expect(current(page)).to_have_text("Turn 20")
    expect(current(page)).to_be_in_viewport()
    page.get_by_role("button", name="Next fault").click()
    expect(current(page)).to_contain_text("in turn 25")
    page.go_back()
    expect(page.locator("#timeline")).to_be_hidden()
    page.go_forward()
    expect(current(page)).to_contain_text("in turn 25")


def test_links_from_elsewhere(page):
    visit(page, addresses.address(form="short", session="weak", arm=ARM.format(NUDGE)))
    expect(current(page)).to_contain_text("in turn 15")
    expect(page.locator("#timeline-title")).to_have_text("weak.v1, epoch 2")
    visit(page, addresses.address(form="short", session="unseen.v0", arm=ARM.format("none")))
    expect(page.locator("#timeline-rows")).to_contain_text("Aldora")
    visit(page, addresses.address(form="short", session="plain.v0", arm=ARM.format("none")))
    expect(page.locator("#timeline-rows")).to_contain_text("no transcript")
    visit(page, "#form=long&session=seeded.v0&seed=1")
    expect(current(page)).to_contain_text("in turn 9")
    visit(page, "#form=short&setting=disruptions+off&control=1")
    assert table(page)[0] == "Short sessions (undisturbed control)"


def test_what_a_link_names_and_the_report_lacks_is_said_and_dropped(page):
    whole = table(page)
    for address, said in {
        "#session=<b>gone</b>&turn=2": "session “<b>gone</b>”",
        "#session=weak.v1&arm=other": "arm “other”",
        "#form=delivery&session=weak.v1": "tab “delivery”",
        "#show=constructor&finding=%&rows=-1": "show “constructor” and no finding “%”",
    }.items():
        visit(page, address)
        expect(page.locator("#sessions .unknown")).to_contain_text(said)
        expect(page.locator("#sessions .unknown")).to_be_in_viewport()
        assert (view(page), table(page)) == ({"form": "short"}, whole)


def test_the_keyboard_walks_the_faults_and_focus_comes_back(page):
    visit(page, "#session=weak")
    expect(current(page)).to_be_focused()
    for key, turn, count in (("n", 25, 2), ("n", 5, 1), ("p", 25, 2)):
        page.keyboard.press(key)
        expect(page.locator(":focus")).to_contain_text(f"in turn {turn}")
        expect(page.locator("#fault-count")).to_have_text(f"Fault {count} of 2")
        for shown in (":focus", "#arm", "#beside"):
            expect(page.locator(shown)).to_be_in_viewport()
    page.keyboard.press("Escape")
    opener = page.locator("button.session.bad").first
    expect(opener).to_be_focused()
    assert "session" not in view(page)
    page.keyboard.press("Enter")
    expect(current(page)).to_be_focused()
    page.get_by_role("button", name="Close").click()
    expect(opener).to_be_focused()


def test_a_delivery_finding_can_be_filtered_by_and_opened(page):
    page.select_option("#finding", "delivery: missing")
    expect(page.locator("#matrix tbody th")).to_contain_text(["unseen.v0"])
    expect(page.locator("#matches")).to_contain_text("1 of 60")
    page.locator("button.session", has_text="delivery: missing").first.click()
    expect(current(page)).to_contain_text("delivery: missing")


def test_a_phone_shows_each_arm_in_turn_at_full_width(index):
    with opened(index, viewport=PHONE) as page:
        visit(page, "#session=weak&turn=15")
        expect(current(page)).to_be_in_viewport()
        other = page.locator(".finding", has_text="in turn 15")
        expect(other).to_be_hidden()
        page.get_by_role("button", name=f"Show {NUDGE}").click()
        page.reload()
        expect(other).to_be_in_viewport()
        expect(page.locator("#beside")).to_be_in_viewport()
        assert other.bounding_box()["width"] > 0.85 * PHONE["width"]
        page.get_by_role("button", name="Next fault").click()
        expect(current(page)).to_contain_text("in turn 15")
        for shown in (current(page), page.locator("#beside")):
            expect(shown).to_be_in_viewport()
