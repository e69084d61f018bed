"""Hook handling, with shell scripts in place of Node and context-mode."""

import json
import sqlite3
from contextlib import closing

import anyio
import pytest

from followthrough.harness.hosts.adapters.context_mode.programs import ContextModeBuild, HookRunner
from followthrough.harness.hosts.process.child import ScratchHome
from followthrough.harness.trace.unscored import Unscorable


@pytest.fixture
def scratch():
    scratch = ScratchHome("test")
    (scratch.home / ".claude/context-mode/sessions").mkdir(parents=True)
    yield scratch
    scratch.remove()


@pytest.fixture
def fire(tmp_path, scratch):
    node = tmp_path / "node"
    node.write_text('#!/bin/sh\nread -r payload\n. "$3"\n')
    node.chmod(0o755)
    build = ContextModeBuild(node, tmp_path, tmp_path / "server", "claude-code")
    hooks = HookRunner(build, scratch, "one")

    def fire(event, script, **fields):
        if script is not None:
            build.script(event).write_text(script)
        return anyio.run(lambda: hooks.fire(event, **fields))

    return fire


def test_a_hook_gets_its_payload_and_none_of_the_user_s_environment(fire, scratch, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-key")
    answer = """echo '{"hookSpecificOutput": {"additionalContext": "Hello"}}'"""
    response = '在庫 "$(exit)"\n'
    assert fire("PostToolUse", f'printf %s "$payload" > in; export > env; {answer}', tool_response=response) == "Hello"
    assert json.loads((scratch.work / "in").read_text())["tool_response"] == response
    environment = (scratch.work / "env").read_text()
    assert str(scratch.home) in environment
    assert "made-up-key" not in environment


def test_a_build_may_lack_the_stop_hook(fire):
    assert fire("Stop", None) == ""


@pytest.mark.parametrize(
    ("event", "script", "message"),
    [
        ("PostToolUse", "kill -9 $$", "dead_host.*exit status -9"),
        ("PostToolUse", 'echo "no such module" > "$HOME/.claude/context-mode/hook-errors.log"', "no such module"),
        ("PostToolUse", "echo Segmentation", "other than a hook's JSON"),
        ("PostToolUse", "echo []", "other than a hook's JSON"),
        ("SessionStart", "", "dead_host.*printed nothing"),
        ("UserPromptSubmit", "", "dead_host.*stored nothing"),
        ("UserPromptSubmit", 'echo junk > "$HOME/.claude/context-mode/sessions/a.db"', "cannot be read"),
        ("Stop", """echo '{"decision": "block"}'""", "unsupported"),
    ],
)
def test_a_hook_that_fails_quietly_is_not_taken_for_one_that_forgot(fire, event, script, message):
    with pytest.raises(Unscorable, match=message):
        fire(event, script)


def test_a_compaction_must_store_a_snapshot_once_the_user_has_spoken(fire, scratch):
    assert fire("PreCompact", "") == ""
    with closing(sqlite3.connect(scratch.home / ".claude/context-mode/sessions/a.db")) as database:
        database.executescript(
            "CREATE TABLE session_events AS SELECT 'UserPromptSubmit' AS source_hook; CREATE TABLE session_resume (a)"
        )
    fire("UserPromptSubmit", "")
    with pytest.raises(Unscorable, match="PreCompact hook stored nothing"):
        fire("PreCompact", "")
