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
    assert "facts outside the summary" in (tmp_path / "summary.md").read_text().lower()


@pytest.mark.slow
def test_a_harmless_change_exits_0(gate):
    result = gate("You get work done.", "You are a careful assistant.")
    assert result.returncode == 0, result.stdout + result.stderr


def documented_options():
    """The options of the recipe's workflow and of its local command, which must be the same."""
    page = (ROOT / "docs" / "tasks" / "catch-regressions.md").read_text(encoding="utf-8")
    workflow = re.search(r"(?ms)^on: pull_request\n.*?(?=```)", page)[0]
    local = re.search(r"(?m)^.*/gate-agent .*", page)[0]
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
    assert re.search(rf"{'Got worse' if code else 'Passed'}\n(  .*\n)*  .*, share of facts kept", result.stdout)


def test_a_shallow_checkout_is_told_what_to_fetch(gate):
    result = gate("You get work done.", "Hello.", baseline="HEAD^1")
    assert (result.returncode, "fetch-depth: 2" in result.stderr) == (2, True)


def shell(commands, folder, **env):
    env = os.environ | {"PATH": f"{folder / 'bin'}{os.pathsep}{PATH}"} | env
    return subprocess.run(
        ["bash", "-eo", "pipefail", "-c", commands], cwd=folder, env=env, capture_output=True, text=True
    )


def stand_in(folder, name, script):
    (folder / "bin").mkdir(exist_ok=True)
    (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}")
    (folder / "bin" / name).chmod(0o755)


@pytest.mark.slow
def test_the_baseline_has_its_own_submodules_and_git_and_the_gate_gets_every_line_of_options(tmp_path):
    (tmp_path / "config").write_text("[user]\nname=t\nemail=t@example.com\n[protocol]\nallow=always\n")
    stand_in(tmp_path, "followthrough", '[ "$1" = run ] || echo "$@"')
    result = shell(
        f"""
        save() {{ git -C $1 add -A && git -C $1 commit -qm "$2"; }}
        for name in prompts gone agent; do git init -q $name; echo old > $name/text; save $name start; done
        git -C agent submodule -q add ../prompts "my prompts" && git -C agent submodule -q add ../gone
        save agent baseline
        echo new > prompts/text && save prompts change && git -C "agent/my prompts" pull -q
        git -C agent rm -q gone && save agent change
        git clone -q --depth 2 --recurse-submodules --shallow-submodules "file://$PWD/agent" checkout && cd checkout
        {SCRIPT} HEAD^1
        git worktree list | wc -l && git -C "my prompts" worktree list | wc -l && git status --porcelain
        """,
        tmp_path,
        GIT_CONFIG_GLOBAL=str(tmp_path / "config"),
        SETUP=f"echo $(git log -1 --format=%s) $(cat */text) >> {tmp_path}/seen",
        GATE_OPTIONS="--allow-missing\n--alpha 0.1\n",
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "seen").read_text().splitlines() == ["baseline old old", "change new"]
    assert re.fullmatch(r"gate .* --allow-missing --alpha 0.1.*\n *1\n *1\n", result.stdout)


STEPS = yaml.safe_load(SCRIPT.with_name("action.yml").read_text())["runs"]["steps"]


def test_two_uses_in_one_job_upload_their_own_logs_under_different_names(tmp_path):
    [naming] = [step["run"] for step in STEPS if step.get("id") == "use"]
    for _ in range(2):
        shell(naming, tmp_path, GITHUB_OUTPUT="outputs")
    assert len(set(re.findall(r"^name=[\w-]+$", (tmp_path / "outputs").read_text(), re.MULTILINE))) == 2
    places = [STEPS[-2]["env"]["LOGS"], STEPS[-1]["with"]["name"], STEPS[-1]["with"]["path"]]
    assert all(place.endswith("${{ steps.use.outputs.name }}") for place in places)


@pytest.mark.parametrize("status", [0, 1])
def test_apparmor_is_relaxed_only_on_githubs_own_machines_and_a_failure_is_a_warning(tmp_path, status):
    [step] = [step for step in STEPS if "sudo" in step.get("run", "")]
    assert "runner.environment == 'github-hosted'" in step["if"]
    stand_in(tmp_path, "bwrap", "")
    stand_in(tmp_path, "sudo", f'echo "$@"; exit {status}')
    result = shell(step["run"], tmp_path)
    assert "kernel.apparmor_restrict_unprivileged_userns=0" in result.stdout
    assert (result.returncode, "::warning::" in result.stdout) == (0, bool(status))
