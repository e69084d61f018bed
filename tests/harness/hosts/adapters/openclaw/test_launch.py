"""Loading a build and starting it, with a shell script in place of Node."""

import json
from functools import partial
from pathlib import Path

import anyio
import psutil
import pytest
from inspect_ai.model import get_model

from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters import openclaw
from followthrough.harness.hosts.adapters.openclaw.host import OpenClawHost
from followthrough.harness.hosts.adapters.openclaw.instance import OpenClawBuild
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import resolve_nudge
from tests.support import run, shipped

SCHEMA = {"$schema": "", "properties": {"telemetry": {"properties": {"enabled": {}}}, "models": {"properties": {}}}}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    monkeypatch.setattr(openclaw, "find_node", lambda: Path("node"))
    (tmp_path / "dist").mkdir()
    for name in ("openclaw.mjs", "dist/entry.js"):
        (tmp_path / name).touch()
    return tmp_path


@pytest.fixture
def whose_gateway(tmp_path):
    def factory(script):
        launcher = tmp_path / "launcher"
        launcher.write_text(f"cd '{tmp_path}'\n[ $1 = config ] && exec /bin/cat schema\n{script}\n")
        (tmp_path / "schema").write_text("A notice.\n" + json.dumps(SCHEMA, indent=2))
        return partial(OpenClawHost, OpenClawBuild(Path("/bin/sh"), launcher))

    return factory


def test_a_local_build_is_known_by_its_code_and_refuses_a_nudge(checkout):
    before = resolve_host(f"openclaw@{checkout}")
    assert resolve_host(f"openclaw@{checkout}/openclaw.mjs").build == before.build
    (checkout / "dist/entry.js").write_text("edited")
    assert resolve_host(f"openclaw@{checkout}").build != before.build
    with pytest.raises(InputError, match="cannot apply the nudge 'line'"):
        before.factory(resolve_nudge("line"))


@pytest.mark.parametrize(("lacking", "message"), [("openclaw.mjs", "no openclaw.mjs"), ("dist/entry.js", "not built")])
def test_a_folder_that_is_no_build_says_what_it_lacks(checkout, lacking, message):
    (checkout / lacking).unlink()
    with pytest.raises(InputError, match=message):
        resolve_host(f"openclaw@{checkout}")


def test_a_scenario_that_needs_more_is_unscored_with_nothing_started(whose_gateway, tmp_path):
    trace = run(shipped("snapshot-after-resume"), host=whose_gateway(": > started"))
    assert (trace.ending, trace.detail) == ("unsupported", "the host does not support restart:snapshot")
    assert not (tmp_path / "started").exists()


def test_a_build_that_will_not_start_is_a_dead_host_with_its_last_words(whose_gateway, tmp_path):
    trace = run(shipped("bare-continue"), host=whose_gateway("echo start >> starts; echo Invalid config; exit 78"))
    assert (tmp_path / "starts").read_text().split() == ["start"] * 3
    assert trace.ending == "dead_host"
    assert "exit status 78" in trace.detail
    assert "Invalid config" in trace.detail


def test_it_gets_a_scratch_home_no_keys_and_only_the_switches_that_it_knows(whose_gateway, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    run(shipped("bare-continue"), host=whose_gateway('/usr/bin/env > env; /bin/cp "$OPENCLAW_CONFIG_PATH" settings'))
    environment = dict(line.split("=", 1) for line in (tmp_path / "env").read_text().splitlines())
    settings = json.loads((tmp_path / "settings").read_text())
    assert "made-up-key" not in repr((environment, settings))
    assert not Path(environment["HOME"]).exists()
    assert settings["telemetry"] == {"enabled": False}
    assert "pricing" not in settings["models"]


def test_cancelling_a_start_leaves_no_process(whose_gateway, tmp_path):
    host, noted = whose_gateway("echo $$ > new; /bin/mv new pid; exec /bin/sleep 600")(Nudge()), tmp_path / "pid"

    async def cancel_once_started():
        async with anyio.create_task_group() as group:
            group.start_soon(play, shipped("bare-continue"), host, get_model("reference/steady"))
            with anyio.fail_after(60):
                while not noted.exists():
                    await anyio.sleep(0.02)
            group.cancel_scope.cancel()
        assert not psutil.pid_exists(int(noted.read_text()))

    anyio.run(cancel_once_started)
