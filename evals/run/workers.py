"""Play shards in local processes."""

import multiprocessing
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

from followthrough.harness.scenario.errors import InputError

Job = Callable[[Callable[[int], None]], None]
"""Picklable. It is given the function to which it reports finished sessions."""


def run_in_workers(jobs: Sequence[Job], workers: int, on_sessions: Callable[[int], None]) -> list[str]:
    """Run each job in a process of its own, and return what went wrong. One worker's death leaves the rest at work."""
    context = multiprocessing.get_context("spawn")
    waiting, problems = list(jobs), []
    running: dict[Connection, BaseProcess] = {}
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                ours, theirs = context.Pipe()
                # Pickled here, so that the worker loads Inspect only once it can be stopped tidily.
                process = context.Process(target=_work, args=(pickle.dumps(waiting.pop(0)), theirs))
                process.start()
                theirs.close()
                running[ours] = process
            for line in cast(list[Connection], wait(list(running))):
                try:
                    message = line.recv()
                except (EOFError, ConnectionError):
                    ended = running.pop(line)
                    ended.join()
                    line.close()
                    if ended.exitcode:
                        problems.append(f"a worker ended with exit code {ended.exitcode}")
                    continue
                if isinstance(message, Exception):
                    raise message
                on_sessions(message)
    finally:
        for line in running:
            line.close()
        for stopping in running.values():
            stopping.join()
    return problems


def _work(job: bytes, line: Connection) -> None:
    if sys.platform != "win32":
        # Ctrl-C must arrive once, by way of the parent: a second one cuts Inspect's tidying short.
        os.setpgrp()
    signal.signal(signal.SIGINT, signal.default_int_handler)

    def report(message: int | InputError | OSError) -> None:
        with suppress(ConnectionError):
            line.send(message)

    try:
        threading.Thread(target=_stop_with_parent, args=(line,), daemon=True).start()
        pickle.loads(job)(report)
    except (InputError, OSError) as error:
        report(error)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)


def _stop_with_parent(line: Connection) -> None:
    """The line closes when the parent is interrupted or killed. An orphan would go on spending."""
    with suppress(EOFError, ConnectionError):
        line.recv()
    os.kill(os.getpid(), signal.SIGINT)
