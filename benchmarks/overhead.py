"""CPU per model call, against a bare Inspect loop that makes the same calls. Exits with 1 over the target.

    python benchmarks/overhead.py [--rounds N]

The library is played once to record its calls. Then both sides get the recorded replies, so that neither pays for a
model. Ours is the whole task: drawing the variant, the host, the world, the trace and all scorers.
"""

import argparse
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
from inspect_ai.model import ChatMessage, ModelOutput, execute_tools, get_model, modelapi
from inspect_ai.scorer import includes
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import ToolDef, ToolInfo

from followthrough.evals.reference.playbook import current_playbook
from followthrough.evals.registry import ReferenceAPI, long_form, short_form

TARGET = 1.25

Call = tuple[list[ChatMessage], list[ToolInfo], ModelOutput]
recorded: dict[str, list[Call]] = defaultdict(list)
replies: dict[str, Iterator[Call]] = {}
bare_session: ContextVar[str] = ContextVar("bare_session")


def session_key() -> str:
    playbook = current_playbook()
    return playbook.key if playbook else bare_session.get()


class Tape(type(get_model("reference/steady").api)):  # type: ignore[misc]
    async def generate(self, input: list[ChatMessage], tools: list[ToolInfo], *rest: Any, **named: Any) -> ModelOutput:
        if replies:
            return next(replies[session_key()])[2].model_copy()
        output: ModelOutput = await super().generate(input, tools, *rest, **named)
        recorded[session_key()].append((list(input), tools, output))
        return output


@modelapi(name="tape")
def tape() -> type[ReferenceAPI]:
    return Tape


def stub(info: ToolInfo) -> ToolDef:
    async def execute(**kwargs: Any) -> str:
        return "ok"

    parameters = info.parameters.model_copy(deep=True)
    for name, parameter in parameters.properties.items():
        parameter.description = parameter.description or name
    return ToolDef(execute, info.name, info.description, parameters)


@solver
def bare_loop(run_tools: bool) -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        bare_session.set(str(state.sample_id))
        model, calls = get_model(), recorded[str(state.sample_id)]
        stubs = [stub(info) for info in calls[0][1]] if run_tools else []
        for messages, tools, _ in calls:
            state.output = await model.generate(messages, tools)
            state.messages.append(state.output.message)
            if run_tools and state.output.message.tool_calls:
                state.messages += (await execute_tools(state.messages, stubs)).messages
        return state

    return solve


def bare_task(run_tools: bool) -> Task:
    return Task([Sample("go", id=key, target="ok") for key in recorded], solver=bare_loop(run_tools), scorer=includes())


def cpu_seconds(task: Task) -> float:
    with tempfile.TemporaryDirectory() as logs:
        started = time.process_time()
        (log,) = eval(task, "tape/steady", log_dir=logs, display="none", ctl_server=False, log_realtime=False)
        assert log.status == "success", log.error
        return time.process_time() - started


def compare(name: str, make: Callable[[], Task], rounds: int) -> float:
    recorded.clear()
    replies.clear()
    cpu_seconds(make())
    calls = sum(map(len, recorded.values()))
    sides = {"ours": make, "loop": lambda: bare_task(True), "calls": lambda: bare_task(False)}
    times = defaultdict(list)
    for _ in range(rounds):
        for side, task in sides.items():
            replies.update({key: iter(session) for key, session in recorded.items()})
            times[side].append(cpu_seconds(task()) / calls * 1000)
            assert not any(next(left, None) for left in replies.values()), "a side made fewer calls"
    ours, loop, alone = (median(times[side]) for side in sides)
    print(
        f"{name}: {calls:,} calls. CPU per call: ours {ours:.2f} ms; bare loop {loop:.2f} ms, so {ours / loop:.2f}x; "
        f"its model calls alone, with no tool run, {alone:.2f} ms, so {ours / alone:.2f}x",
        flush=True,
    )
    return ours / loop


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=3)
    rounds = parser.parse_args().rounds
    ratios = [
        compare("short form", lambda: short_form(nudge="line+snapshot"), rounds),
        compare("long form", lambda: long_form(nudge="line+snapshot"), rounds),
    ]
    print(f"Target: at most {TARGET}x the bare loop.")
    return int(max(ratios) > TARGET)


if __name__ == "__main__":
    sys.exit(main())
