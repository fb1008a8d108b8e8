# The CronJob has its new stamp, but a quota refused the Job of `run-on-change`.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.2'
commit: 79b371c
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
- --evict-pods
- --enable-csi-integration
time: '2026-12-31T07:42:12Z'
namespace: owing-a-job
statuses:
  report: stale
objects:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: restamp-system
    uid: 15850aa0-b287-496e-8f1f-65fd99e3d354
    resourceVersion: '199'
    creationTimestamp: '2026-12-31T07:41:07Z'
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
    uid: 2c64a009-1315-464e-ad24-96c4693eee6e
    resourceVersion: '200'
    creationTimestamp: '2026-12-31T07:41:07Z'
  data:
    key: b25seS1mb3ItdGVzdHMtb2YtZ29sZGVuLWZpbGVzLTA=
  type: Opaque
- apiVersion: coordination.k8s.io/v1
  kind: Lease
  metadata:
    name: restamp
    namespace: restamp-system
    uid: a2dfef72-279b-4e33-891b-c75d654ccf56
    resourceVersion: '1378'
    creationTimestamp: '2026-12-31T07:41:09Z'
    annotations:
      restamp.dev/holder-version: 0.2.0 2026-12-31T07:42:08.722930Z
  spec:
    holderIdentity: ''
    leaseDurationSeconds: 15
    acquireTime: '2026-12-31T07:41:09.975781Z'
    renewTime: '2026-12-31T07:42:08.722930Z'
    leaseTransitions: 0
- apiVersion: v1
  kind: Namespace
  metadata:
    name: owing-a-job
    uid: 0de09c3f-1d5d-402f-8a87-f72afd153b32
    resourceVersion: '251'
    creationTimestamp: '2026-12-31T07:41:10Z'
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
    uid: c05a7b67-2157-41e9-bb47-bc5aee575e8e
    resourceVersion: '383'
    creationTimestamp: '2026-12-31T07:41:14Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:21Z'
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
    uid: 005dffd9-626e-4925-9e1f-79573797d347
    resourceVersion: '434'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:21Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/run-on-change: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["7f21049dcd61ed7a9c1f","password"]},"rollout":{"number":1,"time":1798702884,"cause":"Secret/db"},"run":"63ba374392419be48330"}'
      state.restamp.dev/notes: '{"namespace":"owing-a-job","key":"6feab885","stamp":"63ba374392419be48330","sources":{"Secret/db":{"digest":["7f21049dcd61ed7a9c1f","password"],"seen":1798702884.072,"stamped":"383","changed":{"password":1798702881.541}}},"from_stable":true,"trial":{"began":1798702884.072,"rollout":1,"sources":{"Secret/db":""},"was_unfit":true},"cause":{"rollout":1,"time":1798702884,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
    name: report.3f3ab8bca038d580
    namespace: owing-a-job
    uid: a2635c36-f9ec-40ea-b9b2-8837d669fa61
    resourceVersion: '438'
    creationTimestamp: '2026-12-31T07:41:24Z'
  involvedObject:
    kind: CronJob
    namespace: owing-a-job
    name: report
    uid: 005dffd9-626e-4925-9e1f-79573797d347
    apiVersion: batch/v1
  reason: JobNotStarted
  message: 'cannot start its Job, and will try again: jobs.batch "report-63ba374392" is forbidden: exceeded quota: no-jobs, requested: count/jobs.batch=1, used: count/jobs.batch=0, limited: count/jobs.batch=0'
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:24Z'
  lastTimestamp: '2026-12-31T07:41:24Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: report.cb96c53d3650aca7
    namespace: owing-a-job
    uid: b7de1def-6838-4e23-978e-f7cfbb37863a
    resourceVersion: '436'
    creationTimestamp: '2026-12-31T07:41:24Z'
  involvedObject:
    kind: CronJob
    namespace: owing-a-job
    name: report
    uid: 005dffd9-626e-4925-9e1f-79573797d347
    apiVersion: batch/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:24Z'
  lastTimestamp: '2026-12-31T07:41:24Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
