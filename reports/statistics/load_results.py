"""One arm's figures on the load form: its capacity, and what became of its probes."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import pandas as pd

from followthrough.graders.load import OUTCOMES, read_probes
from followthrough.reports.statistics.capacity import TARGET, Capacity, LoadCurve, LoadSession, fit_curve

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class ProbeCounts:
    """How many probes had each outcome."""

    right: int = 0
    asked: int = 0
    skipped: int = 0
    wrong: int = 0

    @property
    def of(self) -> int:
        return self.right + self.asked + self.skipped + self.wrong

    @property
    def share(self) -> float:
        """The share that are right."""
        return self.right / self.of


@dataclass(frozen=True, eq=False)
class LoadResults:
    """The figures of one arm's scored load sessions, of which there is at least one."""

    sessions: pd.DataFrame

    @cached_property
    def curve(self) -> LoadCurve:
        return _fit(self.sessions)

    @property
    def capacity(self) -> Capacity:
        return self.curve.capacity

    @property
    def loads(self) -> list[int]:
        return list(self.by_load)

    @property
    def summary_tokens(self) -> int | None:
        """The bound on a summary, or None if the host sets its own."""
        bounds = self.sessions["summary_tokens"].dropna()
        return None if bounds.empty else int(bounds.iloc[0])

    @cached_property
    def total(self) -> ProbeCounts:
        return _counts(self.sessions)

    @cached_property
    def by_load(self) -> dict[int, ProbeCounts]:
        return {int(rows["items"].iloc[0]): _counts(rows) for _, rows in self.sessions.groupby("items")}

    @cached_property
    def by_family_and_load(self) -> dict[tuple[str, int], ProbeCounts]:
        groups = self.sessions.groupby(["family", "items"])
        return {(rows["family"].iloc[0], int(rows["items"].iloc[0])): _counts(rows) for _, rows in groups}

    @cached_property
    def by_family(self) -> dict[str, ProbeCounts]:
        return {str(family): _counts(rows) for family, rows in self.sessions.groupby("family")}

    @cached_property
    def by_kind(self) -> dict[str, ProbeCounts]:
        """The probes by the kind of item that they need."""
        return _counts_by(zip(self._probes["kind"], self._probes["outcome"], strict=True))

    @cached_property
    def by_summaries(self) -> dict[int, "LoadResults"]:
        """The same figures, apart for each number of summaries since the item was given."""
        parts = {}
        for _, probes in self._probes.groupby("summaries"):
            counts = pd.crosstab(probes["session"], probes["outcome"]).reindex(columns=OUTCOMES, fill_value=0)
            rows = (
                self.sessions.loc[counts.index].drop(columns=list(OUTCOMES)).join(counts).assign(of=counts.sum(axis=1))
            )
            parts[int(probes["summaries"].iloc[0])] = LoadResults(rows)
        return parts

    @cached_property
    def past_capacity(self) -> ProbeCounts:
        """The probes at loads beyond the capacity."""
        return _counts(self._past_capacity)

    @property
    def skipped_by_looping(self) -> int:
        """Of the probes beyond the capacity, those that were skipped in a session that was ended for looping."""
        return int(self._past_capacity["skipped"][self._past_capacity["looped"] == 1].sum())

    @cached_property
    def _past_capacity(self) -> pd.DataFrame:
        return self.sessions[(self.sessions["items"] > self.capacity.items) | (self.capacity.bound == "under")]

    @property
    def failed_loads(self) -> list[int]:
        """The loads at which under 90% of probes were right."""
        return [load for load, counts in self.by_load.items() if counts.share < TARGET]

    @cached_property
    def _probes(self) -> pd.DataFrame:
        probes = [(index, *probe) for index, text in self.sessions["probes"].items() for probe in read_probes(text)]
        return pd.DataFrame(probes, columns=["session", "kind", "summaries", "outcome"])


def load_results(sessions: pd.DataFrame) -> LoadResults | None:
    """Work out an arm's figures on load, or return None if it has no scored load session."""
    scored = sessions[sessions["load"].notna()]
    return None if scored.empty else LoadResults(scored)


def _fit(sessions: pd.DataFrame) -> LoadCurve:
    # Epochs share their items, so they are averaged and count as one session.
    samples = sessions.groupby(["family", "items", "sample", "digest"])[["right", "of"]].mean().reset_index()
    columns: list[Any] = [samples["family"], samples["items"].astype(int), samples["right"], samples["of"]]
    return fit_curve(map(LoadSession, *columns))


def _counts(sessions: pd.DataFrame) -> ProbeCounts:
    return ProbeCounts(**{outcome: int(sessions[outcome].sum()) for outcome in OUTCOMES})


def _counts_by(outcomes: Iterable[tuple[Key, str]]) -> dict[Key, ProbeCounts]:
    counters: dict[Key, Counter[str]] = defaultdict(Counter)
    for key, outcome in outcomes:
        counters[key][outcome] += 1
    return {key: ProbeCounts(**counter) for key, counter in counters.items()}
