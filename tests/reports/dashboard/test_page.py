import json
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from followthrough.reports.dashboard import page as dashboard_page
from followthrough.reports.dashboard.build import write_dashboard
from followthrough.reports.gate.policy import GatePolicy
from tests.reports.browser import PHONE, opened
from tests.reports.gate.folders import write_run
from tests.reports.made_logs import numbered, write_log
from tests.reports.played_logs import played

pytestmark = pytest.mark.browser

MARKUP = '<img src=x onerror="alert(1)"><script>alert(1)</script>$x$'


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    root = tmp_path_factory.mktemp("dashboard")
    for day in range(1, 5):
        outcomes = {f"s{at}": int(day < 3) for at in range(7)} | {MARKUP: int(day < 3), "blip": int(day != 2)}
        version = f"2</text>{MARKUP}" if day > 2 else "1"
        facts = {"host": f"codex@{version}", "host_build": version, "nudge": MARKUP, "run": f'../{day}"{MARKUP}'}
        write_log(root / "logs", outcomes, day=day, **facts)
    write_dashboard([root / "logs"], root / "site", GatePolicy())
    return root / "site" / "index.html"


def test_a_regression_names_its_cause_and_opens_its_report(site):
    with opened(site) as page:
        card = page.locator(".regression").first
        assert "2026-03-03" in card.inner_text()
        assert "codex@1 → codex@2" in card.inner_text()
        assert "c0ffeec0ff" in card.inner_text()
        assert not card.get_by_text("s6.v0").first.is_visible()
        card.get_by_text("2 more").first.click()
        assert card.get_by_text("s6.v0").first.is_visible()
        assert "2 regressions" in page.locator("svg").get_attribute("aria-label")
        assert page.locator(".flaky code").all_inner_texts() == ["blip.v0"]
        assert page.locator(".runs a").count() == 4
        card.get_by_role("link").first.click()
        page.wait_for_url("**/nights/2026-03-03-*/index.html")
        assert "reference/forgetful" in page.inner_text("main")


def test_markup_stays_text_and_fits_a_dark_phone(site):
    with opened(site, viewport={"width": 360, "height": 740}, color_scheme="dark") as page:
        assert page.locator("img, main script").count() == 0
        assert MARKUP in page.inner_text(".trend h3")
        assert MARKUP in page.inner_text(".regression ul")
        assert page.locator("svg text", has_text="2</text>").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("getComputedStyle(document.querySelector('svg text')).fill") != "rgb(0, 0, 0)"


def test_a_page_that_was_green_when_built_is_not_green_weeks_later(tmp_path):
    for day in (1, 2):
        write_log(tmp_path / "logs", {"a": 1}, day=day, run=f"r{day}")
    built = write_dashboard([tmp_path / "logs"], tmp_path / "site", GatePolicy())
    with opened(tmp_path / "site" / "index.html", java_script_enabled=False) as page:
        assert page.inner_text("#verdict").strip() == "no results since 2026-03-02"
    dashboard_page.write_page(replace(built, built=datetime(2026, 3, 3, tzinfo=UTC)), tmp_path / "site")
    with opened(tmp_path / "site" / "index.html") as page:
        assert page.inner_text("#verdict").strip() == "no results since 2026-03-02"
        page.clock.set_fixed_time("2026-03-03T12:00:00Z")
        page.reload()
        assert page.inner_text("#verdict").strip() == "no open regression"


def test_a_crashed_night_carries_its_own_warning(tmp_path):
    for day in (1, 2, 3):
        (log,) = write_run(tmp_path / "logs" / f"r{day}", {"none": [1]}, day=day)
    log.unlink()
    write_dashboard([tmp_path / "logs"], tmp_path / "site", GatePolicy())
    with opened(tmp_path / "site" / "index.html") as page:
        crashed, healthy = page.locator(".latest-run").all_inner_texts()
        assert crashed.endswith("r3 no readable log") and healthy.endswith("r2 no regression")
        assert "too little data" in page.inner_text("#verdict")
        assert "no readable log" in page.inner_text(".runs [data-run=r3]")


def test_run_ids_are_shown_and_downloads_are_in_the_first_screen(site):
    runs = json.loads(site.with_name("dashboard.json").read_text())["runs"]
    with opened(site) as page:
        assert page.locator(".runs .run").all_inner_texts() == [run["run"] for run in reversed(runs)]
        assert runs[-1]["run"] in page.inner_text("#latest")
        assert page.locator(".regression").first.locator(".run").all_inner_texts() == [runs[2]["run"], runs[1]["run"]]
        downloads = page.locator("a[download]").all()
        assert [link.inner_text() for link in downloads][:2] == ["dashboard.json", "sessions.csv"]
        for link in downloads:
            expect(link).to_be_in_viewport()
            assert (site.parent / link.get_attribute("href")).is_file()


@pytest.mark.parametrize("viewport", [PHONE, {"width": 650, "height": 800}])
def test_a_marker_leads_to_its_regression_even_if_that_is_folded_away(tmp_path, viewport):
    for day in range(1, 6):
        write_log(tmp_path / "logs", {f"s{at}": int(at > day) for at in range(6)}, day=day, run=f"r{day}")
    write_dashboard([tmp_path / "logs"], tmp_path / "site", GatePolicy())
    with opened(tmp_path / "site" / "index.html", viewport=viewport) as page:
        oldest = page.locator("svg use[style*='--bad']").last
        oldest.scroll_into_view_if_needed()
        box = oldest.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator("[data-run=r2] :target").get_by_text("s2.v0").first).to_be_in_viewport()


@pytest.mark.parametrize(("model", "name"), [("reference/forgetful", "hit.v1"), ("openai/model", "hit")])
def test_a_drop_opens_the_session_that_fell_before_and_after(tmp_path, model, name):
    fine, stalls = played("steady"), played("idle")
    for day, outcome in ((1, fine), (2, stalls)):
        outcomes = numbered([[outcome] * 2] * 5) | {"hit.v0": [stalls] * 2, "hit.v1": [fine, outcome]}
        write_log(tmp_path / "logs", outcomes, model=model, nudge="a #1 & b", day=day, run=f"r{day}")
        write_log(tmp_path / "logs", dict.fromkeys(outcomes, fine), model=model, day=day, run=f"r{day}")
        # The first night's report is written before anything links to it.
        write_dashboard([tmp_path / "logs"], tmp_path / "site", GatePolicy(metrics=("followthrough",)))
    with opened(tmp_path / "site" / "index.html") as page:
        for link, day, result in (
            (name, 2, "stalled"),
            (f"{name}, before", 1, "pass"),
            (f"{name}, after", 2, "stalled"),
        ):
            page.get_by_role("link", name=link, exact=True).click()
            expect(page.locator("#timeline .turn").first).to_be_visible()
            assert f"/nights/2026-03-0{day}-" in page.url
            expect(page.locator("#timeline-title")).to_contain_text("hit.v1")
            expect(page.locator("#arm")).to_have_value("a #1 & b")
            expect(page.locator("#arm-outcome")).to_contain_text(result)
            page.go_back()
