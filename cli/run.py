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
    _option("--model", "MODEL", "A model to test, as Inspect names it. Repeat to compare.", "models"),
    _option("--nudge", "NUDGE", "Nudges joined by +, or a YAML file. Repeat to compare.", "nudges"),
    _option(
        "--host",
        "HOST",
        "builtin, NAME@VERSION, NAME@PATH, command:COMMAND, acp:COMMAND, inspect:MODULE:NAME, PROFILE.yaml or "
        "module:factory. Repeat to compare.",
        "hosts",
    ),
    _option("--host-env", "NAME[=VALUE]", "A variable for the agent, which gets none of yours. Repeat.", "host_env"),
    _option("--allow-tool", "NAME", "A tool of the agent's own that may run outside a sandbox. Repeat.", "allow_tools"),
    _option("--grader", "MODEL", "The judge's model. Without one, replanning in prose is not measured."),
    _option("--scenarios", "PATH", "Your own scenario file or folder, of any forms. Repeat for several.", "scenarios"),
    _option("--tags", "TAG", "Only scenarios with one of these tags. Repeat, or join with commas.", "tags"),
    _option("--form", "FORM", "Only load, short, long or delivery sessions. Repeat for several.", "forms"),
    _option("--load", "N", "Items to carry in the form load. Repeat, or join with commas.", "load"),
    _switch("--all", "Every short, long and delivery scenario. Add --load for that form too.", "everything"),
    _option("--variants", "N", "Variants of each scenario. [default: 1]"),
    _option("--seed", "N", "Seeds the draw of variants. [default: 0]"),
    _option("--epochs", "N", "Repeats of each session. [default: 1]"),
    _switch("--control/--no-control", "Also play each scenario undisturbed, to tell why a model fails."),
    _switch("--takeover/--no-takeover", "The reference agent plays, for free, up to the first disruption."),
    _switch("--tool-events/--no-tool-events", "Log tool calls as tool events, for `inspect view`. Costs CPU."),
    _option("--disruptions", "on|off", "off plays the same scenarios undisturbed. [default: on]"),
    _option("--actions", "native|json", "json is for models without tool calls. [default: native]"),
    _option("--compaction", "STRATEGY", "Use this for every compaction in the script, such as summary or trim."),
    _option("--window", "N", "The host compacts by itself when a request would pass this many tokens."),
    _option(
        "--goal-tools",
        "on|off",
        "off uses no goal command, goal tool or memory tool. Repeat to compare. [default: on]",
        "goal_tools",
    ),
    _option("--summariser", "MODEL", "Writes every summary. Repeat to compare. [default: the model]", "summariser"),
    _option("--summary-prompt", "FILE", "Asks for each summary; or `default`. Repeat to compare.", "summary_prompt"),
    _option("--summary-tokens", "N", "The most tokens in a summary. Repeat to compare.", "summary_tokens"),
    _option("--sandbox", "NAME", "Any Inspect sandbox, for sandbox scenarios. [default: bwrap, else docker]"),
    _option("-M", "NAME=VALUE", "An argument for the models' provider. Repeat for several.", "model_args"),
    _option("--model-base-url", "URL", "Where the models are served."),
    _option("--temperature", "NUMBER", "The models' sampling temperature."),
    _option("--max-tokens", "N", "The most tokens in one reply."),
    _option("--reasoning-effort", "LEVEL", "For reasoning models: none, minimal, low, medium, high, xhigh or max."),
    _option("--max-connections", "N", "Calls at once to each model, in each process."),
    _option("--max-retries", "N", "Retries of a failed call. [default: 5]"),
    _option("--timeout", "SECONDS", "The time for a call with its retries. [default: 1800]"),
    _option("--attempt-timeout", "SECONDS", "The time for one attempt at a call. [default: 600]"),
    _option("--retry-attempts", "N", "Further tries at sessions lost to an outage or a dead host. [default: 1]"),
    _option("--max-tasks", "N", "Arms played at once, in each process."),
    _option("--max-samples", "N", "Sessions of each arm played at once, in each process."),
    _option("--config", "FILE", "A YAML run file with these settings. Flags override it."),
    _option("--log-dir", "DIR", "Each run gets a fresh folder here; local or s3://. [default: logs]"),
    _option("--run-id", "NAME", "That folder's name. [default: the time]"),
    _option("--out", "DIR", "Where the report goes. [default: report, in the run's folder]"),
    _switch("--dry-run", "Estimate sessions, calls, tokens and cost. Calls no model and writes nothing."),
    _option("--model-cost-config", "FILE", "Prices, in Inspect's format."),
    _option("--token-budget", "N", "Start no more sessions once the run has used this many tokens, such as 20M."),
    _option("--resume", "DIR", "Continue this run, playing only the sessions that it lacks."),
    _option("--workers", "N", "Local processes; with --ray, the number of shards."),
    _option("--shard", "K/N", "Play share K of N, for a CI matrix."),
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
    """Run the arms, print the comparison and write the report.

    An arm is one model on one host with one nudge. With no options this is the offline tier: a reference agent on the
    scenarios tagged `quick`, with no nudge and with each nudge. It needs no key and no network.

    With a live model, the default measures how many items it carries through summaries, with no nudge and with `notes`,
    and plays the scenarios tagged `quick` once. It prints the likely cost first. With a real host, the default is no
    nudge, on the delivery scenarios and those tagged `hosts`.

    Exits 0 when done or stopped by the token budget, and 2 for bad input. Exits 3 if an arm has no scored session, if
    the judge gave no verdict, or if sessions were lost, to an outage for example. --resume plays the lost ones.
    """
    # Imported here so that --help does not wait for Inspect.
    from followthrough.cli.run_steps import run_command

    given = {name: value for name, value in options.items() if value is not None and value != ()}
    click.get_current_context().exit(run_command(given))
