# The password has changed, and the Deployment has a hold.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.2'
commit: 79b371c
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
- --evict-pods
- --enable-csi-integration
time: '2026-12-31T07:42:11Z'
namespace: held
statuses:
  web: held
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
    name: held
    uid: c26f55ad-222a-41b6-81a9-4c078d6b891f
    resourceVersion: '229'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: held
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
    namespace: held
    uid: b17d7367-a6b2-425c-9c45-d27e1822dad8
    resourceVersion: '698'
    creationTimestamp: '2026-12-31T07:41:14Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:35Z'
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
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: held
    uid: e1aa0a13-4989-48de-9cdf-e9d7b7b75809
    resourceVersion: '759'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:22Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/hold: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d88a827f837833fff311","password"]}}'
      state.restamp.dev/notes: '{"namespace":"held","key":"6feab885","stamp":"97e61172074ee7afb1ad","sources":{"Secret/db":{"digest":["d88a827f837833fff311","password"],"changed":{"password":1798702895.0}}}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
        annotations:
          restamp.dev/config-hash: 97e61172074ee7afb1ad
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
        securityContext: {}
        schedulerName: default-scheduler
    strategy:
      type: RollingUpdate
      rollingUpdate:
        maxUnavailable: 25%
        maxSurge: 25%
    revisionHistoryLimit: 10
    progressDeadlineSeconds: 600
  status:
    observedGeneration: 2
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:23Z'
      lastTransitionTime: '2026-12-31T07:41:23Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:23Z'
      lastTransitionTime: '2026-12-31T07:41:22Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-6645b8b48c" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-6645b8b48c
    namespace: held
    uid: 117cb5cc-3a30-4e7e-99b9-84b86c55e47e
    resourceVersion: '758'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:22Z'
    labels:
      app: web
      pod-template-hash: 6645b8b48c
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/hold: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d88a827f837833fff311","password"]}}'
      state.restamp.dev/notes: '{"namespace":"held","key":"6feab885","stamp":"97e61172074ee7afb1ad","sources":{"Secret/db":{"digest":["d88a827f837833fff311","password"],"changed":{"password":1798702895.0}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: e1aa0a13-4989-48de-9cdf-e9d7b7b75809
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 6645b8b48c
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 6645b8b48c
        annotations:
          restamp.dev/config-hash: 97e61172074ee7afb1ad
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
        securityContext: {}
        schedulerName: default-scheduler
  status:
    replicas: 1
    fullyLabeledReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    observedGeneration: 1
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-6645b8b48c-l6xkp
    generateName: web-6645b8b48c-
    namespace: held
    uid: a1fa1c38-4a0b-42b0-b82e-51a61cee605c
    resourceVersion: '416'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:22Z'
    labels:
      app: web
      pod-template-hash: 6645b8b48c
    annotations:
      restamp.dev/config-hash: 97e61172074ee7afb1ad
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-6645b8b48c
      uid: 117cb5cc-3a30-4e7e-99b9-84b86c55e47e
      controller: true
      blockOwnerDeletion: true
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
      lastTransitionTime: '2026-12-31T07:41:23Z'
    startTime: '2026-12-31T07:41:23Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:23Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.db1e6c63de413b49
    namespace: held
    uid: 84c5871b-0982-42a0-b3f3-aaccd964f9bb
    resourceVersion: '756'
    creationTimestamp: '2026-12-31T07:41:37Z'
  involvedObject:
    kind: Deployment
    namespace: held
    name: web
    uid: e1aa0a13-4989-48de-9cdf-e9d7b7b75809
    apiVersion: apps/v1
  reason: Held
  message: Secret/db changed; held by restamp.dev/hold
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:37Z'
  lastTimestamp: '2026-12-31T07:41:37Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
