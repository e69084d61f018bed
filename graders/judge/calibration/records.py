"""Where calibrations are kept, and whether a grader has a passing one."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any, Literal, get_args

from inspect_ai.model import Model
from platformdirs import user_data_path

from followthrough.graders.asking import grader_config
from followthrough.graders.judge.opinion import PROMPT_VERSION
from followthrough.harness.paths import expand_home

CaseSet = Literal["shipped", "own"]
CALIBRATED_KEY = "calibrated_judges"
"""In a sample's metadata: the digests of the judges that had a passing calibration when it was played."""

_SETTINGS_THAT_CHANGE_ANSWERS = {
    "temperature",
    "top_p",
    "top_k",
    "reasoning_effort",
    "reasoning_tokens",
    "effort",
    "system_message",
}


def calibrations_dir() -> Path:
    """Return the folder in which calibration records are kept."""
    chosen = os.environ.get("FOLLOWTHROUGH_CALIBRATIONS_DIR")
    return expand_home(chosen) if chosen else user_data_path("followthrough") / "calibrations"


def judge_identity(grader: Model) -> dict[str, Any]:
    """Return what a calibration is valid for: the model, the settings that change its answers, and the prompt."""
    settings = grader_config(grader).model_dump(mode="json", include=_SETTINGS_THAT_CHANGE_ANSWERS, exclude_none=True)
    if settings.get("temperature") is not None:
        settings["temperature"] = float(settings["temperature"])
    return {"model": str(grader), "settings": settings, "prompt_version": PROMPT_VERSION}


def judge_digest(judge: dict[str, Any]) -> str:
    """Return a short digest of a `judge_identity`."""
    return hashlib.sha256(json.dumps(judge, sort_keys=True).encode()).hexdigest()[:16]


def record_path(judge: dict[str, Any], cases: CaseSet) -> Path:
    """Return the file for this judge's calibration on the shipped cases, or on the user's own."""
    return calibrations_dir() / f"{judge_digest(judge)}-{cases}.json"


def is_calibrated(judge: dict[str, Any]) -> bool:
    """Whether this judge has passed a calibration on this machine, and failed none."""
    return judge_digest(judge) in calibrated_judges(calibrations_dir())


def calibrated_judges(folder: Path) -> list[str]:
    """Return the digests of the judges that this folder's records show to have passed.

    A pass on one set of cases does not make up for a failure on the other.
    """
    passed: dict[str, bool] = {}
    for cases in get_args(CaseSet):
        for path in folder.glob(f"*-{cases}.json"):
            digest = path.name.partition("-")[0]
            passed[digest] = passed.get(digest, True) and _passed(path, digest)
    return sorted(digest for digest, has_passed in passed.items() if has_passed)


def _passed(path: Path, digest: str) -> bool:
    try:
        record = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return False
    match record:
        case {"judge": dict(judge), "outcome": "passed"}:
            return judge_digest(judge) == digest
    return False
