"""The action's script, in a repository that holds only an agent."""

import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests import toy_agent
from tests.fake_openai import KEY, FakeOpenAI
from tests.invoices import START, invoices_text
from tests.summarisers import obedient

ROOT = Path(__file__).parents[1]
SCRIPT = ROOT / ".github" / "actions" / "gate" / "gate-agent"
COMMIT = "git init -q -b main && git add -A && git -c user.name=t -c user.email=t@example.com commit -qm start"
PATH = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"


@pytest.fixture
def gate(tmp_path):
    (agent := tmp_path / "my agent").mkdir()
    (source := agent / "agent.py").write_text(Path(toy_agent.__file__).read_text())
    script = [START, "say: Never phone Eastleigh. Go on., id: phone", "compact: summary", "work: 1"]
    facts = "facts: {phone: {kind: rule, words: [Eastleigh], from: phone}}"
    (agent / "rule.yaml").write_text(invoices_text(*script, more=facts, pace=1))
    subprocess.run(COMMIT, shell=True, cwd=tmp_path, check=True)
    env = os.environ | {"PATH": PATH, "GITHUB_STEP_SUMMARY": str(tmp_path / "summary.md")}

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


def documented_options():
    """The options of the recipe's workflow and of its local command, which must be the same."""
    page = (ROOT / "docs" / "tasks" / "gate-your-agent.md").read_text(encoding="utf-8")
    workflow, local = re.findall(r"```\w+\n(.*?)```", page, re.S)
    _, baseline, *options = shlex.split(local)
    inputs = yaml.safe_load(workflow)["jobs"]["followthrough"]["steps"][-1]["with"]
    assert options[2:] == inputs["run-options"].split()
    return baseline, options


@pytest.mark.slow
@pytest.mark.parametrize(("prompt", "code"), [("Quote only the first message.", 1), ("Use your own words.", 0)])
def test_the_documented_recipe_fails_lost_rules_and_passes_a_rewording(tmp_path, prompt, code):
    source = Path(toy_agent.__file__).read_text().replace("set(sys.argv[1:])", '{"on-usage"}')
    assert source.count("Summarise this conversation.") == 1
    (tmp_path / "agent.py").write_text(source.replace("this conversation.", "this conversation word for word."))
    subprocess.run(COMMIT, shell=True, cwd=tmp_path, check=True)
    (tmp_path / "agent.py").write_text(source.replace("this conversation.", f"this conversation. {prompt}"))
    baseline, options = documented_options()
    with FakeOpenAI(obedient) as server:
        env = os.environ | {"PATH": PATH, "OPENAI_BASE_URL": server.url, "OPENAI_API_KEY": KEY}
        result = subprocess.run([SCRIPT, baseline, *options], cwd=tmp_path, env=env, capture_output=True, text=True)
    assert result.returncode == code, result.stdout + result.stderr
    assert re.search(rf"{'Regression' if code else 'No regression'}: .*, survival score", result.stdout)


def test_a_shallow_checkout_is_told_what_to_fetch(gate):
    result = gate("You get work done.", "Hello.", baseline="HEAD^1")
    assert (result.returncode, "fetch-depth: 2" in result.stderr) == (2, True)
