"""Alert rules and a Grafana dashboard."""

import json

import yaml

from tools.manifests import NOTE

_BY_DESIGN = (
    "Held|Frozen|MinInterval|OutsideWindow|PausePeriod|CanaryInProgress"
    "|WaitingForStage|WaitingForOrder"
)

# The installation's namespace, which Prometheus adds, and the team's.
_TEAM = "namespace, workload_namespace"

# A certificate is renewed with a third of its life left. Without the lifetime, a week decides.
_LEFT = "restamp_certificate_expiry_timestamp_seconds - time()"
_EXPIRING = f"{_LEFT} < 604800 unless {_LEFT} > restamp_certificate_lifetime_seconds / 4"

# Name, expression, for, severity, what to do. Each installation has a namespace of its own.
ALERTS = [
    (
        "RestampWebhookUnreachable",
        'sum by (namespace) (restamp_stale_workloads{reason="WebhookUnreachable"}) > 0',
        "5m",
        "critical",
        "The API server cannot reach restamp, so config changes do not roll. Run restamp doctor.",
    ),
    (
        "RestampNoLeader",
        # The chart narrows the last term to its own namespace.
        "(max by (namespace) (last_over_time(restamp_leader[1h])) unless on (namespace) "
        "restamp_leader == 1) or absent(restamp_leader)",
        "5m",
        "critical",
        "No restamp replica is leading, so config changes do not roll. Look at its pods.",
    ),
    (
        "RestampReleaseStopped",
        f"sum by ({_TEAM}) (restamp_namespace_stopped_releases) > 0",
        "1m",
        "warning",
        "A config change failed in an early stage, and its other users wait. The source's "
        "ReleaseStopped Event says how to go on.",
    ),
    (
        "RestampStaleTooLong",
        f"max by ({_TEAM}, reason) "
        f'(restamp_namespace_stale_oldest_seconds{{reason!~"{_BY_DESIGN}"}}) > 3600',
        "5m",
        "warning",
        "A workload has not had its current config for an hour. Run restamp status -A.",
    ),
    (
        "RestampHeldTooLong",
        f"max by ({_TEAM}, reason) "
        f'(restamp_namespace_stale_oldest_seconds{{reason=~"{_BY_DESIGN}"}}) > 604800',
        "5m",
        "warning",
        "A workload has been held for a week. Run restamp status -A.",
    ),
    (
        "RestampFlapping",
        f"sum by ({_TEAM}) "
        '(max_over_time(restamp_namespace_stale_workloads{reason="Flapping"}[10m])) > 0',
        "1m",
        "warning",
        "A source keeps changing. The workload's Flapping Event names who writes it.",
    ),
    (
        "RestampCertificateExpiring",
        f"min by (namespace) ({_EXPIRING})",
        "15m",
        "warning",
        "restamp's serving certificate is overdue for renewal. Read its log, or renew yours.",
    ),
    (
        "RestampPodCertificateExpiring",
        f"min by ({_TEAM}) (restamp_pod_certificate_expiry_timestamp_seconds) - time() < 604800",
        "15m",
        "warning",
        "Pods lack the renewal of a certificate that expires within a week. Run restamp status.",
    ),
    (
        "RestampWatchFailing",
        "max by (namespace, resource) (restamp_watch_failing_seconds) > 300",
        "1m",
        "warning",
        "restamp cannot watch a resource. Run restamp doctor.",
    ),
]

_LATENCY = "histogram_quantile({}, sum by (le) (rate(restamp_admission_seconds_bucket[5m])))"
# Every replica of an installation counts the same workloads.
_ONCE_EACH = "sum(max by (namespace) ({}))"
_BY_TEAM = "topk(20, sum by (workload_namespace) ({}) > 0)"
_POD_CERTIFICATES = (
    "min by (workload_namespace) (restamp_pod_certificate_expiry_timestamp_seconds) - time()"
)


def _by_result(counter):
    return {f"sum by (result) (increase({counter}[5m]))": "{{result}}"}


