"""Why a workload is not on its current config. One list feeds Events, logs and metrics."""

from enum import StrEnum
from typing import NamedTuple


class Reason(StrEnum):
    SOURCE_MISSING = "SourceMissing"
    STAMPED_NOT_ROLLED = "StampedNotRolled"
    JOB_NOT_STARTED = "JobNotStarted"
    WEBHOOK_UNREACHABLE = "WebhookUnreachable"
    TOUCH_FAILED = "TouchFailed"
    READ_FAILED = "ReadFailed"
    RECORDING_SKIPPED = "RecordingSkipped"
    TOO_MANY_SOURCES = "TooManySources"
    NEWER_RECORD = "NewerRecord"


MEANINGS = {
    Reason.SOURCE_MISSING: "A required source or key is absent, so new pods could not start.",
    Reason.STAMPED_NOT_ROLLED: "It has the new stamp, and cannot replace its pods by itself.",
    Reason.JOB_NOT_STARTED: "The Job that `restamp.dev/run-on-change` asks for was refused.",
    Reason.WEBHOOK_UNREACHABLE: "A touch changed nothing: the API server did not reach restamp.",
    Reason.TOUCH_FAILED: "The API server refused the touch, often because of a policy.",
    Reason.READ_FAILED: "A source could not be read.",
    Reason.RECORDING_SKIPPED: "Another webhook would change the pod template on any write.",
    Reason.TOO_MANY_SOURCES: "The workload has more than 1,000 sources and is not managed.",
    Reason.NEWER_RECORD: "A later release of restamp wrote the record.",
}


class Finding(NamedTuple):
    reason: Reason
    message: str
