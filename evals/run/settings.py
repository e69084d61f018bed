"""What a run is asked to do. Flags, a run file and a stored run all give these settings."""

import os
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, ValidationError

from followthrough.evals.load import parse_loads
from followthrough.evals.run.models import ModelChoice
from followthrough.harness.hosts.registry import host_label, variable_names
from followthrough.harness.paths import expand_home
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import Form, Strategy, StrictModel, Text
from followthrough.harness.scenario.nudges import resolve_nudge
from followthrough.harness.scenario.yamlfile import read_yaml
from followthrough.harness.session.runner import Actions

LIBRARY_FORMS: tuple[Form, ...] = ("short", "long", "delivery")
"""The forms that scenario files have. The sessions of the form `load` are generated."""
OFFLINE_MODEL = "reference/forgetful"
OFFLINE_LOAD_MODEL = "reference/memory-240"
"""Its capacity lies between the default loads."""
OFFLINE_NUDGES = ("none", "line", "snapshot", "continuation", "system", "placebo")
OFFLINE_LOAD_NUDGES = ("none", "pin", "notes", "recall")
LIVE_NUDGES = ("none", "line")
LIVE_LOAD_NUDGES = ("none", "notes")
DEFAULT_PROMPT = "default"
"""The value of `summary_prompt` that means the builtin prompt. Any other value is a file."""

Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]

_MULTIPLES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}


def _token_count(value: Any) -> Any:
    """Convert a count such as "500k" or "1,000" to a number."""
    if not isinstance(value, str):
        return value
    if match := re.fullmatch(r"(\d{1,3}(?:[,_]\d{3})+|\d+|\d+\.\d+(?= ?[kmb])) ?([kmb]?)", value.strip().lower()):
        return int(Decimal(match[1].replace(",", "")) * _MULTIPLES[match[2]])
    raise ValueError("should be a number of tokens, such as 500000, 500k or 20M")


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | dict) else value


def _comma_separated(value: Any) -> Any:
    value = _as_list(value)
    if not isinstance(value, list | tuple) or not all(isinstance(item, str) for item in value):
        return value
    return [word.strip() for item in value for word in item.split(",")]


def _token_counts(value: Any) -> Any:
    return [_token_count(item) for item in (value if isinstance(value, list | tuple) else [value])]


def _loads(value: Any) -> list[int]:
    try:
        return parse_loads(value) if value not in ([], ()) else []
    except InputError as error:
        raise ValueError(str(error)) from None


