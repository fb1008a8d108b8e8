"""All that the model excuses. docs/reliability.md says why each stays."""

from enum import StrEnum


class Limit(StrEnum):
    ADOPTED = (
        "a pod lacks a change from before its workload watched the source, or the key was lost"
    )
    ERASED = "a replace that missed the webhook erased the stamp or the record"
    BROUGHT = "a saved object or an undo missed the webhook, and brought another stamp or record"
    CAUGHT_UP = "rolled, and its pods had been made with no record of their config"
    OVERLAPPED = "rolled for a change that was written during the workload's last write"
    SAME_REVISION = "after a restore, a source was written at a revision that it had had before"
    LOST_EVENT = "a restore took back the only Event that said why a workload waits"


# For each 1,000 operations. A fault of restamp's that looks like an allowed case must fail too.
_CEILINGS = dict.fromkeys(Limit, 2) | {
    Limit.ERASED: 30,
    Limit.BROUGHT: 15,
    Limit.CAUGHT_UP: 10,
    Limit.OVERLAPPED: 25,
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
