"""Folders whose names mean something else in a URL."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from tests.evals.run.runs import TWO_ARMS, only_run, run, write_scenarios


@pytest.mark.parametrize(
    "name", ["c# 100%25?", *(pytest.param(name, marks=pytest.mark.slow) for name in ("a#b", "a?b", "a%25b"))]
)
def test_every_command_works_in_a_folder_with_an_odd_name(tmp_path, monkeypatch, name):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    Path("work", name).mkdir(parents=True)
    monkeypatch.chdir(Path("work", name))
    write_scenarios()
    first = run(*TWO_ARMS, "--variants", 4, "--shard", "1/2", "--token-budget", 1)
    assert first.exit_code == 0, first.output
    assert "budget is spent" in first.output
    for arguments in (["--shard", "2/2"], []):
        resumed = run("--resume", "logs", "--token-budget", "1M", *arguments)
        assert resumed.exit_code == 0, resumed.output
    logs = sorted(map(str, only_run().glob("*.eval")))
    assert len(logs) == 2
    assert run(*TWO_ARMS, "--variants", 4, "--log-dir", "again").exit_code == 0
    for command in (["report", *logs], ["dashboard", "logs"], ["gate", "again", "--baseline", "logs"]):
        result = CliRunner().invoke(main, command)
        assert result.exit_code == 0, result.output
    assert len(Path("report/sessions.csv").read_text().splitlines()) == 1 + 8
    assert any(Path("report/timelines").iterdir())
    assert [path.name for path in (tmp_path / "work").iterdir()] == [name]
    assert not any((tmp_path / "cache/followthrough/links").iterdir())


@pytest.mark.parametrize("log_dir", ["a::b", "s3://bucket/a#b", "s3://bucket/a?b"])
def test_a_name_that_would_send_logs_elsewhere_is_refused(log_dir):
    result = run(*TWO_ARMS, "--log-dir", log_dir)
    assert (result.exit_code, "cannot keep logs" in result.output) == (2, True)
    assert not Path("a").exists()
