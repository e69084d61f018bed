"""How often boundaries are flagged. Boundaries of one session are alike, so the session is the unit of evidence."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from followthrough.graders.audit.cases import AuditCase
from followthrough.graders.audit.history import BOUNDARY_KINDS
from followthrough.graders.intervals import clustered_interval
from followthrough.reports.phrases import natural_order

UNKNOWN = "unknown"
ENOUGH_SESSIONS = 20
"""With fewer, even a group that has no fault at all has an interval that reaches past one in six."""

GROUPINGS: dict[str, Callable[[AuditCase], str]] = {
    "all": lambda case: "all",
    "host": lambda case: case.host,
    "version": lambda case: f"{case.host} {case.version or '(not recorded)'}",
    "model": lambda case: case.model or UNKNOWN,
    "month": lambda case: case.time[:7] or UNKNOWN,
}
SOURCES: dict[str, Callable[[AuditCase], bool | None]] = {
    "rules": lambda case: bool(case.flags),
    "grader": lambda case: case.opinion.is_fault if case.opinion and case.opinion.verdict else None,
}


@dataclass(frozen=True)
class FlagRate:
    """The flagged boundaries of one kind in one group, such as a host or a month, with a 95% interval."""

    source: str
    by: str
    group: str
    kind: str
    flagged: int
    boundaries: int
    sessions: int
    low: float
    high: float


@dataclass(frozen=True)
class RateTable:
    """The rates of one source by one way of grouping."""

    source: str
    by: str
    rates: list[FlagRate]

    @property
    def can_compare(self) -> bool:
        """Whether some fault was found, and two groups have enough sessions with the same kind of boundary."""
        large = Counter(rate.kind for rate in self.rates if rate.sessions >= ENOUGH_SESSIONS)
        return any(large[rate.kind] > 1 and rate.flagged for rate in self.rates)


def rate_tables(rates: Sequence[FlagRate]) -> list[RateTable]:
    """Sort the rates into a table for each source and each way of grouping that has groups."""
    grouped = groupby((rate for rate in rates if rate.by != "all"), key=lambda rate: (rate.source, rate.by))
    return [RateTable(source, by, list(some)) for (source, by), some in grouped]


def flag_rates(cases: Sequence[AuditCase]) -> list[FlagRate]:
    """Work out a rate for each source of flags, way of grouping, group and kind of boundary."""
    rates = []
    for source, is_flagged in SOURCES.items():
        judged = [(case, flagged) for case in cases if (flagged := is_flagged(case)) is not None]
        for by, group_of in GROUPINGS.items():
            cells: dict[tuple[str, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
            for case, flagged in judged:
                cells[group_of(case), case.kind][case.session].append(flagged)
            for group, kind in sorted(cells, key=lambda cell: (natural_order(cell[0]), BOUNDARY_KINDS.index(cell[1]))):
                tallies = [(sum(session), len(session)) for session in cells[group, kind].values()]
                hits, size = map(sum, zip(*tallies, strict=True))
                rates.append(FlagRate(source, by, group, kind, hits, size, len(tallies), *interval(tallies)))
    return rates


def interval(sessions: Iterable[tuple[int, int]]) -> tuple[float, float]:
    """Give a 95% interval from each session's flagged and total boundaries.

    It is Clopper-Pearson's, at the sample size that the spread between sessions implies.
    """
    tallies = list(sessions)
    count, size = len(tallies), sum(total for _, total in tallies)
    share = sum(hits for hits, _ in tallies) / size
    squares = sum((hits - share * total) ** 2 for hits, total in tallies)
    variance = count * squares / ((count - 1) * size**2) if count > 1 and squares > 1e-9 else None
    low, high = clustered_interval(share, size, count, variance)
    return round(low, 4), round(high, 4)
