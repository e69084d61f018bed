"""For each drop in a regression, the session that shows it: as it was before, and as it is now."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from followthrough.reports.gate.checks import Check, Matchup
from followthrough.reports.gate.policy import as_gated
from followthrough.reports.report.address import session_address

_ARM = ("model", "host", "nudge")


@dataclass(frozen=True)
class Place:
    night: int
    address: str
    """Within that night's report."""


@dataclass(frozen=True)
class Example:
    sample: str
    before: Place
    after: Place


def examples_of(check: Check, matchup: Matchup) -> dict[str, Example]:
    """By the name of the drop: its largest fall, from the latest night that shows one. Rows carry their `night`."""
    columns = ["scenario", "sample", "epoch", "night", *_ARM, check.metric]
    before, after = (as_gated(rows)[columns].dropna() for rows in (matchup.baseline, matchup.current))
    same = ["scenario", "sample", "epoch"] if check.exact else ["scenario", "sample"]
    if check.exact:
        before = before.drop_duplicates(same, keep="last")
    pairs = before.merge(after, on=same, suffixes=("_before", ""))
    pairs["fall"] = pairs[f"{check.metric}_before"] - pairs[check.metric]
    # A variant that often failed before is poor evidence, even if it passed once.
    pairs["usual_fall"] = pairs.groupby(same)["fall"].transform("mean")
    unit = "sample" if check.exact else "scenario"
    clearest = pairs.sort_values(["usual_fall", "fall", "night_before"], ascending=False).drop_duplicates(unit)
    dropped = clearest[clearest[unit].isin({drop.name for drop in check.drops})].to_dict("records")
    return {pair[unit]: Example(pair["sample"], *_places(pair, check)) for pair in dropped}


def _places(pair: dict[Any, Any], check: Check) -> Iterator[Place]:
    for suffix in ("_before", ""):
        night, epoch, *arm = (pair.get(name + suffix, pair[name]) for name in ("night", "epoch", *_ARM))
        names = dict(zip(_ARM, arm, strict=True))
        address = session_address(pair["sample"], **names, form=check.arm.form, setting=check.arm.setting)
        yield Place(int(night), f"{address}&epoch={epoch}")
