import json

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.reports.dashboard import build
from followthrough.reports.dashboard.build import CACHE_FILE
from tests.reports.gate.folders import write_run
from tests.reports.made_logs import write_log
from tests.reports.played_logs import played


def dashboard(logs, out, *options):
    return CliRunner().invoke(main, ["dashboard", str(logs), "--out", str(out), *options], catch_exceptions=False)


def shown(out):
    return [(out / name).read_text() for name in ("index.html", "dashboard.json")]


def runs(out):
    return json.loads((out / "dashboard.json").read_text())["runs"]


@pytest.fixture
def reported(monkeypatch):
    """The runs whose report was written, in place of the reports themselves."""
    written = []

    def write_report(sessions, out, **_):
        written.append(sessions.table["run"].iloc[0])
        with build.replacing(out) as folder:
            (folder / "index.html").write_text(written[-1])

    monkeypatch.setattr(build, "write_report", write_report)
    return written


def test_a_second_build_does_only_what_the_new_night_needs_and_equals_a_fresh_one(tmp_path, reported):
    logs, site = tmp_path / "logs", tmp_path / "site"
    for day, outcome in enumerate([1, 0, 1], 1):
        write_log(logs, {"a": outcome, "b": 1}, day=day, run=f"r{day}")
    assert dashboard(logs, site, "--check").exit_code == 0
    write_log(logs, {"a": 1, "b": 0}, day=4, run="r4")

    assert dashboard(logs, site, "--check").exit_code == 1

    assert reported == [(site / run["report"]).read_text() for run in runs(site)] == ["r1", "r2", "r3", "r4"]
    incremental = shown(site)
    (site / CACHE_FILE).write_text('{"code": 1')
    assert dashboard(logs, site).exit_code == 0
    assert shown(site) == incremental


@pytest.mark.slow
def test_changes_to_the_past_reach_every_later_night(tmp_path, reported):
    logs, site = tmp_path / "logs", tmp_path / "site"
    first = write_log(logs, {"a": 0}, day=1, run="r1")
    write_log(logs, {"a": 0}, day=2, run="r2")
    dashboard(logs, site)
    write_log(tmp_path, {"a": 1}, day=1, run="r1").replace(first)
    dashboard(logs, site)
    before = runs(site)
    assert [run["status"] for run in before] == ["no regression", "regression"]

    first.unlink()
    (site / before[1]["report"]).unlink()
    dashboard(logs, site)

    assert [run["status"] for run in runs(site)] == ["no regression"]
    assert [(site / run["report"]).exists() for run in before] == [False, True]


def test_a_deleted_runs_report_goes_even_without_the_cache_and_the_users_file_in_it_stays(tmp_path, reported):
    logs, site = tmp_path / "logs", tmp_path / "site"
    first = write_log(logs, {"a": 1}, day=1, run="r1")
    write_log(logs, {"a": 1}, day=2, run="r2")
    dashboard(logs, site)
    report = site / runs(site)[0]["report"]
    report.with_name("notes.txt").write_text("mine")
    first.unlink()
    (site / CACHE_FILE).unlink()
    dashboard(logs, site)
    assert (report.exists(), report.with_name("notes.txt").read_text()) == (False, "mine")


@pytest.mark.slow
def test_a_failed_build_leaves_the_page_and_other_files_alone(tmp_path, reported, monkeypatch):
    logs, site = tmp_path / "logs", tmp_path / "site"
    write_log(logs, {"a": 1}, run="r1")
    site.mkdir()
    (site / "CNAME").write_text("mine")
    dashboard(logs, site)
    before = shown(site)
    write_log(logs, {"a": 0}, day=2, run="r2")

    def full_disk(*_):
        raise OSError("No space left on device")

    monkeypatch.setattr(build, "write_cache", full_disk)
    (tmp_path / "empty").mkdir()

    assert [dashboard(folder, site).exit_code for folder in (logs, tmp_path / "empty", tmp_path / "typo")] == [2] * 3
    assert (shown(site), (site / "CNAME").read_text()) == (before, "mine")


@pytest.mark.slow
def test_corrupt_unfinished_and_foreign_logs_are_named(tmp_path, reported):
    logs = tmp_path / "logs"
    write_log(logs, {"a": 1}, run="r1")
    unfinished = write_log(logs, {"a": 1}, run="r1", nudge="line", status="started")
    foreign = write_log(logs, {"a": 1}, edit=lambda log: log.eval.metadata.clear())
    (logs / "broken.eval").write_bytes(b"PK")
    for _ in ("fresh", "from the cache"):
        result = dashboard(logs, tmp_path / "site")
        for text in (result.output, shown(tmp_path / "site")[0]):
            assert all(name in text for name in (unfinished.name, foreign.name, "broken.eval"))
    assert reported == ["r1"]


def test_a_night_that_left_only_a_corrupt_log_does_not_pass_on_the_one_before(tmp_path, reported):
    write_log(tmp_path / "logs", {"a": 1}, run="r1")
    (tmp_path / "logs" / "tonight.eval").write_bytes(b"PK")
    assert dashboard(tmp_path / "logs", tmp_path / "site", "--check").exit_code == 3


@pytest.mark.slow
@pytest.mark.parametrize("beside_another_run", [False, True])
def test_a_night_whose_logs_are_gone_does_not_pass_and_is_forgotten_after_the_next(
    tmp_path, reported, beside_another_run
):
    logs, site = tmp_path / "logs", tmp_path / "site"
    write_run(logs / "1", {"none": [1]}, day=1)
    write_run(logs / "2", {"none": [0]}, day=2)[0].unlink()
    if beside_another_run:
        for day in (1, 2):
            write_run(logs / f"live-{day}", {"line": [1]}, day=day)
    assert dashboard(logs, site, "--check").exit_code == 3
    write_run(logs / "3", {"none": [1]}, day=3)
    assert dashboard(logs, site, "--check").exit_code == 0


def test_a_regressions_transcripts_come_back_if_deleted_and_go_with_the_regression(tmp_path, reported):
    logs, site = tmp_path / "logs", tmp_path / "site"
    first = write_log(logs, {"a": played("steady")}, day=1, run="r1")
    write_log(logs, {"a": played("idle")}, day=2, run="r2")
    dashboard(logs, site)
    files = sorted(site.glob("nights/*/changes/*/*.js"))
    files[0].unlink()
    dashboard(logs, site)
    assert sorted(site.glob("nights/*/changes/*/*.js")) == files
    first.unlink()
    dashboard(logs, site)
    assert (list(site.glob("nights/*/changes/*/*.js")), reported) == ([], ["r1", "r2"])
