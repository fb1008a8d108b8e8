"""Durations, as settings give them and messages show them."""

import pytest

from restamp.model.times import format_duration, parse_duration


@pytest.mark.parametrize(
    ("word", "seconds"), [("0", 0), ("200ms", 0.2), (" 1h30m ", 5400), ("1.5s", 1.5), (".5m", 30)]
)
def test_durations(word, seconds):
    assert parse_duration(word) == pytest.approx(seconds)


@pytest.mark.parametrize("word", ["", "5", "-1s", "1d", "1m ago", "1 m", "9" * 20 + "h", "nans"])
def test_what_is_no_duration(word):
    with pytest.raises(ValueError, match="is not a duration"):
        parse_duration(word)


def test_durations_are_written_as_they_are_read():
    assert [format_duration(s) for s in (0, 0.2, 60, 3725)] == ["0s", "200ms", "1m", "1h2m5s"]
