"""All the parts of one replica, from start to graceful stop. It opens no socket of its own."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from functools import partial
from importlib.metadata import version
from typing import Any

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.cache.observe import Observer, SourceKind
from restamp.clock import Clock
from restamp.errors import ApiError, UserError
from restamp.features.csi.sources import ProviderClasses
from restamp.features.eviction.evictor import Evictor
from restamp.features.eviction.reconcile import OperatorPodReconciler
from restamp.features.eviction.rules import EVICT
from restamp.features.eviction.steps import OutdatedPodEvictor
from restamp.features.flagger.primaries import Primaries
from restamp.features.jobs.rules import NO_JOBS, RUN, owe_job
from restamp.features.jobs.runner import JobRunner
from restamp.features.notify.announcer import Announcer
from restamp.features.notify.notifier import Router
from restamp.features.notify.sinks import SinkSettings
from restamp.features.observe.report import report_spared
from restamp.features.observe.rules import count_spared
from restamp.features.snapshots.admission import SnapshotAdmitter
from restamp.features.snapshots.collector import Collector
from restamp.features.snapshots.rollback import ROLLBACK, track_revisions
from restamp.features.snapshots.steps import CopyCheck, plan_rollback, roll_back
from restamp.features.snapshots.store import CopyStore, correct_by_copies
from restamp.features.stages.baking import Bakes
from restamp.features.stages.controller import SchedulerLoop
from restamp.features.stages.stops import StopReporter
from restamp.features.stages.verification import verify
from restamp.features.sync_files.syncer import FileSyncer
from restamp.features.templates.renderer import Renderer
from restamp.kube.client import Client
from restamp.kube.events import EventWriter
from restamp.kube.lease import Election
from restamp.log import crash_site, log
from restamp.metrics import Metrics
from restamp.model.conditions import Condition
from restamp.model.text import listing
from restamp.model.times import parse_duration
from restamp.server import definitions, features
from restamp.server.preflight import Preflight
from restamp.server.settings import Settings, published
from restamp.stamp.observation import Observation
from restamp.watcher.helm_hooks import HelmHooks
from restamp.watcher.holds import could_delay, holds_on, would_hold
from restamp.watcher.publisher import Publisher
from restamp.watcher.settings import WatcherSettings
from restamp.watcher.watcher import Watcher
from restamp.webhook.admission import Admission
from restamp.webhook.app import create_app
from restamp.webhook.certificates.controller import CertificateController, Setup
from restamp.webhook.certificates.tls import CertificateFiles
from restamp.webhook.health import ServerHealth
from restamp.webhook.registration import webhooks

_DRAIN_WITHIN = 3.0

Work = Callable[[], Coroutine[Any, Any, None]]


class Replica:
    def __init__(
        self, settings: Settings, setup: Setup, client: Client, metrics: Metrics, identity: str
    ) -> None:
        self._settings, self._client = settings, client
        self._preflight = Preflight(client, settings)
        self.stopping = asyncio.Event()
        self.crashed: str | None = None
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._is_started = False

        client.count = lambda method, status: metrics.api_requests.labels(method, status).inc()
        self._cluster = cluster = Cluster(client, metrics, settings.install(), settings.kinds())
        self._certificates = CertificateController(client, setup)
        self.tls, key = self._certificates.tls, self._certificates.key
        self._election = election = Election(client, settings.namespace, identity)
        self._events = events = EventWriter(client, metrics, identity)
        histories = Histories(cluster, key)
        self._publisher = publisher = Publisher(cluster, histories, election, key)
        self._source_kinds: list[SourceKind] = []
        observer = Observer(
            cluster,
            key,
            features.about_workload,
            features.about_sources,
            history=histories.get,
            source_kinds=self._source_kinds,
            corrections=[correct_by_copies],
        )
        self._scheduler = scheduler = SchedulerLoop(
            client.clock, settings.max_concurrent_rollouts, publisher.sources.rejections
        )
        settle = parse_duration(settings.settle)
        pacing = WatcherSettings(settle, settings.rate, settings.hold, features.HOLD_RULES)
        self._watcher = watcher = Watcher(observer, election, events, scheduler, publisher, pacing)
        self._copies = CopyStore(cluster, key)
        self._renderer = Renderer(
            cluster, histories, watcher, events, settings.config_templates == "on"
        )
        self._syncer = FileSyncer(cluster, histories, watcher.reporter, pacing)
        self._join_features(observer, pacing)
        self._notifier = Router(sinks, cluster) if (sinks := notification_sinks(settings)) else None

        self._certificates.key_listeners += [histories.key_changed, watcher.enqueue_all]
        election.settings = published(settings)
        election.listeners.append(self._certificates.wake)
        metrics.leader.set_function(self._is_leader)
        metrics.certificate_expiry.set_function(lambda: self.tls.expires)
        metrics.certificate_lifetime.set_function(lambda: self.tls.lifetime)
        snapshots = SnapshotAdmitter(self._copies, publisher.workloads.stored_state)
        admission = Admission(
            observer, snapshots, self._would_hold, self._could_delay, self._health
        )
        self.webhook = create_app(admission, client.clock, metrics)

    def _join_features(self, observer: Observer, pacing: WatcherSettings) -> None:
        """Adds the features to the watcher, in the order in which a reconcile calls them."""
        cluster, watcher, scheduler = self._cluster, self._watcher, self._scheduler
        reconciler, reporter, publisher = watcher.reconciler, watcher.reporter, self._publisher
        bakes, jobs = Bakes(cluster.pods), JobRunner(cluster, reporter)
        evictor = Evictor(cluster, self._events, watcher.may_act)
        evictions = OutdatedPodEvictor(evictor, watcher.queue.__contains__, bakes.evictions_ended)
        # The revision to go back to follows from the verification before a rollout.
        reconciler.state_rules += [track_revisions, verify, owe_job, count_spared]
        reconciler.state_rules += [evictions.note_stuck_time]
        hooks = HelmHooks(cluster.sources, cluster.clock)
        primaries = Primaries(cluster.workloads, watcher.queue.add)
        reconciler.extensions += [CopyCheck(self._copies), self._renderer, hooks, primaries]
        # Rollback and eviction go by how `bakes` has judged the verification.
        reconciler.step_rules += [bakes.plan, plan_rollback, evictions.plan, jobs.plan]
        reconciler.step_rules += [partial(report_spared, reporter, cluster.metrics)]
        reconciler.actions |= {
            ROLLBACK: partial(roll_back, observer),
            EVICT: evictions.run,
            RUN: jobs.run,
        }
        reconciler.on_gone += [bakes.forget, evictions.forget, jobs.forget, self._syncer.forget]
        if cluster.install.follows_csi:
            classes = ProviderClasses(cluster, observer.key, watcher)
            self._source_kinds.append(classes.add_sources)
            reconciler.extensions.append(classes)
        if cluster.install.patch_pods:
            reconciler.extensions.append(self._syncer)
        if cluster.install.evict_pods:
            watcher.others += [
                OperatorPodReconciler(
                    observer, publisher.histories, evictor, watcher, scheduler, pacing
                )
            ]
        publisher.also_named.append(self._renderer.inputs)
        publisher.earlier_work.append(self._renderer.controller.queue.oldest)
        publisher.sources.rejections.listeners.append(watcher.source_changed)
        scheduler.listeners.append(lambda: publisher.sources.show_stages(scheduler.open_stages()))
        stops = StopReporter(cluster, scheduler, self._events, watcher.may_act)
        self._election.listeners += [stops.report, self._renderer.enqueue_all]

    async def start(self, listen: Work) -> None:
        """`listen` serves the webhook. It begins once the key and the certificate are there."""
        preflight = self._preflight
        try:
            await preflight.check_access()
            self._copies.kinds += await preflight.copyable_kinds()
            self._cluster.pods.is_enabled = await preflight.may_watch_pods()
            if self._settings.webhook_url:
                await preflight.ensure_namespace()
                await definitions.install(self._client)
            if self._settings.create_jobs == "off":
                log.info(NO_JOBS)
            await self._publisher.start(await preflight.may_keep_statuses())
            await self._certificates.load()
            self.spawn("webhook", listen)
            await self._certificates.register(claim_url=True)
        except ApiError as error:
            raise UserError(f"{error}; {_advice(error)}") from None
        self.spawn("certificates", partial(self._certificates.run, self._is_leader))
        self.spawn("caches", self._cluster.run)
        self.spawn("events", self._events.run)
        if notifier := self._notifier:
            announcer = Announcer(self._events, self._election, self._client.clock, notifier.send)
            self.spawn("notifier", notifier.run)
            self.spawn("announcer", announcer.run)
        if self._copies.kinds:
            grace = parse_duration(self._settings.snapshot_grace)
            kept = self._publisher.workloads.known_state
            self.spawn("collector", Collector(self._copies, grace, self._is_leader, kept).run)
        self.spawn("renderer", self._renderer.run)
        self.spawn("watcher", partial(self._when_warm, self._watcher.run))
        self.spawn("statuses", partial(self._publisher.run, self._watcher.queue))
        self.spawn("syncer", self._syncer.controller.run)
        # A leader with cold caches could do nothing, and would keep a warm replica from it.
        self.spawn("election", partial(self._when_warm, self._election.run))
        self._is_started = True
        log.info("started", version=version("restamp"), port=self._settings.port)

    async def hand_over(self) -> None:
        """Finishes the work under way and releases the Lease. The webhook goes on answering."""
        log.info("stopping")
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_WITHIN):
                parts = (self._watcher, self._renderer, self._syncer)
                await asyncio.gather(*(part.controller.drain() for part in parts))
                await self._events.flush()
                await self._publisher.flush()
                if self._notifier:
                    await self._notifier.flush()
        await self.cancel("election", "watcher", "renderer", "statuses")
        await self._election.release()

    def unready(self) -> str | None:
        if self.stopping.is_set():
            return "shutting down"
        if not self._is_started:
            return "starting"
        return self._certificates.problem() or self._cluster.problem()

    def spawn(self, name: str, work: Work) -> None:
        """Starts one part. If any part dies, the process ends and is restarted."""

        async def supervised() -> None:
            try:
                await work()
            except Exception as error:
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                self.crashed = f"the {name} task failed, which is a bug: {crash_site(error)}"
                self.stopping.set()

        self._tasks[name] = asyncio.create_task(supervised())

    async def cancel(self, *parts: str) -> None:
        """Stops these parts, or with no names every part."""
        tasks = [self._tasks[name] for name in parts or self._tasks]
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)

    def _would_hold(self, observation: Observation) -> list[Condition]:
        held = observation._replace(holds=features.HOLD_RULES, hold_all=self._settings.hold)
        return would_hold(held, self._client.clock.now())

    def _could_delay(self, observation: Observation) -> bool:
        """By settings alone, since admission must not wait for the scheduler's answer."""
        held = observation._replace(holds=features.HOLD_RULES, hold_all=self._settings.hold)
        return bool(
            could_delay(observation)
            or holds_on(held, self._client.clock.now())
            or self._scheduler.is_limited(observation.changed)
            # An output is rendered a moment later, and would roll the workload again.
            or self._renderer.feeds(observation.watched)
        )

    def _is_leader(self) -> bool:
        return self._election.is_leader

    async def _when_warm(self, work: Work) -> None:
        await self._cluster.synced()
        # An operator's pods may be halfway through a rollout, and the scheduler must count them.
        for informer in self._cluster.pods.informers if self._settings.evict_pods else ():
            await informer.synced.wait()
        await work()

    async def _health(self) -> ServerHealth:
        missing = await self._preflight.missing_permissions()
        problems = [f"restamp may not {listing(missing)}"] if missing else []
        problems += [f"restamp cannot watch {resource}" for resource in self._cluster.unwatchable()]
        has_leader, leader_version = self._election.has_leader, self._election.leader_version
        off = await self._preflight.switched_off()
        if not self._settings.patch_pods and self._syncer.is_asked_for():
            off["patchPods"] = "restamp.dev/sync-files has no effect"
        return ServerHealth(
            version("restamp"),
            self.tls.expires,
            has_leader,
            problems,
            leader_version,
            self.tls.lifetime,
            off,
            self._settings.evict_pods,
            self._notifier.problems if self._notifier else [],
        )


