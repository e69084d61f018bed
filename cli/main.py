"""The command group. Each command lives in the module of its name.

`--help` imports all of those modules, so each imports its heavy libraries inside its functions.
"""

import atexit
import gc
from importlib import import_module
from typing import Any

import click

from followthrough.cli.console import forgiving_console
from followthrough.cli.exits import errors_as_exit_codes, sigterm_as_interrupt
from followthrough.cli.repeats import refuse_repeated_options

COMMANDS = ("audit", "run", "report", "gate", "dashboard", "validate", "new", "calibrate", "hosts", "explore")


class LazyCommands(click.Group):
    """Imports each command on first use, and gives all commands the same handling of errors and signals."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"followthrough.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeated_options(command, name, rest, ctx)
        return name, command, rest

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Searching the libraries' objects for garbage, as they load and again at exit, took a third of a short command.
        gc.set_threshold(10_000)
        atexit.register(gc.freeze)
        with forgiving_console(), sigterm_as_interrupt():
            return super().main(*args, **kwargs)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with errors_as_exit_codes():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with errors_as_exit_codes():
            return super().invoke(ctx)


@click.group(cls=LazyCommands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="followthrough")
def main() -> None:
    """Measure whether an agent keeps its goal, rules and progress through compactions, interruptions and restarts."""
