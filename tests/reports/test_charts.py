"""Charts as a reader meets them: drawn in Chromium, from disk, with no network."""

import pytest
from playwright.sync_api import expect

from followthrough.reports import charts
from followthrough.reports.charts import BAD, GOOD, LIBRARY, SERIES, Point, Row, Segment
from followthrough.reports.pages import environment
from tests.reports.browser import PHONE, middle, opened

pytestmark = pytest.mark.browser

HOSTILE = ['<a href="x">b</a><br>', "</script><img src=x onerror=ran=1>", "%{x} $a^2$ &amp; --text"]
PAGE = """{% extends "base.html.j2" %}
{% block body %}<h1>Answer</h1>{{ shown | join }}<details><summary>More</summary>{{ folded }}</details>
<div style="height: 2000px"></div>{% endblock %}
{% block script %}{{ script }}{% endblock %}"""


def write_page(folder):
    rows = [
        Row(name, "3 of 4", name, f"#row={at}", [Segment("passed", 0.75, GOOD), Segment("failed", 0.25, BAD, "1 fell")])
        for at, name in enumerate(HOSTILE)
    ]
    traces = [
        trace
        for at, name in enumerate(HOSTILE)
        for trace in charts.line(name, [Point(0, at, name, f"#line={at}"), Point(1, at)], SERIES[at], size=9)
    ]
    shown = [charts.stacked_bars(rows, "Sessions passed"), charts.chart(traces, HOSTILE[1])]
    page = environment().from_string(PAGE).render(shown=shown, folded=shown[1], script=charts.script())
    (folder / "index.html").write_text(page, encoding="utf-8")
    return folder / "index.html"


def drawn(page, at):
    chart = page.locator(".chart").nth(at)
    expect(chart).to_have_attribute("data-drawn", "")
    return chart


def test_legend_hover_and_links_work_and_names_stay_text(tmp_path):
    charts.write_library(tmp_path)
    with opened(write_page(tmp_path), color_scheme="light") as page:
        bars, lines = drawn(page, 0), drawn(page, 1)
        assert bars.locator(".legendtext").all_text_contents() == ["passed", "failed"]
        assert bars.locator(".annotation-text").all_text_contents()[::2] == HOSTILE
        assert lines.locator(".legendtext").all_text_contents() == HOSTILE
        assert (page.evaluate("window.ran"), page.locator("img, .chart a, .modebar-btn").count()) == (None, 0)
        assert lines.get_attribute("aria-label") == HOSTILE[1]
        assert bars.get_attribute("aria-label").startswith(f"Sessions passed. {HOSTILE[0]}: 3 of 4, 1 fell; ")

        for at, name in enumerate(HOSTILE):
            page.mouse.move(*middle(lines.locator(".scatterlayer .point").nth(2 * at)))
            expect(lines.locator(".hovertext")).to_have_text(name)
        page.mouse.move(*middle(bars.locator(".point").nth(4)))
        expect(bars.locator(".hovertext")).to_have_text("1 fell")
        page.mouse.click(*middle(bars.locator(".point").nth(4)))
        page.wait_for_url("**#row=1")
        page.mouse.click(*middle(bars.locator(".annotation-text").nth(4)))
        page.wait_for_url("**#row=2")

        lines.locator(".legendtoggle").first.click()
        expect(lines.locator(".scatterlayer .trace")).to_have_count(2)

        assert page.locator("details svg").count() == 0
        page.get_by_text("More").click()
        assert drawn(page, 2).locator("svg").first.bounding_box()["width"] == lines.bounding_box()["width"]

        text, bar = bars.locator(".legendtext").first, bars.locator(".point path").first
        expect(text).to_have_css("fill", "rgb(27, 31, 39)")
        expect(bar).to_have_css("fill", "rgb(20, 117, 60)")
        page.emulate_media(color_scheme="dark")
        expect(text).to_have_css("fill", "rgb(230, 233, 239)")
        expect(bar).to_have_css("fill", "rgb(86, 207, 135)")

        page.set_viewport_size(PHONE)
        expect(bars.locator("svg").first).to_have_attribute("width", str(PHONE["width"] - 20))


def test_on_a_phone_a_swipe_scrolls_and_a_second_tap_follows_the_link(tmp_path):
    charts.write_library(tmp_path)
    with opened(write_page(tmp_path), viewport=PHONE, has_touch=True, is_mobile=True) as page:
        lines = drawn(page, 1)
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
        x, y = middle(lines.locator(".scatterlayer .point").nth(2))
        page.touchscreen.tap(x, y)
        expect(lines.locator(".hovertext")).to_have_text(HOSTILE[1])
        assert "#" not in page.url
        page.touchscreen.tap(x, y)
        page.wait_for_url("**#line=1")

        touch = page.context.new_cdp_session(page)
        for kind, up in (("touchStart", 0), ("touchMove", 50), ("touchMove", 100), ("touchMove", 150)):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": 180, "y": y - up}]})
        expect(page.locator("h1")).not_to_be_in_viewport()


def test_without_the_library_a_chart_says_so_and_gives_its_figures(tmp_path):
    with opened(write_page(tmp_path), expected_errors=1) as page:
        expect(page.locator(".notice").first).to_contain_text(f"the file {LIBRARY} is missing")
        expect(page.locator(".notice").first).to_contain_text(f"{HOSTILE[0]}: 3 of 4")
        assert page.locator("img").count() == 0
