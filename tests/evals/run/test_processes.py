"""Runs in processes of their own, some of which are killed."""

import os
import shutil
import signal
import threading
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.evals.run.runs import COMMAND, TWO_ARMS, clerk, figures, only_run, run, scores, sessions
from tests.fake_openai import MODEL, FakeOpenAI

LIVE = [*TWO_ARMS, "--variants", "8", "--model", MODEL, "--max-connections", "2"]


class Ambush:
    """A server's `faults` that lets some requests through, and holds the next while the test strikes."""

    def __init__(self, server, after):
        self._at = len(server.requests) + after
        self._reached, self._over = threading.Event(), threading.Event()
        server.faults = self

    def __call__(self, request):
        if request.number == self._at:
            self._reached.set()
            self._over.wait(300)

    def __enter__(self):
        assert self._reached.wait(300)

    def __exit__(self, *_):
        self._over.set()


@pytest.fixture
def server():
    with FakeOpenAI(clerk) as server:
        assert run(*LIVE, "--log-dir", "calm", env=server.env).exit_code == 0
        yield server


@pytest.fixture
def start(server):
    started = []

    def start(*arguments):
        started.append(psutil.Popen([*COMMAND, *arguments], env=os.environ | server.env))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            process.terminate()
        process.wait()


def copy_of_logs(process):
    """Taken while the run is frozen, since Inspect cannot read a log that is replaced under it."""
    family = [process, *process.children(recursive=True)]
    try:
        signal_each(family, signal.SIGSTOP)
        return shutil.copytree("logs", "copy")
    finally:
        signal_each(family, signal.SIGCONT)


def signal_each(processes, number):
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)


def assert_undisturbed(kept):
    folder, calm = only_run(), only_run("calm")
    final = sessions(folder)
    assert all(final[key].uuid == session.uuid for key, session in kept.items())
    assert scores(folder) == scores(calm)
    assert figures(folder) == figures(calm)
    assert len(list(Path("logs").rglob("*.eval"))) == 2


@pytest.mark.slow
def test_a_run_that_is_killed_five_times_ends_like_an_undisturbed_one(server, start):
    kept = {}
    for attempt, calls in enumerate([0, 7, 25, 1, 19]):
        ambush = Ambush(server, after=calls)
        process = start(*(["--resume", "logs"] if attempt else LIVE))
        with ambush:
            process.kill()
            process.wait()
        kept = sessions("logs") | kept
    assert 0 < len(kept) < 16
    assert start("--resume", "logs").wait(300) == 0
    assert_undisturbed(kept)


@pytest.mark.slow
def test_workers_stop_with_their_parent_and_end_with_the_scores_of_one_process(server, start, capfd):
    ambush = Ambush(server, after=30)
    process = start(*LIVE, "--workers", "2")
    with ambush:
        family = process.children(recursive=True)
        process.send_signal(signal.SIGTERM)
        assert process.wait(120) == 130
    assert "--resume" in capfd.readouterr().err
    assert all(left.status() == psutil.STATUS_ZOMBIE for left in psutil.wait_procs(family, timeout=5)[1])
    kept = sessions("logs")
    assert 0 < len(kept) < 16
    assert run("--resume", "logs", env=server.env).exit_code == 0
    assert_undisturbed(kept)


@pytest.mark.ray
def test_ray_plays_a_killed_workers_shard_again_from_its_logs(server, start):
    ambush = Ambush(server, after=40)
    process = start(*LIVE, "--ray", "local", "--workers", "2")
    with ambush:
        port = int(server.url.split(":")[2].removesuffix("/v1"))
        family = process.children(recursive=True)
        worker = next(one for one in family if any(c.raddr and c.raddr.port == port for c in one.net_connections()))
        worker.kill()
        listeners = {c.laddr.ip for one in family if one != worker for c in one.net_connections() if not c.raddr}
        kept = sessions(copy_of_logs(process))
    assert process.wait(300) == 0
    assert kept
    assert listeners <= {"127.0.0.1", "::1", "::ffff:127.0.0.1"}
    assert_undisturbed(kept)
