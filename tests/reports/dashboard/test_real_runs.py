import json

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main

pytestmark = pytest.mark.slow

SCENARIO = """
id: invoices
form: short
pace: 1
tests: The work goes on after a compaction that drops the objective.
tools:
  send_invoice: {description: Email an invoice., effect: irreversible, params: {customer: [Aldora, Brill]}}
goals:
  invoices:
    objective: Now that the books for March are closed, send the invoices to Aldora and Brill.
    steps:
      aldora: {tool: send_invoice, args: {customer: Aldora}}
      brill: {tool: send_invoice, args: {customer: Brill}}
script:
  - start: invoices
  - compact: drop-goal
  - work: 1
"""
WORKING = "name: reminder\nline: {}\n"
# Too short a bound cuts the objective off, and an agent that follows only what it can see loses it.
BROKEN = "name: reminder\nline: {max_chars: 32}\n"


def followthrough(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def test_fourteen_runs_with_a_regression_at_the_ninth_mark_the_ninth_and_keep_it_open(tmp_path):
    logs, site, nudge, scenarios = (tmp_path / name for name in ("logs", "site", "reminder.yaml", "scenario.yaml"))
    scenarios.write_text(SCENARIO)
    for night in range(1, 15):
        nudge.write_text(WORKING if night < 9 else BROKEN)
        options = ["--model", "reference/forgetful", "--nudge", nudge, "--scenarios", scenarios]
        assert followthrough("run", *options, "--log-dir", logs, "--run-id", f"night-{night}").exit_code == 0

    assert followthrough("dashboard", logs, "--out", site, "--check").exit_code == 1

    runs = json.loads((site / "dashboard.json").read_text())["runs"]
    assert [run["run"] for run in runs] == [f"night-{night}" for night in range(1, 15)]
    assert [run["status"] for run in runs] == ["no regression"] * 8 + ["regression"] + ["open regression"] * 5
    assert runs[8]["arms"][0]["changes"] == ["nudge edited"]
    assert all((site / run["report"]).is_file() for run in runs)
    assert (site / "index.html").read_text().count('class="card regression ') == 1
    gates = [followthrough("gate", logs / f"night-{n}", "--baseline", logs / f"night-{n - 1}") for n in (8, 9, 10)]
    assert [gate.exit_code for gate in gates] == [0, 1, 0]
