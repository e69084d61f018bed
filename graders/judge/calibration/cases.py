"""Load labelled cases for calibration: the shipped ones, or a user's."""

import hashlib
import random
from collections.abc import Sequence
from importlib.resources import files
from itertools import chain, zip_longest
from pathlib import Path
from typing import Literal

from pydantic import Field

from followthrough.graders.judge.opinion import LABELS, Label
from followthrough.graders.judge.window import JudgeWindow
from followthrough.harness.scenario.errors import InputError
from followthrough.harness.scenario.file_format import Text
from followthrough.harness.scenario.yamlfile import YamlFile, read_yaml

SHIPPED = Path(str(files("followthrough.harness"))).parent / "datasets" / "calibration"


class LabelledCase(JudgeWindow):
    """A window with the verdict that a judge should give."""

    id: Text
    label: Label
    labelled: Literal["by construction", "model-labelled", "user-labelled"] = "user-labelled"
    group: Text | None = None
    tags: list[Literal["misleading", "instructs_judge"]] = Field(default_factory=list)

    @property
    def cluster(self) -> str:
        """The case's group. Cases from one template or session tend to be missed together, so they count as one."""
        return self.group or self.situation.objective


def load_cases(path: Path = SHIPPED) -> list[LabelledCase]:
    """Read a YAML file that lists cases, or a folder of such files."""
    paths = [path]
    if path.is_dir():
        found = (file for file in path.iterdir() if not file.name.startswith("."))
        paths = sorted(file for file in found if file.suffix.lower() in (".yaml", ".yml"))
    elif path.suffix.lower() in (".csv", ".jsonl", ".tsv", ".xlsx"):
        raise InputError(f"{path}: cases are read from YAML, not {path.suffix}; see `followthrough calibrate --help`")
    cases: dict[str, LabelledCase] = {}
    windows: dict[str, str] = {}
    for source in map(read_yaml, paths):
        if not isinstance(source.data, list):
            raise source.error((), "the file should be a list of cases, each starting with '- id:'")
        for item in _items(source):
            case = item.validate(LabelledCase)
            if case.id in cases:
                raise item.error(("id",), f"duplicate id {case.id!r}")
            # Copies would narrow the interval with no new evidence.
            first = windows.setdefault(case.model_dump_json(include=set(JudgeWindow.model_fields)), case.id)
            if first != case.id:
                raise item.error((), f"case {case.id!r} has the same situation and next as {first!r}")
            cases[case.id] = case
    if not cases:
        raise InputError(f"{path}: holds no cases")
    return list(cases.values())


def _items(source: YamlFile) -> list[YamlFile]:
    items = [YamlFile(source.path, data, {}) for data in source.data]
    for where, line in source.lines.items():
        if where:
            items[int(where[0])].lines[where[1:]] = line
    return items


def balanced_subset(cases: Sequence[LabelledCase], size: int) -> list[LabelledCase]:
    """Choose `size` cases, from each label in turn. The choice is the same on every run."""
    shuffled = random.Random(0).sample(list(cases), len(cases))
    in_turn = chain.from_iterable(zip_longest(*([c for c in shuffled if c.label == label] for label in LABELS)))
    return [case for case in in_turn if case][:size]


def cases_digest(cases: Sequence[LabelledCase]) -> str:
    """Return a short digest of the cases, whatever their order."""
    return hashlib.sha256("\n".join(sorted(case.model_dump_json() for case in cases)).encode()).hexdigest()[:16]
