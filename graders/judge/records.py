"""Where calibrations are kept, and whether a grader has a passing one."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, Literal, get_args

from inspect_ai.model import Model
from platformdirs import user_data_path

from followthrough.graders.judge.opinion import grader_config
from followthrough.graders.judge.prompt import PROMPT_VERSION
from followthrough.harness.paths import expand_home

CaseSet = Literal["shipped", "own"]

_SHAPE_ANSWERS = {"temperature", "top_p", "top_k", "reasoning_effort", "reasoning_tokens", "effort", "system_message"}


def calibrations_dir() -> Path:
    chosen = os.environ.get("FOLLOWTHROUGH_CALIBRATIONS_DIR")
    return expand_home(chosen) if chosen else user_data_path("followthrough") / "calibrations"


def identity(grader: Model) -> dict[str, Any]:
    """What a calibration holds for. Change any of it and the judge is another instrument."""
    settings = grader_config(grader).model_dump(mode="json", include=_SHAPE_ANSWERS, exclude_none=True)
    if settings.get("temperature") is not None:
        settings["temperature"] = float(settings["temperature"])
    return {"model": str(grader), "settings": settings, "prompt_version": PROMPT_VERSION}


def record_path(judge: dict[str, Any], cases: CaseSet) -> Path:
    digest = hashlib.sha256(json.dumps(judge, sort_keys=True).encode()).hexdigest()[:16]
    return calibrations_dir() / f"{digest}-{cases}.json"


def is_calibrated(judge: dict[str, Any]) -> bool:
    """A pass on one set of cases does not make up for a failure on the other."""
    paths = [path for cases in get_args(CaseSet) if (path := record_path(judge, cases)).exists()]
    return bool(paths) and all(_passed(path, judge) for path in paths)


def _passed(path: Path, judge: dict[str, Any]) -> bool:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    return isinstance(record, dict) and record.get("judge") == judge and record.get("outcome") == "passed"
