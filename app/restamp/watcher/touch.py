"""Sends touches and checks their replies. The webhook writes the annotations, if it can."""

from collections.abc import Callable

from restamp.cache.cluster import Cluster
from restamp.cache.views import LiveView
from restamp.errors import ApiError
from restamp.kube.resources import path_of, version_of
from restamp.model import names
from restamp.model.conditions import Condition, Reason
from restamp.model.objects import annotations
from restamp.model.workload import Workload
from restamp.stamp.digest import Key
from restamp.stamp.observation import Action
from restamp.stamp.record import Record, record_of
from restamp.stamp.request import AnyTouchRequest, TouchRequest, WarningCode, warnings_with
from restamp.stamp.write import same_template
from restamp.watcher.assessment import Assessment, assess
from restamp.watcher.retries import RetryError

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
_NO_WAY_BACK = Condition(
    Reason.ROLLOUT_FAILED,
    "the rollout has failed and cannot be rolled back: the healthy revision or its copies are "
    "gone, or the webhook was not reached; correct the source to roll forward",
)
_REQUESTS = {
    Action.ROLL: TouchRequest.ROLL,
    Action.RECORD: TouchRequest.RECORD,
    Action.NOTE: TouchRequest.RECORD,
    Action.CONFIRM: TouchRequest.RECORD,
    Action.BAKE: TouchRequest.RECORD,
    Action.ROLLBACK: TouchRequest.ROLLBACK,
}
# The webhook read live what the cache does not show yet.
_KNOWS_BETTER = (WarningCode.FROZEN, WarningCode.SUPERSEDED)
# That webhook is not going to go away, and each try costs two requests.
_RETRY_SKIPPED_WITHIN = 300


class Toucher:
    def __init__(self, cluster: Cluster, key: Callable[[], Key]) -> None:
        self._cluster, self._key = cluster, key

    async def touch(
        self, workload: Workload, action: Action, asked: AnyTouchRequest | None = None
    ) -> list[str]:
        """Raises RetryError unless the record has moved. Returns warnings that no user saw."""
        result = "failed"
        try:
            request, is_noting = _REQUESTS[action], action in (Action.NOTE, Action.BAKE)
            if request is TouchRequest.RECORD and await self._would_roll(workload):
                result = "skipped"
                raise RetryError(None if is_noting else _WOULD_ROLL, longest=_RETRY_SKIPPED_WITHIN)
            after, warnings = await self.send(workload, asked or request)
            if any(warnings_with(code, warnings) for code in _KNOWS_BETTER):
                result = "needless"
                raise RetryError(None)
            if after.record != workload.record or (is_noting and after.notes != workload.notes):
                result = "ok"
                return warnings_with(WarningCode.NO_SNAPSHOT, warnings)
            if is_noting:
                result = "skipped"
                raise RetryError(None)
            if action is Action.ROLLBACK:
                raise RetryError(_NO_WAY_BACK)
            # Tells a webhook that was not reached from one that knew better than our cache.
            live = await self._assess_live(after)
            if action is Action.ROLL and live.needs_recording and not live.can_roll:
                # A rolling touch drops no source from the record, however often it is sent.
                result = "needless"
                return await self.touch(after, Action.RECORD)
            if live.needs_recording or (action in (Action.ROLL, Action.CONFIRM) and live.can_roll):
                result = "unanswered"
                why = _why_unchanged(warnings)
                is_overlap = why is UNANSWERED and await self._another_answers(after)
                raise RetryError(_OVERLAP if is_overlap else why)
            result = "needless"
            raise RetryError(None)
        except ApiError as error:
            condition = Condition(
                Reason.TOUCH_FAILED, f"cannot patch it, and will try again: {error}"
            )
            raise RetryError(
                None if action is Action.NOTE else condition, error.retry_after
            ) from None
        finally:
            self._cluster.metrics.touches.labels(action, result).inc()

    async def send(
        self, workload: Workload, request: AnyTouchRequest
    ) -> tuple[Workload, list[str]]:
        """Returns the workload as stored afterwards, and the API server's warnings."""
        reply = await self._cluster.client.touch(path_of(workload.id), request)
        after = self._cluster.workloads.read(workload.id.kind, reply.body)
        self._cluster.workloads.put_reply(after)
        return after, reply.warnings

    async def reread(self, workload: Workload) -> None:
        """Brings the cache up to date after a touch that may have been stored without a reply."""
        workloads = self._cluster.workloads
        if stored := await self._cluster.client.get(path_of(workload.id)):
            workloads.put_reply(workloads.read(workload.id.kind, stored))

    async def _would_roll(self, workload: Workload) -> bool:
        """Whether another webhook changes the template on a write that should roll nothing."""
        client, path = self._cluster.client, path_of(workload.id)
        stored = (await client.request("GET", path)).body
        dry_run = (await client.touch(path, TouchRequest.RECORD, dry_run=True)).body
        kind = workload.id.kind
        if same_template(kind, kind.template(stored), kind.template(dry_run)):
            return False
        if version_of(stored) != version_of(dry_run):
            raise ApiError(409, "the workload was being edited")
        return True

    async def _another_answers(self, workload: Workload) -> bool:
        """A record under another key may also be from before this key was replaced."""
        record = record_of(workload)
        if not record or record.key_id in ("", self._key().id):
            return False
        reply = await self._cluster.client.touch(
            path_of(workload.id), TouchRequest.EXPLAIN, dry_run=True
        )
        return names.EXPLANATION in annotations(reply.body).keys() - workload.options.given.keys()

    async def _assess_live(self, workload: Workload) -> Assessment:
        cluster, view = self._cluster, LiveView(self._cluster)
        namespace = await cluster.namespaces.live(workload.id.namespace, view.since)
        if not namespace.is_called:
            return Assessment(Record(), needs_recording=False)
        workload = cluster.workloads.resolve(workload)
        return await assess(workload, namespace, cluster, view, self._key(), doubt=False)


def _why_unchanged(warnings: list[str]) -> Condition:
    if warnings_with(WarningCode.OBSERVED, warnings):
        return Condition(Reason.WOULD_ROLL, "the replica that answered only observes it")
    if warnings_with(WarningCode.TOO_LARGE, warnings):
        return Condition(Reason.TOUCH_FAILED, WarningCode.TOO_LARGE)
    if warnings_with(WarningCode.READ_FAILED, warnings):
        return Condition(Reason.READ_FAILED, f"the webhook {WarningCode.READ_FAILED}")
    return UNANSWERED
