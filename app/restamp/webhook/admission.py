"""Answers one AdmissionReview. Whatever goes wrong, the write is admitted."""

import asyncio
import base64
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any, Literal, Protocol

from pydantic import BaseModel, Field, SkipValidation
from pydantic_core import to_json

from restamp.cache.observe import Observer
from restamp.cache.views import LiveView
from restamp.errors import ApiError, TooManyKeysError
from restamp.evidence.orphans import orphan_to_keep
from restamp.log import crash_site, log
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import JOB, POD, is_operators_pod
from restamp.model.limits import LimitError
from restamp.model.names import HEALTH
from restamp.model.objects import AnnotationsTooLargeError, Json, mapping, set_annotations, text
from restamp.model.text import one_line
from restamp.selection.rules import Unmanaged
from restamp.selection.sources import may_watch, named_by, past_limit
from restamp.selection.warnings import about_job, about_opting_in
from restamp.stamp.decision import AdmissionInputs, Unread, decide, needs_inputs
from restamp.stamp.observation import Observation
from restamp.stamp.patch import Decision
from restamp.stamp.record import Record
from restamp.stamp.request import WARNING_PREFIX, TouchRequest, WarningCode
from restamp.stamp.write import Write, WriteKind
from restamp.webhook.health import ServerHealth

# The API server cuts all warnings to this length once they are long in total.
_WARNING_LENGTH = 256
_MOST_WARNINGS = 12


class GroupVersionResource(BaseModel):
    group: str = ""
    version: str = ""
    resource: str = ""


class AdmissionRequest(BaseModel):
    uid: str = Field(min_length=1, max_length=256)
    resource: GroupVersionResource | None = None
    sub_resource: str | None = Field(None, alias="subResource")
    operation: str | None = None
    namespace: str | None = None
    dry_run: bool | None = Field(None, alias="dryRun")
    # Objects stay plain JSON: a model would drop the fields that it does not know.
    new: SkipValidation[Any] = Field(None, alias="object")
    old: SkipValidation[Any] = Field(None, alias="oldObject")
    options: SkipValidation[Any] = None
    user_info: SkipValidation[Any] = Field(None, alias="userInfo")


class AdmissionReview(BaseModel):
    api_version: Literal["admission.k8s.io/v1"] = Field(alias="apiVersion")
    kind: Literal["AdmissionReview"]
    request: AdmissionRequest