def _advice(error: ApiError) -> str:
    return {
        0: "check that the cluster is up, and that --kubeconfig names it",
        401: "the credentials were refused; renew them, or check --kubeconfig",
        403: "grant this account that permission",
        404: "create the namespace, or change --namespace",
    }.get(error.status, "restamp cannot start until the API server accepts this")


def certificate_setup(settings: Settings, clock: Clock) -> Setup:
    files = None
    if settings.tls_cert_file and settings.tls_key_file:
        files = CertificateFiles(
            settings.tls_cert_file, settings.tls_key_file, settings.tls_ca_file, clock
        )
    jobs = "jobs" not in settings.ignored_workload_types
    return Setup(
        namespace=settings.namespace,
        name=settings.name,
        lifetime=timedelta(seconds=parse_duration(settings.cert_lifetime)),
        files=files,
        client_ca=settings.client_ca_file,
        url=settings.webhook_url,
        webhooks=partial(
            webhooks,
            settings.install(),
            settings.kinds(),
            jobs=jobs,
            snapshots="none" not in settings.snapshots,
        ),
    )


def notification_sinks(settings: Settings) -> SinkSettings | None:
    if not (settings.notify_url or settings.notify_folder):
        return None
    secrets = (settings.notify_url, settings.notify_proxy)
    url, proxy = (secret.get_secret_value() if secret else None for secret in secrets)
    sinks = SinkSettings(
        url, settings.notify_folder, settings.notify_format, settings.notify_heading, proxy
    )
    try:
        sinks.read()
    except ValueError as error:
        raise UserError(f"{error}; set --notify-proxy, or NO_PROXY") from None
    except OSError as error:
        raise UserError(f"--notify-folder: {error.filename}: {error.strerror}") from None
    return sinks
