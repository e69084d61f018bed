"""Refuse an option that takes one value and was given several. Click would keep the last and say nothing."""

from copy import copy

import click


def refuse_repeated_options(command: click.Command, name: str | None, args: list[str], parent: click.Context) -> None:
    """Raise a usage error if `args` give different values to one option of the command, or of its subcommand."""
    collecting = copy(command)
    collecting.params = [copy(parameter) for parameter in command.params]
    single = [each for each in collecting.params if isinstance(each, click.Option) and not each.multiple]
    for option in single:
        option.multiple = True
    # Other mistakes are left for the real parsing to name.
    context = click.Context(collecting, parent, name, resilient_parsing=True)
    given, rest, _ = collecting.make_parser(context).parse_args(list(args))
    for option in single:
        if len(set(given.get(option.name or "", ()))) > 1:
            if option.secondary_opts:
                problem = f"{option.opts[0]} and {option.secondary_opts[0]} were both given; keep one."
            else:
                problem = f"{option.opts[0]} was given more than once, and takes one value."
            raise click.UsageError(problem, context)
    if isinstance(command, click.Group) and rest and (subcommand := command.get_command(context, rest[0])):
        refuse_repeated_options(subcommand, rest[0], rest[1:], context)
