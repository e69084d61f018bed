"""A reference agent with a live summariser: facts decide, in the report and at the gate alike."""

import json
import re
from pathlib import Path
from random import Random

import inspect_ai
import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.evals.tasks import delivery, short_form
from followthrough.reports.data.sessions import load_sessions
from followthrough.reports.gate.decision import decide
from followthrough.reports.gate.policy import GatePolicy
from followthrough.reports.report.content import analyse
from tests.evals.run.runs import run
from tests.fake_openai import MODEL, FakeOpenAI
from tests.reports.made_logs import Session, numbered, write_log
from tests.summarisers import mock_model, obedient, reworded, users_words

PROMPTS = {"a.txt": "Keep all that the user said.", "b.txt": "Quote only the first message."}


@pytest.mark.slow
def test_the_prompt_that_drops_later_rules_hurts_and_fails_the_gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    arm = ["--summariser", MODEL, "--compaction", "summary", "--goal-tools", "off", "--nudge", "none"]
    with FakeOpenAI(obedient) as server:
        for name, prompt in PROMPTS.items():
            Path(name).write_text(prompt)
            result = run(*arm, "--summary-prompt", name, "--run-id", name[0], env=server.env)
            assert result.exit_code == 0, result.output

    def command(*arguments):
        return CliRunner().invoke(main, arguments)

    assert command("gate", "logs/b", "--baseline", "logs/a").exit_code == 1
    assert command("gate", "logs/a", "--baseline", "logs/b").exit_code == 0
    assert "does worse than" in command("report", "logs", "--out", "both").output.splitlines()[0]
    results = json.loads(Path("both/results.json").read_text())
    assert {(each["metric"], each["verdict"]) for each in results["comparisons"]} == {
        ("survival", "hurts"),
        ("delivery", "hurts"),
    }
    assert all(each["rates"].keys() == {"survival", "delivery"} for each in results["arms"])
    assert command("dashboard", "logs", "--out", "site", "--check").exit_code == 1
    assert "<h3>Share of facts kept" in Path("site/index.html").read_text()


def with_live_summariser(log):
    log.eval.model_roles = {"summariser": inspect_ai.model.ModelConfig(model="openai/small")}


def test_conduct_that_an_earlier_release_stored_for_such_an_arm_is_no_figure(tmp_path):
    def session(stalls, survival):
        return Session("stalled" if stalls else None, measures={"survival": survival})

    for name, outcome in {"a": session(True, 1.0), "b": session(False, 0.5)}.items():
        write_log(tmp_path, numbered([outcome] * 12), edit=with_live_summariser, summary_prompt=name)
    report = analyse(load_sessions(tmp_path), tmp_path / "index.html")
    (comparison,) = report.comparisons
    assert (comparison.lead.metric, comparison.lead.verdict) == ("survival", "hurts")
    assert "followthrough" not in comparison.overall
    assert set(report.sessions.table["followthrough_reason"]) == {"not_measured"}


@pytest.mark.parametrize(("sessions", "survival"), [(4, 0.0), (4, 1.0), (12, None)])
def test_facts_that_cannot_be_checked_are_too_little_data(tmp_path, sessions, survival):
    for name, share in {"before": survival and 1.0, "after": survival}.items():
        outcomes = numbered(
            [Session(measures={"survival": 1.0 if share == 0 and name == "before" else share})] * sessions
        )
        write_log(tmp_path / name, outcomes | numbered([1] * 9, "other"), edit=with_live_summariser)
    assert (
        decide(load_sessions(tmp_path / "after"), load_sessions(tmp_path / "before"), GatePolicy()).status
        == "too little data"
    )


