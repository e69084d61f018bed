"""`followthrough validate`: check scenario files, and that each is fair."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from followthrough.harness.scenario.errors import InputError

if TYPE_CHECKING:
    from followthrough.harness.scenario.load import ScenarioFile


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(path_type=Path))
@click.option(
    "--variants", type=click.IntRange(min=1), default=8, show_default=True, help="Variants to play of each scenario."
)
@click.option("--seed", type=int, default=0, show_default=True, help="The seed that chooses the variants.")
@click.option("--sandbox", metavar="NAME", help="The sandbox for sandbox scenarios, as in `run`.")
@click.option("--schema", is_flag=True, help="Print the JSON Schema of scenario files, for editors, and stop.")
def validate(paths: tuple[Path, ...], variants: int, seed: int, sandbox: str | None, schema: bool) -> None:
    """Check that scenarios are well formed and fair.

    PATH is a scenario file or a folder. With none, it checks the shipped scenarios and load families that need no
    sandbox.

    A scenario is fair if the agent can learn every value that it needs, and every rule can be broken. A faultless
    agent must pass, and one that stops after each step must fail. The disruptions must come while work is left.

    No real model is called. The exit code is 0 if all are valid. Otherwise it is 2, and each fault is printed with its
    file, line and cause.
    """
    from followthrough.harness.scenario.json_schema import json_schema
    from followthrough.harness.scenario.load import (
        ScenarioFile,
        add_with_unique_id,
        distinct_scenario_paths,
        read_scenario,
        simulated_paths,
    )

    if schema:
        click.echo(json_schema(), nl=False)
        return
    files = distinct_scenario_paths(paths) if paths else simulated_paths()
    by_id: dict[str, ScenarioFile] = {}
    faulty = 0
    for path in files:
        try:
            file = ScenarioFile(read_scenario(path))
            add_with_unique_id(file, by_id)
            _check(file, min(variants, file.variant_count), seed, sandbox)
        except InputError as error:
            faulty += 1
            click.echo(str(error), err=True)
    if len(files) > 1:
        click.echo(f"{len(files) - faulty} of {len(files)} scenarios are valid.")
    if not paths:
        _check_load_families(variants, seed)
    if faulty:
        raise click.exceptions.Exit(2)


def _check_load_families(variants: int, seed: int) -> None:
    from followthrough.evals.load import load_scenarios
    from followthrough.evals.validate.load import CHECKED_LOAD, check_family

    families = load_scenarios(CHECKED_LOAD)
    for family in families:
        check_family(family, variants, seed)
    click.echo(f"The {len(families)} load families are valid: {', '.join(one.family.name for one in families)}.")


def _check(file: "ScenarioFile", variants: int, seed: int, sandbox: str | None) -> None:
    from followthrough.harness.scenario.starting_folder import left_out_note

    file.check_every_value()
    if left_out := left_out_note(file.first):
        click.echo(left_out)
    # Inspect takes seconds to import, which a file with a typo should not wait for.
    from followthrough.evals.validate.fairness import check_fairness
    from followthrough.harness.worlds.sandbox.choice import using_sandbox

    with using_sandbox(sandbox):
        for note in check_fairness(file, variants, seed):
            click.echo(note)
    click.echo(f"ok  {file.first.id} ({variants} {'variants' if variants > 1 else 'variant'})")
