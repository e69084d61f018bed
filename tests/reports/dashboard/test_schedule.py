from datetime import timedelta, timezone

import pytest

from followthrough.reports.dashboard.schedule import Clock, missed_nights, stale_from
from tests.reports.dashboard.histories import at

WEEKDAYS = [day for day in range(19) if day % 7 < 5]


def nights(days):
    return [at(day).date() for day in days]


@pytest.mark.parametrize(
    ("days", "stale_after", "missed"),
    [
        pytest.param([0], 8.5, [], id="one run"),
        pytest.param(range(10), 2.5, [], id="nightly"),
        pytest.param([0, 1, 2, 3, 6, 7, 8], 2.5, [4, 5], id="nightly with a gap"),
        pytest.param([*range(30), *range(33, 44)], 2.5, [30, 31, 32], id="nightly with a gap of three"),
        pytest.param([*WEEKDAYS, 19, 21], 2.5, [], id="weekdays, and one Saturday"),
        pytest.param([*range(20), *range(40, 43)], 2.5, range(20, 40), id="nightly after a long pause"),
        pytest.param(WEEKDAYS, 4.5, [], id="weekdays, on a Friday"),
        pytest.param(WEEKDAYS[:-1], 2.5, [], id="weekdays, on a Thursday"),
        pytest.param([day for day in WEEKDAYS if day != 9], 4.5, [9], id="weekdays with a gap"),
        pytest.param([0, 2, 4, 7, 9, 11, 14, 16, 18], 4.5, [], id="three nights a week"),
        pytest.param([0, 7, 14, 21], 8.5, [], id="weekly"),
        pytest.param([0, 7, 16, 21, 28, 42], 8.5, [35], id="weekly, once late and once missed"),
        pytest.param([*range(0, 140, 7), *range(140, 160)], 2.5, None, id="weekly, then nightly"),
        pytest.param([0, 31, 61, 92], 32.5, [], id="monthly"),
        pytest.param([0, 90], 8.5, None, id="two runs far apart"),
        pytest.param([0, 90, 180, 270], 32.5, None, id="quarterly"),
    ],
)
def test_the_schedule_says_when_results_are_stale_and_which_nights_were_missed(days, stale_after, missed):
    assert stale_from(nights(days), Clock(2)) == at(days[-1] + stale_after)
    assert missed is None or list(missed_nights(nights(days))) == nights(missed)


@pytest.mark.parametrize("hour", range(24))
@pytest.mark.parametrize("zone", [-8, 0, 13])
def test_a_nightly_job_at_any_hour_and_in_any_zone_has_one_night_a_day(hour, zone):
    # Queues and summer time move a start by an hour or more, perhaps across midnight.
    delays = [0, 0, 1.5, -1, 0, 0.9, -0.1, 0]
    starts = [at(day, hour + delay).astimezone(timezone(timedelta(hours=zone))) for day, delay in enumerate(delays)]
    dates = list(map(Clock.of(starts).night_of, starts))
    assert dates == [at(day, hour).date() for day in range(len(delays))]
