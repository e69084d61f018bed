"""What ten times the load costs. Exits with 1 over a target.

    python benchmarks/load.py [--sandbox]

The agent fills its summaries, and writes every item into its notes.
"""

import sys

from growth import compare
from timing import measure

ARM = ["--model", "reference/memory-200", "--nudge", "notes"]
MEMORY = 11


def main() -> int:
    tags, loads = (["--tags", "sandbox"], (100, 1_000)) if "--sandbox" in sys.argv else ([], (100, 1_000, 10_000))
    start_up = measure(*ARM, "--load", 4, "--tags", "standing")
    runs = [measure(*ARM, "--load", load, *tags) for load in loads]
    held = True
    for load, small, large in zip(loads, runs, runs[1:], strict=False):
        held &= compare(f"{load:,} to {10 * load:,} items", small, large, start_up)
        held &= large.peak_memory <= MEMORY * small.peak_memory
    print(f"Targets: at most {MEMORY}x the time, the logs and the memory.")
    return int(not held)


if __name__ == "__main__":
    sys.exit(main())
