"""`followthrough new`: start a scenario from a working example."""

import re
import shlex
from importlib.resources import files
from pathlib import Path

import click

from followthrough.harness.scenario.errors import InputError

_SCAFFOLD = Path(str(files("followthrough.harness"))).parent / "datasets" / "scaffold.yaml"


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
def new(path: Path) -> None:
    """Write a working scenario to PATH, for you to edit.

    The file's name becomes the scenario's id, and .yaml is added if it is missing. Nothing is ever overwritten.
    """
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file, such as {path / 'my-scenario.yaml'}")
    if path.suffix.lower() not in (".yaml", ".yml"):
        path = path.with_name(f"{path.name}.yaml")
    scenario_id = re.sub(r"[^\w.-]+", "-", path.stem).strip(".-")[:100]
    if not scenario_id or path.name.startswith("."):
        raise InputError(f"{path}: start the file's name with a letter or a digit, since it becomes the scenario's id")
    text = _SCAFFOLD.read_text(encoding="utf-8").replace("my-scenario", f'"{scenario_id}"', 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text)
    except FileExistsError:
        raise InputError(f"{path} already exists; choose another name") from None
    click.echo(f"Wrote {path}. Edit it, then run: followthrough validate {shlex.quote(str(path))}")
