"""Run `followthrough run` in a process of its own, and measure it."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from zipfile import ZipFile

from inspect_ai.log import read_eval_log, read_eval_log_sample_summaries

COMMAND = [sys.executable, "-c", "from followthrough.cli.main import main; main()", "run"]


@dataclass(frozen=True)
class Measured:
    seconds: float
    cpu_seconds: float
    peak_memory: int
    log_bytes: int
    unpacked_log_bytes: int
    scores: dict[tuple[str, str | int, int], str]


def measure(*arguments: object) -> Measured:
    with tempfile.TemporaryDirectory() as logs:
        started = time.perf_counter()
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(
                [*COMMAND, *map(str, arguments), "--log-dir", logs], stdout=output, stderr=output
            )
            _, process.returncode, used = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - started
            if process.returncode:
                output.seek(0)
                sys.exit(output.read())
        files = list(Path(logs).rglob("*.eval"))
        scores = {}
        for file in files:
            cell = (read_eval_log(file, header_only=True).eval.metadata or {})["followthrough_cell"]
            for session in read_eval_log_sample_summaries(file):
                scores[cell, session.id, session.epoch] = session.model_dump_json(include={"scores"})
        peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        size = sum(file.stat().st_size for file in files)
        unpacked = sum(entry.file_size for file in files for entry in ZipFile(file).infolist())
        return Measured(seconds, used.ru_utime + used.ru_stime, peak, size, unpacked, scores)
