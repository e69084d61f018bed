"""CPU per model call, against the same model calls made bare. Exits with 1 over the target.

    python benchmarks/overhead.py [--rounds N]

The library is played once to record its calls. Then both sides get the recorded replies, so that neither pays for a
model. Ours is the whole eval: drawing the variant, the host, the world, the trace and all scorers. The bare side only
sends the requests: it runs no tool.
"""

import argparse
import gc
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from statistics import median
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import ChatMessage, ModelOutput, get_model, modelapi
from inspect_ai.scorer import includes
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolInfo

from followthrough.evals.reference.knowledge import current_knowledge
from followthrough.evals.registry import ReferenceAPI, long_form, short_form

TARGET = 1.25

Call = tuple[list[ChatMessage], list[ToolInfo], ModelOutput]
recorded: dict[str, list[Call]] = defaultdict(list)
replies: dict[str, Iterator[Call]] = {}
bare_session: ContextVar[str] = ContextVar("bare_session")


def session_key() -> str:
    knowledge = current_knowledge()
    return knowledge.key if knowledge else bare_session.get()


class Tape(type(get_model("reference/steady").api)):  # type: ignore[misc]
    async def generate(self, input: list[ChatMessage], tools: list[ToolInfo], *rest: Any, **named: Any) -> ModelOutput:
        if replies:
            return next(replies[session_key()])[2].model_copy()
        output: ModelOutput = await super().generate(input, tools, *rest, **named)
        # The bare side gets ordinary tools, as any other task would send them.
        recorded[session_key()].append((list(input), [ToolInfo(**vars(tool)) for tool in tools], output))
        return output


@modelapi(name="tape")
def tape() -> type[ReferenceAPI]:
    return Tape


@solver
def bare_calls() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        bare_session.set(str(state.sample_id))
        model, calls = get_model(), recorded[str(state.sample_id)]
        for messages, tools, _ in calls:
            state.output = await model.generate(messages, tools)
            state.messages.append(state.output.message)
        return state

    return solve


def bare_task() -> Task:
    return Task([Sample("go", id=key, target="ok") for key in recorded], solver=bare_calls(), scorer=includes())


def cpu_seconds(task: Task) -> float:
    with tempfile.TemporaryDirectory() as logs:
        # Or one side would pay for collecting what the other left.
        gc.collect()
        started = time.process_time()
        (log,) = eval(task, "tape/steady", log_dir=logs, display="none", ctl_server=False, log_realtime=False)
        assert log.status == "success", log.error
        return time.process_time() - started


def compare(name: str, make: Callable[[], Task], rounds: int) -> float:
    recorded.clear()
    replies.clear()
    cpu_seconds(make())
    calls = sum(map(len, recorded.values()))
    sides = {"ours": make, "bare": bare_task}
    times = defaultdict(list)
    for _ in range(rounds):
        for side, task in sides.items():
            replies.update({key: iter(session) for key, session in recorded.items()})
            times[side].append(cpu_seconds(task()) / calls * 1000)
            assert not any(next(left, None) for left in replies.values()), "a side made fewer calls"
    ours, bare = (median(times[side]) for side in sides)
    ratios = sorted(first / second for first, second in zip(*times.values(), strict=True))
    print(
        f"{name}: {calls:,} calls in {len(recorded)} sessions. CPU per call: ours {ours:.2f} ms, bare {bare:.2f} ms. "
        f"Ratio: {median(ratios):.2f}x (rounds from {ratios[0]:.2f}x to {ratios[-1]:.2f}x)",
        flush=True,
    )
    return median(ratios)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=5)
    rounds = parser.parse_args().rounds
    ratios = [
        compare("short form", lambda: short_form(nudge="line+snapshot"), rounds),
        compare("long form", lambda: long_form(nudge="line+snapshot"), rounds),
    ]
    print(f"Target: at most {TARGET}x bare model calls.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
