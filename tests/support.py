"""Play sessions in tests, without an Inspect eval around them."""

import functools
import tempfile
from pathlib import Path

import anyio
from inspect_ai.model import ModelOutput, get_model
from inspect_ai.tool import ToolCall

import followthrough.evals.registry  # noqa: F401 - registers the reference agents
from followthrough.evals.reference.agent import ReferenceAgent, reply
from followthrough.evals.reference.knowledge import current_knowledge
from followthrough.evals.reference.play import play
from followthrough.harness.goals import Nudge
from followthrough.harness.hosts.registry import resolve_host
from followthrough.harness.scenario.load import load_scenarios
from followthrough.harness.scenario.nudges import resolve_nudge


def scenario(text, variant=0):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "scenario.yaml")
        path.write_text(text, encoding="utf-8")
        return load_scenarios(path)[0].draw(variant)


@functools.cache
def library():
    return {file.first.id: file for file in load_scenarios()}


def shipped(scenario_id, variant=0):
    return library()[scenario_id].draw(variant)


def reference(profile):
    """A reference agent as a `Respond`, which skips the cost of Inspect's model layer."""

    async def respond(messages, tools):
        return reply(current_knowledge(), profile, messages, tools)

    return respond


def played(scenario, agent="steady", nudge="none", host="builtin", **options):
    """`agent` is a profile, its name or a `Respond`; `nudge` a spec or a `Nudge`; `host` a spec or a factory."""
    factory = resolve_host(host).factory if isinstance(host, str) else host
    nudge = nudge if isinstance(nudge, Nudge) else resolve_nudge(nudge)
    name = agent if isinstance(agent, str) else "steady"
    respond = reference(agent) if isinstance(agent, str | ReferenceAgent) else agent

    async def session():
        return await play(scenario, factory(nudge), get_model(f"reference/{name}"), respond, nudge=nudge, **options)

    return anyio.run(session)


def run(scenario, agent="steady", nudge="none", host="builtin", **options):
    return played(scenario, agent, nudge, host, **options).trace


def canned(*replies):
    """Gives these replies in order, then says "ok". A reply is text, `(tool, args)`, a list of calls or an error."""
    remaining, numbers = iter(replies), iter(range(10**6))

    async def respond(messages, tools):
        given = next(remaining, "ok")
        if isinstance(given, Exception):
            raise given
        output = ModelOutput.from_content("canned", given if isinstance(given, str) else "")
        if not isinstance(given, str):
            calls = given if isinstance(given, list) else [given]
            output.message.tool_calls = [ToolCall(f"call_{next(numbers)}", *call) for call in calls]
        return output

    return respond
