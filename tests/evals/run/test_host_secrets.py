"""What a user gives an agent is used, and never stored."""

import json
import shlex
import sys
from pathlib import Path

import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai.log import read_eval_log

from followthrough.evals.tasks import short_form
from followthrough.harness.hosts.adapters.agent.environment import AgentSecrets
from followthrough.harness.hosts.registry import resolve_host
from tests import toy_agent
from tests.evals.run.runs import only_run, run, sessions, write_scenarios

TOY = shlex.join([sys.executable, "-S", toy_agent.__file__])
TOKEN, COLOUR, IN_FLAG, IN_URL, IN_PROFILE = VALUES = ("c4nary-one", "mauve", "c4nary-two", "c4nary-3x", "c4nary-four")
ARGUMENTS = f"--api-key {IN_FLAG} postgres://me:{IN_URL}@db.example/x"
VARIABLES = ["--host-env", f"TOKEN={TOKEN}", "--host-env", f"COLOUR={COLOUR}"]


@pytest.fixture(autouse=True)
def scenarios(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_scenarios()


def stored(folder):
    """The names and contents of all the files, with logs unpacked."""
    files = [file for file in Path(folder).rglob("*") if file.is_file()]
    logs = [read_eval_log(str(file)).model_dump_json() for file in files if file.suffix == ".eval"]
    assert logs
    return "\n".join([*map(str, files), *logs, *(file.read_text(errors="replace") for file in files)])


def leaked(text):
    return [value for value in VALUES if value in text]


def test_a_run_stores_no_value_and_its_resume_asks_for_each_again():
    host = ["--host", f"command:{TOY} on-error own-tools {ARGUMENTS}"]
    first = run("--scenarios", "mine", "--variants", 2, *host, *VARIABLES, "--token-budget", 1, "--max-samples", 1)
    assert (len(sessions(only_run())), leaked(first.output + stored("logs"))) == (1, [])
    assert "withheld from the model: delegate, run_shell" in first.output
    assert "--host-env TOKEN=VALUE --host-env COLOUR=VALUE" in first.output

    resume = ["--resume", only_run(), "--token-budget", "1M"]
    for given, asked in [(host, "--host-env TOKEN=VALUE"), (VARIABLES, "--api-key VALUE")]:
        refused = run(*resume, *given)
        assert (refused.exit_code, asked in refused.output) == (2, True)
    assert "a value of --host-env has changed" in run(*resume, *host, *VARIABLES[:3], "COLOUR=red").output
    assert run(*resume, *host, "--host-env", f"TOKEN={TOKEN}-renewed", *VARIABLES[2:]).exit_code == 0
    assert (len(sessions(only_run())), leaked(stored("logs"))) == (2, [])

    # Earlier releases stored the values.
    manifest = json.loads((only_run() / "run.json").read_text())
    manifest["settings"] |= {"hosts": host[1:], "host_env": VARIABLES[1::2]}
    (only_run() / "run.json").write_text(json.dumps(manifest))
    assert run(*resume).exit_code == 0


def test_a_task_logs_no_value_even_from_the_last_output_of_an_agent_that_crashed():
    Path("toy.yaml").write_text(f"command: {TOY} tells crashes {ARGUMENTS}\nenv: {{DB_PASSWORD: {IN_PROFILE}}}")
    arguments = {"host": "toy.yaml", "scenarios": "mine", "host_env": VARIABLES[1::2]}
    [log] = inspect_eval(short_form, task_args=arguments, model="reference/steady", log_dir="logs", display="none")
    assert log.eval.task_args["host_env"] == ["COLOUR", "TOKEN"]
    assert "[value of COLOUR]" in log.samples[0].error.message
    assert leaked(stored("logs")) == []


def test_output_that_begins_in_the_middle_of_a_value_shows_none_of_it():
    secrets = AgentSecrets({"PHRASE": "correct horse battery"}, [], [])
    assert secrets.hidden_in_output("se battery was refused") == "[value of PHRASE] was refused"


def test_a_value_from_the_environment_is_part_of_the_build(monkeypatch):
    builds = set()
    for value in ("quiet", "loud"):
        monkeypatch.setenv("MODE", value)
        builds.add(resolve_host("command:cat", ["MODE"]).build)
    assert len(builds) == 2
