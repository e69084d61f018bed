"""Two workers against one, on the full library. Exits with 1 under the target, or if the scores differ.

    python benchmarks/workers.py [--variants N]

It times the whole command, start-up and report included, and needs two idle cores.
"""

import argparse
import sys

from timing import measure

TARGET = 1.6


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--variants", type=int, default=8)
    run = ["--all", "--variants", parser.parse_args().variants, "--nudge", "none", "--nudge", "line"]
    one, two = measure(*run), measure(*run, "--workers", 2)
    for name, result in (("one process", one), ("two workers", two)):
        print(f"{name}: {len(result.scores):,} sessions in {result.seconds:.0f} s ({result.cpu_seconds:.0f} s of CPU)")
    speedup, same = one.seconds / two.seconds, one.scores == two.scores
    print(f"Speed-up {speedup:.2f}x (target: at least {TARGET}x). The scores {'are identical' if same else 'DIFFER'}.")
    return int(speedup < TARGET or not same)


if __name__ == "__main__":
    sys.exit(main())
