"""Read a user's YAML file: scalars stay as typed, sizes are bounded, and errors name a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from followthrough.harness.scenario.errors import InputError, describe_unknown

MAX_BYTES = 1_000_000
MAX_DEPTH = 32
MAX_VALUES = 100_000
MAX_EXPANDED_CHARS = 2_000_000

KeyPath = tuple[str | int, ...]
Model = TypeVar("Model", bound=BaseModel)

_PROBLEMS = {
    "model_type": "should be a mapping of keys to values",
    "dict_type": "should be a mapping of keys to values",
    "list_type": "should be a list",
    "string_type": "should be text; put it in quotes if it starts with a bracket or holds ': '",
    "int_parsing": "should be a whole number",
    "int_type": "should be a whole number",
    "too_short": "should not be empty",
}
_NAME_RULES = {
    r"^[A-Za-z][A-Za-z0-9_-]{0,47}$": "as providers require, should be a letter, then up to 47 of A-Z a-z 0-9 _ -",
    r"^\w[\w.-]{0,99}$": "should be up to 100 letters, digits, '_', '-' or '.', with no spaces",
}
_ODD_SPACE = re.compile(r"(?:^ *|:)[\t\u00a0\u2000-\u200b\u202f\u3000]")
_LOST_NUMBER = re.compile(r" #\d")


class Quoted(str):
    """Text that the file's author marked as text."""


@dataclass(frozen=True)
class YamlFile:
    """A file's data with the line of each key, so that errors can name their place."""

    path: Path
    data: Any
    """Dicts, lists and strings only: `no` and `03` are text until a schema says otherwise."""
    lines: dict[KeyPath, int]
    base: "YamlFile | None" = None
    """Where the top-level keys that this file lacks were read."""

    def error(self, where: KeyPath, message: str) -> InputError:
        return InputError(f"{self.place(where)}: {message}")

    def place(self, where: KeyPath) -> str:
        """Return `file:line` of a key, or of the nearest key around it that the file has."""
        if self.base and where[:1] not in self.lines:
            return self.base.place(where)
        while where and where not in self.lines:
            where = where[:-1]
        return f"{self.path}:{self.lines.get(where, 1)}"

    def validate(self, model: type[Model], data: Any = None) -> Model:
        """Check the file's data, or `data` derived from it, and raise the most telling error."""
        try:
            return model.model_validate(self.data if data is None else data)
        except ValidationError as failure:
            # A misspelt key also makes the right one missing; the misspelling is the cause.
            # A bad pattern is also no plain value; the pattern is the cause.
            error = min(failure.errors(), key=lambda e: (e["type"] != "extra_forbidden", "matches" not in e["loc"]))
            raise self.error(error["loc"], self._explain(error, model)) from None

    def _explain(self, error: ErrorDetails, model: type[BaseModel]) -> str:
        where, kind, value = error["loc"], error["type"], error["input"]
        if kind == "extra_forbidden":
            key = str(where[-1])
            if " " in key and value == "":
                return f"unknown key {key!r}; between braces, put text that holds a comma in quotes"
            return describe_unknown("key", key, _keys_at(model, where[:-1]))
        if kind == "missing":
            return f"missing key {where[-1]!r}"
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        problem = _PROBLEMS.get(kind, problem)
        if kind == "string_pattern_mismatch":
            pattern = error["ctx"]["pattern"]
            problem = _NAME_RULES.get(pattern, problem) if value.strip() else "should not be empty"
        elif kind == "literal_error" and str(where[-1]).startswith("literal["):
            problem += ", or a list of values"
        if isinstance(value, str) and value.strip():
            problem += f", not {value[:60]!r}"
        named = [(key, where[:length]) for length, key in enumerate(where, 1) if isinstance(key, str)]
        keys = [key for key, path in named if path in self.lines]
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


def read_text(path: Path) -> str:
    """Read a user's UTF-8 file of limited size, or raise `InputError` with the cause."""
    try:
        if not path.is_file():
            raise InputError(f"{path}: {'not a regular file' if path.exists() else 'no such file'}")
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path}:1: the file is over the size limit of 1 MB")
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise InputError(f"{path}:{line}: the file is not UTF-8; save it as UTF-8") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def read_yaml(path: Path, mark_quoted: bool = False) -> YamlFile:
    """Read a user's YAML file. With `mark_quoted`, text that was in quotes comes back as `Quoted`."""
    text = read_text(path)
    try:
        return _YamlBuilder(path, text, mark_quoted).build()
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(f"{path}:{line}: not valid YAML: {error.problem}{_hint(error, text, line)}") from None
    except yaml.reader.ReaderError as error:
        line = text.encode()[: error.position].count(b"\n") + 1
        raise InputError(f"{path}:{line}: not valid YAML: {error.reason}; save it as plain UTF-8 text") from None


def _hint(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    rows = text.split("\n")[max(line - 2, 0) : line]
    if any(map(_ODD_SPACE.search, rows)):
        return "; use plain spaces to indent and after ':', not tabs or no-break spaces"
    if any(row.startswith("```") for row in rows):
        return "; remove the Markdown fence"
    if "nesting depth" in str(error.problem):
        return f"; the limit is {MAX_DEPTH} levels"
    if "mapping values" in str(error.problem):
        return "; check the indentation, and put text that holds ': ' or ends in ':' in quotes"
    return "; check the indentation, and put text that starts with a bracket or a symbol in quotes"


class _YamlBuilder:
    """Builds from parser events, so that limits apply before anything is expanded."""

    def __init__(self, path: Path, text: str, mark_quoted: bool) -> None:
        self._path = path
        self._mark_quoted = mark_quoted
        self._rows = text.split("\n")
        self._events = yaml.parse(text, Loader=yaml.CBaseLoader)
        self._lines: dict[KeyPath, int] = {}
        self._anchors: dict[str, tuple[Any, int, int, int]] = {}
        self._values = self._chars = self._deepest = 0

    def build(self) -> YamlFile:
        documents: list[Any] = []
        for event in self._events:
            # A closing `---` leaves an empty document behind it.
            if isinstance(event, yaml.NodeEvent) and getattr(event, "value", None) != "":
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
            value = self._scalar(event)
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

    def _scalar(self, event: Any) -> str:
        text: str = event.value
        if not event.style and " " in text:
            row = "".join(self._rows[event.end_mark.line : event.end_mark.line + 1])
            if _LOST_NUMBER.match(row, event.end_mark.column):
                raise self._error(event, "' #' starts a comment, so the rest of this text is lost; put it in quotes")
        return Quoted(text) if self._mark_quoted and (event.style or event.tag) else text

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, where: KeyPath) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "a key should be plain text; put a value that starts with '{{' in quotes")
            key = event.value
            if not event.style and _ODD_SPACE.match(key):
                raise self._error(event, "indent with plain spaces, not no-break or wide ones")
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
