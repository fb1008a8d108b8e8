# An operator's two pods ask for eviction, and have a record each.
#
# `broker-0` is from before the password changed. A hold on the namespace keeps it.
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
namespace: operators-pods
statuses: {}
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
    name: operators-pods
    uid: c58d56db-f065-4108-a4a9-bf2eed67a839
    resourceVersion: '302'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: operators-pods
      restamp.dev/enabled: 'true'
    annotations:
      restamp.dev/hold: 'true'
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Secret
  metadata:
    name: db
    namespace: operators-pods
    uid: 341b7915-4590-4ef6-bc1a-c7bd35b8fdef
    resourceVersion: '752'
    creationTimestamp: '2026-12-31T07:41:15Z'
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
- apiVersion: example.com/v1
  kind: Gadget
  metadata:
    creationTimestamp: '2026-12-31T07:41:23Z'
    generation: 1
    name: broker
    namespace: operators-pods
    resourceVersion: '408'
    uid: 48ccf27d-5bba-434e-953f-b9b690049478
- apiVersion: v1
  kind: Pod
  metadata:
    name: broker-0
    namespace: operators-pods
    uid: 6b84eff6-5e62-4759-8f0d-0a31d42004e5
    resourceVersion: '455'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:23Z'
    labels:
      restamp.dev/strategy: evict
    annotations:
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["78676ac4943ccc218091","password"]}}'
    ownerReferences:
    - apiVersion: example.com/v1
      kind: Gadget
      name: broker
      uid: 48ccf27d-5bba-434e-953f-b9b690049478
      controller: true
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
    restartPolicy: Always
    terminationGracePeriodSeconds: 30
    dnsPolicy: ClusterFirst
    serviceAccountName: default
    serviceAccount: default
    nodeName: node-1
    securityContext: {}
    schedulerName: default-scheduler
    tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    priority: 0
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T07:41:25Z'
    startTime: '2026-12-31T07:41:25Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:25Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: broker-1
    namespace: operators-pods
    uid: 94646dcb-0176-4862-81bf-250a7f52ca64
    resourceVersion: '985'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:44Z'
    labels:
      restamp.dev/strategy: evict
    annotations:
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["ea0deddca6ca5a81f119","password"]}}'
    ownerReferences:
    - apiVersion: example.com/v1
      kind: Gadget
      name: broker
      uid: 48ccf27d-5bba-434e-953f-b9b690049478
      controller: true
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
    restartPolicy: Always
    terminationGracePeriodSeconds: 30
    dnsPolicy: ClusterFirst
    serviceAccountName: default
    serviceAccount: default
    nodeName: node-1
    securityContext: {}
    schedulerName: default-scheduler
    tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
      tolerationSeconds: 300
    priority: 0
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T07:41:45Z'
    startTime: '2026-12-31T07:41:45Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:45Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: broker.9f8bdc65c39b657c
    namespace: operators-pods
    uid: 99a553a7-d197-4307-8e83-d266bfa12614
    resourceVersion: '808'
    creationTimestamp: '2026-12-31T07:41:39Z'
  involvedObject:
    kind: Gadget
    namespace: operators-pods
    name: broker
    uid: 48ccf27d-5bba-434e-953f-b9b690049478
    apiVersion: example.com/v1
  reason: Held
  message: Secret/db changed; held by restamp.dev/hold
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:39Z'
  lastTimestamp: '2026-12-31T07:41:39Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
