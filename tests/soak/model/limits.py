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
    POLICY_NOT_READY = "a replace got 503 from an API server that had just started"
