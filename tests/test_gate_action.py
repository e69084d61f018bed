"""The action's script, in a repository that holds only an agent."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests import toy_agent
from tests.invoices import START, invoices_text

SCRIPT = Path(__file__).parents[1] / ".github" / "actions" / "gate" / "gate-agent"


@pytest.fixture
def gate(tmp_path):
    (agent := tmp_path / "my agent").mkdir()
    (source := agent / "agent.py").write_text(Path(toy_agent.__file__).read_text())
    script = [START, "say: Never phone Eastleigh. Go on., id: phone", "compact: summary", "work: 1"]
    facts = "facts: {phone: {kind: rule, words: [Eastleigh], from: phone}}"
    (agent / "rule.yaml").write_text(invoices_text(*script, more=facts))
    commit = "git init -q && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start"
    subprocess.run(commit, shell=True, cwd=tmp_path, check=True)
    env = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md"),
    }

    def after_change(old, new, baseline="HEAD"):
        assert source.read_text().count(old) == 1
        source.write_text(source.read_text().replace(old, new))
        options = ["--host", "command:python agent.py on-usage pins", "--scenarios", "rule.yaml"]
        return subprocess.run([SCRIPT, baseline, *options], cwd=agent, env=env, capture_output=True, text=True)

    return after_change


@pytest.mark.slow
def test_a_change_that_stops_pinning_the_users_rules_exits_1(gate, tmp_path):
    result = gate('*(state["said"] if', '*(state["said"][:1] if')
    assert result.returncode == 1, result.stdout + result.stderr
    assert "guaranteed" in (tmp_path / "summary.md").read_text().lower()


@pytest.mark.slow
def test_a_harmless_change_exits_0(gate):
    result = gate("You get work done.", "You are a careful assistant.")
    assert result.returncode == 0, result.stdout + result.stderr


def test_a_shallow_checkout_is_told_what_to_fetch(gate):
    result = gate("You get work done.", "Hello.", baseline="HEAD^1")
    assert (result.returncode, "fetch-depth: 2" in result.stderr) == (2, True)
