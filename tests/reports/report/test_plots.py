"""The report's own charts, in Chromium. tests/reports/test_charts.py tests what all charts share."""

from itertools import combinations
from math import dist

import pytest
from playwright.sync_api import expect

from followthrough.reports.report.build import write_report
from tests.reports.browser import middle, opened
from tests.reports.made_logs import write_load_log

pytestmark = pytest.mark.browser


def test_equal_arms_stay_apart_and_each_mark_leads_to_its_arms_sessions(tmp_path):
    for nudge in ("none", "notes", "recall"):
        write_load_log(tmp_path / "logs", 60, loads=(50, 100), families=2, nudge=nudge)
    with opened(write_report(tmp_path / "logs", tmp_path / "out").page) as page:
        chart = page.locator("#first-chart [data-drawn]")
        expect(chart.locator(".legendtext")).to_contain_text(["no nudge", "notes", "recall"])
        marks = [middle(mark) for mark in chart.locator(".scatterlayer .point").all()]
        lines = [middle(line) for line in chart.locator(".scatterlayer .js-line").all()]
        assert (len(marks), len(lines)) == (6, 3)
        assert min(dist(*pair) for pair in combinations(marks, 2)) >= 6
        assert min(dist(*pair) for pair in combinations(lines, 2)) >= 2

        page.mouse.move(*marks[-1])
        expect(chart.locator(".hovertext")).to_contain_text("openai/large · builtin · recall")
        expect(chart.locator(".hovertext")).to_contain_text("At 100 items, 12 of 20")
        page.mouse.click(*marks[-1])
        expect(page.locator("#matrix thead th")).to_contain_text(["recall"])
        expect(page.locator("#matrix thead")).not_to_contain_text("notes")
        expect(page.locator("#matrix thead")).to_be_in_viewport()
