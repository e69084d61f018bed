"""`followthrough run`: run the arms, print the comparison, write the report."""

from typing import Any

import click

from followthrough.cli.run_options import run_options


@click.command()
@run_options
def run(**options: Any) -> None:
    """Run the arms, print the comparison and write the report.

    An arm is one model on one host with one nudge. With no options this is the offline tier: a reference agent on the
    scenarios tagged `quick`, with no nudge and with each nudge. It needs no key and no network.

    With a real host, the default is no nudge, on the delivery scenarios and those tagged `hosts`. With a live model it
    is `none` against `line`.

    Exits 0 when done or stopped by the token budget, and 2 for bad input. Exits 3 if an arm has no scored session, if
    the judge gave no verdict, or if sessions were lost, to an outage for example. --resume plays the lost ones.
    """
    # Imported here so that --help does not wait for Inspect.
    from followthrough.cli.run_steps import run_command

    given = {name: value for name, value in options.items() if value is not None and value != ()}
    click.get_current_context().exit(run_command(given))
