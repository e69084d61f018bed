from dataclasses import replace

import pytest
from playwright.sync_api import expect

from followthrough.reports.dashboard.build import write_dashboard
from followthrough.reports.dashboard.page import write_page
from followthrough.reports.dashboard.state import outline
from followthrough.reports.gate.policy import GatePolicy
from tests.reports.browser import opened
from tests.reports.dashboard.histories import at, write_run_at
from tests.reports.made_logs import numbered, unscored
from tests.reports.played_logs import played

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="alert(1)"><script>alert(1)</script>$x$'
NUDGE = f"a #1 & {MARKUP}"
PHONE = {"width": 390, "height": 844}
CUT_OFF = """() => [...document.querySelectorAll("main :not(svg *), dialog[open] :not(option)")].filter((node) => {
  const box = node.getBoundingClientRect();
  const scrolls = node.scrollWidth > node.clientWidth + 1 && /auto|scroll/.test(getComputedStyle(node).overflowX);
  return node.checkVisibility() && box.width > 1 && (box.left < 0 || box.right > innerWidth || scrolls);
}).map((node) => node.outerHTML.slice(0, 120))"""


def build(root, **policy):
    """Build the page as if just after the last run, and give it with the terminal's first line."""
    built = write_dashboard([root / "logs"], root / "site", GatePolicy(**policy))
    built = replace(built, built=built.runs[-1].time)
    write_page(built, root / "site")
    return root / "site" / "index.html", next(outline(built))[1]


def view_at(page, time):
    page.clock.set_fixed_time(time)
    page.reload()


def state(page):
    shown = page.locator(".state:visible")
    return shown.locator("h1").inner_text(), shown.locator(".reason").inner_text()


def row(page):
    return "".join(page.locator("#night-row .mark:visible").all_inner_texts())


@pytest.fixture(scope="module")
def regressed(tmp_path_factory):
    """A fixed regression, a missed night, and then an open regression in two arms, of which one session is back."""
    root, fine, stalls = tmp_path_factory.mktemp("dashboard"), played("steady"), played("idle")
    failing = {0: [], 1: ["blip"], 2: [], 4: [*"abcd", MARKUP], 5: [*"bcd", MARKUP]}
    for day, names in failing.items():
        outcomes = {name: stalls if name in names else fine for name in (*"abcde", MARKUP, "blip")}
        version = f"2{MARKUP}" if day > 2 else "1"
        arms = {"none": outcomes, NUDGE: outcomes | {"blip": fine}}
        run = f"r{day}" + (f'/"{MARKUP}' if day == 5 else "")
        write_run_at(root / "logs", at(day), arms, run=run, host=f"codex@{version}", host_build=version)
    return build(root)


def test_fine_gives_the_score_and_turns_stale_with_no_new_build(tmp_path):
    for day in range(3):
        write_run_at(tmp_path / "logs", at(day), {"none": [1, 1, 1, 0]})
    path, terminal = build(tmp_path)
    with opened(path, viewport=PHONE, timezone_id="Pacific/Auckland") as page:
        view_at(page, at(2, hours=7))
        assert state(page) == (
            "Fine",
            "No regression is open. On 4 March 2026, the conduct score was 75% with a scripted model. "
            "That is no worse than before.",
        )
        assert terminal.lower() == ": ".join(state(page)).lower()
        assert (row(page), page.evaluate(CUT_OFF)) == ("✓✓✓", [])
        view_at(page, at(2 + 44, hours=7))
        assert state(page) == (
            "Stale",
            "There has been no run since 4 March 2026, when the conduct score was 75% with a scripted model.",
        )
        assert (row(page), page.evaluate(CUT_OFF)) == ("✓✓✓" + "–" * 43, [])
        assert "44 days ago" in page.inner_text(".masthead")
        # A page that is left open on a wall.
        page.clock.install(time=at(4))
        page.reload()
        assert state(page)[0] == "Fine"
        page.clock.fast_forward("24:00:00")
        assert (state(page)[0], page.title().split()[0]) == ("Stale", "Stale")
    with opened(path, java_script_enabled=False) as page:
        assert "It is stale from 6 March 2026" in page.inner_text("#latest")
        expect(page.locator(".state:visible")).to_have_css("color", "rgb(91, 100, 114)")


@pytest.mark.parametrize(("last", "mark", "said"), [(None, "✕", "crashed"), ([unscored("outage")], "?", "too few")])
def test_no_data_puts_the_warning_on_its_own_night(tmp_path, last, mark, said):
    for day, outcomes in enumerate([[1], [1], last]):
        write_run_at(tmp_path / "logs", at(day), {"none": outcomes}, run=f"r{day}")
    path, terminal = build(tmp_path)
    with opened(path, viewport=PHONE) as page:
        view_at(page, at(2, hours=7))
        name, reason = state(page)
        assert (name, row(page), page.evaluate(CUT_OFF)) == ("No data", f"✓✓{mark}", [])
        assert said in reason and reason.endswith("of 3 March 2026, the conduct score was 100% with a scripted model.")
        assert terminal.lower() == f"{name}: {reason}".lower()
        assert page.inner_text("[data-run=r2] .warn").strip()
        assert not page.inner_text("[data-run=r1] .warn").strip()


