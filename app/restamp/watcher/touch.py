"""Sends touches and checks their replies. A touch is an empty patch, which calls the webhook."""

from dataclasses import replace

from restamp.cache.cluster import Cluster
from restamp.cache.observe import Observer
from restamp.cache.views import LiveView
from restamp.errors import ApiError
from restamp.kube.resources import path_of, version_of
from restamp.model import names
from restamp.model.conditions import Condition, Reason
from restamp.model.objects import annotations
from restamp.model.workload import Workload
from restamp.stamp.decision import for_running_pods
from restamp.stamp.observation import RECORD, Observation
from restamp.stamp.request import (
    AnyTouchRequest,
    Refresh,
    TouchRequest,
    WarningCode,
    plain,
    warnings_with,
)
from restamp.stamp.stored import record_of
from restamp.stamp.write import same_template
from restamp.watcher.retries import RetryError, cannot

UNANSWERED = Condition(
    Reason.WEBHOOK_UNREACHABLE,
    "restamp's patch changed nothing, so the API server probably cannot reach its webhook; run "
    "restamp doctor, and check the firewall between them and the MutatingWebhookConfiguration",
)
_OVERLAP = Condition(
    Reason.OVERLAP,
    "another installation of restamp covers this namespace too and overwrites this one's record; "
    "restamp doctor names both, and one must be uninstalled or narrowed",
)
_WOULD_ROLL = Condition(
    Reason.RECORDING_SKIPPED,
    "not recorded, because another webhook would change the pod template and so roll the pods; "
    "restamp takes over with the next rollout",
)
# The webhook read live what the cache does not show yet.
_KNOWS_BETTER = (WarningCode.FROZEN, WarningCode.SUPERSEDED)
# A webhook that changes the template is not going to go away, and each try costs two requests.
_RETRY_SKIPPED_WITHIN = 300


def needs_recording(observation: Observation) -> bool:
    """Whether a recording touch would change the stored workload's record."""
    workload, record, diff = observation.workload, observation.record, observation.diff
    if diff is None:
        return observation.is_opted_out and workload.record is not None
    wanted = for_running_pods(record, diff, workload.copies)
    return replace(wanted, unread=record.unread) != record


async def touch(
    observer: Observer,
    workload: Workload,
    action: str,
    request: AnyTouchRequest,
    *,
    if_unchanged: Condition | None = None,
) -> list[str]:
    """Raises RetryError unless the record has moved. Returns the API server's warnings."""
    cluster, result = observer.cluster, "failed"
    try:
        if plain(request) is TouchRequest.RECORD and await _would_roll(cluster, workload):
            result = "skipped"
            raise RetryError(_WOULD_ROLL, longest=_RETRY_SKIPPED_WITHIN)
        after, warnings = await _send(cluster, workload, request)
        if any(warnings_with(code, warnings) for code in _KNOWS_BETTER):
            result = "needless"
            raise RetryError(None)
        if after.record != workload.record:
            result = "ok"
            return warnings
        if if_unchanged:
            raise RetryError(if_unchanged)
        # Nothing moved. Either the webhook was not reached, or it knew better than our cache.
        is_unrecorded, can_roll = await _live_state(observer, after)
        if isinstance(request, Refresh) and after.stamp == workload.stamp:
            can_roll = True  # the record shows nothing of what this touch was for
        if plain(request) is TouchRequest.ROLL and is_unrecorded and not can_roll:
            # A rolling touch drops no source from the record, however often it is sent.
            result = "needless"
            return await touch(observer, after, RECORD, TouchRequest.RECORD)
        if is_unrecorded or (can_roll and request is not TouchRequest.RECORD):
            result = "unanswered"
            why = _why_unchanged(warnings)
            is_overlap = why is UNANSWERED and await _another_answers(observer, after)
            raise RetryError(_OVERLAP if is_overlap else why)
        result = "needless"
        raise RetryError(None)
    except ApiError as error:
        raise RetryError(
            cannot(Reason.TOUCH_FAILED, "patch it", error), error.retry_after
        ) from None
    finally:
        cluster.metrics.touches.labels(action, result).inc()


async def _send(
    cluster: Cluster, workload: Workload, request: AnyTouchRequest
) -> tuple[Workload, list[str]]:
    """Returns the workload as stored afterwards, and the API server's warnings."""
    reply = await cluster.client.touch(path_of(workload.id), request)
    after = cluster.workloads.read(workload.id.kind, reply.body)
    cluster.workloads.put_reply(after, workload)
    return after, reply.warnings


async def reread(cluster: Cluster, workload: Workload) -> None:
    """Brings the cache up to date after a touch that may have been stored without a reply."""
    if stored := await cluster.client.get(path_of(workload.id)):
        cluster.workloads.put_reply(cluster.workloads.read(workload.id.kind, stored), workload)


async def _would_roll(cluster: Cluster, workload: Workload) -> bool:
    """Whether another webhook changes the template on a write that should roll nothing."""
    client, path, kind = cluster.client, path_of(workload.id), workload.id.kind
    stored = (await client.request("GET", path)).body
    dry_run = (await client.touch(path, TouchRequest.RECORD, dry_run=True)).body
    if same_template(kind, kind.template(stored), kind.template(dry_run)):
        return False
    if version_of(stored) != version_of(dry_run):
        raise ApiError(409, "the workload was being edited")
    return True


async def _another_answers(observer: Observer, workload: Workload) -> bool:
    """Whether a second installation answers. Another key may also just be our own earlier one."""
    record = record_of(workload)
    if not record or record.key_id in ("", observer.key().id):
        return False
    client = observer.cluster.client
    reply = await client.touch(path_of(workload.id), TouchRequest.PROBE, dry_run=True)
    return names.HEALTH in annotations(reply.body).keys() - workload.options.given.keys()


async def _live_state(observer: Observer, workload: Workload) -> tuple[bool, bool]:
    """By live reads: whether its record is out of date, and whether it can roll for a change."""
    cluster, view = observer.cluster, LiveView(observer.cluster)
    namespace = await cluster.namespaces.live(workload.id.namespace, view.since)
    if not namespace.is_called:
        return False, False
    workload = cluster.workloads.resolve(workload)
    live = await observer.observe(workload, namespace, view)
    return needs_recording(live), bool(live.diff and live.diff.can_roll)


def _why_unchanged(warnings: list[str]) -> Condition:
    if warnings_with(WarningCode.OBSERVED, warnings):
        return Condition(Reason.WOULD_ROLL, "the replica that answered only observes it")
    if warnings_with(WarningCode.TOO_LARGE, warnings):
        return Condition(Reason.TOUCH_FAILED, WarningCode.TOO_LARGE)
    if warnings_with(WarningCode.READ_FAILED, warnings):
        return Condition(Reason.READ_FAILED, f"the webhook {WarningCode.READ_FAILED}")
    return UNANSWERED
