"""The lower levels that the user has accepted. They are kept beside the logs, so they last as long as the history."""

import secrets
from collections.abc import Iterator, Sequence
from typing import Any

from fsspec.core import url_to_fs
from pydantic import AwareDatetime, BaseModel, ValidationError

from followthrough.harness.scenario.errors import InputError
from followthrough.reports.data.logs import Location

FILE_NAME = "accepted-levels.jsonl"


class Acceptance(BaseModel, frozen=True):
    """The user's acceptance of an arm's level. It closes every regression up to the run that started at this time."""

    arm: str
    run: str
    started: AwareDatetime


def read_acceptances(logs: Sequence[Location]) -> list[Acceptance]:
    """Read every file of acceptances in or below these folders, oldest acceptance first."""
    found = set[Acceptance]()
    for filesystem, folder in map(_folder_of, logs):
        for file in filesystem.find(folder):
            if file.endswith(f"/{FILE_NAME}"):
                found.update(_parse(file, filesystem.cat_file(file)))
    return sorted(found, key=lambda each: (each.started, each.arm, each.run))


def add_acceptances(logs: Sequence[Location], acceptances: Sequence[Acceptance]) -> str:
    """Append acceptances to the file in the first folder, and return its path."""
    filesystem, folder = _folder_of(logs[0])
    file = f"{folder}/{FILE_NAME}"
    lines = filesystem.cat_file(file).splitlines() if filesystem.exists(file) else []
    lines += [each.model_dump_json().encode() for each in acceptances]
    draft = f"{file}.{secrets.token_hex(4)}"
    filesystem.pipe_file(draft, b"\n".join(lines) + b"\n")
    filesystem.mv(draft, file)
    return file


def _folder_of(location: Location) -> tuple[Any, str]:
    filesystem, path = url_to_fs(str(location), use_listings_cache=False)
    return filesystem, path.rpartition("/")[0] if filesystem.isfile(path) else path.rstrip("/")


def _parse(file: str, content: bytes) -> Iterator[Acceptance]:
    for number, line in enumerate(content.decode("utf-8-sig", errors="replace").split("\n"), 1):
        if line.strip():
            try:
                yield Acceptance.model_validate_json(line)
            except ValidationError:
                raise InputError(
                    f"{file}:{number}: --accept did not write this line; restore it, or delete it and accept again"
                ) from None