class Settings(StrictModel):
    """A run's settings, named as in a run file. Each combination of model, host, nudge and host options is an arm."""

    models: Annotated[list[ModelChoice], BeforeValidator(_as_list)] = Field(default=[], min_length=1)
    hosts: Annotated[list[Text], BeforeValidator(_as_list)] = Field(default=["builtin"], min_length=1)
    host_env: Annotated[list[Text], BeforeValidator(_as_list)] = Field(default=[])
    allow_tools: Annotated[list[Text], BeforeValidator(_comma_separated)] = Field(default=[])
    nudges: Annotated[list[Text], BeforeValidator(_as_list)] = Field(default=[], min_length=1)
    load_nudges: Annotated[list[Text], BeforeValidator(_as_list)] = Field(default=[])
    """The nudges for the form `load`, if they differ from those of the other forms."""
    goal_tools: Annotated[list[Literal["on", "off"]], BeforeValidator(_as_list)] = Field(default=[])
    summariser: Annotated[list[ModelChoice], BeforeValidator(_as_list)] = Field(default=[])
    summary_prompt: Annotated[list[Text], BeforeValidator(_as_list)] = Field(default=[])
    summary_tokens: Annotated[list[PositiveInt], BeforeValidator(_token_counts)] = Field(default=[])
    grader: ModelChoice | None = None

    scenarios: Annotated[list[Text] | None, BeforeValidator(_as_list)] = Field(default=None, min_length=1)
    tags: Annotated[list[Text], BeforeValidator(_comma_separated)] = Field(default=[])
    forms: Annotated[list[Form], BeforeValidator(_comma_separated)] = Field(default=[])
    load: Annotated[list[int], BeforeValidator(_loads)] = Field(default=[])
    variants: PositiveInt = 1
    seed: int = 0
    epochs: Annotated[int, Field(ge=1, le=1000)] = 1

    control: bool = False
    takeover: bool = False
    tool_events: bool = False
    disruptions: Literal["on", "off"] = "on"
    actions: Actions = "native"
    compaction: Strategy | None = None
    window: Annotated[PositiveInt | None, BeforeValidator(_token_count)] = None
    sandbox: Text | None = None
    temperature: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    max_tokens: PositiveInt | None = None
    reasoning_effort: Effort | None = None

    max_connections: PositiveInt | None = None
    max_retries: NonNegativeInt | None = None
    timeout: PositiveInt | None = None
    attempt_timeout: PositiveInt | None = None
    retry_attempts: NonNegativeInt = 1
    max_samples: PositiveInt | None = None
    max_tasks: PositiveInt | None = None
    token_budget: Annotated[PositiveInt | None, BeforeValidator(_token_count)] = None
    model_cost_config: Text | None = None
    workers: Annotated[int, Field(ge=1, le=1000)] | None = None
    log_dir: Text = "logs"
    out: Text | None = None

    @property
    def offline(self) -> bool:
        """Whether all models are scripted models, so that no call costs money."""
        return all(choice.is_reference for choice in self.every_model)

    @property
    def every_model(self) -> list[ModelChoice]:
        """The models under test, the summarisers and the grader."""
        return [*self.models, *self.summariser, *filter(None, [self.grader])]

    @property
    def prompt_file(self) -> str | None:
        """The file with the summary prompt, if there is one. Only for the settings of a single arm."""
        return next((path for path in self.summary_prompt if path != DEFAULT_PROMPT), None)

    @property
    def scenario_argument(self) -> str | list[str] | None:
        """The task's `scenarios` argument, as a user would give it: one path as text, and several as a list."""
        return self.scenarios[0] if self.scenarios and len(self.scenarios) == 1 else self.scenarios

    @property
    def builtin_only(self) -> bool:
        return self.hosts == ["builtin"]

    def nudges_of(self, form: Form) -> list[str]:
        """Return the nudges that play this form."""
        return (self.load_nudges if form == "load" else []) or self.nudges

    def measured(self) -> dict[str, Any]:
        """Return the settings that affect scores, which must stay the same throughout a run."""
        return self.model_dump(mode="json", exclude=_OPERATIONAL) | {
            "models": [choice.identity for choice in self.models],
            "summariser": [choice.identity for choice in self.summariser],
            "grader": self.grader.identity if self.grader else None,
            "hosts": [host_label(host) for host in self.hosts],
            # The values may be secrets. A change to one shows in the host's build.
            "host_env": variable_names(self.host_env),
        }


# These change no score, so a resumed run may give them other values.
_OPERATIONAL = {
    "max_connections",
    "max_retries",
    "timeout",
    "attempt_timeout",
    "retry_attempts",
    "max_samples",
    "max_tasks",
    "token_budget",
    "model_cost_config",
    "workers",
    "log_dir",
    "out",
}


def read_run_file(path: Path) -> dict[str, Any]:
    """Return the settings in a run file, with its relative paths resolved from the file's folder."""
    source = read_yaml(path, mark_quoted=True)
    settings = source.validate(Settings)
    given = {name: getattr(settings, name) for name in settings.model_fields_set}
    folder = path.absolute().parent
    if "hosts" in given:
        given["hosts"] = [_host_relative_to(host, folder) for host in settings.hosts]
    for name in given.keys() & {"models", "summariser"}:
        given[name] = [choice.with_typed_args() for choice in given[name]]
    if settings.grader:
        given["grader"] = settings.grader.with_typed_args()
    return _with_absolute_paths(given, folder)


