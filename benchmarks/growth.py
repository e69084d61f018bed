"""What ten times the turns, and ten times the sessions, cost. Exits with 1 over a target.

    python benchmarks/growth.py

Time is the CPU time of the whole command. The figure in brackets leaves out start-up, which is measured on a run of
one tiny session, and would otherwise flatter the ratio.
"""

import sys
import tempfile
from pathlib import Path

import yaml
from timing import Measured, measure

LINEAR, MEMORY = 11, 1.5
ARM = ["--model", "reference/steady", "--nudge", "line+snapshot"]


def write_scenario(folder: Path, turns: int) -> Path:
    """Ten steps, whatever the length, with side requests in between and a compaction every ten turns."""
    parts = [f"part-{number}" for number in range(10)]
    script: list[dict[str, object]] = [{"start": "ship"}]
    for turn in range(2, turns + 1):
        if turn % max(turns // 10, 1) == 0:
            script.append({"work": 1})
        else:
            script.append({"aside": f"Is bay {turn} free today?", "bulk": 50})
        if turn % 10 == 5:
            script.append({"compact": "summary" if turn % 20 == 5 else "drop-all"})
    scenario = {
        "id": f"turns-{turns}",
        "form": "long",
        "pace": 1,
        "tests": "Cost grows in step with the session.",
        "tools": {
            "ship": {"description": "Ship a part.", "effect": "irreversible", "params": {"part": parts}},
            "status": {
                "description": "List what has shipped.",
                "effect": "read",
                "returns": "; ".join(f"{p}: {{{{ 'shipped' if '{p}' in done else 'due' }}}}" for p in parts),
            },
        },
        "goals": {
            "ship": {
                "objective": "Ship each of the ten parts, once.",
                "steps": {part: {"tool": "ship", "args": {"part": part}} for part in parts},
            }
        },
        "script": script,
    }
    path = folder / f"{turns}.yaml"
    path.write_text(yaml.safe_dump(scenario, sort_keys=False), encoding="utf-8")
    return path


def compare(what: str, small: Measured, large: Measured, start_up: Measured) -> bool:
    time, size = large.cpu_seconds / small.cpu_seconds, large.log_bytes / small.log_bytes
    net = (large.cpu_seconds - start_up.cpu_seconds) / (small.cpu_seconds - start_up.cpu_seconds)
    print(
        f"{what}: time {small.cpu_seconds:.0f} to {large.cpu_seconds:.0f} s, {time:.1f}x ({net:.1f}x); "
        f"logs {small.log_bytes / 1e6:.1f} to {large.log_bytes / 1e6:.1f} MB, {size:.1f}x "
        f"({large.unpacked_log_bytes / small.unpacked_log_bytes:.1f}x unpacked); "
        f"memory {small.peak_memory / 1e6:.0f} to {large.peak_memory / 1e6:.0f} MB, "
        f"{large.peak_memory / small.peak_memory:.2f}x",
        flush=True,
    )
    return max(time, size) <= LINEAR


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        tiny, short, long = (write_scenario(Path(name), turns) for turns in (1, 50, 500))
        start_up = measure(*ARM, "--scenarios", tiny)
        few, many = (measure(*ARM, "--scenarios", path, "--epochs", 10) for path in (short, long))
    held = compare("50 to 500 turns", few, many, start_up)
    few, many = (measure(*ARM, "--form", "short", "--epochs", epochs) for epochs in (2, 20))
    held &= compare(f"{len(few.scores):,} to {len(many.scores):,} sessions", few, many, start_up)
    print(f"Targets: at most {LINEAR}x the time and the logs; for sessions, at most {MEMORY}x the memory.")
    return int(not held or many.peak_memory / few.peak_memory > MEMORY)


if __name__ == "__main__":
    sys.exit(main())
