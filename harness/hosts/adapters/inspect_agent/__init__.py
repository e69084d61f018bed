"""The adapter for Inspect's own agents, such as `react()`, which run in this process."""

from collections.abc import Callable, Sequence
from functools import partial
from inspect import iscoroutine, signature
from typing import Any

from inspect_ai.agent import Agent
from inspect_ai.tool import Tool

from followthrough.harness.hosts.adapters.inspect_agent.host import InspectAgentHost
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.session.protocol import HostFactory

_EXPECTED = "it should take the scenario's tools and return an Inspect agent, such as react(tools=tools)"


def load_inspect_agent(spec: str, function: Callable[..., Any], allow_tools: Sequence[str]) -> HostFactory:
    """Return the host factory for a function that takes tools and returns an agent. `spec` names it in errors."""
    try:
        # Inspect's own `react` and `deepagent` take their tools only by keyword.
        by_keyword = "tools" in signature(function).parameters
        signature(function).bind(tools=[]) if by_keyword else signature(function).bind([])
    except (TypeError, ValueError) as error:
        raise InputError(f"host {spec!r}: {_EXPECTED} ({error})") from None
    if "state" in signature(function).parameters:
        raise InputError(f"host {spec!r} is an agent already; name a function that makes one: {_EXPECTED}")

    def make_agent(tools: list[Tool]) -> Agent:
        agent: Agent = function(tools=tools) if by_keyword else function(tools)
        if iscoroutine(agent):
            agent.close()
            raise InputError(f"host {spec!r} is async, and should be a plain function: {_EXPECTED}")
        if not callable(agent):
            raise InputError(f"host {spec!r} returned {type(agent).__name__}; {_EXPECTED}")
        return agent

    return partial(InspectAgentHost, make_agent, allow_tools)
