import pytest

from followthrough.reports.dashboard.build import write_dashboard
from followthrough.reports.gate.policy import Policy
from tests.reports.browser import opened
from tests.reports.made_logs import write_log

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
    write_dashboard([root / "logs"], root / "site", Policy())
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
        assert page.locator("img, script").count() == 0
        assert MARKUP in page.inner_text(".trend h3")
        assert MARKUP in page.inner_text(".regression ul")
        assert page.locator("svg text", has_text="2</text>").count() == 1
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("getComputedStyle(document.querySelector('svg text')).fill") != "rgb(0, 0, 0)"
