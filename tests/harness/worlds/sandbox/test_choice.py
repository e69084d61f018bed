import os
from pathlib import Path

import pytest
from inspect_ai.util import SandboxEnvironmentSpec

from followthrough.evals.run.settings import read_run_file
from followthrough.evals.tasks import short_form
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.worlds.sandbox import choice
from tests.evals.run.runs import run, write_scenarios

SCENARIO = """
id: real
form: short
tests: The file is made.
sandbox: {files: {a: b}}
goals: {make: {objective: Make the file c., steps: {made: {check: test -f c}}}}
script: [start: make]
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A machine with no programs, and a function that gives it one."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(tmp_path))
    write_scenarios()
    Path("mine/real.yaml").write_text(SCENARIO)

    def forget():
        choice.bubblewrap_fault.cache_clear()
        choice._docker_works.cache_clear()

    def install(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}")
        (tmp_path / name).chmod(0o755)
        forget()

    forget()
    yield install
    forget()


def sandboxes(**arguments):
    return {sample.id: sample.sandbox for sample in short_form(scenarios="mine", **arguments).dataset}


@pytest.mark.skipif(os.uname().sysname != "Linux", reason="bubblewrap is for Linux")
def test_the_default_is_bubblewrap_then_docker_and_only_for_sandbox_scenarios(install):
    install("docker", "exit 0")
    install("bwrap", "exit 1")
    docker = sandboxes()["real.v0"]
    assert docker.type == "docker" and "network_mode: none" in Path(docker.config).read_text()
    install("bwrap", "exit 0")
    assert sandboxes() == {"one.v0": None, "real.v0": SandboxEnvironmentSpec("bwrap")}
    assert sandboxes(sandbox="local")["real.v0"] == SandboxEnvironmentSpec("local")


def test_with_no_sandbox_a_run_says_what_to_install_and_other_scenarios_still_play(install):
    result = run("--scenarios", "mine")
    assert result.exit_code == 2 and "apt install bubblewrap" in result.output
    assert "Docker to be installed" in run("--scenarios", "mine", "--sandbox", "docker").output
    assert not Path("logs").exists()
    assert run("--scenarios", "mine/one.yaml", "--nudge", "none").exit_code == 0


def test_an_unknown_name_is_refused(install):
    with pytest.raises(InputError, match="unknown sandbox 'bwarp'; did you mean 'bwrap'"):
        sandboxes(sandbox="bwarp")


def test_a_provider_s_file_is_beside_the_run_file(install):
    Path("mine/compose.yaml").touch()
    Path("mine/run.yaml").write_text("sandbox: docker:compose.yaml")
    assert read_run_file(Path("mine/run.yaml")) == {"sandbox": f"docker:{Path('mine/compose.yaml').resolve()}"}
