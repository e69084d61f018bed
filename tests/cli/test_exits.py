"""Exit 1 is a verdict. Nothing that merely goes wrong may give it, or hide it."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from followthrough.cli.main import main
from tests.evals.run.runs import COMMAND, TWO_ARMS, run, write_scenarios

GATE = ["gate", "new", "--baseline", "old"]
# The real group around a command whose verdict is given, so that no process waits for Inspect.
DECIDED = """
import sys, click
import followthrough.cli.main as cli
cli.COMMANDS += ("decided",)
__name__, code = "followthrough.cli.decided", int(sys.argv.pop(1))
sys.modules[__name__] = sys.modules["__main__"]
@click.command()
def decided():
    click.echo("90% \\u2192 80% in \\u65e5")
    raise SystemExit(code)
cli.main()
"""


def decided(code, *arguments, encoding="utf-8", **streams):
    command = [sys.executable, "-c", DECIDED, str(code), *(arguments or ["decided"])]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run(command, env=os.environ | {"PYTHONIOENCODING": encoding}, check=False, **streams)


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.fixture
def gate_that(monkeypatch):
    def invoke(mishap):
        monkeypatch.setattr("followthrough.reports.gate.decision.decide_on_logs", lambda *_, **__: mishap())
        return CliRunner().invoke(main, GATE, catch_exceptions=False)

    return invoke


def raising(error):
    def mishap(*_, **__):
        raise error

    return mishap


@pytest.mark.parametrize("code", [0, 1, 3])
def test_a_console_that_lacks_characters_keeps_the_verdict(code):
    done = decided(code, encoding="cp1252")
    assert (done.returncode, done.stdout.strip(), done.stderr) == (code, rb"90% -> 80% in \u65e5", b"")


@pytest.mark.parametrize("encoding", ["utf-8", "ascii"])
@pytest.mark.parametrize("code", [0, 1, 3])
def test_a_closed_pipe_keeps_the_verdict(closed_pipe, code, encoding):
    done = decided(code, encoding=encoding, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (code, b"")


@pytest.mark.parametrize(("arguments", "code"), [(["--help"], 0), (["--version"], 0), (["report"], 2), (["nope"], 2)])
def test_help_and_errors_survive_a_closed_pipe(closed_pipe, arguments, code):
    assert decided(0, *arguments, stdout=closed_pipe, stderr=closed_pipe).returncode == code


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_to_a_full_disk_is_an_error_in_words():
    with Path("/dev/full").open("wb") as full:
        done = decided(0, stdout=full)
        assert (done.returncode, b"the disk is full" in done.stderr) == (2, True)
        assert decided(0, stdout=full, stderr=full).returncode == 2


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_gives_130(gate_that, stop):
    before = signal.getsignal(stop)
    result = gate_that(lambda: signal.raise_signal(stop))
    assert (result.exit_code, result.output.strip()) == (130, "Interrupted.")
    assert signal.getsignal(stop) == before


def test_an_interruption_that_a_library_disguises_gives_130(gate_that):
    disguised = ImportError("initialization failed")
    disguised.__context__ = KeyboardInterrupt()
    assert gate_that(raising(disguised)).exit_code == 130
    assert gate_that(raising(BaseExceptionGroup("tasks", [KeyboardInterrupt()]))).exit_code == 130


@pytest.mark.parametrize("error", [KeyError("x"), MemoryError(), EOFError(), SystemExit(1), SystemExit(0)], ids=repr)
def test_an_unexpected_failure_gives_4_and_its_traceback(gate_that, error):
    result = gate_that(raising(error))
    assert (result.exit_code, "Traceback" in result.output, "no verdict" in result.output) == (4, True, True)


@pytest.mark.parametrize(
    ("error", "words"),
    [
        (PermissionError(errno.EACCES, "Permission denied", "logs"), "Error: logs: Permission denied"),
        (OSError(errno.EDQUOT, "Disk quota exceeded"), "the disk is full"),
        (BrokenPipeError(errno.EPIPE, "Broken pipe"), "Error: Broken pipe"),
        (click.ClickException("a library's complaint"), "Error: a library's complaint"),
    ],
)
def test_trouble_with_the_machine_gives_2_in_words(gate_that, error, words):
    result = gate_that(raising(error))
    assert (result.exit_code, words in result.output, "Errno" in result.output) == (2, True, False)


@pytest.mark.parametrize(
    ("error", "code", "words"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 2, "logs/one: the disk is full"),
        (KeyboardInterrupt(), 130, ""),
    ],
)
def test_a_run_that_is_stopped_says_where_and_how_to_go_on(tmp_path, monkeypatch, error, code, words):
    monkeypatch.chdir(tmp_path)
    write_scenarios()
    monkeypatch.setattr("followthrough.evals.run.shard.eval_set", raising(error))
    result = run(*TWO_ARMS, "--run-id", "one")
    assert (result.exit_code, words in result.output) == (code, True)
    assert f"--resume {tmp_path}/logs/one" in result.output


@pytest.mark.slow
def test_real_commands_finish_on_a_poor_console_and_with_no_reader(tmp_path, monkeypatch, closed_pipe):
    monkeypatch.chdir(tmp_path)
    write_scenarios()
    env = os.environ | {"PYTHONIOENCODING": "cp1252"}
    ran = subprocess.run([*COMMAND, *TWO_ARMS, "--out", "\u65e5"], env=env, stdout=closed_pipe, stderr=closed_pipe)
    assert (ran.returncode, Path("\u65e5/index.html").exists()) == (0, True)
    assert run(*TWO_ARMS, "--log-dir", "new").exit_code == 0
    for command in (["gate", "new", "--baseline", "logs"], ["report", "logs"], ["dashboard", "logs", "--check"]):
        done = subprocess.run([*COMMAND[:-1], *command], env=env, capture_output=True)
        assert (done.returncode == 1, b"Traceback" in done.stderr, bool(done.stdout)) == (False, False, True)
