"""What the gateway adds to a real agent's CPU time for a session, against a mock that replays its answers.

python benchmarks/gateway.py [--steps N] HOST...
"""

import argparse
import itertools
import time
from collections import deque
from unittest.mock import patch

import anyio
from agents_table import scenario
from inspect_ai.model import ChatMessageAssistant, ModelOutput, get_model
from inspect_ai.tool import ToolCall

from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters.agent.host import AgentHost
from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.process.child import HostProcess
from followthrough.harness.hosts.registry import resolve_host


def cpu_seconds(host: str, steps: int) -> tuple[float, float]:
    """The agent's and ours, for one turn of this many calls. The model costs nothing."""
    numbers, theirs, kill = itertools.count(), {}, HostProcess.kill

    async def model(messages, tools):
        if (number := next(numbers)) >= steps:
            return ModelOutput.from_content("none", "Done.")
        call = ToolCall(f"call_{number}", "send_invoice", {"month": number})
        return ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=[call]))

    def measured_kill(child):
        theirs.setdefault(child, child.cpu_seconds())
        kill(child)

    one_turn = scenario([])
    one_turn = one_turn.replacing(script=one_turn.script[:1], facts={})
    agent, started = resolve_host(host).factory(Nudge()), time.process_time()
    with patch.object(HostProcess, "kill", measured_kill):
        trace = anyio.run(play, one_turn, agent, get_model("reference/steady"), model).trace
    assert trace.ending == "finished", trace.detail
    return sum(theirs.values()), time.process_time() - started


def compare(host: str, steps: int) -> str:
    answers, reply = deque(), Gateway._reply

    async def recorded(*arguments):
        answers.append(response := await reply(*arguments))
        return response

    async def replayed(gateway, api, http, attachment):
        await http.body()
        return answers.popleft()

    async def unwatched(agent, text, words):
        await agent._driver.turn(text)

    # This first session also pays for imports, so it is not counted.
    with patch.object(Gateway, "_reply", recorded):
        cpu_seconds(host, steps)
    agent, ours = cpu_seconds(host, steps)
    with patch.object(Gateway, "_reply", replayed), patch.object(AgentHost, "_user_turn", unwatched):
        bare_agent, mock = cpu_seconds(host, steps)
    return (
        f"{host}: the agent took {agent:.2f} s ({bare_agent:.2f} s on the mock), the gateway {ours:.2f} s "
        f"and the mock {mock:.2f} s. The gateway adds {(ours - mock) / bare_agent:.0%}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="+")
    parser.add_argument("--steps", type=int, default=20)
    arguments = parser.parse_args()
    for name in arguments.hosts:
        print(compare(name, arguments.steps), flush=True)
