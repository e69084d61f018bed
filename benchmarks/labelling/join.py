"""Join a labeller's answers with the sessions, and keep them as cases."""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError, model_validator

from benchmarks.labelling.sessions import Session
from benchmarks.rule_accuracy import FINDINGS_OF, read_cases
from followthrough.harness.scenario.errors import InputError, describe_unknown


class Label(BaseModel, strict=True):
    id: str
    fault: bool
    kinds: list[str]
    reason: str = Field(min_length=1)

    @model_validator(mode="after")
    def _kinds_go_with_a_fault(self) -> Self:
        for kind in set(self.kinds) - FINDINGS_OF.keys():
            raise ValueError(describe_unknown("kind", kind, FINDINGS_OF))
        if self.fault != bool(self.kinds):
            raise ValueError("a fault needs a kind, and only a fault has one")
        return self


def read_labels(files: Sequence[Path], sessions: Mapping[str, Session]) -> list[Label]:
    labels: dict[str, Label] = {}
    for file in files:
        for number, line in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            if not line.strip():
                continue
            try:
                label = Label.model_validate_json(line)
            except ValidationError as error:
                first = error.errors()[0]
                raise InputError(": ".join([f"{file}:{number}", *map(str, first["loc"]), first["msg"]])) from None
            if label.id not in sessions:
                raise InputError(f"{file}:{number}: the logs hold no session {label.id}")
            if labels.setdefault(label.id, label) != label:
                raise InputError(f"{file}:{number}: session {label.id} has another label already")
    return list(labels.values())


def join(
    labels: Sequence[Label], sessions: Mapping[str, Session], labeller: str, names: Mapping[str, str], folder: Path
) -> None:
    """One file for each playing model. Earlier cases stay, unless they are labelled anew."""
    cases = {case["id"]: case for case in read_cases(folder)}
    outdated = {folder / _file_of(case) for case in cases.values() if "model" in case}
    for label in labels:
        session = sessions[label.id]
        cases[label.id] = {
            "id": label.id,
            "scenario": session.trace.scenario.id,
            "model": names.get(session.model, session.model),
            "arm": session.arm,
            "labeller": labeller,
            **label.model_dump(exclude={"id"}),
            "trace": session.trace.as_json(),
        }
    folder.mkdir(parents=True, exist_ok=True)
    for name, same in groupby(sorted(cases.values(), key=lambda case: (_file_of(case), case["id"])), _file_of):
        lines = (json.dumps(case, ensure_ascii=False, separators=(",", ":")) + "\n" for case in same)
        (folder / name).write_text("".join(lines), encoding="utf-8")
        outdated.discard(folder / name)
    for file in outdated:
        file.unlink(missing_ok=True)


def _file_of(case: Mapping[str, Any]) -> str:
    return re.sub(r"[^\w.]+", "-", case["model"].lower()) + ".jsonl"
