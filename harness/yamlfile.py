"""Read a user's YAML file: scalars stay as typed, sizes are bounded, and errors name a line."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from followthrough.harness.errors import InputError, unknown

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000
MAX_EXPANDED_CHARS = 2_000_000

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class YamlFile:
    path: Path
    data: Any
    """Dicts, lists and strings only: `no` and `03` are text until a schema says otherwise."""
    lines: dict[KeyPath, int]

    def error(self, where: KeyPath, message: str) -> InputError:
        while where and where not in self.lines:
            where = where[:-1]
        return InputError(f"{self.path}:{self.lines.get(where, 1)}: {message}")

    def validate(self, model: type[Model], data: Any = None) -> Model:
        """Check the file's data, or `data` derived from it, and raise the most telling error."""
        try:
            return model.model_validate(self.data if data is None else data)
        except ValidationError as failure:
            # A misspelt key also makes the right one missing; the misspelling is the cause.
            error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
            raise self.error(error["loc"], self._explain(error, model)) from None

    def _explain(self, error: ErrorDetails, model: type[BaseModel]) -> str:
        where, kind, value = error["loc"], error["type"], error["input"]
        if kind == "extra_forbidden":
            return unknown("key", str(where[-1]), _keys_at(model, where[:-1]))
        if kind == "missing":
            return f"missing key {where[-1]!r}"
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        if kind in ("model_type", "dict_type"):
            problem = "should be a mapping of keys to values"
        elif kind == "string_type":
            problem = "should be text; put it in quotes if it starts with a bracket or holds ': '"
        elif kind == "string_pattern_mismatch" and not value.strip():
            problem = "should not be empty"
        if isinstance(value, str) and value.strip():
            problem += f", not {value[:60]!r}"
        keys = [str(key) for length, key in enumerate(where, 1) if where[:length] in self.lines]
        return f"{'.'.join(keys) or 'the file'}: {problem}"


def _keys_at(model: type[BaseModel], where: KeyPath) -> list[str]:
    for key in where:
        if field := model.model_fields.get(str(key)):
            model = next(_models_in(field.annotation), model)
    return [field.alias or name for name, field in model.model_fields.items()]


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def read_yaml(path: Path) -> YamlFile:
    try:
        if not path.is_file():
            raise InputError(f"{path}: no such file")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}:1: the file is over the size limit of 1 MB")
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: the file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    try:
        return _Builder(path, text).build()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}{_hint(error, text, line)}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError(f"{path}:{line}: not valid YAML: {error.reason}; save it as plain UTF-8 text") from None


def _hint(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    if "\t" in "".join(text.split("\n")[line - 1 : line]):
        return "; indent with spaces, not tabs"
    return "; put text that holds ': ' in quotes" if "mapping values" in str(error.problem) else ""


class _Builder:
    """Builds from parser events, so that limits apply before anything is expanded."""

    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._lines: dict[KeyPath, int] = {}
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._values = self._chars = self._deepest = 0

    def build(self) -> YamlFile:
        documents = []
        for event in self._events:
            if isinstance(event, yaml.NodeEvent):
                if documents:
                    raise self._error(event, "a second YAML document; put each in a file of its own")
                documents.append(self._node(event, ()))
        if not documents:
            raise InputError(f"{self._path}:1: the file is empty")
        return YamlFile(self._path, documents[0], self._lines)

    def _error(self, event: Any, message: str) -> InputError:
        return InputError(f"{self._path}:{event.start_mark.line + 1}: {message}")

    def _count(self, event: Any, values: int, chars: int, depth: int) -> None:
        self._values += values
        self._chars += chars
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._error(event, f"nested deeper than the limit of {MAX_DEPTH} levels")
        if self._values > MAX_VALUES or self._chars > MAX_EXPANDED_CHARS:
            limit = f"{MAX_VALUES:,} values or {MAX_EXPANDED_CHARS:,} characters"
            raise self._error(event, f"with its aliases expanded, the file is over the limit of {limit}")

    def _node(self, event: Any, where: KeyPath) -> Any:
        self._lines.setdefault(where, event.start_mark.line + 1)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise self._error(event, f"alias *{event.anchor} has no finished anchor before it")
            value, values, chars, height = self._anchors[event.anchor]
            self._count(event, values, chars, len(where) + height)
            return value
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise self._error(event, f"YAML tag {event.tag!r} is not allowed; put text that starts with '!' in quotes")
        values, chars, deepest = self._values, self._chars, self._deepest
        self._deepest = 0
        self._count(event, 1, len(getattr(event, "value", "")), len(where))
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._node(item, (*where, index)) for index, item in enumerate(self._children())]
        else:
            value = self._mapping(where)
        if event.anchor:
            self._anchors[event.anchor] = (
                value,
                self._values - values,
                self._chars - chars,
                self._deepest - len(where),
            )
        self._deepest = max(self._deepest, deepest)
        return value

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, where: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key should be plain text; put a value that starts with '{{' in quotes")
            key = event.value
            if key in mapping:
                raise self._error(event, f"duplicate key {key!r}, first on line {self._lines[(*where, key)]}")
            self._lines[(*where, key)] = event.start_mark.line + 1  # type: ignore[union-attr]
            self._count(event, 0, len(key), len(where))
            mapping[key] = self._node(next(self._events), (*where, key))
        merged = mapping.pop("<<", [])
        for defaults in merged if isinstance(merged, list) else [merged]:
            if not isinstance(defaults, dict):
                raise InputError(f"{self._path}:{self._lines[(*where, '<<')]}: '<<' takes mappings")
            mapping = defaults | mapping
        return mapping
