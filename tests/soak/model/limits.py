"""All that the model excuses. The docs state each, and docs/reliability.md says where."""

from enum import StrEnum


class Limit(StrEnum):
    ADOPTED = (
        "a pod lacks a change from before its workload watched the source, or the key was lost"
    )
    ERASED = "a replace that missed the webhook erased the stamp or the record"
    BROUGHT = "a saved object or an undo missed the webhook, and brought its own stamp or record"
    CAUGHT_UP = "rolled after a template change for which no config was read"
    OVERLAPPED = "rolled for a change that overlapped the rollout before"
    SAVED_WHILE_HELD = "rolled when a hold ended, after it was created from a saved object"
    LEFT_ON_COPIES = "rolled on watching again, because its copies had other content"
    SAME_REVISION = "after a restore, a source was written at a revision that it had had before"
    LOST_EVENT = "a restore took back an Event, which comes again only when it is renewed"


# For each 1,000 operations. A fault of restamp's that looks like an allowed case must fail too.
_CEILINGS = dict.fromkeys(Limit, 2) | {
    Limit.ERASED: 20,
    Limit.BROUGHT: 10,
    Limit.CAUGHT_UP: 15,
    Limit.OVERLAPPED: 25,
    Limit.LOST_EVENT: 60,
}
# One fault can hit every workload, however short the run.
_ANYWAY = 12


def ceilings(operations):
    return {limit: _ANYWAY + rate * operations // 1000 for limit, rate in _CEILINGS.items()}


def past_ceilings(allowed, operations):
    return [
        f"allowed {allowed[limit]} times, and at most {most} may be: {limit}"
        for limit, most in ceilings(operations).items()
        if allowed[limit] > most
    ]