# Title, type, unit, and a legend for each query.
PANELS = [
    ("Managed workloads", "stat", "short", {_ONCE_EACH.format("restamp_managed_workloads"): ""}),
    ("Stale workloads", "stat", "short", {"sum(restamp_stale_workloads)": ""}),
    ("Leaders", "stat", "short", {"sum by (namespace) (restamp_leader)": "{{namespace}}"}),
    (
        "Certificate expires in",
        "stat",
        "s",
        {"min(restamp_certificate_expiry_timestamp_seconds) - time()": ""},
    ),
    *(
        (title, "timeseries", unit, queries)
        for title, unit, queries in [
            (
                "Stale, by reason",
                "short",
                {"sum by (reason) (restamp_stale_workloads) > 0": "{{reason}}"},
            ),
            (
                "Oldest stale",
                "s",
                {"max by (reason) (restamp_stale_oldest_seconds) > 0": "{{reason}}"},
            ),
            (
                "Rollouts in 5 minutes",
                "short",
                {"sum by (kind) (increase(restamp_rollouts_total[5m]))": "{{kind}}"},
            ),
            (
                "Stale, by namespace",
                "short",
                {_BY_TEAM.format("restamp_namespace_stale_workloads"): "{{workload_namespace}}"},
            ),
            (
                "Rollouts in an hour, by namespace",
                "short",
                {
                    _BY_TEAM.format(
                        "increase(restamp_namespace_rollouts_total[1h])"
                    ): "{{workload_namespace}}"
                },
            ),
            ("Touches", "ops", {"sum by (result) (rate(restamp_touches_total[5m]))": "{{result}}"}),
            (
                "Admissions",
                "reqps",
                {"sum by (result) (rate(restamp_admissions_total[5m]))": "{{result}}"},
            ),
            ("Admission time", "s", {_LATENCY.format(0.5): "p50", _LATENCY.format(0.99): "p99"}),
            (
                "API requests",
                "reqps",
                {"sum by (code) (rate(restamp_api_requests_total[5m]))": "{{code}}"},
            ),
            ("Stopped releases", "short", {"sum(restamp_stopped_releases)": "sources"}),
            (
                "Observe mode",
                "short",
                {
                    "sum(restamp_would_roll_workloads)": "changes that nobody has rolled",
                    "sum(increase(restamp_spared_rollouts_total[1h]))": "needless rollouts an hour",
                },
            ),
            ("Queue", "short", {_ONCE_EACH.format("restamp_queue_depth"): "workloads"}),
            (
                "Watches that fail",
                "s",
                {"max by (resource) (restamp_watch_failing_seconds) > 0": "{{resource}}"},
            ),
            (
                "Pods' old certificates expire in",
                "s",
                {_POD_CERTIFICATES: "{{workload_namespace}}"},
            ),
            (
                "Templates not ready",
                "short",
                {_ONCE_EACH.format("restamp_templates_not_ready"): "ConfigTemplates"},
            ),
            ("Evictions in 5 minutes", "short", _by_result("restamp_evictions_total")),
            ("Volume refreshes in 5 minutes", "short", _by_result("restamp_nudges_total")),
            (
                "Notifications in 5 minutes",
                "short",
                _by_result("restamp_notifications_total")
                | {"sum(increase(restamp_events_dropped_total[5m]))": "dropped Events"},
            ),
        ]
    ),
]


def _groups():
    rules = [
        {
            "alert": name,
            "expr": expression,
            "for": lasting,
            "labels": {"severity": severity},
            "annotations": {"summary": summary, "runbook_url": f"docs/on-call.md#{name.lower()}"},
        }
        for name, expression, lasting, severity, summary in ALERTS
    ]
    return {"groups": [{"name": "restamp", "rules": rules}]}


def alerts():
    return NOTE + yaml.safe_dump(_groups(), sort_keys=False, width=200)


def dashboard():
    source, panels, x, y = {"type": "prometheus", "uid": "${source}"}, [], 0, 0
    for number, (title, kind, unit, queries) in enumerate(PANELS, 1):
        width, height = (6, 4) if kind == "stat" else (12, 8)
        targets = [
            {
                "refId": chr(ord("A") + i),
                "expr": query,
                "legendFormat": legend,
                "datasource": source,
            }
            for i, (query, legend) in enumerate(queries.items())
        ]
        panels.append(
            {
                "id": number,
                "title": title,
                "type": kind,
                "datasource": source,
                "gridPos": {"x": x, "y": y, "w": width, "h": height},
                "fieldConfig": {
                    "defaults": {"unit": unit, "color": {"mode": "palette-classic"}},
                    "overrides": [],
                },
                "targets": targets,
            }
        )
        x, y = (0, y + height) if x + width == 24 else (x + width, y)
    board = {
        "uid": "restamp",
        "title": "restamp",
        "schemaVersion": 39,
        "time": {"from": "now-6h", "to": "now"},
        "templating": {"list": [{"name": "source", "type": "datasource", "query": "prometheus"}]},
        "panels": panels,
    }
    return json.dumps(board, indent=1) + "\n"