def test_an_open_regression_is_listed_once_with_before_beside_after(regressed):
    path, terminal = regressed
    with opened(path) as page:
        view_at(page, at(5, hours=7))
        name, reason = state(page)
        assert (name, row(page)) == ("Regression open", "✓▼✓–▼!")
        assert reason.endswith("fell from 100% to 29%, and it is now 43%. 1 other arm is worse too.")
        assert terminal.lower() == f"{name}: {reason}".lower()
        assert page.locator(".regression > summary .badge").all_inner_texts() == ["Open, partly fixed", "Fixed"]
        page.get_by_role("link", name="See what changed").click()
        card = page.locator(".regression.open")
        assert "codex@1 → codex@2" in card.inner_text()
        assert card.locator(".side a").all_inner_texts() == ["Run r2", "Run r4"]
        assert card.locator(".figure b:visible").all_inner_texts() == ["100%", "29%"] * 2
        before, after = (card.locator(f".figure.{side}").first.bounding_box() for side in ("before", "after"))
        assert before["y"] == after["y"] and before["x"] < after["x"]
        assert card.locator(".sessions li").count() == 10
        assert card.locator(".sessions li:has(.badge) code").all_text_contents() == ["a.v0"] * 2
        assert page.locator(".flaky code").all_inner_texts() == ["a.v0", "a.v0", "blip.v0"]
        view_at(page, at(50))
        assert (state(page)[0], "stale too" in page.inner_text(".state:visible")) == ("Regression open", True)


def test_transcripts_stand_side_by_side_with_their_runs_and_a_way_back(regressed):
    with opened(regressed[0]) as page:
        link, dialog = page.get_by_role("link", name="Compare transcripts").first, page.locator("dialog")
        link.click()
        for _ in ("as opened", "from its address"):
            names = dialog.locator("#timeline-arms strong")
            expect(names).to_have_text(["Before: run r2, 4 March 2026", "After: run r4, 6 March 2026"])
            expect(dialog.locator(".finding").first).to_be_in_viewport()
            before, after = (name.bounding_box() for name in names.all())
            assert before["y"] == after["y"] and before["x"] < after["x"]
            assert all(each.bounding_box()["x"] > 600 for each in dialog.locator(".finding").all())
            page.reload()
        dialog.get_by_role("button", name="Back to the regression").click()
        expect(dialog).to_be_hidden()
        expect(link).to_be_focused()
        expect(link).to_be_in_viewport()
        link.click()
        expect(dialog).to_be_visible()
        page.go_back()
        expect(dialog).to_be_hidden()


def test_a_live_drop_opens_the_variant_that_fell(tmp_path):
    fine, stalls = played("steady"), played("idle")
    for day, outcome in enumerate([fine, stalls]):
        outcomes = numbered([[outcome] * 2] * 6) | {"hit.v0": [stalls] * 2, "hit.v1": [fine, outcome]}
        write_run_at(tmp_path / "logs", at(day), {"none": outcomes}, model="openai/model")
    with opened(build(tmp_path, metrics=("followthrough",))[0]) as page:
        page.get_by_text("2 more sessions").click()
        page.locator(".sessions li", has_text="hit").get_by_role("link").click()
        expect(page.locator("dialog .finding").first).to_be_visible()
        assert all(text in page.inner_text("dialog") for text in ("hit.v1", "passed", "failed: stalled"))


def test_nights_and_points_have_hover_and_lead_to_reports_that_share_one_library(regressed):
    path = regressed[0]
    assert list(path.parent.rglob("plotly*")) == [path.with_name("plotly.min.js")]
    with opened(path) as page:
        view_at(page, at(5, hours=7))
        night = page.locator("[data-night='2026-03-03'] a")
        night.hover()
        expect(page.get_by_role("tooltip")).to_have_text("3 March 2026: A score fell\nRun r1, 02:00 UTC")
        night.click()
        page.wait_for_url("**/nights/2026-03-03-*/index.html")
        page.locator(".chart:visible").first.scroll_into_view_if_needed()
        expect(page.locator(".chart .main-svg").first).to_be_visible()
        page.go_back()
        page.locator(".chart").scroll_into_view_if_needed()
        expect(page.locator(".legendtext").get_by_text("no nudge: 43%")).to_be_visible()
        box = page.locator(".scatterlayer .trace").last.locator(".point").last.bounding_box()
        place = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(*place)
        expect(page.locator(".hoverlayer")).to_contain_text("run r4")
        page.mouse.click(*place)
        page.wait_for_url("**/nights/2026-03-06-*/index.html")


def test_markup_stays_text_and_nothing_is_cut_off_on_a_dark_phone(regressed):
    with opened(regressed[0], viewport=PHONE, color_scheme="dark") as page:
        page.evaluate("document.querySelectorAll('main details').forEach((fold) => (fold.open = true))")
        page.locator(".chart").scroll_into_view_if_needed()
        expect(page.locator(".legendtext").first).to_be_visible()
        assert page.locator("img, main script:not([type='application/json'])").count() == 0
        assert all(MARKUP in page.inner_text(part) for part in (".regression.open", ".nights"))
        assert page.evaluate(CUT_OFF) == []
        page.locator(".sessions li", has_text="$x$.v0").first.get_by_role("link").click()
        expect(page.locator("dialog .finding").first).to_be_in_viewport()
        assert (page.locator("img").count(), page.evaluate(CUT_OFF)) == (0, [])
