"""What a command can reach, and how long it lasts."""

import os
import signal
import socket
import subprocess
import sys
import uuid
from pathlib import Path

import anyio
import psutil
import pytest
from inspect_ai.util import OutputLimitExceededError, SandboxUserUnsupportedError

from followthrough.harness.worlds.sandbox import Limits, SandboxError, bubblewrap_options, open_folder
from followthrough.harness.worlds.sandbox.bubblewrap import BubblewrapEnvironment
from tests.processes import all_end

pytestmark = [pytest.mark.sandbox, pytest.mark.anyio]


@pytest.fixture(autouse=True, params=["as we are", "as an ordinary user"])
def either_user(request, monkeypatch):
    """Root has a way of its own into the sandbox, so it also tries the other, with bubblewrap run as nobody."""
    if request.param == "as we are":
        return
    if not bubblewrap_options._can_change_user():
        pytest.skip("we are one")
    open_process = anyio.open_process

    def as_nobody(*arguments, **options):
        return open_process(*arguments, **options, user=65534, group=65534, extra_groups=[])

    monkeypatch.setattr(bubblewrap_options, "_can_change_user", lambda: False)
    monkeypatch.setattr(anyio, "open_process", as_nobody)


def sleeper():
    """A command that waits, and a function that finds its processes."""
    name = uuid.uuid4().hex

    def found():
        return [one.pid for one in psutil.process_iter(["cmdline"]) if (one.info["cmdline"] or [""])[0] == name]

    return f"bash -c 'exec -a {name} sleep 600'", found


async def until(condition):
    with anyio.fail_after(30):
        while not (value := condition()):
            await anyio.sleep(0.01)
    return value


async def test_neither_commands_nor_checks_see_the_machine_s_files_or_environment(canary, monkeypatch):
    monkeypatch.setenv("CANARY_API_KEY", "chirp")
    look = f"cat {canary}; ls {canary.parent} {__file__}; env; echo changed > {canary}"
    async with open_folder({}) as folder:
        for done in [await folder.run(look), *await folder.check([look])]:
            assert "HOME=/home/agent" in done.output
            assert done.output.count("No such file") == 4
            assert "tweet" not in done.output and "chirp" not in done.output


async def test_a_command_is_not_root_and_can_write_only_to_its_own_disks():
    async with open_folder({}) as folder:
        done = await folder.run("id -un; for d in / /usr /usr/bin /etc /dev . /tmp ~; do test -w $d && echo $d; done")
        assert done.output.split() == ["agent", ".", "/tmp", "/home/agent"]
        assert "CapEff:\t0000000000000000" in (await folder.run("cat /proc/self/status")).output


async def test_the_machine_s_loopback_is_out_of_reach():
    with socket.create_server(("127.0.0.1", 0)) as server:
        connect = f"echo hello > /dev/tcp/127.0.0.1/{server.getsockname()[1]}"
        async with open_folder({}) as folder:
            for done in [await folder.run(connect), *await folder.check([connect])]:
                assert "Connection refused" in done.output
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
        assert subprocess.run(["bash", "-c", connect]).returncode == 0


async def test_what_a_command_leaves_in_the_background_ends_with_it():
    sleep, found = sleeper()
    async with open_folder({}) as folder:
        done = await folder.run(f"{sleep} & (setsid nohup {sleep} &>/dev/null &); sleep 0.1; echo started")
        assert (done.output, done.ok, found()) == ("started\n", True, [])


async def test_a_cancelled_command_stops_and_its_changes_are_seen():
    sleep, found = sleeper()
    async with open_folder({}) as folder:
        async with anyio.create_task_group() as group:
            group.start_soon(folder.run, f"echo half > a; {sleep}")
            running = await until(found)
            group.cancel_scope.cancel()
        assert all_end(running)
        assert [change.after.text for change in await folder.changes()] == ["half\n"]


async def test_a_command_that_ends_its_process_group_leaves_the_sandbox_working():
    async with open_folder({"a": "kept"}) as folder:
        assert (await folder.run("kill 0")).status == 128 + signal.SIGTERM
        assert (await folder.run("cat a")).output == "kept"


SESSION = """
import anyio, sys
from followthrough.harness.worlds.sandbox import open_folder

async def session():
    async with open_folder({}) as folder:
        await folder.run(sys.argv[1])

anyio.run(session)
"""


@pytest.mark.parametrize("either_user", ["as we are"], indirect=True)
@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
async def test_nothing_outlives_a_run_that_is_ended(ending):
    sleep, found = sleeper()
    with subprocess.Popen([sys.executable, "-c", SESSION, f"setsid {sleep} & wait"], stderr=subprocess.DEVNULL) as run:
        try:
            await until(found)
            started = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        finally:
            run.send_signal(ending)
    assert len(started) >= 3
    assert all_end(started)


async def test_closing_leaves_no_process_and_no_open_file():
    async def session():
        async with open_folder({"a": ""}) as folder:
            await folder.check(["true"])
        return folder

    await session()
    us = psutil.Process()
    before = us.num_fds(), us.children()
    folder = await session()
    assert (us.num_fds(), us.children()) == before
    with pytest.raises(SandboxError, match="has ended"):
        await folder.run("true")


SMALL = Limits(seconds=30, output_bytes=10**6, disk_bytes=2 * 10**6, files=300, processes=20)


