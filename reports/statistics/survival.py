"""How many facts of each kind an arm's host kept."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import get_args

import pandas as pd

from followthrough.harness.scenario.schema import FactKind

FACT_KINDS: tuple[str, ...] = get_args(FactKind)


@dataclass(frozen=True)
class Survival:
    named: int
    """Its words were in view."""
    kept: int
    """As `named`, except where a grader showed that the words mislead."""
    guaranteed: int
    """Kept outside the summary."""
    of: int
    """A fact counts once for each compaction or resume that it met."""


def survival_by_kind(sessions: pd.DataFrame) -> dict[str, Survival]:
    totals: dict[str, Counter[str]] = defaultdict(Counter)
    for counts in filter(None, sessions["facts"]):
        for kind, count in json.loads(counts).items():
            totals[kind].update({"named": count["kept"]} | count)  # Earlier releases stored no `named`.
    return {kind: Survival(**totals[kind]) for kind in FACT_KINDS if kind in totals}
