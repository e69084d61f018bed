"""Load scenario files, and draw their variants."""

import hashlib
import math
import os
import random
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, Field

from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.checks import check_scenario
from followthrough.harness.scenario.errors import InputError, describe_unknown
from followthrough.harness.scenario.file_format import ScenarioKeys
from followthrough.harness.scenario.resolved import Scenario
from followthrough.harness.scenario.starting_folder import folder_of
from followthrough.harness.scenario.templates import TemplateProblem, is_template, render, with_names_filled
from followthrough.harness.scenario.yamlfile import MAX_BYTES, MAX_EXPANDED_CHARS, KeyPath, YamlFile, read_yaml

SHIPPED = Path(str(files("followthrough.harness"))).parent / "datasets" / "scenarios"
SHIPPED_SANDBOX = SHIPPED / "sandbox"

_KEYS = [*ScenarioKeys.model_fields, "variants", "like"]
_SANDBOX_KEYS = ("files", "from", "include", "setup", "hidden")
_BLANK = ("", "~", "null")
# Every arm of a run loads the same files and draws the same variants.
_FILES_KEPT, _DRAWS_KEPT = 512, 16


class _Variants(BaseModel):
    variants: dict[str, Annotated[list[Any], Field(min_length=1)]] = {}


@dataclass(frozen=True)
class ScenarioFile:
    """A scenario file as written, with its templates. Each draw of its variants gives a `Scenario`."""

    source: YamlFile

    @cached_property
    def first(self) -> Scenario:
        """The first variant. Its id, form and tags are those of every variant."""
        return self.draw(0, 0)

    @cached_property
    def _data(self) -> Any:
        if isinstance(self.source.data, dict):
            for key in self.source.data:
                if key not in _KEYS:
                    raise self.source.error((key,), describe_unknown("key", key, _KEYS))
            sandbox = self.source.data.get("sandbox")
            for key in sandbox if isinstance(sandbox, dict) else ():
                if key not in _SANDBOX_KEYS:
                    raise self.source.error(("sandbox", key), describe_unknown("key", key, _SANDBOX_KEYS))
        return _expand_shorthands(self.source.data, ())

    @cached_property
    def _choices(self) -> dict[str, list[Any]]:
        choices = self.source.validate(_Variants, self._data).variants
        for name, values in choices.items():
            if not name.isidentifier():
                raise self.source.error(("variants", name), f"a template cannot name {name!r}; use letters, 0-9 and _")
            if name in ("done", "args"):
                raise self.source.error(("variants", name), f"{name!r} is a built-in template name; choose another")
            if len(set(map(repr, values))) < len(values):
                raise self.source.error(("variants", name), f"duplicate value in variant {name!r}")
        return choices

    @property
    def variant_count(self) -> int:
        """How many distinct variants there are."""
        return math.prod(len(values) for values in self._choices.values())

    def draw(self, variant: int = 0, seed: int = 0) -> Scenario:
        """Return one variant, filled in and checked.

        One seed's variants are distinct up to `variant_count`, and do not depend on how many are drawn.
        """
        drawn = self._draws.get((variant, seed)) or self._filled(self._values(variant % self.variant_count, seed))
        if len(self._draws) < _DRAWS_KEPT:
            self._draws[variant, seed] = drawn
        return drawn

    @cached_property
    def _draws(self) -> dict[tuple[int, int], Scenario]:
        return {}

    def check_every_value(self) -> None:
        """Check enough variants to use each listed value once, since some seed will draw it."""
        for index in range(max(map(len, self._choices.values()), default=1)):
            self._filled({name: values[index % len(values)] for name, values in self._choices.items()})

    def _filled(self, values: dict[str, Any]) -> Scenario:
        data = {key: value for key, value in self._data.items() if key != "variants"}
        filled = _TemplateFiller(self.source, values).fill(data, ())
        return check_scenario(self.source.validate(Scenario, filled | {"values": values}), self.source)

    def _values(self, variant: int, seed: int) -> dict[str, Any]:
        rng = random.Random(f"{self.source.data.get('id')}:{seed}")
        drawn: dict[int, None] = {}
        while len(drawn) <= variant:
            drawn[rng.randrange(self.variant_count)] = None
        number, values = next(reversed(drawn)), {}
        for name, choices in self._choices.items():
            number, index = divmod(number, len(choices))
            values[name] = choices[index]
        return values


