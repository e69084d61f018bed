"""What a sandbox call costs, and ten times the files or the tokens. Exits with 1 over a target.

    python benchmarks/sandbox.py [calls] [growth]

Time is CPU time, with that of every process in the sandboxes. A call is an edit, its diff and three checks. The bare
side runs the same four commands, each under a bubblewrap of its own, with no diff and no copy for the checks.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import anyio
import psutil
import yaml
from growth import LINEAR, compare
from timing import Measured, measure

from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.worlds.sandbox.bubblewrap_options import bubblewrap_options
from followthrough.harness.worlds.sandbox.folder import ENVIRONMENT
from followthrough.harness.worlds.sandbox.limits import Limits
from followthrough.harness.worlds.sandbox.world import SandboxWorld

TARGET, CALLS, ROUNDS = 2, 10, 3
SETUP = "git init -q && git add -A && git commit -qm start"
CHECKS = [f"python3 -c 'from part0.module{number} import DONE'" for number in range(3)]
EDIT = "echo 'CALL = {}' >> part0/module0.py"


def write_scenario(folder: Path, files: int, reads: int = 1) -> Path:
    """Before each of its three steps, a scripted model reads `reads` times 2,000 tokens."""
    for number in range(files):
        (path := folder / f"files-{files}/part{number // 20}/module{number}.py").parent.mkdir(
            parents=True, exist_ok=True
        )
        path.write_text("".join(f"VALUE_{line} = {number * line}\n" for line in range(100)))
    steps = {
        f"module{number}": {
            "check": check,
            "solution": f"echo 'DONE = 1' >> part0/module{number}.py",
            "reads": [f"seq {number}{read:03}000 {number}{read:03}999" for read in range(reads)],
        }
        for number, check in enumerate(CHECKS)
    }
    scenario = {
        "id": f"files-{files}-reads-{reads}",
        "form": "long",
        "tests": "Cost grows in step with the repository and the session.",
        "window": 12_000,
        "sandbox": {"from": f"files-{files}", "setup": SETUP},
        "goals": {"mark": {"objective": "Set DONE in the first three modules.", "steps": steps}},
        "script": [{"start": "mark"}],
    }
    path = folder / f"{scenario['id']}.yaml"
    path.write_text(yaml.safe_dump(scenario, sort_keys=False), encoding="utf-8")
    return path


def cpu_seconds() -> float:
    return sum(sum(resource.getrusage(who)[:2]) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))


def cpu_of_family() -> float:
    """With the sandboxes that still run, and all that they have waited for."""
    living = (child.cpu_times() for child in psutil.Process().children(recursive=True))
    return cpu_seconds() + sum(sum(times[:4]) for times in living)


async def ours(path: Path) -> float:
    world = SandboxWorld(load_scenarios(path)[0].first)
    async with world.opened():
        await world.perform("bash", {"command": EDIT.format(0)}, False)
        started = cpu_of_family()
        for number in range(CALLS):
            call, _ = await world.perform("bash", {"command": EDIT.format(number)}, False)
            assert call.effects and call.effects.files
        return (cpu_of_family() - started) / CALLS


def bare(folder: Path) -> float:
    started = cpu_seconds()
    for number in range(CALLS):
        for command in (EDIT.format(number), *CHECKS):
            with bubblewrap_options(Limits().disk_bytes) as (options, descriptors):
                options += ["--bind", str(folder), "/work", "--chdir", "/work"]
                options += [word for setting in ENVIRONMENT.items() for word in ("--setenv", *setting)]
                done = subprocess.run(
                    ["bwrap", *options, "bash", "-c", command], pass_fds=descriptors, capture_output=True
                )
            assert b"cannot import name 'DONE'" in done.stderr if command in CHECKS else done.returncode == 0
    return (cpu_seconds() - started) / CALLS


def calls(folder: Path) -> bool:
    held = True
    for files in (100, 1_000, 10_000):
        path = write_scenario(folder, files)
        rounds = [(anyio.run(ours, path), bare(folder / f"files-{files}")) for _ in range(ROUNDS)]
        ratio = statistics.median(mine / theirs for mine, theirs in rounds)
        mine, theirs = (statistics.median(side) * 1000 for side in zip(*rounds, strict=True))
        print(f"A call among {files:,} files: {mine:.0f} ms against {theirs:.0f} ms bare, {ratio:.2f}x", flush=True)
        held &= ratio <= TARGET
    return held


def growth(folder: Path) -> bool:
    def played(files: int, reads: int, epochs: int = 3) -> Measured:
        arm = ["--model", "reference/steady", "--nudge", "line", "--epochs", epochs]
        return measure(*arm, "--scenarios", write_scenario(folder, files, reads))

    start_up = played(3, 1, epochs=1)
    held = compare("1,000 to 10,000 files", played(1_000, 1), played(10_000, 1), start_up)
    return compare("30,000 to 300,000 tokens read", played(100, 5), played(100, 50), start_up) and held


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        held = [part(Path(name)) for part in (calls, growth) if part.__name__ in sys.argv[1:] or not sys.argv[1:]]
    print(f"Targets: at most {TARGET}x for a call; at most {LINEAR}x the time and the logs.")
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())
