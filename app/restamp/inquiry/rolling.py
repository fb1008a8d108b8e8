"""Rolls stale workloads now, past their holds."""

from collections.abc import AsyncIterator, Sequence
from typing import NamedTuple

from restamp.core import names
from restamp.core.objects import annotations, listing
from restamp.core.reasons import Reason
from restamp.core.status import Word
from restamp.core.subject import Subject
from restamp.inquiry.statuses import Row, statuses
from restamp.inquiry.survey import Survey
from restamp.inquiry.targets import Target, is_named
from restamp.kube.client import ApiError
from restamp.kube.workloads import path_of


class Outcome(NamedTuple):
    subject: Subject
    is_ok: bool
    message: str


async def roll(survey: Survey, targets: Sequence[Target]) -> AsyncIterator[Outcome]:
    rows, is_by_name = await statuses(survey, targets), any(target.name for target in targets)
    survey.require_patching("roll")
    for row in rows:
        status, was_named = row.status, is_named(row.subject.workload, targets)
        if status.word in (Word.STALE, Word.HELD):
            yield await _roll_one(survey, row, is_by_name)
        elif status.word is Word.UNMANAGED:
            if was_named:
                yield Outcome(row.subject, False, f"not managed: {status.detail}")
        elif status.word is Word.PINNED:
            how = "pinned; to take the live config, edit a source or use kubectl rollout restart"
            yield Outcome(row.subject, not was_named, f"not rolled: {how}")
        elif status.word is Word.BLOCKED or not row.subject.explanation.is_verified:
            yield Outcome(row.subject, False, f"not rolled: {status.word} ({status.detail})")
        elif was_named:
            yield Outcome(row.subject, True, "already has its current config")


async def _roll_one(survey: Survey, row: Row, is_by_name: bool) -> Outcome:
    subject, wait = row.subject, row.subject.explanation.standing.would_wait
    if wait and wait.reason == Reason.CANARY and not is_by_name:
        return Outcome(subject, True, f"skipped: {wait.message}; name it to roll it anyway")
    try:
        reply = await survey.client.touch(path_of(subject.workload.id), names.ROLL_MANAGER)
    except ApiError as error:
        return Outcome(subject, False, f"not rolled: {error}")
    if annotations(reply.body).get(names.RECORD) == subject.workload.record:
        return Outcome(subject, False, "not rolled: the webhook did not answer; run restamp doctor")
    return Outcome(subject, True, f"rolled for {listing(row.status.sources)}")