def _expand_shorthands(data: Any, where: KeyPath) -> Any:
    """Expand shorthands: a key left blank for an empty collection, and one item for a list of one."""
    match where:
        case ("tags",) | ("goals", _, "steps", _, "after" | "contains" | "lacks" | "needs") if isinstance(data, str):
            return [] if data == "" else [data]
        case ("facts", _, "words") | ("sandbox", "include") if isinstance(data, str):
            return [data]
        case ("goals", _, "steps", _, "answer") | ("script", _, "answer") if isinstance(data, str):
            return [data]
        case ("script", _, "filler") | ("script", _, "call", "solution") if isinstance(data, str):
            return [data]
        case ("goals", _, "steps", _, "solution" | "reads") | ("forbid", _, "breach") if isinstance(data, str):
            return [data]
        case ("sandbox",) | ("sandbox", "files" | "hidden") if data in _BLANK:
            return {}
        case ("forbid" | "allow",) if data in _BLANK:
            return []
        case ("pace",) if data in ("None", "null"):
            return "none"
        case ("tools" | "variants" | "workspace" | "facts",) | ("tools", _, "params") if data in _BLANK:
            return {}
        case ("goals", _, "steps", _, "args") | ("script", _, "call", "args") if data in _BLANK:
            return {}
        case ("forbid" | "allow", _, "args") if data in _BLANK:
            return {}
    if isinstance(data, dict):
        return {key: _expand_shorthands(value, (*where, key)) for key, value in data.items()}
    if isinstance(data, list):
        return [_expand_shorthands(item, (*where, index)) for index, item in enumerate(data)]
    return data


class _TemplateFiller:
    """Renders the templates in a file's data with one variant's values."""

    def __init__(self, source: YamlFile, values: dict[str, Any]) -> None:
        self._source = source
        self._values = values
        self._room = MAX_EXPANDED_CHARS

    def fill(self, data: Any, where: KeyPath) -> Any:
        if where in (("id",), ("form",), ("tags",)) or (len(where) == 3 and where[::2] == ("tools", "returns")):
            return data
        if isinstance(data, list):
            return [self.fill(item, (*where, index)) for index, item in enumerate(data)]
        if not isinstance(data, dict):
            return self._text(data, where)
        filled = {self._text(key, (*where, key)): self.fill(value, (*where, key)) for key, value in data.items()}
        if len(filled) < len(data):
            raise self._source.error(where, "two keys here become the same in one variant")
        return filled

    def _text(self, text: str, where: KeyPath) -> str:
        if not is_template(text):
            return text
        try:
            rendered = (with_names_filled if self._is_code(where) else render)(text, self._values)
        except TemplateProblem as error:
            hint = "names come from 'variants', and literal braces go between {% raw %} and {% endraw %}"
            raise self._source.error(where, f"{error} ({hint})") from None
        self._room -= len(rendered)
        if self._room < 0:
            raise self._source.error(where, f"templates render to over the limit of {MAX_EXPANDED_CHARS:,} characters")
        return rendered

    def _is_code(self, where: KeyPath) -> bool:
        match where:
            case ("sandbox", *_) | ("script", _, "run") | ("forbid", _, "check" | "breach", *_):
                return True
            case ("goals", _, "steps", _, key, *_) | ("script", _, "call", key, *_):
                return key in ("check", "solution", "reads")
            case ("script", _, "edit", _):
                return "sandbox" in self._source.data
        return False


