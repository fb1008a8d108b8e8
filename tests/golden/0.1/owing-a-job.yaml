# The CronJob has its new stamp, but a quota refused the Job of `run-on-change`.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:18Z'
namespace: owing-a-job
statuses:
  report: current
objects:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: restamp-system
    uid: 35015272-1a43-4616-83dc-73c6534ea631
    resourceVersion: '199'
    creationTimestamp: '2026-12-31T07:41:08Z'
    labels:
      kubernetes.io/metadata.name: restamp-system
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Secret
  metadata:
    name: restamp-key
    namespace: restamp-system
    uid: e3900cb6-be08-43f6-a9b2-1143a93ddbfe
    resourceVersion: '200'
    creationTimestamp: '2026-12-31T07:41:08Z'
  data:
    key: b25seS1mb3ItdGVzdHMtb2YtZ29sZGVuLWZpbGVzLTA=
  type: Opaque
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: restamp
    namespace: restamp-system
    uid: d54ad020-f522-4ae6-9446-5a9545be6b85
    resourceVersion: '929'
    creationTimestamp: '2026-12-31T07:41:10Z'
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 15
    acquireTime: '2026-12-31T07:41:10.698087Z'
    renewTime: '2026-12-31T07:42:15.308248Z'
    leaseTransitions: 0
- apiVersion: v1
  kind: Namespace
  metadata:
    name: owing-a-job
    uid: 2b6fe4f2-956f-428e-a336-544bea1f8c0a
    resourceVersion: '258'
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      kubernetes.io/metadata.name: owing-a-job
      restamp.dev/enabled: 'true'
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Secret
  metadata:
    name: db
    namespace: owing-a-job
    uid: b930dfc9-1b0e-4f80-9713-04d579641edc
    resourceVersion: '477'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:36Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:host: {}
          f:password: {}
        f:metadata:
          f:annotations: {}
          f:labels: {}
  data:
    host: ZGIuZXhhbXBsZQ==
    password: c2Vjb25k
  type: Opaque
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    name: report
    namespace: owing-a-job
    uid: 8ad51533-fd03-4133-a964-091d3c930fa4
    resourceVersion: '501'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:30Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/run-on-change: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["7f21049dcd61ed7a9c1f","password"]},"rollout":{"number":1,"time":1798702898,"cause":"Secret/db"},"run":"63ba374392419be48330"}'
  spec:
    schedule: 0 0 29 2 *
    concurrencyPolicy: Allow
    suspend: false
    jobTemplate:
      metadata: {}
      spec:
        template:
          metadata:
            labels:
              app: report
            annotations:
              restamp.dev/config-hash: 63ba374392419be48330
          spec:
            containers:
            - name: app
              image: app:1
              env:
              - name: DB_PASSWORD
                valueFrom:
                  secretKeyRef:
                    name: db
                    key: password
              resources: {}
              terminationMessagePath: /dev/termination-log
              terminationMessagePolicy: File
              imagePullPolicy: IfNotPresent
            restartPolicy: Never
            terminationGracePeriodSeconds: 30
            dnsPolicy: ClusterFirst
            securityContext: {}
            schedulerName: default-scheduler
    successfulJobsHistoryLimit: 3
    failedJobsHistoryLimit: 1
  status: {}
- apiVersion: v1
  kind: Event
  metadata:
    name: report.895db9bb61a969c3
    namespace: owing-a-job
    uid: d95b96dd-4f6a-4595-aed8-12de7ba0e45c
    resourceVersion: '511'
    creationTimestamp: '2026-12-31T07:41:38Z'
  involvedObject:
    kind: CronJob
    namespace: owing-a-job
    name: report
    uid: 8ad51533-fd03-4133-a964-091d3c930fa4
    apiVersion: batch/v1
  reason: JobNotStarted
  message: 'cannot start its Job: jobs.batch "report-63ba374392" is forbidden: exceeded quota: no-jobs, requested: count/jobs.batch=1, used: count/jobs.batch=0, limited: count/jobs.batch=0'
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:38Z'
  lastTimestamp: '2026-12-31T07:41:38Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: report.fffd85c3a7ad1c1f
    namespace: owing-a-job
    uid: 076d9b05-be48-47b8-a74b-77ef806651de
    resourceVersion: '505'
    creationTimestamp: '2026-12-31T07:41:38Z'
  involvedObject:
    kind: CronJob
    namespace: owing-a-job
    name: report
    uid: 8ad51533-fd03-4133-a964-091d3c930fa4
    apiVersion: batch/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:38Z'
  lastTimestamp: '2026-12-31T07:41:38Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
