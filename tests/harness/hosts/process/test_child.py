import json
import subprocess
import sys
import tracemalloc

import anyio
import psutil
import pytest

from followthrough.harness.hosts.process.child import HostProcess, ScratchHome, run_once
from followthrough.harness.trace.unscored import Unscorable
from tests.processes import all_end

PYTHON = [sys.executable, "-S", "-c"]
STUBBORN_FAMILY = """
import os, signal, time
signal.signal(signal.SIGTERM, signal.SIG_IGN)
for leaves_group in (False, True):
    if not os.fork():
        if leaves_group:
            os.setsid()
        os.write(1, b"%d\\n" % os.getpid())
        break
time.sleep(60)
"""
DETACHES_AND_EXITS = """
import subprocess
print(subprocess.Popen(["/bin/sleep", "60"], env={}, start_new_session=True, stdout=subprocess.DEVNULL).pid)
"""
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to the supervisor")


@pytest.fixture
def scratch():
    scratch = ScratchHome("test")
    yield scratch
    scratch.remove()


def test_a_child_sees_nothing_of_the_users_environment(scratch, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "the-users-key")
    program = "import json, os; print(json.dumps(dict(os.environ)))"
    env = json.loads(anyio.run(run_once, [*PYTHON, program], scratch, {"EXTRA": "1"}))
    assert "OPENAI_API_KEY" not in env
    assert (env["HOME"], env["PATH"], env["EXTRA"]) == (str(scratch.home), str(scratch.bin), "1")


def test_stopping_ends_descendants_that_ignore_the_signal_or_left_the_group(scratch):
    child = HostProcess([*PYTHON, STUBBORN_FAMILY], scratch, piped=True)
    with child.process:
        pids = [child.process.pid, *(int(child.process.stdout.readline()) for _ in range(2))]
        anyio.run(child.stop, 0.05)
    child.kill()
    assert all_end(pids)


@on_linux
def test_a_detached_process_with_no_environment_is_ended_and_a_stranger_with_the_same_home_is_not(scratch):
    child = HostProcess([*PYTHON, DETACHES_AND_EXITS], scratch, piped=True)
    with child.process, subprocess.Popen(["/bin/sleep", "60"], env=scratch.environment()) as stranger:
        detached = int(child.process.stdout.read())
        child.kill_group()
        assert psutil.Process(detached).status() != psutil.STATUS_ZOMBIE
        child.kill()
        scratch.end_strays()
        outcome = (psutil.pid_exists(detached), stranger.poll())
        stranger.kill()
    assert outcome == (False, None)


@pytest.mark.parametrize(
    "code",
    [
        "import os, time; print(os.getpid(), flush=True); time.sleep(60)",
        pytest.param(DETACHES_AND_EXITS, marks=on_linux),
    ],
)
def test_a_child_ends_when_our_process_is_killed(tmp_path, code):
    program = (
        "import time; from followthrough.harness.hosts.process.child import HostProcess, ScratchHome;"
        "scratch = ScratchHome('test');"
        f"child = HostProcess({[*PYTHON, code]}, scratch, piped=True);"
        "print(int(child.process.stdout.readline()), flush=True); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdout=subprocess.PIPE, env={"TMPDIR": tmp_path}) as ours:
        pid = int(ours.stdout.readline())
        ours.kill()
    assert all_end([pid])


def test_a_flood_of_errors_takes_no_disk_and_little_memory(scratch):
    program = "import os\nfor _ in range(50): os.write(2, b'x' * 2**20)\nraise SystemExit('the last word')"
    tracemalloc.start()
    with pytest.raises(Unscorable, match=r"xthe last word$") as raised:
        anyio.run(run_once, [*PYTHON, program], scratch)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 30 * 2**20
    assert len(raised.value.detail) < 3000
    assert sum(file.stat().st_size for file in scratch.path.rglob("*") if file.is_file()) < 1000


@pytest.mark.parametrize(
    ("argv", "timeout", "message"),
    [
        ([*PYTHON, "raise SystemExit('no database')"], 30, r"exit status 1.*no database"),
        (["/bin/sleep", "60"], 0.05, "did not end within"),
        ([*PYTHON, "while True: print('x' * 9999)"], 30, "printed more than"),
        (["/no/such/program"], 30, "could not start"),
    ],
)
def test_a_failed_program_is_a_dead_host(scratch, argv, timeout, message):
    before = set(psutil.Process().children())
    with pytest.raises(Unscorable, match=f"dead_host: .*{message}"):
        anyio.run(lambda: run_once(argv, scratch, timeout=timeout))
    assert set(psutil.Process().children()) <= before
