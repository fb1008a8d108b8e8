# Made by `make generate`. Edit the chart or the code, not this file.
groups:
- name: restamp
  rules:
  - alert: RestampWebhookUnreachable
    expr: sum by (namespace) (restamp_stale_workloads{reason="WebhookUnreachable"}) > 0
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: The API server cannot reach restamp, so config changes do not roll. Run restamp doctor.
      runbook_url: docs/on-call.md#restampwebhookunreachable
  - alert: RestampNoLeader
    expr: (max by (namespace) (last_over_time(restamp_leader[1h])) unless on (namespace) restamp_leader == 1) or absent(restamp_leader)
    for: 5m
    labels:
      severity: critical
    annotations:
      summary: No restamp replica is leading, so config changes do not roll. Look at its pods.
      runbook_url: docs/on-call.md#restampnoleader
  - alert: RestampReleaseStopped
    expr: sum by (namespace, workload_namespace) (restamp_namespace_stopped_releases) > 0
    for: 1m
    labels:
      severity: warning
    annotations:
      summary: A config change failed in an early stage, and its other users wait. The source's ReleaseStopped Event says how to go on.
      runbook_url: docs/on-call.md#restampreleasestopped
  - alert: RestampStaleTooLong
    expr: max by (namespace, workload_namespace, reason) (restamp_namespace_stale_oldest_seconds{reason!~"Held|Frozen|MinInterval|OutsideWindow|PausePeriod|CanaryInProgress|WaitingForStage|WaitingForOrder"})
      > 3600
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: A workload has not had its current config for an hour. Run restamp status -A.
      runbook_url: docs/on-call.md#restampstaletoolong
  - alert: RestampHeldTooLong
    expr: max by (namespace, workload_namespace, reason) (restamp_namespace_stale_oldest_seconds{reason=~"Held|Frozen|MinInterval|OutsideWindow|PausePeriod|CanaryInProgress|WaitingForStage|WaitingForOrder"})
      > 604800
    for: 5m
    labels:
      severity: warning
    annotations:
      summary: A workload has been held for a week. Run restamp status -A.
      runbook_url: docs/on-call.md#restampheldtoolong
  - alert: RestampFlapping
    expr: sum by (namespace, workload_namespace) (max_over_time(restamp_namespace_stale_workloads{reason="Flapping"}[10m])) > 0
    for: 1m
    labels:
      severity: warning
    annotations:
      summary: A source keeps changing. The workload's Flapping Event names who writes it.
      runbook_url: docs/on-call.md#restampflapping
  - alert: RestampCertificateExpiring
    expr: min by (namespace) (restamp_certificate_expiry_timestamp_seconds - time() < 604800 unless restamp_certificate_expiry_timestamp_seconds - time() > restamp_certificate_lifetime_seconds / 4)
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: restamp's serving certificate is overdue for renewal. Read its log, or renew yours.
      runbook_url: docs/on-call.md#restampcertificateexpiring
  - alert: RestampPodCertificateExpiring
    expr: min by (namespace, workload_namespace) (restamp_pod_certificate_expiry_timestamp_seconds) - time() < 604800
    for: 15m
    labels:
      severity: warning
    annotations:
      summary: Pods lack the renewal of a certificate that expires within a week. Run restamp status.
      runbook_url: docs/on-call.md#restamppodcertificateexpiring
  - alert: RestampWatchFailing
    expr: max by (namespace, resource) (restamp_watch_failing_seconds) > 300
    for: 1m
    labels:
      severity: warning
    annotations:
      summary: restamp cannot watch a resource. Run restamp doctor.
      runbook_url: docs/on-call.md#restampwatchfailing
