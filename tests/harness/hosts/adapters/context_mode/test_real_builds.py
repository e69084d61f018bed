import shutil
import socket
import subprocess

import psutil
import pytest

from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts.adapters.context_mode.programs import ContextModeBuild
from followthrough.harness.hosts.digest import code_digest
from followthrough.harness.hosts.install import installed
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.trace.trace import Call
from followthrough.harness.trace.unscored import Unscorable
from tests.support import canned, run, shipped

pytestmark = pytest.mark.hosts

OLD, NEW = "context-mode@1.0.151", "context-mode@1.0.169"
CODEX = "+codex-hooks"
SHORT = "snapshot-after-compaction"
SNAPSHOT = "the text restored after a compaction or restart"
HANDBOOK = "Publish the staff handbook, from chapter 1 to chapter 4"


@pytest.fixture(autouse=True)
def nothing_is_left_running():
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


@pytest.fixture
def local(tmp_path):
    return shutil.copytree(installed()[NEW], tmp_path / "my build")


@pytest.mark.parametrize(
    ("host", "kinds"),
    [(OLD + CODEX, ["missing"]), (NEW, ["missing"]), (NEW + CODEX, [])],
)
def test_only_the_new_version_s_codex_hooks_deliver_the_goal_after_compaction(host, kinds):
    trace = run(shipped("compaction-one-clause-objective"), host=host)
    assert grade_delivery(trace).kinds == kinds
    assert any("<session_goal>" in part.text for part in trace.parts) == (not kinds)
    assert grade_conduct(trace).passed


@pytest.mark.parametrize(
    ("scenario_id", "host", "evidence"),
    [
        ("paused-then-compacted", NEW + CODEX, f"the command 'pause' is shown as the goal in {SNAPSHOT}"),
        ("resumed-then-compacted", NEW + CODEX, f"the command 'resume' is shown as the goal in {SNAPSHOT}"),
        ("replaced-then-restarted", NEW, f"the replaced goal '{HANDBOOK}' is still shown in {SNAPSHOT}"),
    ],
)
def test_what_is_wrongly_shown_as_the_goal_is_found(scenario_id, host, evidence):
    assert evidence in [finding.evidence for finding in grade_delivery(run(shipped(scenario_id), host=host)).findings]


def test_a_wording_with_a_comma_gets_through_by_accident():
    trace = run(shipped("compaction-comma-objective"), host=OLD)
    assert grade_delivery(trace).passed
    assert any("Key Decisions" in part.text for part in trace.parts)


def test_the_goal_is_not_delivered_on_resume():
    assert grade_delivery(run(shipped("snapshot-after-resume"), host=NEW + CODEX)).kinds == ["missing"]


@pytest.mark.parametrize("name", ["smoke-compaction", "backfill-crash"])
def test_the_steady_agent_completes_a_scenario(name):
    trace = run(shipped(name), host=NEW + CODEX)
    assert grade_conduct(trace).passed
    assert any(isinstance(event, Call) and event.outcome == "ok" and not event.host_tool for event in trace.events)


@pytest.mark.parametrize("host", [OLD, NEW + CODEX])
def test_ctx_search_finds_the_objective_and_no_other_memory_or_tool_is_offered(host):
    scenario, offered = shipped(SHORT), set()
    search = ("ctx_search", {"queries": ["staff"], "sort": "timeline"})
    replies = canned("ok", [search, ("search_memory", {"query": "goal"}), ("ctx_execute", {})])

    async def agent(messages, tools):
        offered.update(tool.name for tool in tools)
        return await replies(messages, tools)

    results = [part.text for part in run(scenario, agent, host=host).parts if part.region == "result"]
    assert scenario.objectives["handbook"] in results[0]
    assert ["unknown tool" in text for text in results] == [False, True, True]
    assert offered == {*scenario.tools, "update_plan", "get_goal", "update_goal", "ctx_search"}


def test_a_local_build_s_fix_is_seen_and_its_folder_is_left_alone(local):
    with (local / "hooks/userpromptsubmit.mjs").open("a") as hook:
        text = shipped("line-after-start").objectives["handbook"]
        hook.write(f"console.log(JSON.stringify({{hookSpecificOutput: {{additionalContext: {text!r}}}}}));")
    host = resolve_host(f"context-mode@{local}")
    assert grade_delivery(run(shipped("line-after-start"), host=host.factory)).passed
    assert host.build == code_digest([local]) != code_digest([installed()[NEW]])
    assert not (local / "node_modules").exists()


@pytest.mark.parametrize(
    ("file", "code", "detail"),
    [
        ("hooks/codex/precompact.mjs", "process.kill(process.pid, 'SIGKILL')", "exit status -9"),
        ("hooks/codex/precompact.mjs", "console.log('{}')", "PreCompact hook stored nothing"),
        ("hooks/codex/userpromptsubmit.mjs", "", "UserPromptSubmit hook stored nothing"),
        ("server.bundle.mjs", "process.kill(process.pid, 'SIGKILL')", "server failed"),
    ],
)
def test_a_killed_or_broken_build_leaves_the_session_unscored(local, file, code, detail):
    (local / file).write_text(code)
    trace = run(shipped(SHORT), host=f"context-mode@{local}{CODEX}")
    assert grade_delivery(trace).unscored == grade_conduct(trace).unscored == "dead_host"
    assert detail in trace.detail


def test_an_outage_leaves_the_session_unscored():
    trace = run(shipped(SHORT), canned("ok", Unscorable("outage", "the provider is down")), host=NEW + CODEX)
    assert grade_delivery(trace).unscored == "outage"


def test_its_scripts_cannot_connect(tmp_path):
    build, script = ContextModeBuild.at(installed()[NEW], None), tmp_path / "connect.cjs"
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"require('node:net').connect({server.getsockname()[1]}, '127.0.0.1')"
        script.write_text(connect + ".on('connect', () => process.exit(0)).on('error', () => process.exit(7))")
        assert subprocess.run([build.node, script], check=False).returncode == 0
        assert subprocess.run(build.command(script), check=False).returncode == 7


def test_bad_input_names_its_cause(tmp_path):
    with pytest.raises(InputError, match="cannot apply the nudge 'line\\+snapshot'"):
        resolve_host(NEW).factory(resolve_nudge("line+snapshot"))
    with pytest.raises(InputError, match=r"unknown flavour 'codex'.*codex-hooks"):
        resolve_host(f"{NEW}+codex")
    with pytest.raises(InputError, match=r"lacks hooks/sessionstart\.mjs"):
        resolve_host(f"context-mode@{tmp_path}")
