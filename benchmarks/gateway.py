"""What the gateway adds to a real agent's CPU time for a session, against a mock that replays its answers.

python -m benchmarks.gateway [--steps N] [--rounds N] [--provider API] HOST...

The model costs nothing. With --provider, each request also goes through Inspect to a mock provider of that API.
"""

import argparse
import json
import time
from collections import deque
from statistics import median
from unittest.mock import patch

import anyio
from inspect_ai.model import ChatMessageAssistant, ModelOutput, get_model
from inspect_ai.tool import ToolCall

from benchmarks.agents_table import scenario
from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.adapters.agent.host import AgentHost
from followthrough.harness.hosts.gateway import Gateway
from followthrough.harness.hosts.process.child import HostProcess
from followthrough.harness.hosts.registry import resolve_host
from tests.streaming_provider import MODELS, StreamingProvider


def cpu_seconds(host: str, steps: int, api: str | None = None) -> tuple[float, float]:
    """The agent's and ours, for one turn of this many calls."""
    calls, theirs, kill = deque(("send_invoice", {"month": number}) for number in range(steps)), {}, HostProcess.kill
    made = [[ToolCall(f"call_{number}", *call)] for number, call in enumerate(calls)]
    outputs = deque(ModelOutput.from_message(ChatMessageAssistant(content="", tool_calls=each)) for each in made)

    def decide(body):
        return calls.popleft() if calls and "send_invoice" in json.dumps(body.get("tools")) else "Done."

    async def respond(messages, tools):
        return outputs.popleft() if outputs else ModelOutput.from_content("none", "Done.")

    def measured_kill(child):
        theirs.setdefault(child, child.cpu_seconds())
        kill(child)

    one_turn = scenario([])
    one_turn = one_turn.replacing(script=one_turn.script[:1], facts={})
    with StreamingProvider(decide) as provider:
        model = (provider.model(api), None) if api else (get_model("reference/steady"), respond)
        # The provider has threads of its own, which are not counted.
        agent, started = resolve_host(host).factory(Nudge()), time.thread_time()
        with patch.object(HostProcess, "kill", measured_kill):
            trace = anyio.run(play, one_turn, agent, *model).trace
        ours = time.thread_time() - started
    assert trace.ending == "finished", trace.detail
    return sum(theirs.values()), ours


def one_round(host: str, steps: int, api: str | None) -> tuple[float, float]:
    """The agent's CPU time on the mock, and what the gateway takes beyond the mock."""
    answers, reply = deque(), Gateway._reply

    async def recorded(*arguments):
        answers.append(response := await reply(*arguments))
        return response

    async def replayed(gateway, api, http, attachment):
        await http.body()
        return answers.popleft()

    async def unwatched(agent, text, words):
        await agent._driver.turn(text)

    with patch.object(Gateway, "_reply", recorded):
        _, ours = cpu_seconds(host, steps, api)
    with patch.object(Gateway, "_reply", replayed), patch.object(AgentHost, "_user_turn", unwatched):
        agent, mock = cpu_seconds(host, steps, api)
    return agent, ours - mock


def compare(host: str, steps: int, rounds: int, api: str | None) -> str:
    # This first session pays for imports, so it is not counted.
    cpu_seconds(host, steps, api)
    agent, added = zip(*(one_round(host, steps, api) for _ in range(rounds)), strict=True)
    shares = [ours / theirs for theirs, ours in zip(agent, added, strict=True)]
    return (
        f"{host}: the gateway adds {median(shares):.1%} ({min(shares):.0%} to {max(shares):.0%} in {rounds} rounds), "
        f"or {median(added) * 1000:.0f} ms, to the agent's {median(agent):.2f} s."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hosts", nargs="+")
    parser.add_argument("--steps", type=int, default=20)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--provider", choices=MODELS)
    arguments = parser.parse_args()
    for name in arguments.hosts:
        print(compare(name, arguments.steps, arguments.rounds, arguments.provider), flush=True)
