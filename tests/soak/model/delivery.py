"""No missed change, and no wrong answer: judged by what each pod read."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict

from tests.soak.model import records, windows
from tests.soak.model.facts import Use
from tests.soak.model.limits import Limit

_FLAPS_AFTER = 5
# Nobody is paged for an observed workload, so no metric counts one that waits for these.
_NOT_IF_OBSERVED = {"SourceMissing", "Pinned", "SourceRecreated", "StampedNotRolled"}


def lacks(past, life):
    """For each running pod and watched source that it lacks: the limit that excuses it, or None."""
    for run in past.runs_of(life):
        for use in past.watched(life):
            if use.source in run.reads or use.is_extra:
                has = past.had(run, use)
                if has != use.of(past.due(use.source)):
                    yield run, use.source, _excuse(past, life, run, use)


def _excuse(past, life, run, use):
    """Opting in and a new key must roll nothing, so what was live by then is taken as it is."""
    source, due = use.source, use.of(past.due(use.source))
    began = life.watched_since[source]
    has_lost_key = past.has_lost_key(life)
    # A pod keeps its copy when its container starts again.
    read = run.first_revision if run.has_only_a_copy_of(use) else run.revision
    if source not in life.recorded or has_lost_key:
        if "denied" in life.flags and past.is_refused(life):
            return None  # restamp has found that it cannot record it
        if has_lost_key or read < began:
            return Limit.ADOPTED
    if _started_on_a_hidden_change(past, run, use):
        return Limit.ADOPTED
    first, last = life.adopted.get(source, (0, 0))
    is_excused = read < began or any(life.born < r < last for r in past.key_losses)
    if is_excused and read < last and due in past.values(use, min(first, began), last):
        return Limit.ADOPTED
    return None


def _started_on_a_hidden_change(past, run, use):
    """One that was taken back before the consent returned, with a fault in that time.

    A replica that starts then may not read the source, so it has no history of it.
    """
    shown = sorted(past.consents.get(use.source, ()))
    place = bisect_right(shown, run.revision)
    if not (0 < place < len(shown) and past.was_hidden(use.source, run.revision, run.revision)):
        return False
    writes = past.between(use.source, shown[place - 1], shown[place])
    withdrawn, given = (past.times[revision] for revision, _ in (writes[1], writes[-1]))
    is_back = use.of(writes[0][1]) == use.of(writes[-1][1]) == use.of(past.due(use.source))
    return is_back and windows.was_blind(past, withdrawn[0], given[1])


def pending(past, life):
    """The watched sources that have changed since restamp can have read them for its pods."""
    return {
        use.source
        for use in past.watched(life)
        if use.source in life.believed
        if use.of(past.due(use.source)) not in life.believed[use.source]
    }


def _may_be_pending(past, life):
    """Also those that a pod has, since restamp may have no proof of that."""
    return {
        use.source
        for use in past.watched(life)
        if life.believed.get(use.source, set()) - {use.of(past.due(use.source))}
    }


def wrong_if_current(past):
    """By workload, what it lacks, each with the limit that lets restamp call it `adopted`."""
    found = {}
    for name, life in past.lives.items():
        found[name] = {
            f"pod {run.name} lacks {source}": excuse for run, source, excuse in lacks(past, life)
        }
        if life.last.kind == "CronJob" and not past.has_lost_key(life):
            found[name] |= {f"{source} has changed": None for source in pending(past, life)}
    return found


def has_live_content(past, key):
    """By running pod and source. `key` is the only one that is asked about.

    None if the pod has what an output should hold, and the output does not.
    """
    found = {}
    for run in past.runs.values():
        life = past.lives.get(run.app)
        uses = [Use(r.source, r.key, r.required) for r in run.references]
        if life and run.revision > life.born:
            uses += [u for u in life.written.watched if u.is_extra and u.source in life.recorded]
        for use in uses if run.is_up else ():
            asked = use._replace(key=("a" if use.source in past.inputs else key) or use.key)
            has, due = past.had(run, asked), asked.of(past.due(use.source))
            is_rendered = asked.of(past.stored(use.source)) == due
            found[run.name, use.source] = has == due and (is_rendered or None)
    return found


def unsettled(past, gauges, is_clear):
    """What is still wrong with no fault at work, and who is reported only by a lost Event.

    `is_clear` is that nothing holds anything.
    """
    problems, lost, due = [], [], defaultdict(list)
    waits = {name: _waits_for(past, life) for name, life in past.lives.items()}
    for name, life in past.lives.items():
        stale, behind = waits[name]
        reasons = _reasons(past, life, stale, waits, is_clear) if stale else set()
        if behind and not stale and is_clear:
            problems.append(f"{name} still has pods of an earlier template that lack {behind}")
        elif behind and not stale and life.is_parked and life.was_rolled_by_restamp:
            stale, reasons = behind, {"StampedNotRolled"}
        is_reported = bool(reasons & past.reasons.get(life.last.uid, set()))
        if not is_reported and reasons & past.lost_reasons.get(life.last.uid, set()):
            lost.append(name)
            is_reported = True
        if stale and not is_reported:
            problems.append(
                f"{name} is stale on {stale} and unreported; may be {sorted(reasons)}. "
                + _described(past, life)
            )
        elif stale and not ("observed" in life.flags and reasons & _NOT_IF_OBSERVED):
            for reason in ["any", *reasons] if len(reasons) == 1 else ["any"]:
                due[reason].append(name)
        problems += records.faults_at_rest(past, life)
    problems += [
        f"{output} is not what its template renders"
        for output in past.inputs
        if past.stored(output) != past.due(output)
    ]
    gauges = Counter(gauges, any=sum(gauges.values()))
    problems += [
        f"{names} wait for the reason {reason}, and the metric says {gauges[reason]}"
        for reason, names in due.items()
        if gauges[reason] < len(names)
    ]
    return problems, lost


def _described(past, life):
    """A soak does not replay, so its report has to carry the evidence."""
    last = life.last
    return (
        f"Its Events: {sorted(past.reasons.get(last.uid, ()))}, the last "
        f"{past.last_reasons.get(last.uid)}. Flags: {sorted(life.flags)}. Pinned: "
        f"{life.is_pinned}. Pending: {sorted(pending(past, life))}. Record: {last.record}"
    )


def _waits_for(past, life):
    """The sources that need another rollout, and those that the present one has yet to deliver."""
    stale, behind = pending(past, life), set()
    for run, source, excuse in lacks(past, life):
        if not excuse:
            (stale if run.make == life.last.make else behind).add(source)
    return sorted(stale), sorted(behind)


def _reasons(past, life, stale, waits, is_clear):
    """Those that can be true of it. With the way clear, only another's wait can make it wait."""
    stale = {*stale, *_written_since_stamp(past, life)}
    reasons = _own_reasons(past, life, stale)
    others = [
        other
        for other in past.lives.values()
        if other is not life and any(map(other.use_of, stale))
    ]
    is_blocked = any(
        _own_reasons(past, other, awaited)
        for other in past.lives.values()
        if other.last.namespace == life.last.namespace
        if (awaited := {*waits[other.last.name][0], *_may_be_pending(past, other)})
    )
    # A release stays stopped without the workload that failed.
    is_abandoned = not past.abandoned.isdisjoint(stale)
    if (others or is_abandoned) and (is_blocked or not is_clear):
        settings = {key for source in stale for key in past.settings.get(source, ())}
        applies = {
            "WaitingForStage": "restamp.dev/stages" in settings,
            "WaitingForSlot": "restamp.dev/max-concurrent" in settings,
            "WaitingForOrder": is_abandoned or any("first" in other.flags for other in others),
        }
        reasons |= {reason for reason, does in applies.items() if does}
    return reasons


