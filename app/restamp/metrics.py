"""Every Prometheus metric. No label holds an object's name, so their number stays fixed."""

from prometheus_client import Counter, Gauge, Histogram, disable_created_metrics

disable_created_metrics()  # type: ignore[no-untyped-call]

ADMISSIONS = Counter(
    "restamp_admissions_total",
    "Admissions, by kind of write and result (ok, explained, read_failed, untrusted, error).",
    ["write", "result"],
)
ADMISSION_SECONDS = Histogram(
    "restamp_admission_seconds",
    "Time to answer an admission request.",
    buckets=(0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1, 2.5),
)
TOUCHES = Counter(
    "restamp_touches_total",
    "Touches, by type (roll, record, rollback) and result (ok, needless, unanswered, failed, "
    "skipped).",
    ["type", "result"],
)
ROLLOUTS = Counter("restamp_rollouts_total", "Config rollouts seen by the leader.", ["kind"])
WORKLOADS = Gauge("restamp_managed_workloads", "Workloads that restamp manages.")
STALE = Gauge(
    "restamp_stale_workloads",
    "Workloads that are not on their current config, by reason. Zero on a follower.",
    ["reason"],
)
STALE_OLDEST = Gauge(
    "restamp_stale_oldest_seconds", "How long the oldest of those has been stale.", ["reason"]
)
TEMPLATES_NOT_READY = Gauge(
    "restamp_templates_not_ready", "ConfigTemplates that cannot be rendered."
)
QUEUE_DEPTH = Gauge("restamp_queue_depth", "Workloads waiting to be looked at.")
LEADER = Gauge("restamp_leader", "1 on the replica that holds the Lease.")
API_REQUESTS = Counter(
    "restamp_api_requests_total",
    "Requests to the API server, by method and status code (0: no reply).",
    ["method", "code"],
)
WATCH_FAILING = Gauge(
    "restamp_watch_failing_seconds",
    "How long a resource has not been watchable, for instance for lack of permission.",
    ["resource"],
)
EVENTS_DROPPED = Counter("restamp_events_dropped_total", "Events that could not be written.")
NOTIFICATIONS = Counter(
    "restamp_notifications_total", "Notifications, by result (sent, failed, dropped).", ["result"]
)
CERTIFICATE_EXPIRY = Gauge(
    "restamp_certificate_expiry_timestamp_seconds", "When the serving certificate expires."
)
