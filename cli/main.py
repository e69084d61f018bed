"""The command group. Each command lives in the module of its name, imported only when it is used."""

from importlib import import_module
from typing import Any

import click

from followthrough.harness.scenario.errors import InputError

COMMANDS = ("run", "report", "gate", "dashboard", "validate", "new", "calibrate", "hosts")


class BadInput(click.ClickException):
    exit_code = 2


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"followthrough.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise BadInput(str(error)) from None


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="followthrough")
def main() -> None:
    """Measure whether agents keep pursuing a goal through compaction, interruptions and resume."""
