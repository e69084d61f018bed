import json

import pytest
from click.testing import CliRunner
from inspect_ai import eval as inspect_eval

from followthrough.cli.main import main
from followthrough.evals.tasks import short_form
from tests.reports.made_logs import write_log
from tests.reports.played_logs import SCENARIO


def report(*arguments):
    return CliRunner().invoke(main, ["report", *map(str, arguments)])


def test_it_reports_on_what_the_tasks_log(tmp_path):
    (tmp_path / "invoices.yaml").write_text(SCENARIO, encoding="utf-8")
    tasks = [short_form(nudge=nudge, scenarios=str(tmp_path / "invoices.yaml")) for nudge in ("none", "line")]
    inspect_eval(tasks, model="reference/forgetful", log_dir=str(tmp_path / "logs"), display="none")
    out = tmp_path / "out"
    result = report(tmp_path / "logs", "--out", out)
    assert result.exit_code == 0, result.output
    assert "the nudge “line” fixed the one failing session" in result.output.splitlines()[0]
    assert {"index.html", "summary.md", "sessions.csv", "junit.xml"} < {path.name for path in out.iterdir()}
    assert len(list((out / "timelines").iterdir())) == 2
    results = json.loads((out / "results.json").read_text())
    assert [
        (each["metric"], each["baseline"], each["treatment"], each["difference"]) for each in results["comparisons"]
    ] == [(metric, "none", "line", 1) for metric in ("followthrough", "recovery", "delivery")]
    none, line = results["arms"]
    assert (none["findings"]["followthrough"], none["on_track_by_turn"]) == (
        {"stalled": 1, "unfinished": 1},
        [1, 1, 0, 0],
    )
    assert (none["per_session"]["nudge_tokens"] == 0) and line["per_session"]["nudge_tokens"] > 0
    assert None not in [value for name, value in line["per_session"].items() if name != "cost"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent"], "absent: no such log or folder"),
        (["torn"], "torn.eval: corrupt"),
        (["logs", "--baseline", "nome"], "did you mean 'none'?"),
        (["logs", "--out", "report/index.html"], "is a file"),
        (["logs", "--out", "memory://report"], "local folder"),
    ],
)
def test_bad_input_is_named_and_the_last_report_stays(tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    write_log(tmp_path / "logs", {"a": 1})
    for name in ("torn/torn.eval", "report/index.html"):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text("as it was")
    result = report(*arguments)
    assert (result.exit_code, message in result.output) == (2, True), result.output
    assert (tmp_path / "report/index.html").read_text() == "as it was"