def combine_settings(
    base: Mapping[str, Any],
    flags: Mapping[str, Any],
    model_args: Mapping[str, Any] | None = None,
    base_url: str | None = None,
) -> Settings:
    """Return the settings of `base` overridden by the flags, with defaults for the model, forms and nudges."""
    base = dict(base)
    if "nudges" in flags:
        base.pop("load_nudges", None)
    if "forms" in flags and "load" not in _comma_separated(flags["forms"]):
        base.pop("load", None)
    try:
        settings = Settings.model_validate(_with_absolute_paths({**base, **flags}, Path.cwd()))
        if settings.load and "load" not in settings.forms:
            others = settings.forms or (LIBRARY_FORMS if settings.scenarios else ())
            settings = settings.model_copy(update={"forms": [*others, "load"]})
        default_model = OFFLINE_LOAD_MODEL if settings.forms == ["load"] else OFFLINE_MODEL
        models = [
            ModelChoice(model=one.model, args={**one.args, **(model_args or {})}, base_url=base_url or one.base_url)
            for one in settings.models or [ModelChoice(model=default_model)]
        ]
    except ValidationError as failure:
        error = failure.errors()[0]
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
        problem = "should not be empty" if error["type"] == "string_pattern_mismatch" else problem
        if error["loc"][-1] == "model":
            problem += f", not {error['input']!r}"
        raise InputError(f"{flag_of(str(error['loc'][0]))}: {problem}") from None
    settings = settings.model_copy(
        update={"models": models, "summariser": [one.with_address_from(models) for one in settings.summariser]}
    )
    if _load_joins_by_default(settings):
        # A strong model passes the short scenarios under every nudge, so they are played once, to find plain faults.
        defaults = {"forms": ["load", "short"], "tags": ["quick"], "nudges": settings.nudges or ["none"]}
        load_nudges = settings.load_nudges or ([] if settings.nudges else list(LIVE_LOAD_NUDGES))
        settings = settings.model_copy(update=defaults | {"load_nudges": load_nudges})
    if "load" in settings.forms:
        settings = settings.model_copy(update={"load": parse_loads(settings.load)})
    return settings if settings.nudges else _with_default_nudges(settings)


def flag_of(setting: str) -> str:
    """Return the command-line flag for a setting, such as `--model` for `models`."""
    singular = {"models": "model", "hosts": "host", "nudges": "nudge", "forms": "form", "base_url": "model_base_url"}
    singular |= {"allow_tools": "allow_tool", "load_nudges": "nudge"}
    return "--" + singular.get(setting, setting).replace("_", "-")


def _load_joins_by_default(settings: Settings) -> bool:
    """Whether a live model is to be measured, and the user has asked no question that the form `load` leaves aside."""
    has_selection = settings.scenarios or settings.tags or settings.forms
    changes_disruptions = settings.takeover or settings.compaction or settings.window or settings.disruptions == "off"
    compares_summaries = settings.summariser or settings.summary_prompt
    if has_selection or changes_disruptions or compares_summaries or not settings.builtin_only:
        return False
    if all(choice.is_reference for choice in settings.models):
        return False
    return not settings.nudges or any(resolve_nudge(spec).kinds & {"notes", "recall"} for spec in settings.nudges)


def _with_default_nudges(settings: Settings) -> Settings:
    if not settings.builtin_only:
        # A real host brings its own way of keeping the goal, and that is what is under test.
        return settings.model_copy(update={"nudges": ["none"]})
    nudges, for_load = (OFFLINE_NUDGES, OFFLINE_LOAD_NUDGES) if settings.offline else (LIVE_NUDGES, LIVE_LOAD_NUDGES)
    if settings.forms == ["load"]:
        return settings.model_copy(update={"nudges": list(for_load)})
    load_nudges = settings.load_nudges or (list(for_load) if "load" in settings.forms else [])
    return settings.model_copy(update={"nudges": list(nudges), "load_nudges": load_nudges})


def _with_absolute_paths(given: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Return the settings with each relative path resolved from `folder`."""

    def absolute(path: str) -> str:
        return path if "://" in path or not path.strip() else str((folder / expand_home(path)).resolve())

    values = dict(given)
    if values.get("scenarios"):
        values["scenarios"] = [absolute(path) for path in _as_list(values["scenarios"])]
    for name in ("model_cost_config", "log_dir", "out"):
        if values.get(name):
            values[name] = absolute(values[name])
    name, _, config = (values.get("sandbox") or "").partition(":")
    if config and (folder / config).is_file():
        values["sandbox"] = f"{name}:{absolute(config)}"
    for name in values.keys() & {"nudges", "load_nudges"}:
        values[name] = [absolute(n) if n.lower().endswith((".yaml", ".yml")) else n for n in values[name]]
    if "summary_prompt" in values:
        values["summary_prompt"] = [p if p == DEFAULT_PROMPT else absolute(p) for p in values["summary_prompt"]]
    return values


def _host_relative_to(host: str, folder: Path) -> str:
    """Rewrite a run file's host so that a path in it works from the working folder."""
    if host.startswith(("acp:", "command:")):
        return host
    if host.lower().endswith((".yaml", ".yml")) and folder != Path.cwd():
        # A label must be the same in each checkout, for the gate to pair its sessions.
        return os.path.relpath(folder / expand_home(host))
    name, _, where = host.partition("@")
    return f"{name}@{(folder / where).resolve()}" if where.startswith(".") and folder != Path.cwd() else host