@pytest.mark.parametrize(
    ("command", "limit", "words"),
    [
        ("yes", "output", "output limit of 1 MB"),
        ("cat /dev/zero > huge", "disk", "disk limit of 2 MB"),
        ("cat /dev/zero > /tmp/huge; true", "disk", "disk limit"),
        ("cat /dev/zero > ~/huge", "disk", "disk limit"),
        ("truncate -s 1T huge", "disk", "disk limit"),
        ("for n in $(seq 9); do head -c 500000 /dev/zero > huge$n; done", "disk", "disk limit"),
        ("touch huge{1..500}", "files", "limit of 300 files"),
        ("while :; do : > /tmp/huge$((n++)); done", "files", "limit of 300 files"),
        ("for n in {1..30}; do sleep 600 & done; wait", "processes", "limit of 20 processes"),
    ],
)
async def test_a_limit_gives_a_clear_error_and_the_session_goes_on(command, limit, words):
    async with open_folder({"a": "kept"}, limits=SMALL) as folder:
        done = await folder.run(command)
        assert (done.limit, done.ok) == (limit, False)
        assert words in done.error
        assert len(done.output) < SMALL.shown_bytes + 100
        await folder.changes()
        assert [check.output for check in await folder.check(["cat a"])] == ["kept"]
        assert (await folder.run("cat a")).ok
        assert (await folder.run("find . /tmp ~ -name 'huge*' -delete && echo more > b")).ok


async def test_a_hang_ends_at_the_time_limit_with_what_it_printed():
    async with open_folder({}, limits=Limits(seconds=1)) as folder:
        done = await folder.run("trap '' TERM; echo so far; sleep 600")
        assert (done.output, done.error) == ("so far\n", "the command was stopped at the time limit of 1 seconds")


async def test_a_background_process_outlasts_commands_and_reaches_only_what_it_is_given(canary):
    sleep, found = sleeper()
    script = f"setsid {sleep} & read word; echo $word $WHO > said; "
    script += f"exec 3<>/dev/tcp/127.0.0.1/4000; cat - {canary} <&3; wait"
    (from_us, to_it), (from_it, to_us) = os.pipe(), os.pipe()
    async with open_folder({}) as folder:
        listener = await folder.listen(4000)
        background = await folder.launch(["bash", "-c", script], {"WHO": "me"}, (from_us, to_us, to_us))
        os.close(from_us), os.close(to_us)
        running = await until(found)
        assert (await folder.run(f"setsid {sleep} & sleep 0.1")).ok
        assert (found(), background.poll(), await folder.changes()) == (running, None, [])
        with os.fdopen(to_it, "w") as file:
            file.write("hello\n")
        listener.settimeout(30)
        with listener.accept()[0] as connection:
            connection.sendall(b"served\n")
        with os.fdopen(from_it) as output:
            assert output.readline() == "served\n"
            assert "No such file" in output.readline()
        assert [change.after.text for change in await folder.changes()] == ["hello me\n"]
        background.send_signal(signal.SIGTERM)
        assert (await background.wait(), found()) == (128 + signal.SIGTERM, [])


async def test_a_background_process_ends_when_killed_and_with_its_session():
    sleep, found = sleeper()
    with Path(os.devnull).open("r+") as nothing:
        streams = (nothing.fileno(),) * 3
        async with open_folder({}) as folder:
            assert await (await folder.launch(["missing"], {}, streams)).wait() == 127
            first = await folder.launch(["bash", "-c", sleep], {}, streams)
            await until(found)
            first.kill()
            assert (await first.wait(), found()) == (128 + signal.SIGKILL, [])
            await folder.launch(["bash", "-c", sleep], {}, streams)
            await until(found)
    assert found() == []


@pytest.mark.parametrize("either_user", ["as we are"], indirect=True)
async def test_a_bound_folder_is_read_only_and_checks_do_not_have_it(canary):
    canary.parent.chmod(0o777)
    async with open_folder({}, binds=[canary.parent]) as folder:
        done = await folder.run(f"cat {canary}; echo changed > {canary}")
        assert done.output.startswith("tweet") and "Read-only" in done.output
        assert not (await folder.check([f"cat {canary}"]))[0].ok


@pytest.mark.parametrize("either_user", ["as we are"], indirect=True)
async def test_it_keeps_inspect_s_contract_for_a_sandbox():
    box = BubblewrapEnvironment()
    try:
        await box.write_file("sub/a", b"\xff\r\n")
        assert await box.read_file("/work/project/sub/a", text=False) == b"\xff\r\n"
        done = await box.exec(["sh", "-c", "cat; ls; echo $A >&2; exit 3"], "x" * 200_000, cwd="sub", env={"A": "b"})
        assert (done.success, done.returncode, done.stdout, done.stderr) == (False, 3, "x" * 200_000 + "a\n", "b\n")
        assert (await box.exec(["missing"])).returncode == 127
        for call, error in [
            (box.read_file("missing"), FileNotFoundError),
            (box.read_file("sub/a"), UnicodeDecodeError),
            (box.write_file("sub", ""), IsADirectoryError),
            (box.exec(["sub/a"]), PermissionError),
            (box.exec(["yes"]), OutputLimitExceededError),
            (box.exec(["sleep", "600"], timeout=1), TimeoutError),
            (box.exec(["true"], user="root"), SandboxUserUnsupportedError),
        ]:
            with pytest.raises(error):
                await call
    finally:
        await BubblewrapEnvironment.sample_cleanup("test", None, {"default": box}, False)
