"""When a burst of changes is over."""

from restamp.watcher.settle import Debounce


def test_settling_ends_when_quiet_or_after_fifteen_times_that():
    burst = Debounce(0, 0, 0).after(1, now=100, settle=2)
    assert burst.ends(2) == burst.after(1, now=101, settle=2).ends(2) == 102
    for second in range(101, 140):
        burst = burst.after(second, second, 2)
    assert burst.ends(2) == 130


def test_reconciles_that_come_late_do_not_postpone_the_end_for_ever():
    burst = Debounce(0, 0, 0, is_awaited=True)
    for reconcile in range(1, 20):
        burst = burst.after(reconcile, reconcile * 2.1, settle=2)
    assert burst.ends(2) == 30
