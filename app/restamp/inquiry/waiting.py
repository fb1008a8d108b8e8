"""Waits until workloads' pods run on their current config."""

import asyncio
import time
from collections.abc import Callable, Sequence

from restamp.core.objects import listing
from restamp.core.progress import Phase
from restamp.core.status import Word
from restamp.errors import TimedOutError, UserError
from restamp.inquiry.statuses import Row, statuses
from restamp.inquiry.survey import Survey
from restamp.inquiry.targets import Target, is_named
from restamp.kube.client import ApiError

_POLL_EVERY = 0.5


async def wait(
    survey: Survey, targets: Sequence[Target], seconds: float, report: Callable[[Row], None]
) -> None:
    """Each look reads the sources live, so a change that is still settling is not missed."""
    deadline = time.monotonic() + seconds
    said: dict[object, object] = {}
    while True:
        began = time.monotonic()
        survey.notes.clear()
        try:
            rows = await _managed(survey, targets)
        except ApiError as error:
            # A pipeline should outlast a hiccup, but not wait for a cluster that never answered.
            if not said or 400 <= error.status < 429:
                raise
            pending = [f"the API server ({error})"]
        else:
            for row in rows:
                if said.get(row.subject.workload.id) != row.status:
                    said[row.subject.workload.id] = row.status
                    report(row)
            if failed := [subject.name for subject, status in rows if status.word is Word.FAILED]:
                raise UserError(f"the rollout of {listing(failed)} has failed")
            if pinned := [subject.name for subject, status in rows if status.word is Word.PINNED]:
                raise UserError(f"{listing(pinned)} was rolled back, and is pinned to older config")
            pending = [
                f"{row.subject.name} ({row.status.word})" for row in rows if not _is_done(row)
            ]
        if not pending:
            return
        if time.monotonic() >= deadline:
            raise TimedOutError(f"timed out waiting for {listing(pending)}")
        # With many workloads a look is costly, so rest at least as long as it took.
        now = time.monotonic()
        await asyncio.sleep(min(max(_POLL_EVERY, now - began), deadline - now))


async def _managed(survey: Survey, targets: Sequence[Target]) -> list[Row]:
    rows = await statuses(survey, targets)
    survey.require_patching("wait")
    for subject, status in rows:
        if status.word is Word.UNMANAGED and is_named(subject.workload, targets):
            raise UserError(f"{subject.name} is not managed: {status.detail}")
    if managed := [row for row in rows if row.status.word is not Word.UNMANAGED]:
        return managed
    raise UserError("no managed workload matches")


def _is_done(row: Row) -> bool:
    explanation = row.subject.explanation
    has_no_pods = row.status.word is Word.NOT_ROLLED and explanation.phase is Phase.EMPTY
    is_current = row.status.word in (Word.CURRENT, Word.ADOPTED_OLDER) or has_no_pods
    return explanation.is_verified and is_current
