"""A report on many sessions, against Inspect's `samples_df(full=True)` on the same logs. Exits with 1 over a target.

    python benchmarks/report.py [--sessions N] [--logs DIR]

18 short and 2 long scenarios are played in four arms, and the sessions are copied as further variants. Every sample
is made to fail in one arm, so that the report reads every trace and writes every timeline: its worst case.
Each side runs in a process of its own, and its time leaves out the import of Inspect, which both need.
"""

import argparse
import resource
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import cycle, islice, product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from inspect_ai import eval, task_with
from inspect_ai.log import EvalSample, write_eval_log

TIME_TARGET = 2.0
MEMORY_TARGET_MB = 1000
NUDGES = ("none", "line", "snapshot", "placebo")


def make_logs(folder: Path, sessions: int) -> None:
    from followthrough.evals.tasks import long_form, short_form

    tasks = []
    for (form, scenarios), nudge in product(((short_form, 18), (long_form, 2)), NUDGES):
        task = form(nudge=nudge)
        tasks.append(task_with(task, dataset=task.dataset[:scenarios]))
    with tempfile.TemporaryDirectory() as scratch:
        logs = eval(tasks, model="reference/forgetful", log_dir=scratch, display="none")
        played = sum(len(log.samples or []) for log in logs)
        for number, log in enumerate(logs):
            originals = list(log.samples or [])
            fails = log.eval.task_args["nudge"] == "none"
            copies = islice(cycle(originals), round(sessions * len(originals) / played))
            log.samples = [as_variant(each, at // len(originals), fails) for at, each in enumerate(copies)]
            log.eval.dataset.sample_ids = [sample.id for sample in log.samples]
            write_eval_log(log, folder / f"{number}.eval")


def as_variant(sample: EvalSample, variant: int, fails: bool) -> EvalSample:
    scores = dict(sample.scores or {})
    if fails:
        scores["followthrough"] = scores["followthrough"].model_copy(update={"value": 0})
    identity = {"id": f"{sample.metadata['scenario']}.v{variant}", "uuid": f"{sample.uuid}{variant}"}
    return sample.model_copy(update=identity | {"scores": scores, "metadata": sample.metadata | {"variant": variant}})


def read_with_inspect(logs: Path) -> int:
    from inspect_ai.analysis import samples_df

    return len(samples_df(str(logs), full=True, quiet=True))


def write_our_report(logs: Path, out: Path) -> int:
    from followthrough.reports.report.build import write_report

    return len(write_report(logs, out).sessions.table)


def measured(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    """The result, the CPU seconds and the process's peak memory in MB."""
    start = time.process_time()
    result = work(*arguments)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return result, time.process_time() - start, peak / (1e6 if sys.platform == "darwin" else 1e3)


def in_own_process(work: Callable[..., Any], *arguments: Any) -> tuple[Any, float, float]:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(measured, work, *arguments).result()


def seconds_to_open(index: Path) -> tuple[float, float]:
    """Until the table of sessions is drawn, and from a click until its timeline is."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(index.as_uri())
        page.wait_for_selector("button.session")
        opened = time.perf_counter()
        page.locator("button.session").first.dispatch_event("click")
        page.wait_for_selector(".item")
        return opened - start, time.perf_counter() - opened


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sessions", type=int, default=10_000)
    parser.add_argument("--logs", type=Path, help="keep the logs here, and use them again if it exists")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        logs, out = options.logs or Path(scratch, "logs"), Path(scratch, "out")
        if not logs.exists():
            in_own_process(make_logs, logs, options.sessions)
        rows, their_time, their_memory = in_own_process(read_with_inspect, logs)
        sessions, our_time, our_memory = in_own_process(write_our_report, logs, out)
        print(f"samples_df(full=True): {rows:,} rows, {their_time:.1f} CPU s, {their_memory:,.0f} MB")
        print(f"report: {sessions:,} sessions, {our_time:.1f} CPU s, {our_memory:,.0f} MB (target {MEMORY_TARGET_MB})")
        print(f"time ratio: {our_time / their_time:.2f} (target {TIME_TARGET})")
        page, timeline = seconds_to_open(out / "index.html")
        size = (out / "index.html").stat().st_size / 1e6
        print(f"page: {size:.1f} MB, opens in {page:.2f} s; a timeline opens in {timeline:.2f} s")
    return int(rows != sessions or our_time > TIME_TARGET * their_time or our_memory > MEMORY_TARGET_MB)


if __name__ == "__main__":
    sys.exit(main())
