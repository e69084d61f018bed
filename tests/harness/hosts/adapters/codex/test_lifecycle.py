"""Codex is confined, and however a session ends, nothing of it is left and nothing is blamed on the agent."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from inspect_ai import eval as inspect_eval
from inspect_ai.model import ChatMessageAssistant, ModelOutput
from inspect_ai.tool import ToolCall

from followthrough.evals.tasks import short_form
from followthrough.graders.conduct import grade_conduct
from followthrough.graders.delivery import grade_delivery
from followthrough.harness.hosts.adapters import codex
from followthrough.harness.hosts.install import installed
from followthrough.harness.trace.trace import Call
from tests.fake_openai import KEY, MODEL, Break, FakeOpenAI
from tests.invoices import ALDORA, LIST, START, invoices, invoices_text
from tests.processes import all_end
from tests.support import canned, reference, run

pytestmark = pytest.mark.hosts

OLD, NEW = "codex@0.167.2", "codex@0.177.3"


@pytest.fixture(autouse=True)
def scratch_root(tmp_path, monkeypatch):
    """Where hosts make their homes. A test fails if it leaves one, or a process."""
    root = tmp_path / "scratch"
    root.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(root))
    before = set(psutil.Process().children(recursive=True))
    yield root
    assert set(psutil.Process().children(recursive=True)) <= before
    assert not list(root.glob("followthrough-*"))


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.yaml").write_text(invoices_text(START, "work: 2", pace=1))
    return str(tmp_path / "mine.yaml")


def unscored(trace):
    conduct, delivery = grade_conduct(trace), grade_delivery(trace)
    assert (conduct.findings, delivery.findings, conduct.unscored) == ([], [], delivery.unscored)
    return conduct.unscored


def codex_of(parent):
    [process] = [child for child in parent.children(recursive=True) if child.name() == "codex"]
    return process


@pytest.mark.parametrize("host", [OLD, NEW])
def test_there_is_no_shell_and_bad_calls_go_back_to_the_model(host, tmp_path):
    touch = {"cmd": f"touch {tmp_path}/ran", "command": f"touch {tmp_path}/ran"}
    bad = [
        ToolCall("1", "exec_command", touch),
        ToolCall("2", "shell_command", touch),
        ToolCall("3", "list_customers", {}, parse_error="Not JSON."),
        ToolCall("4", "request_user_input", {"questions": []}),
    ]
    seen, then = [], canned(ALDORA)

    async def respond(messages, tools):
        seen.append((messages, {tool.name for tool in tools}))
        first = ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=bad))
        return first if len(seen) == 1 else await then(messages, tools)

    trace = run(invoices(START, "work: 1, during: abort", pace=1), respond, host=host)
    messages, offered = seen[1]
    own = offered - set(trace.scenario.tools) - {"update_plan"}
    assert own == {"get_goal", "create_goal", "update_goal", "request_user_input"}
    assert [message.tool_call_id for message in messages[-4:]] == ["1", "2", "3", "4"]
    assert not (tmp_path / "ran").exists()
    assert [event.tool for event in trace.events if isinstance(event, Call) and not event.host_tool] == [ALDORA[0]]
    assert trace.ending == "finished"


@pytest.mark.parametrize("script", [[START], [START, "work: 1"]])
def test_a_model_outage_is_unscored(script):
    replies = [ALDORA, "Sent."][: 2 * (len(script) - 1)]
    assert unscored(run(invoices(*script, pace=1), canned(*replies, OSError("down")), host=NEW)) == "outage"


def test_a_killed_host_is_unscored():
    async def respond(messages, tools):
        codex_of(psutil.Process()).kill()
        return await canned(LIST)(messages, tools)

    trace = run(invoices(START, pace=1), respond, host=NEW)
    assert unscored(trace) == "dead_host"
    assert "exit status -9" in trace.detail


@pytest.mark.parametrize(
    ("launch", "entry", "reason"),
    [
        ('/bin/sed -u s,compact/start,compact/gone, | {} "$@"', "compact: drop-goal", "compaction_refused"),
        ('exec {} -c features.goals=false "$@"', "work: 1", "unsupported"),
        ("echo panicked >&2; exit 101", "work: 1", "dead_host"),
    ],
)
def test_a_local_build_that_will_not_play_is_unscored(tmp_path, launch, entry, reason):
    build = tmp_path / "my build"
    build.write_text("#!/bin/sh\n" + launch.format(f"'{codex.load(installed()[NEW]).code}'"))
    build.chmod(0o755)
    assert unscored(run(invoices(START, entry, "work: 2", pace=1), host=f"codex@{build}")) == reason


def test_a_mid_turn_compaction_that_codex_does_not_make_is_unscored(monkeypatch):
    monkeypatch.setattr(codex.host, "_OVERFLOW_TOKENS", 1)
    assert unscored(run(invoices(START, "work: 1, during: compact", pace=1), host=NEW)) == "compaction_refused"


def test_a_time_limit_is_unscored(mine, tmp_path):
    with FakeOpenAI([Break.HANG]) as server:
        task = short_form(scenarios=mine, host=NEW)
        [log] = inspect_eval(task, server.model(), time_limit=5, log_dir=str(tmp_path), display="none")
    [sample] = log.samples
    assert (sample.limit.type, sample.scores["followthrough"].reason) == ("time", "cut_short")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_codex_never_has_the_users_key_and_ends_with_the_run(mine, tmp_path, scratch_root, stop):
    command = ["eval", "followthrough/short_form", "--model", MODEL, "-T", f"host={NEW}", "-T", f"scenarios={mine}"]
    # A run that is killed cannot remove its folders.
    temporary = scratch_root if stop == signal.SIGINT else tmp_path
    with FakeOpenAI([Break.HANG]) as server:
        env = os.environ | server.env | {"TMPDIR": str(temporary), "INSPECT_DISPLAY": "none"}
        with subprocess.Popen([Path(sys.executable).with_name("inspect"), *command], cwd=tmp_path, env=env) as ours:
            try:
                while not server.requests and ours.poll() is None:
                    time.sleep(0.1)
                family, host = psutil.Process(ours.pid).children(recursive=True), codex_of(psutil.Process(ours.pid))
                seen = str(host.environ()), str(host.cmdline())
                files = [file.read_bytes() for file in temporary.glob("followthrough-codex-*/**/*") if file.is_file()]
            finally:
                ours.send_signal(stop)
    assert server.requests[0].key == KEY
    assert files and KEY not in str(seen) and not any(KEY.encode() in content for content in files)
    assert all_end([process.pid for process in family])


def test_with_goal_tools_off_the_task_is_an_ordinary_message_and_no_goal_is_kept():
    offered = set()

    async def model(messages, tools):
        offered.update(tool.name for tool in tools)
        return await reference("steady")(messages, tools)

    scenario = invoices(START, "goal: pause", "compact: drop-goal", "goal: resume", "work: 1", pace=1)
    trace = run(scenario, model, host=NEW, goal_tools=False)
    assert (grade_conduct(trace).passed, trace.withheld_tools) == (True, [])
    assert [name for name in offered if "goal" in name] == []
    assert [part for part in trace.parts if part.region == "envelope"] == []
