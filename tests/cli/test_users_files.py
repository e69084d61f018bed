"""No command that writes loses a file of the user's, even one with the name of its own output."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from tests import session_files
from tests.evals.run.runs import write_scenarios
from tests.reports.made_logs import write_log

RUN = ["run", "--scenarios", "mine", "--nudge", "none"]
NAMES = (
    *("index.html", "summary.md", "results.json", "sessions.csv", "junit.xml", "timelines/0.js", "notes.txt"),
    *("audit.json", "boundaries.csv", "boundaries/0.js", "dashboard.json", ".dashboard-cache", "run.json", "a.yaml"),
    "nights/2026-03-01-00000000/index.html",
)


@pytest.mark.parametrize(
    ("arguments", "exit_code"),
    [
        (["report", "logs", "--out", "out"], 0),
        (["dashboard", "logs", "--out", "out"], 0),
        (["audit", "session.jsonl", "--out", "out"], 0),
        (["gate", "logs", "--baseline", "logs", "--summary", "out/summary.md"], 0),
        ([*RUN, "--out", "out"], 0),
        ([*RUN, "--log-dir", ".", "--run-id", "out"], 2),
        ([*RUN, "--log-dir", ".", "--run-id", "out", "--shard", "1/2"], 2),
        (["new", "out/a.yaml"], 2),
    ],
    ids=lambda value: " ".join(value) if isinstance(value, list) else None,
)
def test_every_canary_is_still_there(tmp_path, monkeypatch, arguments, exit_code):
    monkeypatch.chdir(tmp_path)
    write_scenarios()
    write_log(Path("logs"), {"a": 1}, run="r1")
    session_files.write(Path("session.jsonl"), [session_files.user("Hello."), session_files.ABORT])
    for name in NAMES:
        Path("out", name).parent.mkdir(parents=True, exist_ok=True)
        Path("out", name).write_text(f"<canary {name}>")
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code == exit_code, result.output
    left = b"".join(file.read_bytes() for file in Path("out").rglob("*") if file.is_file()).decode()
    assert [name for name in NAMES if f"<canary {name}>" not in left] == []
