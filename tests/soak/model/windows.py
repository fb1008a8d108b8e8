"""What a container may have read, for all that anyone outside its node can tell."""

import math

# The design's 5 s, a status's whole seconds, and the way of an event to restamp.
_MARGIN = 5 + 1.5
# A pod that has just gone or restarted may still be in restamp's cache.
_CACHE_LAG = 2
# A quiet watch last showed that it worked this long before it broke.
_LAST_SIGN = 60


def may_have_read(past, run, use, since):
    """The values that were live in the run's window, and at or after the revision `since`."""
    start, end = _widened(past, run.window_start(use.source) - _MARGIN, run.started + _MARGIN)
    writes = past.contents.get(use.source, [(0, None)])
    ends = [*(revision for revision, _ in writes[1:]), math.inf]
    contents = [
        data
        for (first, data), last in zip(writes, ends, strict=True)
        if last > since
        if past.times.get(first, (0, 0))[0] <= end and past.times.get(last, (0, end))[1] >= start
    ]
    contents += [
        each.data
        for each in past.undone.get(use.source, ())
        if each.revision >= since and each.began <= end and each.ended >= start
    ]
    return {use.of(data) for data in contents if data is not None or not use.required}


def started_before_an_unseen_write(past, run, use, since):
    """managedFields then show a write by the owner of its keys, and not what was written."""
    written = [past.times[r] for r, _ in past.contents.get(use.source, ()) if r > since]
    return any(
        began - _LAST_SIGN - _MARGIN <= run.started <= latest + 1 and earliest <= ended
        for began, ended in past.blind
        for earliest, latest in written
        if latest >= began - _LAST_SIGN
    )


def vouched_until(past, life):
    """Under another key, its stamp no longer shows which writes came before it."""
    return 0 if any(lost >= life.stamped_at for lost in past.key_losses) else life.stamped_at


def runs_in_sight(past, life, now):
    """The containers that restamp may take to be there, and that no controller is replacing."""
    seen_until, _ = _widened(past, now - _CACHE_LAG, now)
    keeps_pods = "on delete" in life.flags
    return [
        run
        for run in life.runs
        if run.make == life.last.make or (keeps_pods and run.make[0] == life.last.stamp)
        if run.ended >= seen_until
    ]


def was_blind(past, start, end):
    return any(began <= end and start <= ended for began, ended in past.blind)


def had_time_to_see(past, written, now):
    return written + _CACHE_LAG < now and not was_blind(past, written, written + _CACHE_LAG)


def is_same_outage(past, first, second):
    return any(
        began - _LAST_SIGN <= min(first, second) and max(first, second) <= ended
        for began, ended in past.blind
    )


def _widened(past, start, end):
    """While restamp cannot watch, it does not learn when within that time a thing happened."""
    for began, ended in past.blind:
        if began - _LAST_SIGN <= end and start <= ended:
            start, end = min(start, began - _LAST_SIGN), max(end, ended)
    return start, end