def encode_reply(uid: str, decision: Decision) -> bytes:
    """The reply to the API server. It always allows the write."""
    response: dict[str, Any] = {"uid": uid, "allowed": True}
    if decision.patch:
        response["patchType"] = "JSONPatch"
        response["patch"] = base64.b64encode(to_json(decision.patch)).decode()
    if warnings := list(dict.fromkeys(decision.warnings)):
        response["warnings"] = [_printable(w) for w in warnings[:_MOST_WARNINGS]]
    return to_json(
        {"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response}
    )


def _printable(warning: str) -> str:
    """A control character would make the API server drop the warning."""
    return one_line(WARNING_PREFIX + warning[:_WARNING_LENGTH])[:_WARNING_LENGTH]


_PODS = ("", "pods")
_NOTHING = Decision([], [])


class Snapshots(Protocol):
    """The one feature that takes part in admission."""

    async def complete(
        self,
        write: Write,
        record: Record,
        inputs: AdmissionInputs,
        dry_run: bool,
        warnings: list[str],
    ) -> AdmissionInputs:
        """Adds the revision that the write goes back to, or else the copies for its new pods."""

    async def redirect(self, pod: Json, namespace: str) -> Decision:
        """Points a new pod at the copies that its template lists."""


class Admission:
    def __init__(
        self,
        observer: Observer,
        snapshots: Snapshots,
        would_hold: Callable[[Observation], object],
        could_delay: Callable[[Observation], object],
        health: Callable[[], Awaitable[ServerHealth]],
    ) -> None:
        self._observer, self._snapshots = observer, snapshots
        self._health = health
        # What keeps a change pending in a write that could take it along.
        self._holds = {WriteKind.CREATE: would_hold, WriteKind.HELM: could_delay}
        self._cluster, self.key = observer.cluster, observer.key
        kinds = (*observer.cluster.kinds, JOB, POD)
        self._kinds = {(kind.group, kind.version, kind.resource): kind for kind in kinds}

    async def review(self, request: AdmissionRequest, is_trusted: bool, seconds: float) -> Decision:
        """Decides on one write. For a caller without the token, no source is read."""
        write, result = None, "error"
        try:
            is_pod = (
                request.resource and (request.resource.group, request.resource.resource) == _PODS
            )
            if is_pod and not self._gets_record(request):
                return await self._pod(request, seconds) if is_trusted else _NOTHING
            if (write := self._write(request)) is None:
                return _NOTHING
            dry_run = bool(request.dry_run)
            if write.workload.id.kind is JOB:
                warnings = about_job(write.workload, self._cluster.install)
                decision, result = Decision([], warnings), "ok"
            elif is_trusted and dry_run and write.request is TouchRequest.PROBE:
                decision, result = await self._probe(write, seconds), "explained"
            else:
                decision, result = await self._stamp(write, is_trusted, dry_run, seconds)
            return decision
        except Exception as error:
            log.error("admission failed", error=crash_site(error))
            return _keep(write)
        finally:
            if write is not None:
                self._cluster.metrics.admissions.labels(write.kind, result).inc()

    def _gets_record(self, request: AdmissionRequest) -> bool:
        is_new = request.operation == "CREATE" and self._cluster.install.evict_pods
        return is_new and is_operators_pod(mapping(request.new))

    async def _probe(self, write: Write, seconds: float) -> Decision:
        with suppress(ApiError, TimeoutError, AnnotationsTooLargeError):
            async with asyncio.timeout(seconds):
                health = to_json(await self._health()).decode()
                return Decision(set_annotations(write.new, (), {HEALTH: health}), [])
        return _NOTHING

    async def _stamp(
        self, write: Write, is_trusted: bool, dry_run: bool, seconds: float
    ) -> tuple[Decision, str]:
        """The decision, and the result that the metric counts it under."""
        install = self._cluster.install
        # Nobody reads a touch's warnings. The watcher reports them in Events.
        warnings = [] if write.is_ours else self._observer.about_workload(write.workload, install)
        inputs: AdmissionInputs | Unmanaged | Unread | None = None
        result = "ok" if is_trusted else "untrusted"
        if is_trusted and needs_inputs(write):
            try:
                async with asyncio.timeout(seconds):
                    inputs = await self._read(write, dry_run, warnings)
            except (ApiError, TimeoutError) as error:
                result, cause = "read_failed", str(error) or "timed out"
                log.warning("cannot read", workload=str(write.workload.id), error=cause)
                warnings.append(WarningCode.READ_FAILED)
                warnings += [cause] if isinstance(error, TooManyKeysError) else []
                inputs = self._unread(write)
        elif is_trusted and write.old_record is None and write.kind is WriteKind.OTHER:
            # A new setting, as from `kubectl annotate`. If the cache has the namespace as
            # unlabelled, it is behind.
            namespace = self._cluster.namespaces.get(write.workload.id.namespace)
            if namespace.is_called:
                warnings += about_opting_in(write.workload, namespace, install)
        decision = decide(write, inputs)
        return Decision(decision.patch, decision.warnings + warnings), result

    def _write(self, request: AdmissionRequest) -> Write | None:
        kind = self._kind(request)
        is_update = request.operation == "UPDATE" and isinstance(request.old, dict)
        if (
            kind is None
            or not isinstance(request.new, dict)
            or not (is_update or request.operation == "CREATE")
            or not request.namespace
            # The namespace may belong to another installation.
            or not self._cluster.install.can_read(request.namespace)
        ):
            return None
        return Write(
            kind,
            request.namespace,
            request.old if is_update else None,
            request.new,
            self._cluster.install,
            self.key(),
            text(mapping(request.options), "fieldManager"),
            text(mapping(request.user_info), "username"),
            bool(request.dry_run),
        )

    def _kind(self, request: AdmissionRequest) -> WorkloadKind | None:
        if request.sub_resource or (resource := request.resource) is None:
            return None
        return self._kinds.get((resource.group, resource.version, resource.resource))

    async def _read(
        self, write: Write, dry_run: bool, warnings: list[str]
    ) -> AdmissionInputs | Unmanaged | Unread:
        cluster = self._cluster
        try:
            observation = await self._observer.observe_write(write, LiveView(cluster))
        except LimitError as error:
            warnings[:] = [past_limit(error).message, *(w for w in warnings if w != str(error))]
            return self._unread(write)
        warnings += observation.namespace.problems(cluster.notify_routes)
        if observation.unmanaged:
            warnings += about_opting_in(write.workload, observation.namespace, cluster.install)
            return Unmanaged(observation.unmanaged.message)
        assert observation.diff
        warnings += [] if write.is_ours else self._observer.warnings(_only_named(observation))
        hold = self._holds.get(write.kind) if observation.changed else None
        is_bare = write.kind is WriteKind.CREATE and not (write.old_stamp or write.old_record)
        orphans = cluster.pods.orphans_for(write.workload) if is_bare else ()
        now = cluster.clock.now()
        inputs = AdmissionInputs(
            observation.selection,
            observation.diff,
            observation.workload.progress,
            now,
            is_held=bool(hold and hold(observation)),
            orphan=orphan_to_keep(orphans, observation.diff, self._observer.history, now),
        )
        return await self._snapshots.complete(write, observation.record, inputs, dry_run, warnings)

    def _unread(self, write: Write) -> Unread:
        """The cached versions of the sources that it may watch: a record may be forged."""
        namespace, cluster = write.workload.id.namespace, self._cluster
        versions = {
            source: meta.version
            for source in (write.record or Record()).entries
            if (meta := cluster.sources.meta(source))
            and may_watch(namespace, source, meta, cluster.install)
        }
        return Unread(versions, self._cluster.clock.now())

    async def _pod(self, request: AdmissionRequest, seconds: float) -> Decision:
        namespace = request.namespace
        if request.operation != "CREATE" or request.sub_resource or not namespace:
            return _NOTHING
        try:
            async with asyncio.timeout(seconds):
                decision = await self._snapshots.redirect(mapping(request.new), namespace)
        except (ApiError, TimeoutError) as error:
            log.warning("cannot read copies", namespace=namespace, error=str(error) or "timed out")
            self._cluster.metrics.admissions.labels("pod", "read_failed").inc()
            return _NOTHING
        except LimitError as error:
            decision = Decision([], [f"{WarningCode.NO_SNAPSHOT} this pod: {error}"])
        self._cluster.metrics.admissions.labels("pod", "ok").inc()
        return decision


def _only_named(observation: Observation) -> Observation:
    """Without what wildcards have found: a reply names no source that the request did not."""
    named = named_by(observation.workload, observation.selection)
    return observation._replace(
        choices={s: choice for s, choice in observation.choices.items() if s in named},
        watched={s: watched for s, watched in observation.watched.items() if s in named},
    )


def _keep(write: Write | None) -> Decision:
    """After a bug of ours, still try to keep the stamp: losing it would roll the pods."""
    try:
        return decide(write, None) if write else _NOTHING
    except Exception as error:
        log.error("admission failed", error=crash_site(error))
        return _NOTHING
