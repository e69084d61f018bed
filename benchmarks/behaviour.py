"""Show that a change to the code changes no score, measure or request.

    python -m benchmarks.behaviour record FILE     before the change
    python -m benchmarks.behaviour compare FILE    after it; exits 1 and lists what differs

It scores the stored logs and the labelled traces, plays every form offline, and reports on those sessions.
It uses only documented names, so that it runs on both sides of a redesign. The wording of evidence may differ.
"""

import argparse
import hashlib
import json
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import inspect_ai
from click.testing import CliRunner
from inspect_ai.dataset import Sample
from inspect_ai.log import EvalLog, EvalSample, read_eval_log, resolve_sample_attachments
from inspect_ai.solver import Generate, Solver, TaskState, solver

from followthrough.cli.main import main as command_line
from followthrough.evals.tasks import delivery, long_form, short_form
from followthrough.graders import scorers

ROOT = Path(__file__).parents[1]
TRACE_KEY = "followthrough:trace"
# Real commands print durations and dates, and a scripted model makes each call's id from the text before it.
CLOCKS = re.compile(r" in \d+\.\d+s|[A-Z][a-z]{2} +\d+ \d\d:\d\d|call_[0-9a-f]{16}")
EVERY_NUDGE = "line+snapshot+continuation+system"
# Each is a scripted model, a task and the task's arguments. `--quick` plays the first two.
RUNS: list[tuple[str, Any, dict[str, Any]]] = [
    ("forgetful", short_form, {"tags": "hosts,smoke", "nudge": "line+continuation"}),
    ("steady", delivery, {"tags": "silence,facts", "nudge": "pin"}),
    *(("forgetful", task, {}) for task in (short_form, long_form, delivery)),
    *(("steady", task, {"nudge": EVERY_NUDGE}) for task in (short_form, delivery)),
    ("batching", short_form, {"nudge": "pin", "goal_tools": "off", "window": 700}),
    ("stopped_early", short_form, {"nudge": "continuation", "compaction": "summary"}),
    ("redone", short_form, {"takeover": True, "tool_events": True}),
    ("looped", short_form, {"tags": "hosts,smoke", "actions": "json"}),
    ("eager", short_form, {"tags": "hosts", "host": "examples.notebook_host:NotebookHost"}),
    ("steady", short_form, {"tags": "sandbox"}),
]


def observed(quick: bool) -> dict[str, Any]:
    found: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        for number, (agent, task, arguments) in enumerate(RUNS[:2] if quick else RUNS):
            log = evaluate(task(**arguments), f"reference/{agent}", f"{folder}/played")
            for sample in read_eval_log(log.location).samples or []:
                name = f"run {number} {sample.id}"
                found |= {f"{name} scores": scores_of(sample), f"{name} requests": list(requests_of(sample))}
        if not quick:
            stored = inspect_ai.Task(list(stored_traces()), solver=restore_trace())
            stored.scorer = [scorers.followthrough(), scorers.delivery()]
            for sample in read_eval_log(evaluate(stored, "none", f"{folder}/stored").location).samples or []:
                found[f"stored {sample.id} scores"] = scores_of(sample)
            found |= report_of(f"{folder}/played", Path(folder, "report"))
    return json.loads(json.dumps(found))


def evaluate(task: inspect_ai.Task, model: str, folder: str) -> EvalLog:
    [log] = inspect_ai.eval(task, model=None if model == "none" else model, log_dir=folder, display="none")
    if log.status != "success":
        sys.exit(f"{log.eval.task} on {model} failed: {log.error and log.error.message}")
    return log


def stored_traces() -> Iterator[Sample]:
    def sample(name: str, trace: dict[str, Any]) -> Sample:
        return Sample("stored", id=name, metadata={"scenario": name, "trace": json.dumps(trace)})

    for path in sorted(ROOT.glob("tests/formats/*/log.eval")):
        yield sample(path.parent.name, (read_eval_log(path).samples or [])[0].store[TRACE_KEY])
    for path in sorted(ROOT.glob("datasets/labelled/*.jsonl")):
        for case in map(json.loads, path.read_text(encoding="utf-8").splitlines()):
            yield sample(case["id"], case["trace"])


@solver
def restore_trace() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.store.set(TRACE_KEY, json.loads(state.metadata["trace"]))
        return state

    return solve


def scores_of(sample: EvalSample) -> dict[str, Any]:
    figures: dict[str, Any] = {}
    for name, score in (sample.scores or {}).items():
        figures[name] = score.reason or score.value
        for key, value in (score.metadata or {}).items():
            if key in ("findings", "warnings"):
                value = [(finding["kind"], finding["turn"], finding["event"]) for finding in value]
            figures[f"{name} {key}"] = value
    return figures


def requests_of(sample: EvalSample) -> Iterator[str]:
    """A digest of each request that reached the model: its messages, their calls, and its tools."""
    for event in resolve_sample_attachments(sample, "full").events:
        if event.event == "model":
            messages = [
                message.model_dump(include={"role", "content", "tool_calls", "error"}) for message in event.input
            ]
            tools = [tool.model_dump() for tool in event.tools]
            text = json.dumps([messages, tools], default=str)
            yield hashlib.sha256((CLOCKS.sub("", text) if sample.sandbox else text).encode()).hexdigest()[:12]


def report_of(logs: str, out: Path) -> dict[str, Any]:
    result = CliRunner().invoke(command_line, ["report", logs, "--out", str(out)], catch_exceptions=False)
    results = json.loads((out / "results.json").read_text(encoding="utf-8"))
    figures = {f"report {key}": value for key, value in results.items() if key != "source"}
    return figures | {"report exit": result.exit_code, "report summary": (out / "summary.md").read_text("utf-8")}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["record", "compare"])
    parser.add_argument("file", type=Path)
    parser.add_argument("--quick", action="store_true", help="play only two small runs")
    arguments = parser.parse_args()
    now = observed(arguments.quick)
    if arguments.action == "record":
        arguments.file.write_text(json.dumps(now), encoding="utf-8")
        return 0
    before = json.loads(arguments.file.read_text(encoding="utf-8"))
    names = now.keys() if arguments.quick else now.keys() | before.keys()
    differing = sorted(name for name in names if before.get(name) != now.get(name))
    for name in differing[:20]:
        print(f"{name}\n  before: {str(before.get(name))[:1500]}\n  now:    {str(now.get(name))[:1500]}")
    requests = sum(len(value) for name, value in now.items() if name.endswith(" requests"))
    print(f"{len(differing)} of {len(names)} results differ, over {requests:,} requests.")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main())
