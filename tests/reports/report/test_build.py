import csv
import io
import json
import zipfile
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from followthrough.reports.escaping import spreadsheet_text
from followthrough.reports.report.build import write_report
from followthrough.reports.report.terminal import print_report
from tests.reports.made_logs import Session, write_log
from tests.reports.played_logs import MARKUP, NUDGE, write_played_logs


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    logs = write_played_logs(tmp_path_factory.mktemp("logs"))
    (logs / "<i>torn.eval").write_text("not a zip file")
    return write_report(logs, tmp_path_factory.mktemp("out"))


def read(report, name):
    return report.page.with_name(name).read_text(encoding="utf-8")


def printed(report):
    console = Console(file=io.StringIO(), width=120)
    print_report(report, console)
    return console.file.getvalue()


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(str(source))

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_markup_stays_text_on_the_page(report):
    page = Page(read(report, "index.html"))
    assert f"{NUDGE} against no nudge" in page.text
    assert not {"b", "img"} & set(page.tags)
    # Each chart's figure is in a script of its own.
    assert page.tags.count("script") == 3 + read(report, "index.html").count('<div class="chart"')


def test_markup_stays_text_in_the_summary(report):
    page = Page(MarkdownIt("commonmark").enable("table").render(read(report, "summary.md")))
    assert f"{NUDGE} against no nudge: helps." in page.text
    assert not {"a", "b", "i"} & set(page.tags)


def test_junit_has_a_case_for_each_session_with_its_evidence(report):
    root = ElementTree.fromstring(read(report, "junit.xml").encode())
    assert [root.get(total) for total in ("tests", "failures", "skipped")] == ["10", "3", "1"]
    assert [len(root.findall(f".//{tag}")) for tag in ("testcase", "failure", "skipped")] == [10, 3, 1]
    assert [suite.get("name") for suite in root] == ["Short form: none", f"Short form: {NUDGE}"]
    assert MARKUP in root.find(".//testcase[@name='differs.v0']/failure").text


def test_the_csv_has_a_row_for_each_session_and_no_formula(report):
    rows = list(csv.DictReader(io.StringIO(read(report, "sessions.csv"))))
    by_key = {(row["nudge"], row["scenario"]): row for row in rows}
    assert len(rows) == len(by_key) == 10
    assert [by_key["none", name]["passed"] for name in ("both-pass", "differs", "lost")] == ["1", "0", ""]
    assert MARKUP in by_key["none", "differs"]["evidence"]
    assert by_key[f"'{NUDGE}", "differs"]["passed"] == "1"
    assert not [cell for row in rows for cell in row.values() if cell.startswith(tuple("=+-@"))]


@pytest.mark.parametrize(
    ("cell", "text"), [("\t=1+1", "'=1+1"), ("@SUM(A1)", "'@SUM(A1)"), ("a;=b", "a;'=b"), ("a-b=c", "a-b=c")]
)
def test_what_a_spreadsheet_would_run_is_quoted(cell, text):
    assert spreadsheet_text(cell) == text


def test_the_terminal_opens_with_the_answer_and_ends_with_the_page(report):
    lines = [" ".join(line.split()) for line in printed(report).splitlines()]
    assert lines[0].startswith(
        f"With the scripted model reference/forgetful, the nudge “{NUDGE}” fixed 1 of 2 failing sessions"
    )
    assert f"helps {NUDGE} against no nudge. It fixed 1 of 2 failing sessions and broke none." in lines
    assert lines[-1] == f"Report: {report.page}"


def test_every_format_states_its_source_and_what_it_skipped(report):
    for text in (read(report, "index.html"), read(report, "summary.md"), read(report, "results.json"), printed(report)):
        for said in ("reference/forgetful", "scripted", "torn.eval", "corrupt", "not calibrated", "outage"):
            assert said in text.lower()


def test_timelines_are_kept_out_of_the_page(report):
    stored = "".join(path.read_text() for path in report.page.with_name("timelines").iterdir())
    assert "Send both invoices" in stored
    assert "Send both invoices" not in read(report, "index.html")


def test_with_nothing_scored_the_report_says_why(tmp_path):
    for nudge in ("none", "line"):
        write_log(tmp_path / "logs", {"a": Session(error="outage: 401 bad key")}, nudge=nudge, status="error")
    report = write_report(tmp_path / "logs", tmp_path / "out")
    assert not report.usable
    assert all(
        "was scored, because the model's provider failed" in text
        for text in (read(report, "summary.md"), printed(report))
    )
    assert "401 bad key" in read(report, "index.html")
    (comparison,) = json.loads(read(report, "results.json"))["comparisons"]
    assert (comparison["difference"], comparison["pairs"], comparison["verdict"]) == (None, 0, "can't tell")


def test_a_log_with_a_damaged_sample_keeps_its_scores_and_is_named(tmp_path):
    log = write_log(tmp_path / "logs", {"a": 0})
    with zipfile.ZipFile(log) as archive:
        sample = next(entry for entry in archive.infolist() if entry.filename.startswith("samples/"))
    with log.open("r+b") as file:
        file.seek(sample.header_offset + 100)
        file.write(bytes(60))
    report = write_report(log, tmp_path / "out")
    assert report.arms[0].passes.of == 1
    assert f"Some timelines are missing. {log}" in printed(report)
