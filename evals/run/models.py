"""The models of a run: how they are named, opened and priced, and which of their settings are too secret to store."""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Self
from urllib.parse import urlsplit

import yaml
from inspect_ai.model import GenerateConfig, Model, ModelCost, ModelInfo, get_model, get_model_info, set_model_info
from pydantic import AfterValidator, Field, RootModel, model_validator

from followthrough.harness.models.api_keys import without_keys
from followthrough.harness.privacy.known_secrets import known_keys
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import StrictModel
from followthrough.harness.scenario.yamlfile import Quoted, read_yaml
from followthrough.harness.trace.scripted import is_scripted

_SECRET_NAME = re.compile(r"(^|[_-])(key|token)$|apikey|secret|password|credential|authorization|headers$|^aws_", re.I)
_RICH_MARKUP = re.compile(r"\[/?(bold|blue|red|italic)[a-z ]*\]|ERROR:")


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("should begin with http:// or https://")
    return url


def _model_name(name: str) -> str:
    if not re.fullmatch(r"[^\s/,]+/[^,]+", name):
        raise ValueError("should be one model, as PROVIDER/NAME, such as reference/steady")
    return name


class ModelChoice(StrictModel):
    """A model as the user chose it: its name, its address and its arguments."""

    model: Annotated[str, AfterValidator(_model_name)]
    base_url: Annotated[str, AfterValidator(_web_address)] | None = None
    args: dict[str, Any] = Field(default={})

    @model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: Any) -> Any:
        return {"model": value.strip()} if isinstance(value, str) else value

    @property
    def is_reference(self) -> bool:
        return is_scripted(self.model)

    @property
    def identity(self) -> str:
        """The model's name and arguments, without its address or credentials."""
        args = self.without_secrets().args
        return f"{self.model} {json.dumps(args, sort_keys=True, ensure_ascii=False)}" if args else self.model

    @property
    def secret_names(self) -> list[str]:
        """The names of the arguments that may hold a credential, with `base_url` if that may."""
        names = [name for name, value in self.args.items() if _holds_secret({name: value})]
        url = urlsplit(self.base_url or "")
        in_url = url.username or url.query or any(key in url.path for key in known_keys())
        return [*names, "base_url"] if in_url else names

    def without_secrets(self) -> Self:
        """Return a copy without the values that may hold a credential."""
        secret_names = self.secret_names
        args = {name: value for name, value in self.args.items() if name not in secret_names}
        return self.model_copy(update={"args": args, "base_url": None if "base_url" in secret_names else self.base_url})

    def with_address_from(self, others: Iterable[Self]) -> Self:
        """Return a copy that, if it has no address, takes that of another model from the same service."""
        urls = (other.base_url for other in others if other._service == self._service)
        return self.model_copy(update={"base_url": self.base_url or next(urls, None)})

    @property
    def _service(self) -> list[str]:
        return self.model.split("/")[: 2 if self.model.startswith("openai-api/") else 1]

    def with_typed_args(self) -> Self:
        """Return a copy in which a run file's unquoted arguments have the types that `-M` would give them."""
        return self.model_copy(update={"args": _typed(self.args)})

    def open(self, config: GenerateConfig) -> Model:
        """Create the model's client. This sends no request, but it finds an unknown provider or a missing key."""
        try:
            return get_model(self.model, config=config, base_url=self.base_url, memoize=False, **self.args)
        except Exception as error:  # noqa: BLE001 - each provider raises its own kind for a bad setting.
            said = " ".join(_RICH_MARKUP.sub("", str(getattr(error, "message", error))).split())
            keys = known_keys(*(str(self.args.get(name, "")) for name in self.secret_names))
            raise InputError(f"model {self.model!r}: {without_keys(said, keys)}") from None


def parse_model_args(pairs: Iterable[str]) -> dict[str, Any]:
    """Parse the NAME=VALUE pairs of `-M`."""
    args: dict[str, Any] = {}
    for pair in pairs:
        name, equals, text = pair.partition("=")
        if not (equals and name.strip()):
            raise InputError("-M takes NAME=VALUE, such as -M rate=0.5")
        name, value = name.strip().replace("-", "_"), _typed(text)
        if name in args and args[name] != value:
            raise InputError(f"-M {name} was given more than once, and takes one value")
        args[name] = value
    return args


def set_prices(path: str) -> None:
    """Tell Inspect the prices in this file. Unlike its own option, this accepts models that it has not heard of."""
    for name, cost in read_yaml(Path(path)).validate(RootModel[dict[str, ModelCost]]).root.items():
        set_model_info(name, (get_model_info(name) or ModelInfo()).model_copy(update={"cost": cost}))


def _typed(value: Any) -> Any:
    """Parse each text in a value as YAML, keeping it as text where that would fail or lose something."""
    if isinstance(value, dict):
        return {name: _typed(item) for name, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    # A `#` would begin a comment.
    if isinstance(value, Quoted) or ("#" in value and not value.lstrip().startswith(tuple("'\"[{"))):
        return str(value)
    try:
        # Aliases could expand without bound, and a date is meant as text (an API version, for one).
        typed = value if "*" in value or not value.strip() else yaml.safe_load(value)
        json.dumps(typed)
    except (yaml.YAMLError, TypeError, ValueError, RecursionError):
        return value
    return typed


def _holds_secret(value: Any) -> bool:
    if isinstance(value, dict):
        return any(_SECRET_NAME.search(str(name)) or _holds_secret(item) for name, item in value.items())
    if isinstance(value, list):
        return any(map(_holds_secret, value))
    return isinstance(value, str) and any(key in value for key in known_keys())
