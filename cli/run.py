"""`followthrough run` and its options. `run_steps.py` does the work.

The options' values are checked together with the run file's, in `evals.run.settings`.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def _option(flag: str, metavar: str, help: str, name: str | None = None) -> Callable[[Command], Command]:
    """Make an option that takes a value. With `name` it may be repeated, and gives a tuple of that name."""
    return click.option(flag, *filter(None, [name]), metavar=metavar, multiple=bool(name), help=help)


def _switch(flag: str, help: str, *name: str) -> Callable[[Command], Command]:
    return click.option(flag, *name, is_flag=True, default=None, help=help)


_OPTIONS: list[Callable[[Any], Any]] = [
    _option("--model", "MODEL", "A model to test, as PROVIDER/NAME. Repeat to compare models.", "models"),
    _option(
        "--nudge",
        "NUDGE",
        "A nudge, several joined by +, or a YAML file that words one. Repeat to compare nudges.",
        "nudges",
    ),
    _option(
        "--host",
        "HOST",
        "The host or agent to test: builtin, NAME@VERSION, NAME@PATH, command:COMMAND, acp:COMMAND, "
        "inspect:MODULE:NAME, PROFILE.yaml or module:factory. Repeat to compare. [default: builtin]",
        "hosts",
    ),
    _option(
        "--host-env",
        "NAME[=VALUE]",
        "An environment variable for the agent, which otherwise gets only your PATH. Repeat for several.",
        "host_env",
    ),
    _option(
        "--allow-tool",
        "NAME",
        "Let the model use this tool of the agent's own outside a sandbox. Repeat for several.",
        "allow_tools",
    ),
    _option(
        "--grader",
        "MODEL",
        "A second model, the judge, which reads replies and summaries for faults that fixed rules cannot see.",
    ),
    _option("--scenarios", "PATH", "Play your own scenario file or folder. Repeat for several.", "scenarios"),
    _option(
        "--tags",
        "TAG",
        "Play only the scenarios that have one of these tags. Repeat, or join with commas. --dry-run names them.",
        "tags",
    ),
    _option(
        "--form",
        "FORM",
        "Play only this kind of session: short, long, load, or delivery for the host checks. Repeat for several.",
        "forms",
    ),
    _option(
        "--load",
        "N",
        "Play load sessions, which give the agent this many items to remember. Repeat, or join with commas.",
        "load",
    ),
    _switch(
        "--all", "Play every short and long scenario and every host check. --load adds load sessions.", "everything"
    ),
    _option("--variants", "N", "Play this many variants of each scenario, with other names and numbers. [default: 1]"),
    _option("--seed", "N", "The seed that chooses the variants. [default: 0]"),
    _option("--epochs", "N", "Play each variant this many times. [default: 1]"),
    _switch("--control/--no-control", "Also play each scenario with no disruption, to tell why a model fails."),
    _switch("--takeover/--no-takeover", "Save tokens by letting a scripted model play up to the first disruption."),
    _switch(
        "--tool-events/--no-tool-events", "Log each tool call as a tool event, for `inspect view`. This uses more CPU."
    ),
    _option("--disruptions", "on|off", "With off, the same scenarios are played with no disruption. [default: on]"),
    _option("--actions", "native|json", "Choose json for a model that cannot make tool calls. [default: native]"),
    _option("--compaction", "STRATEGY", "Use this strategy, such as summary or trim, for the scenarios' compactions."),
    _option("--window", "N", "The host compacts by itself when a request would pass this many tokens."),
    _option(
        "--goal-tools",
        "on|off",
        "With off, the goal is an ordinary message, and the model has no tool to look it up. Repeat to compare. "
        "[default: on]",
        "goal_tools",
    ),
    _option(
        "--summariser",
        "MODEL",
        "The model that writes the summaries. Repeat to compare. [default: the model under test]",
        "summariser",
    ),
    _option(
        "--summary-prompt",
        "FILE",
        "A text file with the prompt that asks for a summary, or `default` for ours. Repeat to compare.",
        "summary_prompt",
    ),
    _option("--summary-tokens", "N", "The most tokens that a summary may have. Repeat to compare.", "summary_tokens"),
    _option(
        "--sandbox", "NAME", "The Inspect sandbox for sandbox scenarios. [default: bwrap if it works, else docker]"
    ),
    _option("-M", "NAME=VALUE", "An argument for the provider of the models. Repeat for several.", "model_args"),
    _option("--model-base-url", "URL", "The address of the models' API."),
    _option("--temperature", "NUMBER", "The models' sampling temperature."),
    _option("--max-tokens", "N", "The most tokens in one reply."),
    _option("--reasoning-effort", "LEVEL", "For reasoning models: none, minimal, low, medium, high, xhigh or max."),
    _option("--max-connections", "N", "The most calls that one process makes to one model at a time."),
    _option("--max-retries", "N", "How often a failed model call is tried again. [default: 5]"),
    _option("--timeout", "SECONDS", "The time limit for a model call, with all its retries. [default: 1800]"),
    _option("--attempt-timeout", "SECONDS", "The time limit for one attempt at a model call. [default: 600]"),
    _option(
        "--retry-attempts", "N", "How often a session is played again if the provider or the host failed. [default: 1]"
    ),
    _option("--max-tasks", "N", "The most arms that one process plays at a time."),
    _option("--max-samples", "N", "The most sessions of one arm that one process plays at a time."),
    _option("--config", "FILE", "Read these settings from a YAML run file. Flags override the file."),
    _option("--log-dir", "DIR", "Each run gets a new folder in this one, which is local or s3://. [default: logs]"),
    _option("--run-id", "NAME", "The name of the run's folder. [default: the time]"),
    _option("--out", "DIR", "The folder for the report. [default: report, in the run's folder]"),
    _switch(
        "--dry-run", "Name the selected scenarios and estimate their cost. This calls no model and writes nothing."
    ),
    _option("--model-cost-config", "FILE", "A file with the models' prices, in Inspect's format."),
    _option("--token-budget", "N", "Start no more sessions once the run has used this many tokens, such as 20M."),
    _option("--resume", "DIR", "Continue the run in this folder, playing only the sessions that it lacks."),
    _option("--workers", "N", "Split the run over this many local processes or, with --ray, this many shards."),
    _option("--shard", "K/N", "Split the run into N shards and play only shard K, as one job of a CI matrix does."),
    _option("--merge", "DIR", "Merge the shards below this folder and report on them."),
    _option("--ray", "ADDRESS", "Play the shards on this Ray cluster: auto, HOST:PORT, ray://HOST:PORT or local."),
]


def _run_options(command: Command) -> Command:
    for option in reversed(_OPTIONS):
        command = option(command)
    return command


@click.command()
@_run_options
def run(**options: Any) -> None:
    """Play sessions, compare the results and write a report.

    Every combination of a model, a host and a nudge is an arm, and each arm plays the same sessions.

    With no options, this is a demonstration. A scripted model stands in for a real one, so it needs no key and no
    network.

    With --model, it prints the likely cost, and then measures how many items the model carries through summaries, with
    no nudge and with the nudge `notes`. It also plays the short scenarios tagged `quick` once.

    With --host, it checks what that agent shows its model after each kind of disruption.

    The exit code is 0 when the run is done or has spent its token budget, and 2 for bad input. It is 3 if an arm has no
    scored session, if the judge gave no verdict, or if sessions were lost, for example to an outage. --resume plays the
    lost sessions.
    """
    # Imported here so that --help does not wait for Inspect.
    from followthrough.cli.run_steps import run_command

    given = {name: value for name, value in options.items() if value is not None and value != ()}
    click.get_current_context().exit(run_command(given))
