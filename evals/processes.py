"""Worker processes that stop when their parent does. `run --workers` and `explore --workers` both use them."""

import ctypes
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from followthrough.harness.scenario.errors import InputError


class WorkerEnded(Exception):
    """A worker's process has ended, so no more messages will come from it."""

    def __init__(self, exit_code: int | None) -> None:
        super().__init__(f"a worker ended with exit code {exit_code}")
        self.exit_code = exit_code


class WorkerProcess:
    """The parent's side of a worker: a new process that calls `main`, which must be picklable."""

    def __init__(self, main: Callable[["ParentProcess"], None]) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, workers_end = context.Pipe()
        # Unpickling `main` imports Inspect, which is slow. The worker does that only after it has set up its signals.
        self.process = context.Process(target=_run_worker, args=(pickle.dumps(main), workers_end))
        self.process.start()
        workers_end.close()

    def send(self, message: object) -> None:
        """Send the worker a message. If it has ended, the next `receive` says so."""
        with suppress(ConnectionError):
            self.connection.send(message)

    def receive(self) -> Any:
        """Wait for the worker's next message, and raise it if it is an exception. Raises `WorkerEnded` at the end."""
        try:
            message = self.connection.recv()
        except (EOFError, ConnectionError):
            self.process.join()
            raise WorkerEnded(self.process.exitcode) from None
        if isinstance(message, Exception):
            raise message
        return message


def stop_workers(workers: Collection[WorkerProcess]) -> None:
    """Interrupt the workers that are still running, and wait until they have cleaned up."""
    for worker in workers:
        worker.connection.close()
    for worker in workers:
        worker.process.join()


class ParentProcess:
    """A worker's side of the connection to its parent."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._inbox = queue.Queue[bytes]()
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: object) -> None:
        """Send the parent a message, or an exception for it to raise."""
        with suppress(ConnectionError):
            self._connection.send(message)

    def receive(self) -> Any:
        """Wait for the parent's next message."""
        return pickle.loads(self._inbox.get())

    def _listen(self) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                self._inbox.put(self._connection.recv_bytes())
        # The parent has closed the connection or was killed. A worker that went on would keep spending tokens.
        if sys.platform == "win32":
            # There `os.kill` leaves no time to clean up, and a signal does not end a wait for a message.
            signal.raise_signal(signal.SIGINT)
            self._inbox.put(b"")
        else:
            os.kill(os.getpid(), signal.SIGINT)


def _run_worker(pickled_main: bytes, connection: Connection) -> None:
    # Ctrl-C must arrive only once, through the parent. A second one would cut the clean-up short.
    if sys.platform == "win32":
        ctypes.windll.kernel32.SetConsoleCtrlHandler(None, True)
    else:
        os.setpgrp()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        parent = ParentProcess(connection)
        pickle.loads(pickled_main)(parent)
    except InputError as error:
        parent.send(error)
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