def _written_since_stamp(past, life):
    """They may have changed and changed back, so their settings can hold it too."""
    vouched = windows.vouched_until(past, life)
    return {
        use.source
        for use in life.written.watched
        if len(past.values(use, life.stamped_at, math.inf)) > 1
        or any(
            windows.started_before_an_unseen_write(past, r, use, vouched)
            for r in past.runs_of(life)
        )
    }


def _own_reasons(past, life, stale):
    is_held = any("restamp.dev/hold" in past.settings.get(source, ()) for source in stale)
    applies = {
        "SourceMissing": any(u.required and not past.stored(u.source) for u in life.written.uses),
        "Held": "held" in life.flags or is_held,
        "Frozen": life.last.namespace in past.frozen_since,
        "WouldRoll": "observed" in life.flags,
        "TouchFailed": "denied" in life.flags,
        "Flapping": life.config_rollouts >= _FLAPS_AFTER,
        "Pinned": life.is_pinned and not pending(past, life),
        "StampedNotRolled": life.is_parked
        and any(run.make != life.last.make for run in past.runs_of(life))
        and any(run.from_node for run in past.runs_of(life)),
        "RejectedContent": life.was_pinned,
        "SourceRecreated": any(run.from_node for run in past.runs_of(life)),
    }
    return {reason for reason, does in applies.items() if does}


def count_waits(past, counts):
    for life in past.lives.values():
        counts["workloads judged at quiet points"] += 1
        counts["pods judged at quiet points"] += len(past.runs_of(life))
        counts["of those workloads, stale and reported"] += bool(_waits_for(past, life)[0])


def left_to_people(past):
    """The pins and failures that no change ends, and the pods that `OnDelete` leaves behind."""
    stuck = {
        name
        for name, life in past.lives.items()
        if life.is_pinned or life.has_crashed
        if not pending(past, life) or "RejectedContent" in past.reasons.get(life.last.uid, ())
    }
    pods = {
        (run.namespace, run.name)
        for run in past.runs.values()
        if (life := past.lives.get(run.app)) and run.make != life.last.make
        if life.is_parked or ("evict" in life.flags and not life.was_rolled_by_restamp)
    }
    # A node lets go of an immutable source only once no pod there names it.
    pods = sorted(pods | past.nodes.pods_in_the_way(past.stored))
    # A release stays stopped without the workload that failed, until the value changes.
    awaited = {
        source
        for life in past.lives.values()
        for source in (*_waits_for(past, life)[0], *_written_since_stamp(past, life))
    }
    values = past.abandoned & past.stopped & awaited
    past.stopped -= values
    return stuck, pods, {past.inputs.get(source, source) for source in values}
