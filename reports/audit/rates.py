"""How often boundaries are flagged. Those of one session are alike, so the session is the unit of evidence."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from scipy import special

from followthrough.graders.audit.cases import Case
from followthrough.graders.audit.history import BOUNDARY_KINDS

UNKNOWN = "unknown"
_TAIL = 0.025

GROUPINGS: dict[str, Callable[[Case], str]] = {
    "all": lambda case: "all",
    "host": lambda case: case.host,
    "version": lambda case: f"{case.host} {case.version or '(not recorded)'}",
    "model": lambda case: case.model or UNKNOWN,
    "month": lambda case: case.time[:7] or UNKNOWN,
}
SOURCES: dict[str, Callable[[Case], bool | None]] = {
    "rules": lambda case: bool(case.flags),
    "grader": lambda case: case.opinion.is_fault if case.opinion and case.opinion.verdict else None,
}


@dataclass(frozen=True)
class FlagRate:
    source: str
    by: str
    group: str
    kind: str
    flagged: int
    boundaries: int
    sessions: int
    low: float
    high: float


def flag_rates(cases: Sequence[Case]) -> list[FlagRate]:
    rates = []
    for source, is_flagged in SOURCES.items():
        judged = [(case, flagged) for case in cases if (flagged := is_flagged(case)) is not None]
        for by, group_of in GROUPINGS.items():
            cells: dict[tuple[str, str], dict[str, list[bool]]] = defaultdict(lambda: defaultdict(list))
            for case, flagged in judged:
                cells[group_of(case), case.kind][case.session].append(flagged)
            for group, kind in sorted(
                cells, key=lambda cell: (_in_natural_order(cell[0]), BOUNDARY_KINDS.index(cell[1]))
            ):
                tallies = [(sum(session), len(session)) for session in cells[group, kind].values()]
                hits, size = map(sum, zip(*tallies, strict=True))
                rates.append(FlagRate(source, by, group, kind, hits, size, len(tallies), *interval(tallies)))
    return rates


def interval(sessions: Iterable[tuple[int, int]]) -> tuple[float, float]:
    """From each session's flagged and total: Clopper-Pearson's 95% interval at the size that their spread implies."""
    tallies = list(sessions)
    count, size = len(tallies), sum(total for _, total in tallies)
    share = sum(hits for hits, _ in tallies) / size
    squares = sum((hits - share * total) ** 2 for hits, total in tallies)
    # With no spread to go by, each session counts once.
    effective: float = count
    if count > 1 and squares > 1e-9:
        effective = min(size, share * (1 - share) * size**2 * (count - 1) / (count * squares))
        # A spread among few sessions is itself uncertain.
        effective *= (special.stdtrit(size - 1, _TAIL) / special.stdtrit(count - 1, _TAIL)) ** 2
        effective = max(effective, 1.0)
    hits = share * effective
    low = special.betaincinv(hits, effective - hits + 1, _TAIL) if share > 0 else 0.0
    high = special.betaincinv(hits + 1, effective - hits, 1 - _TAIL) if share < 1 else 1.0
    return round(float(low), 4), round(float(high), 4)


def _in_natural_order(name: str) -> list[str]:
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
