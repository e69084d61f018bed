"""Open the grader that a command's options name."""

from typing import Any

from dotenv import find_dotenv, load_dotenv
from inspect_ai.model import GenerateConfig, Model
from pydantic import ValidationError

from followthrough.evals.run.models import ModelChoice, parse_model_args
from followthrough.harness.scenario.errors import InputError


def open_grader(
    name: str, base_url: str | None, model_args: tuple[str, ...], config: dict[str, Any], option: str = "model"
) -> tuple[ModelChoice, Model]:
    """Open the model that the options name. `option` is the flag that named it, for error messages."""
    # Inspect reads this file too, but only once an eval has begun.
    load_dotenv(find_dotenv(usecwd=True))
    try:
        choice = ModelChoice(model=name, base_url=base_url, args=parse_model_args(model_args))
        settings = GenerateConfig(**config)
    except ValidationError as error:
        problem = error.errors()[0]
        field = str(problem["loc"][0])
        named = {"model": option, "base_url": "model-base-url"}.get(field, field.replace("_", "-"))
        raise InputError(f"--{named}: {problem['msg'].removeprefix('Value error, ')}") from None
    return choice, choice.open(settings)
