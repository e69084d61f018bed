"""Play shards as Ray tasks. Ray schedules them, and runs one again if its worker dies."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from followthrough.evals.run.workers import ShardJob
from followthrough.harness.scenario.errors import InputError


@contextmanager
def connected(address: str) -> Iterator[int]:
    """Join the cluster, and yield its number of CPUs."""
    if find_spec("ray") is None:
        raise InputError("--ray needs Ray; install it with: pip install 'followthrough[ray]'")
    os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
    # Under `uv run`, Ray would otherwise upload the working folder, with its logs and `.env`.
    os.environ.setdefault("RAY_ENABLE_UV_RUN_RUNTIME_ENV", "0")
    if address == "local":
        # Despite its name, this is what keeps a cluster on loopback on any system.
        os.environ.setdefault("RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER", "0")
    import ray

    try:
        ray.init(address, include_dashboard=False, logging_level=logging.ERROR)
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(f"--ray {address}: cannot join the cluster: {error}") from None
    try:
        yield max(1, int(ray.cluster_resources().get("CPU", 1)))
    finally:
        ray.shutdown()


def run_on_cluster(jobs: Sequence[ShardJob], on_sessions: Callable[[int], None]) -> list[str]:
    """Run the jobs, and return what went wrong."""
    import ray

    # Inspect keeps state in its process, so each shard gets a new one.
    task = ray.remote(max_calls=1, max_retries=3)(_run_job)
    pending, problems = [task.remote(job, Path.cwd()) for job in jobs], []
    while pending:
        (done,), pending = ray.wait(pending)
        try:
            on_sessions(ray.get(done))
        except ray.exceptions.RayTaskError as error:
            problems.append(f"a shard failed on the cluster: {error.cause}")
        except ray.exceptions.RayError as error:
            problems.append(f"a shard was lost on the cluster: {error}")
    return problems


def _run_job(job: ShardJob, folder: Path) -> int:
    # A `module:factory` host and `.env` are looked for in the working folder.
    if folder.is_dir():
        os.chdir(folder)
    counts: list[int] = []
    job(counts.append)
    return sum(counts)
