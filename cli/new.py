"""`followthrough new`: start a scenario from a working example."""

import json
import re
import shlex
import shutil
from importlib.resources import files
from itertools import chain, count
from pathlib import Path

import click

from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.reports.phrases import counted

_DATASETS = Path(str(files("followthrough.harness"))).parent / "datasets"
_COPY_SUFFIX = "-files"


@click.command()
@click.argument("path", type=click.Path(path_type=Path), required=False)
@click.option(
    "--sandbox",
    "folder",
    type=click.Path(path_type=Path),
    metavar="[FOLDER]",
    is_flag=False,
    flag_value=".",
    help="Start a sandbox scenario from a copy of this folder. [default: the current one]",
)
@click.option("--from", "session", metavar="SESSION", help="Draft the scenario from this session file of your agent.")
@click.option(
    "--boundary",
    metavar="N",
    type=click.IntRange(min=1),
    help="With --from: the number that the audit gives the compaction, abort or resume.",
)
def new(path: Path | None, folder: Path | None, session: str | None, boundary: int | None) -> None:
    """Write a working scenario to PATH, for you to edit.

    The file's name becomes the scenario's id, and .yaml is added if it is missing. Nothing is ever overwritten.
    """
    if (session is None) != (boundary is None) or (session is not None and folder):
        raise click.UsageError("--from and --boundary go together, and without --sandbox.")
    if path is None and boundary:
        # Many sessions have a boundary of this number.
        names = chain([f"boundary-{boundary}"], (f"boundary-{boundary}-{copy}" for copy in count(2)))
        path = next(each for name in names if not (each := Path(f"{name}.yaml")).exists())
    if path is None:
        if folder is None:
            raise click.UsageError("Missing argument 'PATH'.")
        # In `new --sandbox NAME.yaml`, the option took the path.
        path, folder = (folder, Path()) if _is_yaml(folder) else (Path("my-scenario.yaml"), folder)
    path, folder = expand_home(path), folder and expand_home(folder)
    if path.is_dir():
        raise InputError(f"{path} is a folder; name a file, such as {path / 'my-scenario.yaml'}")
    if not _is_yaml(path):
        path = path.with_name(f"{path.name}.yaml")
    scenario_id = re.sub(r"[^\w.-]+", "-", path.stem).strip(".-")[:100]
    if not scenario_id or path.name.startswith("."):
        raise InputError(f"{path}: start the file's name with a letter or a digit, since it becomes the scenario's id")
    if session is not None and boundary:
        from followthrough.evals.draft import draft_scenario

        text = draft_scenario(session, boundary)
    else:
        text = (_DATASETS / ("sandbox_scaffold.yaml" if folder else "scaffold.yaml")).read_text(encoding="utf-8")
    if folder:
        copy = path.with_name(path.stem + _COPY_SUFFIX)
        for taken in filter(Path.exists, (path, copy)):
            raise InputError(f"{taken} already exists; choose another name")
        _copy(folder, copy)
        text = text.replace("my-files", json.dumps(copy.name, ensure_ascii=False), 1)
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("x", encoding="utf-8") as file:
            file.write(text.replace("my-scenario", f'"{scenario_id}"', 1))
    except FileExistsError:
        raise InputError(f"{path} already exists; choose another name") from None
    task = "Complete each line marked FILL IN" if boundary else "Edit it"
    click.echo(f"Wrote {path}. {task}, then run: followthrough validate {shlex.quote(str(path))}")


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def _copy(folder: Path, copy: Path) -> None:
    from followthrough.harness.privacy.files import select_folder

    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder; write: followthrough new PATH --sandbox FOLDER")
    root = folder.resolve()
    try:
        selection = select_folder(root, veto=_reason_not_to_copy)
    except ValueError as error:
        raise InputError(str(error)) from None
    paths = [path.relative_to(root) for path in selection.paths if path.is_symlink() or path.is_file()]
    if not paths:
        raise InputError(f"{folder} has no file to copy, apart from ignored ones and secrets")
    copy.mkdir(parents=True)
    try:
        for path in paths:
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(folder / path, copy / path, follow_symlinks=False)
    except BaseException:
        shutil.rmtree(copy)
        raise
    click.echo(f"Copied {counted(len(paths), 'file')} to {copy}. Look through it: the model can read them all.")
    for note in selection.notes(root):
        click.echo(note)


def _reason_not_to_copy(path: Path) -> str | None:
    from followthrough.harness.privacy.files import GIT_FILES

    # The scenario's setup makes a repository of its own.
    if path.name == ".git":
        return GIT_FILES
    # Earlier scenarios hold their checks and solutions, which the model must not read.
    if path.name.endswith((_COPY_SUFFIX, ".yaml", ".yml")):
        stem = path.name.removesuffix(_COPY_SUFFIX) if path.is_dir() else path.stem
        earlier = [path.with_name(stem + ending) for ending in (_COPY_SUFFIX, ".yaml", ".yml")]
        if earlier[0].is_dir() and any(file.is_file() for file in earlier[1:]):
            return "earlier scenarios"
    return None
