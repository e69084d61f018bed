"""Sessions per CPU-second of `followthrough explore`, against `inspect eval`. Exits with 1 if it is the slower.

    python -m benchmarks.explore_speed [--sessions N]

Both play the same generated sessions on the example host, each in a process of its own, with start-up counted.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

from inspect_ai.log import read_eval_log

from examples.notebook_host import NotebookHost
from followthrough.evals.explore.files import scenario_text
from followthrough.evals.explore.generate import sessions

HOST = "examples.notebook_host:NotebookHost"


def cpu_seconds(program: str, *arguments: object) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [Path(sys.executable).with_name(program), *map(str, arguments)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sessions", type=int, default=100)
    count = parser.parse_args().sessions
    with tempfile.TemporaryDirectory() as scenarios, tempfile.TemporaryDirectory() as out:
        for number, operations in enumerate(islice(sessions(0, NotebookHost.supports), count)):
            text = scenario_text(f"session-{number}", "A generated session.", operations)
            Path(scenarios, f"{number}.yaml").write_text(text, encoding="utf-8")
        ours = cpu_seconds("followthrough", "explore", "--host", HOST, "--sessions", count, "--out", out)
        task = ("followthrough/delivery", "--model", "reference/steady", "-T", f"host={HOST}")
        theirs = cpu_seconds("inspect", "eval", *task, "-T", f"scenarios={scenarios}", "--log-dir", out)
        log = read_eval_log(next(Path(out).glob("*.eval")), header_only=True)
    if not log.results or log.results.completed_samples != count:
        sys.exit("inspect eval did not play every session")
    print(f"Sessions per CPU-second: explore {count / ours:.2f}, inspect eval {count / theirs:.2f}")
    print(f"Ratio: {theirs / ours:.1f}x")
    return int(ours > theirs)


if __name__ == "__main__":
    sys.exit(main())
