"""A command that measured nothing exits 3, and names the cause."""

from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai.scorer import Score

from followthrough.cli.main import main
from tests.evals.run.runs import clerk, run, write_scenarios
from tests.fake_openai import MODEL, FakeOpenAI
from tests.openai_wire import Reply
from tests.reports.made_logs import Session, judged, unscored, write_log

ONE_ARM = ["--scenarios", "mine", "--nudge", "none"]


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    write_scenarios()


def report():
    return CliRunner().invoke(main, ["report", "logs"])


def test_a_share_a_merge_and_a_report_of_replies_that_were_all_cut_off():
    with FakeOpenAI([Reply("First I will", finish="length")]) as server:
        share = run(*ONE_ARM, "--model", MODEL, "--shard", "1/2", env=server.env)
        assert run(*ONE_ARM, "--model", MODEL, "--shard", "2/2", env=server.env).exit_code == 0, "it has no sessions"
    for result in (share, run("--merge", "logs"), report()):
        assert result.exit_code == 3, result.output
        assert "No session was scored at all. 1 session had reply_cut_off: a reply was cut off" in result.stderr


def test_a_run_whose_summaries_are_all_empty():
    with FakeOpenAI([""]) as server:
        result = run(*ONE_ARM, "--summariser", MODEL, "--compaction", "summary", env=server.env)
    assert (result.exit_code, "1 session had summary_empty" in result.stderr) == (3, True), result.output


def test_a_run_whose_judge_gives_no_verdict():
    with FakeOpenAI(lambda request: clerk(request) if request.body.get("tools") else "Hard to say.") as server:
        result = run(*ONE_ARM, "--grader", MODEL, env=server.env)
    assert result.exit_code == 3
    assert "gave no verdict on any session. 1 session had unreadable_verdict" in result.stderr


def without_verdict(reason):
    return Session(judge=Score.unscored(reason=reason, metadata={"grader": "openai/judge"}))


@pytest.mark.parametrize(
    ("second", "outcomes", "said"),
    [
        ({"nudge": "line"}, [unscored("compaction_refused")] * 2, "in line (short). 2 sessions had compaction_refused"),
        ({"nudge": "line"}, [unscored("budget")], "1 session had budget"),
        ({"nudge": "line"}, [unscored("not_disrupted"), unscored("outage")], "1 session had outage"),
        ({"form": "long"}, [unscored("context_overflow")], "in none (long)"),
        ({"nudge": "line"}, [without_verdict("grader_outage")], "gave no verdict"),
        ({"nudge": "line"}, [unscored("not_disrupted")], None),
        ({"nudge": "line"}, [unscored("outage"), 0], None),
        ({"form": "long"}, [unscored("budget")], None),
        ({"nudge": "line"}, [without_verdict("no_disruption")], None),
        ({"nudge": "line"}, [without_verdict("grader_outage"), Session(judge=judged(1))], None),
    ],
)
def test_each_arm_needs_a_score_and_a_judge_needs_a_verdict(second, outcomes, said):
    write_log(Path("logs"), {"a": 1})
    write_log(Path("logs"), dict(zip("ab", outcomes, strict=False)), **second)
    result = report()
    assert result.exit_code == (3 if said else 0), result.output
    assert not said or said in result.stderr
    assert Path("report/index.html").is_file()
