"""Windows beside a CronJob's schedule."""

from datetime import UTC, datetime

import pytest

from restamp.model.values import parse_window

# A Tuesday.
NEW_YEAR = datetime(2030, 1, 1, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("days", "dates", "difference"),
    [
        ("? * 1", [7, 14, 21], None),
        ("9-11 * ?", [9, 10, 11], None),
        ("2 * 1", [2, 7, 14], None),
        ("*/2 * *", [1, 3, 5], None),
        ("*/1 * 1", [7, 14, 21], None),
        ("1-31/2 * 2", [1, 3, 5], None),
        ("* * 1-6/2", [2, 4, 7], None),
        ("* * 2/2", [1, 3, 5], None),
        ("*/2 * 1", [7, 21, 11], "only when both day fields match"),
        ("1-9 * */3", [2, 5, 6], "only when both day fields match"),
        ("1,* * 1", [1, 2, 3], "when either day field matches"),
        ("* * mon/2", [2, 4, 6], "also opens on Sundays"),
    ],
)
def test_the_days_and_where_a_cron_job_differs(days, dates, difference):
    window, now, opened = parse_window(f"0 2 {days} for 1h"), NEW_YEAR, []
    for _ in dates:
        now = window.opens(now) + 3600
        opened.append(datetime.fromtimestamp(now, UTC).day)
    assert opened == dates
    assert difference in window.unlike_a_cron_job if difference else not window.unlike_a_cron_job
