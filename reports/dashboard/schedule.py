"""Learn from the runs' times when the next one is due, so that a missed night shows and a weekly job is not late."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from itertools import pairwise
from statistics import median_low, mode

GRACE = timedelta(hours=36)
"""How late a run may be before the results are stale. A nightly job may thus miss one night."""

_RECENT_NIGHTS = 15
_WEEK, _MONTH = 7, 31


@dataclass(frozen=True)
class Clock:
    """Says which night a run belongs to."""

    usual_hour: int
    """In UTC."""

    @classmethod
    def of(cls, starts: Sequence[datetime]) -> "Clock":
        return cls(mode(start.astimezone(UTC).hour for start in starts))

    def night_of(self, start: datetime) -> date:
        """Give the date in UTC. If runs start near midnight, an early or late one stays with its own night."""
        shift = min(0, self.usual_hour - 3) + max(0, self.usual_hour - 17)
        return (start.astimezone(UTC) - timedelta(hours=shift)).date()

    def start_of(self, night: date) -> datetime:
        return datetime.combine(night, time(self.usual_hour), UTC)


@dataclass(frozen=True)
class Schedule:
    """How often runs come."""

    every: int
    """In days."""
    days_off: frozenset[int]
    """The weekdays on which runs are rare. One quiet weekend is not yet a habit."""

    @classmethod
    def of(cls, nights: Sequence[date]) -> "Schedule":
        """Learn it from the last of these nights, which are distinct and in order."""
        nights = nights[-_RECENT_NIGHTS:]
        gaps = [(later - earlier).days for earlier, later in pairwise(nights)]
        # One or two long gaps are more likely a pause than a plan.
        every = min(median_low(gaps or [_WEEK]), _MONTH if len(gaps) > 2 else _WEEK)
        runs = Counter(night.weekday() for night in nights)
        came = Counter((nights[0] + timedelta(days=at)).weekday() for at in range(sum(gaps) + 1))
        busiest = max(runs.values())
        days_off = (day for day in came if every < _WEEK and came[day] - runs[day] > 1 and 2 * runs[day] < busiest)
        return cls(every, frozenset(days_off))

    @property
    def text(self) -> str:
        if self.days_off:
            return f"on {_WEEK - len(self.days_off)} nights of the week"
        return {1: "every night", _WEEK: "every week"}.get(self.every, f"every {self.every} days")

    def due_after(self, night: date) -> Iterator[date]:
        """Yield, without end, the nights on which a run is due."""
        while True:
            night += timedelta(days=self.every)
            while night.weekday() in self.days_off:
                night += timedelta(days=1)
            yield night


def stale_from(nights: Sequence[date], clock: Clock) -> datetime:
    """Give the time from which the last of these nights is too old to speak for the present."""
    return clock.start_of(next(Schedule.of(nights).due_after(nights[-1]))) + GRACE


def missed_nights(nights: Sequence[date]) -> Iterator[date]:
    """Yield the nights between these on which a run was due, by the schedule of that time."""
    for at, (earlier, later) in enumerate(pairwise(nights)):
        schedule = Schedule.of(nights[: max(_RECENT_NIGHTS, at + _RECENT_NIGHTS // 2)])
        for due in schedule.due_after(earlier):
            # A weekly run that comes a day or two late is not missed.
            if 2 * (later - due).days < schedule.every:
                break
            yield due


def day(night: date) -> str:
    """Write a date as in "2 March 2026"."""
    return f"{night.day} {night:%B %Y}"
