"""Success against the number of compactions so far.

A session that fails early, or is short, meets fewer compactions. Pass rates by a session's total would therefore make
compactions look helpful. So each step counts only the sessions that reached it with no finding (Kaplan-Meier).
"""

from dataclasses import dataclass

import pandas as pd

from followthrough.reports.data.rows import NOT_DISRUPTED


@dataclass(frozen=True)
class Stretch:
    """From one compaction to the next, or to the session's end."""

    compactions: int
    reached: int
    """Sessions that began it with no finding."""
    failed: int
    on_track: float
    """The estimated share with no finding at its end."""


def by_compactions(sessions: pd.DataFrame) -> list[Stretch]:
    # One that finished before its first compaction did get through the first stretch.
    played = sessions[sessions["followthrough"].notna() | (sessions["followthrough_reason"] == NOT_DISRUPTED)]
    failed = played["followthrough"] == 0
    last = played["compactions_before_finding"].where(failed, played["compactions"])
    if last.hasnans or not (played["compactions"] > 0).any():
        return []
    stretches, on_track = [], 1.0
    for count in range(int(last.max()) + 1):
        reached, fell = int((last >= count).sum()), int((failed & (last == count)).sum())
        on_track *= 1 - fell / reached
        stretches.append(Stretch(count, reached, fell, on_track))
    return stretches