def scenario_paths(path: Path) -> list[Path]:
    """Return the scenario files in a folder, or the file itself."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [path]
    found = [
        file
        for file in sorted(path.rglob("*"))
        if file.suffix.lower() in (".yaml", ".yml")
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    ]
    if not found:
        raise InputError(f"{path}: no scenario files (*.yaml or *.yml) in this folder")
    return _outside_sandbox_folders(found)


def _sandbox_from(file: ScenarioFile) -> str | None:
    match file.source.data:
        case {"sandbox": {"from": str(written)}} if "\0" not in written:
            return written
    return None


def _outside_sandbox_folders(found: list[Path]) -> list[Path]:
    """Drop the YAML files that lie in a folder which a sandbox starts from. They are not scenarios."""
    if len({file.parent for file in found}) == 1:
        return found
    folders: set[Path] = set()
    for file in found:
        with suppress(InputError):
            if (written := _sandbox_from(_open_file(file))) is not None:
                folders |= {folder_of(file.resolve(), written)} - set(file.resolve().parents)
    return [file for file in found if folders.isdisjoint(file.resolve().parents)]


def simulated_paths() -> list[Path]:
    """Return the shipped scenario files that need no sandbox."""
    return [path for path in sorted(SHIPPED.rglob("*.yaml")) if SHIPPED_SANDBOX not in path.parents]


def distinct_scenario_paths(paths: Iterable[str | Path]) -> list[Path]:
    """Return the scenario files in these files and folders, each once however often it is named."""
    found = [file for path in paths for file in scenario_paths(expand_home(path))]
    return list({file.resolve(): file for file in found}.values())


def load_scenarios(*paths: str | Path) -> list[ScenarioFile]:
    """Load the scenarios in these files and folders, and check the first variant of each.

    By default they are the shipped ones that need no sandbox.
    """
    by_id: dict[str, ScenarioFile] = {}
    for file_path in distinct_scenario_paths(paths) if paths else simulated_paths():
        add_with_unique_id(_open_file(file_path), by_id)
    return list(by_id.values())


def _open_file(path: Path) -> ScenarioFile:
    """Open a scenario file. The cache goes by the file's content, so an edit is always seen."""
    if path.is_file() and path.stat().st_size <= MAX_BYTES and os.access(path, os.R_OK):
        file = _parse_file(path, hashlib.sha256(path.read_bytes()).digest())
        # The cache would miss a change to the file named by `like`, or to the folder named by `sandbox.from`.
        if file.source.base is None and _sandbox_from(file) is None:
            return file
    return ScenarioFile(read_scenario(path))


@lru_cache(maxsize=_FILES_KEPT)
def _parse_file(path: Path, content: bytes) -> ScenarioFile:
    return ScenarioFile(read_scenario(path))


def add_with_unique_id(file: ScenarioFile, by_id: dict[str, ScenarioFile]) -> None:
    """Add the file to `by_id`, or raise `InputError` if another has its id."""
    if (other := by_id.setdefault(file.first.id, file)) is not file:
        raise file.source.error(("id",), f"duplicate id {file.first.id!r}, also at {other.source.place(('id',))}")


def _has_like(source: YamlFile) -> bool:
    return isinstance(source.data, dict) and "like" in source.data


def read_scenario(path: Path) -> YamlFile:
    """Read a scenario file. With `like: FILE`, it takes each top-level key that it lacks from that file."""
    source = read_yaml(path)
    if not _has_like(source):
        return source
    own = dict(source.data)
    name = own.pop("like")
    # In one folder, `sandbox.from` means the same to both.
    if name not in [other.name for other in path.parent.iterdir()]:
        raise source.error(("like",), f"'like' should name a scenario file in the same folder, not {name!r:.60}")
    base = read_yaml(path.with_name(name))
    if not isinstance(base.data, dict) or _has_like(base):
        raise source.error(("like",), f"{name} should be a whole scenario, with no 'like' of its own")
    if "id" not in own:
        raise source.error(("like",), "a scenario with 'like' needs its own 'id'")
    return replace(source, data=base.data | own, base=base)
