import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from inspect_ai import eval as inspect_eval
from inspect_ai.util import SandboxEnvironmentSpec

from followthrough.cli.main import main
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


@pytest.mark.parametrize("switch", ["1\n", "0\n", None])
def test_where_apparmor_stops_bubblewrap_the_message_gives_the_cure(install, monkeypatch, tmp_path, switch):
    install("bwrap", "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1")
    monkeypatch.setattr(choice, "_APPARMOR_SWITCH", tmp_path / "switch")
    if switch:
        Path("switch").write_text(switch)
    for command in (["run", "--scenarios"], ["run", "--dry-run", "--scenarios"], ["validate"]):
        result = CliRunner().invoke(main, [*command, "mine/real.yaml"])
        assert result.exit_code == 2 and "RTM_NEWADDR" in result.output
        assert ("sudo apparmor_parser" in result.output) == (switch == "1\n")


# Enough of Docker for Inspect's provider. A container is a folder, and its commands run on this machine.
DOCKER = """
PATH=/usr/bin:/bin; here=$(dirname "$0"); echo "$*" | head -1 >> "$here/docker.log"
case " $* " in
  *" exec "*) while [ "$1" != default ]; do shift; done; shift; cd "$here/container" && exec "$@";;
  *" version "*) echo '{"Server": {"Version": "28.0.0"}, "version": "2.30.0"}';;
  *" config "*) echo 'services: {default: {image: python}}';;
  *" up "*) mkdir "$here/container";;
  *" down "*) rm -r "$here/container";;
  *" running "*) echo '{"Service": "default"}';;
esac
"""


@pytest.mark.sandbox
@pytest.mark.parametrize(
    "command",
    ["validate --variants 1", "run --dry-run --nudge none --scenarios", "validate --variants 1 --sandbox local"],
)
def test_without_bubblewrap_proofs_and_rehearsals_use_the_sandbox_that_a_run_would(install, monkeypatch, command):
    install("docker", DOCKER)
    install("bwrap", "exit 1")
    monkeypatch.setenv("PATH", f"{Path.cwd()}:/usr/bin:/bin")
    Path("mine/real.yaml").write_text(SCENARIO.replace("test -f c", "test -f c, solution: touch c"))
    result = CliRunner().invoke(main, [*command.split(), "mine/real.yaml"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    if "local" in command:
        assert not Path("docker.log").exists()
    else:
        starts = [line for line in Path("docker.log").read_text().splitlines() if " up " in line]
        assert starts and all("worlds/sandbox/compose.yaml" in line for line in starts)
        assert not Path("container").exists()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["local", "docker"])
def test_inspects_own_sandbox_option_is_refused_before_any_session(install, name):
    install("docker", DOCKER)
    install("bwrap", "exit 0")
    [log] = inspect_eval(short_form(scenarios="mine"), "reference/steady", sandbox=name, display="none")
    assert (log.status, log.samples or []) == ("error", [])
    assert f"-T sandbox={name}" in log.error.message
