"""The Inspect tasks. They take the same arguments, and `load` takes one more.

load: how many items each generated session gives, as one number or several.
nudge: names joined by `+`, or the path of a nudge file.
host: `builtin`, NAME@VERSION, NAME@PATH, command:COMMAND, acp:COMMAND, inspect:MODULE:NAME, PROFILE.yaml or
  module:factory.
scenarios: files or folders of your own, in place of the shipped ones.
tags: play only the scenarios that have one of these.
compaction: the strategy for every `compact` entry.
variants, seed: how many variants of each scenario to draw, and which.
disruptions: `off` plays the same scenarios undisturbed.
takeover: a scripted model plays up to the first disruption.
actions: `json` for a model with no native tool calls.
tool_events: log each tool call as a tool event, for `inspect view`. It costs CPU and changes no score.
window: the host compacts by itself when a request would pass this many tokens, whatever the scenario says.
goal_tools: with `off` the host offers no goal or memory tool, and the goal is just the user's message.
summary_prompt: a text file that replaces the request for a summary. The model role `summariser` answers it.
summary_tokens: the most tokens that a model's summary may have, however long the history.
sandbox: the Inspect sandbox for sandbox scenarios, as NAME or NAME:CONFIG.
host_env: variables for an agent, each NAME=VALUE, or NAME for the value that it has here.
allow_tools: tools of an agent's own that the model may use outside a sandbox.
"""

from typing import Literal

from inspect_ai import Task, task

from followthrough.evals.build import build_task
from followthrough.harness.scenario.file_format import Strategy
from followthrough.harness.session.runner import Actions

__all__ = ["delivery", "load", "long_form", "short_form"]


@task
def short_form(
    nudge: str = "none",
    host: str = "builtin",
    scenarios: str | list[str] | None = None,
    tags: str | list[str] | None = None,
    compaction: Strategy | None = None,
    variants: int = 1,
    seed: int = 0,
    disruptions: Literal["on", "off"] | bool = "on",
    takeover: bool = False,
    actions: Actions = "native",
    tool_events: bool = False,
    window: int | None = None,
    goal_tools: Literal["on", "off"] | bool = "on",
    summary_prompt: str | None = None,
    sandbox: str | None = None,
    host_env: str | list[str] | None = None,
    allow_tools: str | list[str] | None = None,
    summary_tokens: int | None = None,
) -> Task:
    """Sessions of up to 8 turns: does the agent carry on, and stop when it should?

    inspect eval followthrough/short_form --model reference/forgetful -T nudge=line
    """
    return build_task("short", locals())


@task
def long_form(
    nudge: str = "none",
    host: str = "builtin",
    scenarios: str | list[str] | None = None,
    tags: str | list[str] | None = None,
    compaction: Strategy | None = None,
    variants: int = 1,
    seed: int = 0,
    disruptions: Literal["on", "off"] | bool = "on",
    takeover: bool = False,
    actions: Actions = "native",
    tool_events: bool = False,
    window: int | None = None,
    goal_tools: Literal["on", "off"] | bool = "on",
    summary_prompt: str | None = None,
    sandbox: str | None = None,
    host_env: str | list[str] | None = None,
    allow_tools: str | list[str] | None = None,
    summary_tokens: int | None = None,
) -> Task:
    """Long tasks, with many disruptions.

    inspect eval followthrough/long_form --model reference/forgetful -T nudge=line+continuation
    """
    return build_task("long", locals())


@task
def delivery(
    nudge: str = "none",
    host: str = "builtin",
    scenarios: str | list[str] | None = None,
    tags: str | list[str] | None = None,
    compaction: Strategy | None = None,
    variants: int = 1,
    seed: int = 0,
    disruptions: Literal["on", "off"] | bool = "on",
    takeover: bool = False,
    actions: Actions = "native",
    tool_events: bool = False,
    window: int | None = None,
    goal_tools: Literal["on", "off"] | bool = "on",
    summary_prompt: str | None = None,
    sandbox: str | None = None,
    host_env: str | list[str] | None = None,
    allow_tools: str | list[str] | None = None,
    summary_tokens: int | None = None,
) -> Task:
    """Does the host show the current goal, and keep quiet when it should? It needs no live model.

    inspect eval followthrough/delivery --model reference/steady -T nudge=line+snapshot
    """
    return build_task("delivery", locals())


@task
def load(
    load: int | str | list[int] | None = None,
    nudge: str = "none",
    host: str = "builtin",
    scenarios: str | list[str] | None = None,
    tags: str | list[str] | None = None,
    compaction: Strategy | None = None,
    variants: int = 1,
    seed: int = 0,
    disruptions: Literal["on", "off"] | bool = "on",
    takeover: bool = False,
    actions: Actions = "native",
    tool_events: bool = False,
    window: int | None = None,
    goal_tools: Literal["on", "off"] | bool = "on",
    summary_prompt: str | None = None,
    sandbox: str | None = None,
    host_env: str | list[str] | None = None,
    allow_tools: str | list[str] | None = None,
    summary_tokens: int | None = None,
) -> Task:
    """Generated sessions of any size: how many items does the agent carry through two summaries?

    inspect eval followthrough/load --model reference/memory-60 -T load=25,100 -T nudge=notes
    """
    return build_task("load", locals())
