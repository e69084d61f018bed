"""An audit against a bare `json.loads` of the same lines, and its growth with ten times the sessions.

python -m benchmarks.audit [--megabytes 200] [--like SESSION.jsonl]
python -m benchmarks.audit --scout PYTHON FOLDER

The sessions are made up, in all four layouts, or else copies of a real file under new ids. With --scout, the whole
audit of the real Claude Code files in FOLDER is set against their import by inspect-scout, which PYTHON has installed.
Times are CPU time.
"""

import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Iterator
from itertools import cycle
from pathlib import Path
from statistics import median

import click

from tests import session_files as made

AUDIT = [sys.executable, "-c", "from followthrough.cli.main import main; main()", "audit"]
SCOUT_IMPORT = """
import asyncio, sys, time
from inspect_scout.sources import claude_code

async def count():
    return sum([1 async for transcript in claude_code(path=sys.argv[1])])

started = time.process_time()
transcripts = asyncio.run(count())
print(transcripts, time.process_time() - started, time.process_time())
"""
_SOURCE = Path(made.__file__).read_text(encoding="utf-8")
_IDS = re.compile(r"\b[0-9a-f]{8}-[0-9a-f]{4}-|(?<=\d\d:\d\d:\d\d\.)\d+(?=Z)")


def made_up_steps(draw: random.Random) -> Iterator[tuple[object, ...]]:
    """About 2 MB with one compaction, as public Claude Code sessions have, and five aborts."""

    def text(size: int) -> str:
        start = draw.randrange(len(_SOURCE) // 2)
        return (_SOURCE * 4)[start : start + size]

    for turn in range(40):
        yield made.user(f"Please rework part {turn} of the importer. {text(150)}")
        for step in range(12):
            path = f"src/part_{turn}_{step}.py"
            if (turn, step) == (25, 6):
                yield made.compaction(text(11_600))
            yield draw.choice(
                [
                    made.call("Read", text(draw.randrange(6000)), file_path=path),
                    made.call("Edit", file_path=path, old_string=text(300), new_string=text(500)),
                    made.bash(f"pytest -q {path}", text(draw.randrange(2000))),
                ]
            )
        yield made.ABORT if turn % 8 == 3 else made.agent(text(800))


def fill(folder: Path, size: int, like: Path | None) -> None:
    """Each copy gets ids and times of its own, or it would count as repeated history."""
    draw = random.Random(size)
    if like:
        originals = [like.read_text(encoding="utf-8")]
    else:
        sessions = (made.writer(host, made_up_steps(draw)).records for host in made.WRITERS)
        originals = ["".join(json.dumps(record) + "\n" for record in records) for records in sessions]
    originals = [_IDS.sub(lambda found: found[0] + "\0", text.replace("+00:00", ".0Z")) for text in originals]
    for text in cycle(originals):
        own = text.replace("\0", str(draw.randrange(10**6)))
        size -= (folder / f"{uuid.UUID(int=draw.getrandbits(128))}.jsonl").write_text(own, encoding="utf-8")
        if size <= 0:
            return


def bare_seconds(folder: Path) -> float:
    started = time.process_time()
    for path in folder.iterdir():
        with path.open("rb") as file:
            for line in file:
                json.loads(line)
    return time.process_time() - started


def audited(folder: Path) -> tuple[float, float, int]:
    """Seconds, peak megabytes and boundaries."""
    with tempfile.TemporaryDirectory() as out:
        process = subprocess.Popen([*AUDIT, folder, "--out", out], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, process.returncode, used = os.wait4(process.pid, 0)
        boundaries = len(json.loads(Path(out, "audit.json").read_bytes())["boundaries"])
    return used.ru_utime + used.ru_stime, used.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3), boundaries


def against_scout(python: Path, folder: Path) -> None:
    """Our side includes start-up, masking and the page. Scout's only reads transcripts, and stores none."""
    rounds = []
    for _ in range(3):
        output = subprocess.run([python, "-c", SCOUT_IMPORT, folder], capture_output=True, text=True, check=True).stdout
        rounds.append((*map(float, output.split()[-3:]), *audited(folder)))
    transcripts, imported, scout_whole, whole, _, boundaries = map(median, zip(*rounds, strict=True))
    megabytes = sum(path.stat().st_size for path in folder.rglob("*.jsonl")) / 1e6
    click.echo(
        f"{megabytes:.0f} MB, {transcripts:.0f} transcripts, {boundaries:,} boundaries. "
        f"The whole audit: {whole:.2f} s. "
        f"inspect-scout's import: {scout_whole:.2f} s, or {imported:.2f} s without its start-up. "
        f"Ours is {whole / scout_whole:.2f}x the first, and {whole / imported:.2f}x the second."
    )


@click.command(help=__doc__)
@click.option("--megabytes", default=200, show_default=True)
@click.option("--like", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--growth/--no-growth", default=True)
@click.option("--scout", nargs=2, metavar="PYTHON FOLDER", type=click.Path(exists=True, path_type=Path))
def main(megabytes: int, like: Path | None, growth: bool, scout: tuple[Path, Path] | None) -> None:
    if scout:
        against_scout(*scout)
        return
    with tempfile.TemporaryDirectory() as tiny, tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        made.write(Path(tiny, "a.jsonl"), [made.user("Hello."), made.ABORT])
        fill(folder, megabytes * 10**6, like)
        rounds = [(audited(Path(tiny))[0], bare_seconds(folder), *audited(folder)) for _ in range(3)]
        start_up, bare, whole, memory, boundaries = map(median, zip(*rounds, strict=True))
        seconds = whole - start_up
        click.echo(
            f"{megabytes} MB, {boundaries:,} boundaries: {seconds:.2f} s after {start_up:.2f} s of start-up, "
            f"{seconds / bare:.2f}x json.loads, {memory:.0f} MB of memory"
        )
        if growth:
            fill(folder, 9 * megabytes * 10**6, like)
            whole, memory, boundaries = audited(folder)
            click.echo(
                f"{10 * megabytes} MB, {boundaries:,} boundaries: {(whole - start_up) / seconds:.1f}x that time, "
                f"{memory:.0f} MB of memory"
            )


if __name__ == "__main__":
    main()
