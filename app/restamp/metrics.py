"""Every Prometheus metric. No label names an object, except for a capped number of namespaces."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

disable_created_metrics()  # type: ignore[no-untyped-call]

# Not `namespace`, which Prometheus sets to the namespace of the pod that it scrapes.
_NAMESPACE = "workload_namespace"
# No namespace can have this name.
OTHER_NAMESPACES = "_other"
MOST_NAMESPACES = 500


class SparseGauge(Collector):
    """A gauge that has a series only for the labels that `read` returns at scrape time."""

    def __init__(
        self, name: str, meaning: str, labels: Sequence[str], registry: CollectorRegistry
    ) -> None:
        self._family = partial(GaugeMetricFamily, f"restamp_{name}", meaning, labels=labels)
        self._labelnames = labels
        self.read: Callable[[], Mapping[tuple[str, ...], float]] = dict
        registry.register(self)

    def describe(self) -> list[GaugeMetricFamily]:
        return [self._family()]

    def collect(self) -> list[GaugeMetricFamily]:
        family = self._family()
        for labels, value in self.read().items():
            family.add_metric(labels, value)
        return [family]


class Metrics:
    def __init__(self, registry: CollectorRegistry) -> None:
        self.registry = registry
        counter = partial(Counter, namespace="restamp", registry=registry)
        gauge = partial(Gauge, namespace="restamp", registry=registry)

        def by_result(name: str, what: str, *results: str) -> Counter:
            made = counter(name, f"{what}, by result ({', '.join(results)}).", ["result"])
            for result in results:  # `increase` misses the first step of a new series
                made.labels(result)
            return made

        self.admissions = counter(
            "admissions_total",
            "Admissions, by kind of write and result (ok, explained, read_failed, untrusted, "
            "error).",
            ["write", "result"],
        )
        self.admission_seconds = Histogram(
            "restamp_admission_seconds",
            "Time to answer an admission request.",
            buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5),
            registry=registry,
        )
        self.touches = counter(
            "touches_total",
            "Touches, by type (roll, record, rollback, confirm) and result (ok, "
            "needless, unanswered, failed, skipped).",
            ["type", "result"],
        )
        self.volume_refreshes = by_result(
            "nudges_total", "Patches of pods for sync-files", "ok", "failed"
        )
        self.rollouts = counter("rollouts_total", "Config rollouts seen by the leader.", ["kind"])
        self.evictions = by_result("evictions_total", "Evictions of old pods", "ok", "refused")
        self.workloads = gauge("managed_workloads", "Workloads that restamp manages.")
        self.stale = gauge(
            "stale_workloads",
            "Workloads that are not on their current config, by reason. Observed ones are left "
            "out. Zero on a follower.",
            ["reason"],
        )
        self.stale_oldest = gauge(
            "stale_oldest_seconds", "How long the oldest of those has been stale.", ["reason"]
        )
        self.stopped_rollouts = gauge(
            "stopped_releases",
            "Sources whose staged rollout has stopped at a failure. Zero on a follower.",
        )
        self.namespace_rollouts = counter(
            "namespace_rollouts_total", "Config rollouts, by their namespace.", [_NAMESPACE]
        )
        self.namespace_stale = SparseGauge(
            "namespace_stale_workloads",
            "Stale workloads, by their namespace. There is no series for none.",
            [_NAMESPACE, "reason"],
            registry,
        )
        self.namespace_stale_oldest = SparseGauge(
            "namespace_stale_oldest_seconds",
            "How long the oldest of those has been stale.",
            [_NAMESPACE, "reason"],
            registry,
        )
        self.namespace_stopped_rollouts = SparseGauge(
            "namespace_stopped_releases",
            "Stopped staged rollouts, by the source's namespace. There is no series for none.",
            [_NAMESPACE],
            registry,
        )
        self.pod_certificate_expiry = SparseGauge(
            "pod_certificate_expiry_timestamp_seconds",
            "The earliest expiry of a tls.crt that a workload's pods have while the Secret has a "
            "later one, by namespace. There is no series for none.",
            [_NAMESPACE],
            registry,
        )
        self._labelled: set[str] = set()
        self.observed = gauge("observed_workloads", "Managed workloads that are in observe mode.")
        self.would_roll = gauge(
            "would_roll_workloads",
            "Observed workloads with a change that nobody has delivered. Zero on a follower.",
        )
        self.would_roll_oldest = gauge(
            "would_roll_oldest_seconds", "How long the oldest of those has had one."
        )
        self.spared = counter(
            "spared_rollouts_total",
            "Rollouts of observed workloads by Reloader or Wave that restamp would have spared.",
        )
        self.templates_not_ready = gauge(
            "templates_not_ready", "ConfigTemplates that cannot be rendered."
        )
        self.queue_depth = gauge("queue_depth", "Workloads waiting to be looked at.")
        self.leader = gauge("leader", "1 on the replica that holds the Lease.")
        self.api_requests = counter(
            "api_requests_total",
            "Requests to the API server, by method and status code (0: no reply).",
            ["method", "code"],
        )
        self.watch_failing = gauge(
            "watch_failing_seconds",
            "How long a resource has not been watchable, for instance for lack of permission.",
            ["resource"],
        )
        self.events_dropped = counter("events_dropped_total", "Events that could not be written.")
        self.notifications = by_result(
            "notifications_total",
            "Notifications, which are unrouted if restamp.dev/notify names no URL",
            "sent",
            "failed",
            "dropped",
            "unrouted",
        )
        self.certificate_expiry = gauge(
            "certificate_expiry_timestamp_seconds", "When the serving certificate expires."
        )
        self.certificate_lifetime = gauge(
            "certificate_lifetime_seconds", "How long the serving certificate is valid in all."
        )

    def label_for(self, namespace: str) -> str:
        """Returns a namespace's label value: its name, or `_other` once the cap is reached."""
        if len(self._labelled) < MOST_NAMESPACES:
            self._labelled.add(namespace)
        return namespace if namespace in self._labelled else OTHER_NAMESPACES

    def track(self, namespace: str, is_covered: bool) -> None:
        """Starts a covered namespace's rollout counter at zero, and drops any other's."""
        if is_covered:
            # `increase` misses the first step of a counter that was not seen at zero.
            self.namespace_rollouts.labels(self.label_for(namespace))
        elif namespace in self._labelled:
            self._labelled.remove(namespace)
            self.namespace_rollouts.remove(namespace)
