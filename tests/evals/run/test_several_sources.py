"""`--scenarios` may be given more than once."""

import json
import shutil
from pathlib import Path

import pytest

from followthrough.evals.run.manifest import Manifest
from followthrough.evals.tasks import short_form
from tests.evals.run.runs import only_run, run, sessions, write_scenarios

BOTH = ["--scenarios", "mine/one.yaml", "--scenarios", "mine/two.yaml", "--nudge", "none"]


@pytest.fixture(autouse=True)
def _two_scenarios(_own_folder):
    write_scenarios(one="short", two="short", three="short")


def test_both_are_played_and_resumed():
    run(*BOTH, "--token-budget", 1)
    assert len(sessions(only_run())) == 1
    assert "--scenarios has changed" in run("--resume", "logs", "--scenarios", "mine/two.yaml").stderr
    assert run("--resume", "logs", "--token-budget", "1M").exit_code == 0
    assert {sample for _, sample, _ in sessions(only_run())} == {"one.v0", "two.v0"}


def test_a_run_file_and_a_task_take_a_list_and_a_file_named_twice_counts_once():
    Path("mine/.run.yaml").write_text("scenarios: [one.yaml, two.yaml]")
    assert "Scenarios: 2 short" in run("--config", "mine/.run.yaml", "--dry-run").stdout
    assert len(short_form(scenarios=["mine/one.yaml", "mine/two.yaml"]).dataset) == 2
    assert len(short_form(scenarios=["mine", "mine/two.yaml"]).dataset) == 3


def test_an_id_in_two_of_them_is_refused_with_both_places():
    shutil.copy("mine/one.yaml", "copy.yaml")
    result = run("--scenarios", "mine", "--scenarios", "copy.yaml")
    assert result.exit_code == 2
    assert all(words in result.stderr for words in ("duplicate id 'one'", "copy.yaml", "one.yaml"))


def test_a_run_that_stored_its_one_path_as_text_resumes():
    run("--scenarios", "mine", "--nudge", "none", "--token-budget", 1)
    file, path = only_run() / "run.json", str(Path("mine").resolve())
    stored = json.loads(file.read_text())
    stored["settings"]["scenarios"] = path
    file.write_text(json.dumps(stored))
    assert Manifest.model_validate(stored).settings.scenario_argument == path
    assert run("--resume", "logs", "--token-budget", "1M").exit_code == 0
    assert len(sessions(only_run())) == 3


def test_a_dry_run_names_the_scenarios_that_it_selects():
    assert "\nShort scenarios:\n  one, two\n\n" in run(*BOTH, "--variants", 2, "--dry-run").stdout
    Path("mine/three.yaml").write_text("{id: three, like: one.yaml, tags: [picked]}")
    tagged = run("--scenarios", "mine", "--tags", "picked", "--nudge", "none", "--dry-run").stdout
    assert "\nShort scenarios:\n  three\n\n" in tagged


def test_a_dry_run_names_each_load_family_once():
    printed = run("--load", "4,6", "--form", "load", "--tags", "sent,approvals", "--nudge", "none", "--dry-run").stdout
    assert "\nLoad families:\n  approvals, sent\n\n" in printed
