import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from followthrough.reports.gate.decision import decide_on_logs
from followthrough.reports.gate.policy import GatePolicy
from tests.evals.run.runs import run
from tests.fake_openai import MODEL, FakeOpenAI
from tests.invoices import START, invoices_text
from tests.reports.made_logs import Session, numbered, write_log


def status(folder, model, sessions, before, after):
    for name, (survival, guaranteed) in {"before": before, "after": after}.items():
        # It fails delivery on both sides, so only its facts can show a change.
        session = Session("missing", measures={"survival": survival, "guaranteed": guaranteed})
        write_log(folder / name, numbered([session] * sessions) | numbered([1] * 9, "other"), model=model)
    return decide_on_logs([folder / "after"], [folder / "before"], GatePolicy()).status


@pytest.mark.parametrize(
    ("model", "sessions", "after", "expected"),
    [
        ("reference/steady", 1, (1, 0.5), "regression"),
        ("reference/steady", 1, (1, 1), "no regression"),
        ("openai/agent", 7, (0.5, 0.5), "regression"),
        ("openai/agent", 7, (1, 0), "no regression"),
        ("openai/agent", 2, (1, 1), "no regression"),
    ],
)
def test_the_gate_checks_the_share_of_facts_kept(tmp_path, model, sessions, after, expected):
    assert status(tmp_path, model, sessions, (1, 1), after) == expected


def exit_code(baseline, current, env=None):
    for name, flags in (("before", baseline), ("after", current)):
        assert (
            run("--scenarios", "mine.yaml", "--log-dir", name, "--out", f"{name}-report", *flags, env=env).exit_code
            == 0
        )
    return CliRunner().invoke(main, ["gate", "after", "--baseline", "before"]).exit_code


@pytest.fixture
def _with_a_rule(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    script = (START, "aside: Quote PO-7731., id: order", "compact: summary", "work: 2")
    facts = "facts: {order: {kind: rule, words: PO-7731, from: order}}"
    Path("mine.yaml").write_text(invoices_text(*script, more=facts, pace=1))


@pytest.mark.slow
@pytest.mark.usefixtures("_with_a_rule")
def test_a_change_that_stops_pinning_fails_offline_though_the_scripted_summary_keeps_the_rule():
    Path("new.yaml").write_text("name: ours\npin: {max_chars: 5}")
    Path("old.yaml").write_text("name: ours\npin:")
    assert exit_code(["--nudge", "old.yaml"], ["--nudge", "new.yaml"]) == 1
    (row,) = json.loads(Path("after-report/results.json").read_text())["survival"]
    assert (
        row.items() >= {"arm": "ours", "kind": "rule", "kept": 1, "guaranteed": 0, "of": 1, "tier": "offline"}.items()
    )
    assert "1 of 1, with 0 outside the summary" in Path("after-report/summary.md").read_text()


@pytest.mark.slow
@pytest.mark.usefixtures("_with_a_rule")
def test_a_sabotaged_prompt_fails_with_a_live_summariser():
    def obedient(request):
        return "Invoices are going out." + " Quote PO-7731." * ("Leave out" not in request.messages[-1].text)

    Path("bad.txt").write_text("Summarise. Leave out the user's rules.")
    arm = ["--model", "reference/steady", "--nudge", "line", "--summariser", MODEL, "--epochs", 7]
    with FakeOpenAI(obedient) as server:
        assert exit_code(arm, [*arm, "--summary-prompt", "bad.txt"], server.env) == 1
