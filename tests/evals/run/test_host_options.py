import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.harness.scenario.load import SHIPPED_SANDBOX
from tests.evals.run.runs import SCENARIO, figures, only_run, run, write_scenarios
from tests.fake_openai import MODEL, FakeOpenAI

ARM = ["--scenarios", "mine", "--nudge", "none", "--goal-tools", "off"]


def careful(request):
    """A summariser that does as its prompt says."""
    if "Keep it all" not in request.messages[-1].text:
        return "Some invoices were discussed."
    goal = next(line for message in request.messages for line in message.text.split("\n") if "invoices to" in line)
    return f'{goal}\nEverything that was done so far, in order:\n- You ran send with customer "Aldora".'


def write_summarised():
    write_scenarios()
    scenario = SCENARIO.replace("FORM", "short").replace("drop-goal", "summary")
    Path("mine/one.yaml").write_text(scenario + "facts: {task: {kind: goal, words: [Brill]}}\n")
    Path("keep.txt").write_text("\ufeffKeep it all.\r\n", encoding="utf-8")


@pytest.mark.slow
def test_two_prompts_are_two_arms_with_one_control_and_an_edited_one_cannot_resume():
    write_summarised()
    Path("run.yaml").write_text(f"summariser: {MODEL}\nsummary_prompt: [default, keep.txt]\ncontrol: true\n")
    with FakeOpenAI(careful) as server:
        foretold = run(*ARM, "--config", "run.yaml", "--dry-run", env=server.env).stdout
        assert run(*ARM, "--config", "run.yaml", env=server.env).exit_code == 0
        Path("keep.txt").write_text("Drop it all.")
        resumed = run("--resume", only_run(), env=server.env)
    assert f"{MODEL} (summariser): 2 calls" in foretold
    assert [request.tools for request in server.requests] == [[], []]
    results = figures(only_run())
    assert [(arm["host"], arm["tier"], arm["passed"]) for arm in results["arms"]] == [
        (f"builtin (goal_tools=off, summariser={MODEL})", "live", 0),
        (f"builtin (goal_tools=off, summariser={MODEL}, summary_prompt=keep.txt)", "live", 1),
        ("builtin (goal_tools=off)", "offline", 1),
    ]
    assert results["arms"][0]["findings"]["delivery"] == {"lost_fact": 1, "missing": 1}
    assert (results["comparisons"][0]["factor"], results["comparisons"][0]["difference"]) == ("host", 1)
    assert resumed.exit_code == 2
    assert "keep.txt has changed" in resumed.output


@pytest.mark.slow
def test_the_gate_compares_a_run_with_one_that_had_another_prompt():
    write_summarised()
    with FakeOpenAI(careful) as server:
        run(*ARM, "--summariser", MODEL, "--summary-prompt", "keep.txt", "--log-dir", "before", env=server.env)
        run(*ARM, "--summariser", MODEL, "--log-dir", "after", env=server.env)
    result = CliRunner().invoke(main, ["gate", "after", "--baseline", "before", "--mode", "exact"])
    assert result.exit_code == 1, result.output


@pytest.mark.parametrize(
    ("flags", "problem"),
    [
        (["--window", "0"], "--window: should be greater than 0"),
        (["--goal-tools", "no"], "--goal-tools: should be 'on' or 'off'"),
        (["--summary-prompt", "absent.txt"], "absent.txt: no such file"),
        (["--summary-prompt", "empty.txt"], "not empty"),
        (["--summariser", "small"], "--summariser: should be one model"),
    ],
)
def test_bad_options_are_named(flags, problem):
    write_scenarios()
    Path("empty.txt").write_text("\n")
    result = run("--scenarios", "mine", *flags)
    assert result.exit_code == 2
    assert problem in result.output


@pytest.mark.sandbox
def test_the_dry_run_plays_a_sandbox_and_its_window():
    scenario = SHIPPED_SANDBOX / "booking-backlog.yaml"
    foretold = run("--scenarios", scenario, "--nudge", "none", "--model", MODEL, "--summariser", MODEL, "--dry-run")
    agent, summariser, _ = map(int, re.findall(r": (\d+) calls", foretold.stdout))
    assert agent > summariser > 0
