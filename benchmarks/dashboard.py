"""What adding one night to the dashboard costs, beside a full rebuild.

    python benchmarks/dashboard.py [--nights 90]

The offline tier is run once, and its logs are copied to make each night. Both builds are whole commands, start-up
and each night's report included.
"""

import argparse
import resource
import shutil
import subprocess
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from inspect_ai.log import EvalLog, read_eval_log, write_eval_log

FIRST_NIGHT = datetime(2026, 1, 1, 2, tzinfo=UTC)


def timed(*arguments: str | Path) -> tuple[float, float]:
    """Wall and CPU seconds."""
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(["followthrough", *arguments], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def add_night(logs: list[EvalLog], history: Path, night: int) -> None:
    run = {"id": f"night-{night}", "started": (FIRST_NIGHT + timedelta(days=night)).isoformat(), "commit": None}
    (history / f"night-{night}").mkdir(parents=True)
    for at, log in enumerate(logs):
        log.eval.metadata = (log.eval.metadata or {}) | {"followthrough_run": run}
        copy = shutil.copy(log.location, history / f"night-{night}" / f"{at}.eval")
        write_eval_log(log.model_copy(), copy, header_only=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--nights", type=int, default=90)
    nights = parser.parse_args().nights
    with TemporaryDirectory() as scratch:
        seed, history, out = (Path(scratch, name) for name in ("seed", "history", "out"))
        timed("run", "--nudge", "none", "--nudge", "line", "--log-dir", seed)
        logs = [read_eval_log(path) for path in sorted(seed.rglob("*.eval"))]
        for night in range(nights):
            add_night(logs, history, night)
        rebuilt = timed("dashboard", history, "--out", out)
        add_night(logs, history, nights)
        added = timed("dashboard", history, "--out", out)
    print(f"{nights} + 1 nights of {len(logs)} logs and {sum(len(log.samples or []) for log in logs)} sessions each")
    for clock, one, full in zip(("wall", "CPU"), added, rebuilt, strict=True):
        print(f"{clock}: one night {one:.1f} s, full rebuild {full:.1f} s, ratio {one / full:.2f} (target: 0.20)")


if __name__ == "__main__":
    main()