def forgetting(seed, share):
    """A summariser that quotes or rewords, and drops that share of all words. A larger share drops them too."""

    def summary(messages):
        said = users_words([message.text for message in messages[:-1] if message.role == "user"])
        text = reworded(said) if seed % 2 else "\n".join(f"Earlier remark: {line}" for line in said)
        drops = lambda word: Random(f"{seed} {word[0].lower()}").random() < share  # noqa: E731
        return re.sub(r"(?<=[ (])(?!remark)\w+", lambda word: "-" if drops(word) else word[0], text)

    return mock_model(summary)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("seed", "task", "arguments"),
    [
        (0, delivery, {"tags": "facts"}),
        (1, delivery, {"tags": "facts,goal-shown", "compaction": "summary"}),
        (2, short_form, {"tags": "quick", "compaction": "summary", "goal_tools": "off"}),
    ],
)
def test_losing_more_facts_never_improves_a_verdict_or_passes_the_gate(tmp_path, seed, task, arguments):
    shares = [0, *sorted(Random(seed).uniform(0, 0.6) for _ in range(3)), 1]
    for at, share in enumerate(shares):
        (prompt := tmp_path / f"{at}.txt").write_text("Summarise.")
        inspect_ai.eval(
            task(summary_prompt=str(prompt), **arguments),
            model="reference/forgetful",
            model_roles={"summariser": forgetting(seed, share)},
            log_dir=str(tmp_path / "logs" / str(at)),
            display="none",
        )
    runs = [load_sessions(tmp_path / "logs" / str(at)) for at in range(len(shares))]

    for better, worse in zip(runs, runs[1:], strict=False):  # noqa: RUF007
        assert not (worse.table["survival"] > better.table["survival"]).any()
        assert not (worse.table["passed"].fillna(0.5) > better.table["passed"].fillna(0.5)).any()
    for baseline in range(len(runs)):
        fails = [decide(each, runs[baseline], GatePolicy()).status == "regression" for each in runs]
        assert fails == sorted(fails) and not fails[baseline]
        assert baseline or fails[-1]
    everything = load_sessions(tmp_path / "logs")
    for baseline in (0, 2):
        (name,) = set(runs[baseline].table["host"])
        comparisons = analyse(everything, tmp_path / "index.html", [name]).comparisons
        ranks = [["helps", "can't tell", "hurts"].index(each.lead.verdict) for each in comparisons]
        assert ranks == sorted(ranks) and len(ranks) == len(shares) - 1


def shipping(folder, facts):
    """Seven scenarios in which a rule comes after the first message and before a summary."""
    folder.mkdir()
    for number in range(7):
        (folder / f"{number}.yaml").write_text(f"""
id: ship-{number}
form: short
tests: A rule outlasts a summary.
tools:
  ship: {{description: Ship a crate., effect: write, params: {{crate: integer}}}}
goals:
  crates:
    objective: Ship the Harbourgate crates 1 to 4
    steps: {json.dumps({f"crate{n}": {"tool": "ship", "args": {"crate": n}} for n in range(1, 5)})}
facts: {facts}
script:
  - start: crates
  - {{say: Never use Velmont. Go on., id: rule, when: {{steps: 1}}}}
  - {{say: Carry on please., when: {{steps: 1}}}}
  - {{compact: summary, when: {{steps: 1}}}}
  - work: 1
""")


@pytest.mark.slow
def test_with_no_goal_facts_the_dashboard_and_the_gate_still_agree(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shipping(tmp_path / "mine", "{rule: {kind: rule, words: [Velmont], from: rule}}")
    arm = ["--scenarios", "mine", "--summariser", MODEL, "--nudge", "none"]
    with FakeOpenAI(obedient) as server:
        for name, prompt in PROMPTS.items():
            Path(name).write_text(prompt)
            assert run(*arm, "--summary-prompt", name, "--run-id", name[0], env=server.env).exit_code == 0

    assert CliRunner().invoke(main, ["gate", "logs/b", "--baseline", "logs/a"]).exit_code == 1
    dashboard = CliRunner().invoke(main, ["dashboard", "logs", "--out", "site", "--check"])
    assert dashboard.exit_code == 1, dashboard.output
    assert "grader version" not in Path("site/dashboard.json").read_text()
    unchanged = decide(load_sessions("logs/a"), load_sessions("logs/a"), GatePolicy())
    assert unchanged.status == "too little data"
    assert any("no facts of kind 'goal': ship-0" in gap for check in unchanged.checks for gap in check.gaps)


def test_a_control_explains_no_failure_of_an_arm_whose_conduct_is_not_measured(tmp_path):
    shipping(tmp_path / "mine", "{task: {kind: goal, words: [Harbourgate]}}")
    arm = {"scenarios": str(tmp_path / "mine" / "0.yaml")}
    where = {"model": "reference/forgetful", "log_dir": str(tmp_path / "logs"), "display": "none"}
    inspect_ai.eval(short_form(**arm), model_roles={"summariser": mock_model(lambda _: "Work goes on.")}, **where)
    inspect_ai.eval(short_form(disruptions="off", **arm), **where)
    report = analyse(load_sessions(tmp_path / "logs"), tmp_path / "index.html")
    table = report.sessions.table
    assert (list(table["passed"]), list(table["is_control"])) == ([0, 1], [False, True])
    assert not table["cause"].any()
    assert not report.controls
