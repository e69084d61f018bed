"""Play shards in local processes."""

from collections.abc import Callable, Sequence
from functools import partial
from multiprocessing.connection import wait

from followthrough.evals.processes import ParentProcess, WorkerEnded, WorkerProcess, stop_workers

ShardJob = Callable[[Callable[[int], None]], None]
"""A picklable function that plays a shard. It reports each number of finished sessions to its argument."""


def run_in_workers(jobs: Sequence[ShardJob], workers: int, on_sessions: Callable[[int], None]) -> list[str]:
    """Run each job in a process of its own, and return what went wrong. If one worker dies, the others go on."""
    waiting, problems = list(jobs), []
    running: list[WorkerProcess] = []
    try:
        while waiting or running:
            while waiting and len(running) < workers:
                running.append(WorkerProcess(partial(_run_job, waiting.pop(0))))
            ready = wait([worker.connection for worker in running])
            for worker in [worker for worker in running if worker.connection in ready]:
                try:
                    on_sessions(worker.receive())
                except WorkerEnded as ended:
                    running.remove(worker)
                    worker.connection.close()
                    if ended.exit_code:
                        problems.append(str(ended))
    finally:
        stop_workers(running)
    return problems


def _run_job(job: ShardJob, parent: ParentProcess) -> None:
    try:
        job(parent.send)
    except OSError as error:
        parent.send(error)
