"""All the parts of one replica, from start to graceful stop. It opens no socket of its own."""

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial
from importlib.metadata import version
from typing import Any

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.cache.observe import Observer
from restamp.clock import Clock
from restamp.errors import ApiError, UserError
from restamp.features.csi.sources import ProviderClasses
from restamp.features.eviction.evictor import Evictor
from restamp.features.eviction.reconcile import OperatorPodReconciler
from restamp.features.eviction.rules import EVICT
from restamp.features.eviction.steps import OutdatedPodEvictor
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
from restamp.server import definitions, features, preflight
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
        client.count = lambda method, status: metrics.api_requests.labels(method, status).inc()
        self._cluster = cluster = Cluster(client, metrics, settings.install(), settings.kinds())
        self._certificates = CertificateController(client, setup)
        self.tls, key = self._certificates.tls, self._certificates.key
        self._election = election = Election(client, settings.namespace, identity)
        self._events = events = EventWriter(client, metrics, identity)
        self._copies, classes = CopyStore(cluster, key), ProviderClasses(cluster, key)
        histories = Histories(cluster, key)
        self._publisher = Publisher(cluster, histories, election, key)
        observer = Observer(
            cluster,
            key,
            features.about_workload,
            features.about_sources,
            history=histories.get,
            source_kinds=[classes.add_sources] if cluster.install.follows_csi else [],
            corrections=[correct_by_copies],
        )
        pacing = watcher_settings(settings)
        renders = settings.config_templates == "on"
        self._renderer = Renderer(cluster, events, self._is_leader, renders)
        self._scheduler = SchedulerLoop(
            client.clock, settings.max_concurrent_rollouts, self._publisher.sources.rejections
        )
        self._watcher = self._new_watcher(observer, pacing, classes)
        self._syncer = FileSyncer(observer, events, self._is_leader, pacing)
        election.listeners.append(self._syncer.leadership_changed)
        self._notifier = Router(sinks, cluster) if (sinks := notification_sinks(settings)) else None
        if self._notifier:
            self._announcer = Announcer(events, election, client.clock, self._notifier.send)
        self._certificates.key_listeners += [histories.key_changed, self._watcher.enqueue_all]
        self._publisher.also_named.append(self._renderer.inputs)
        self._renderer.on_input, self._renderer.on_output = (
            histories.track,
            self._watcher.source_changed,
        )
        self._publisher.earlier_work.append(self._renderer.controller.queue.oldest)
        election.settings = published(settings)
        election.listeners += [self._renderer.enqueue_all, self._certificates.wake]
        metrics.leader.set_function(self._is_leader)
        metrics.certificate_expiry.set_function(lambda: self.tls.expires)
        metrics.certificate_lifetime.set_function(lambda: self.tls.lifetime)
        last_good = self._publisher.workloads.stored_state
        admission = Admission(
            observer,
            SnapshotAdmitter(self._copies, last_good),
            self._would_hold,
            self._could_delay,
            self._health,
        )
        self.webhook = create_app(admission, client.clock, metrics)
        self.stopping = asyncio.Event()
        self.crashed: str | None = None
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._is_started = False

    def _new_watcher(
        self, observer: Observer, settings: WatcherSettings, classes: ProviderClasses
    ) -> Watcher:
        """The watcher, with the features that join it."""
        cluster, events, scheduler = self._cluster, self._events, self._scheduler
        watcher = Watcher(observer, self._election, events, scheduler, self._publisher, settings)
        reporter, evictor = watcher.reporter, Evictor(cluster, events, watcher.may_act)
        reconciler, bakes, jobs = (
            watcher.reconciler,
            Bakes(cluster.pods),
            JobRunner(cluster, reporter),
        )
        evictions = OutdatedPodEvictor(evictor, watcher.queue.__contains__, bakes.evictions_ended)
        # The revision to go back to follows from the verification before a rollout.
        reconciler.state_rules += [track_revisions, verify, owe_job, count_spared]
        reconciler.state_rules += [evictions.note_stuck_time]
        reconciler.extensions += [
            CopyCheck(self._copies),
            classes,
            self._renderer,
            HelmHooks(cluster.sources, cluster.clock),
        ]
        # Rollback and eviction go by how `bakes` has judged the verification.
        reconciler.step_rules += [bakes.plan, plan_rollback, evictions.plan, jobs.plan]
        reconciler.step_rules += [partial(report_spared, reporter, cluster.metrics)]
        reconciler.actions |= {
            ROLLBACK: partial(roll_back, observer),
            EVICT: evictions.run,
            RUN: jobs.run,
        }
        reconciler.on_gone += [bakes.forget, evictions.forget, jobs.forget]
        if cluster.install.evict_pods:
            watcher.others += [
                OperatorPodReconciler(observer, evictor, watcher, scheduler, settings)
            ]
        classes.wake(watcher)
        sources = self._publisher.sources
        sources.rejections.listeners.append(watcher.source_changed)
        scheduler.listeners.append(lambda: sources.show_stages(scheduler.open_stages()))
        stops = StopReporter(cluster, scheduler, events, watcher.may_act)
        self._election.listeners.append(stops.report)
        return watcher

    async def start(self, listen: Work) -> None:
        """`listen` serves the webhook. It begins once the key and the certificate are there."""
        try:
            await preflight.check_access(self._client, self._settings)
            self._copies.kinds += await preflight.copyable_kinds(self._client, self._settings)
            self._cluster.pods.is_enabled = await preflight.may_watch_pods(
                self._client, self._settings
            )
            await preflight.ensure_namespace(self._client, self._settings)
            if self._settings.webhook_url:
                await definitions.install(self._client)
            if self._settings.create_jobs == "off":
                log.info(NO_JOBS)
            may_write = await preflight.may_keep_statuses(self._client, self._settings)
            await self._publisher.start(may_write)
            await self._certificates.load()
            self.spawn("webhook", listen)
            await self._certificates.register(claim_url=True)
        except ApiError as error:
            raise UserError(f"{error}; {_advice(error)}") from None
        self.spawn("certificates", partial(self._certificates.run, self._is_leader))
        self.spawn("caches", self._cluster.run)
        self.spawn("events", self._events.run)
        if self._notifier:
            self.spawn("notifier", self._notifier.run)
            self.spawn("announcer", self._announcer.run)
        if self._copies.kinds:
            grace = parse_duration(self._settings.snapshot_grace)
            kept = self._publisher.workloads.known_state
            self.spawn("collector", Collector(self._copies, grace, self._is_leader, kept).run)
        self.spawn("renderer", self._renderer.run)
        self.spawn("watcher", partial(self._when_warm, self._watcher.run))
        self.spawn("statuses", partial(self._publisher.run, self._watcher.queue))
        if self._settings.patch_pods:
            self.spawn("syncer", self._syncer.run)
        # A leader with cold caches could do nothing, and would keep a warm replica from it.
        self.spawn("election", partial(self._when_warm, self._election.run))
        self._is_started = True
        log.info("started", version=version("restamp"), port=self._settings.port)

    async def hand_over(self) -> None:
        """Finishes the work under way and releases the Lease. The webhook goes on answering."""
        log.info("stopping")
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_WITHIN):
                controllers = (self._watcher.controller, self._renderer.controller)
                await asyncio.gather(
                    self._syncer.controller.drain(),
                    *(controller.drain() for controller in controllers),
                )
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
        held = replace(observation, holds=features.HOLD_RULES, hold_all=self._settings.hold)
        return would_hold(held, self._client.clock.now())

    def _could_delay(self, observation: Observation) -> bool:
        """By settings alone, since admission must not wait for the scheduler's answer."""
        held = replace(observation, holds=features.HOLD_RULES, hold_all=self._settings.hold)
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
        missing = await preflight.missing_permissions(self._client, self._settings)
        problems = [f"restamp may not {listing(missing)}"] if missing else []
        problems += [f"restamp cannot watch {resource}" for resource in self._cluster.unwatchable()]
        has_leader, leader_version = self._election.has_leader, self._election.leader_version
        off = await preflight.switched_off(self._client, self._settings)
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


def watcher_settings(settings: Settings) -> WatcherSettings:
    settle = parse_duration(settings.settle)
    return WatcherSettings(settle, settings.rate, settings.hold, features.HOLD_RULES)
