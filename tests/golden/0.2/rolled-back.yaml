# A rollout passed its deadline, and restamp went back to the first password.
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
namespace: rolled-back
statuses:
  web: pinned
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
    name: rolled-back
    uid: d2f9e169-4ee2-4845-ae54-39d96c92f5e3
    resourceVersion: '257'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: rolled-back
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
    namespace: rolled-back
    uid: f1ba422d-4ef6-4667-89e7-042b31b03e7c
    resourceVersion: '827'
    creationTimestamp: '2026-12-31T07:41:16Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:39Z'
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
    password: bmV2ZXItcmVhZHk=
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-27fbb7855266c74f9196
    namespace: rolled-back
    uid: 9c2d9995-bc0b-4ecc-94b1-4d05afaecba2
    resourceVersion: '510'
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:26Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:host: {}
          f:password: {}
        f:immutable: {}
        f:metadata:
          f:annotations:
            .: {}
            f:restamp.dev/copy-of: {}
          f:labels:
            .: {}
            f:restamp.dev/copy: {}
        f:type: {}
  immutable: true
  data:
    host: ZGIuZXhhbXBsZQ==
    password: Zmlyc3Q=
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-34d3c8033c7bcf97a1dd
    namespace: rolled-back
    uid: ff071e9d-f778-4784-a556-348817575c65
    resourceVersion: '892'
    creationTimestamp: '2026-12-31T07:41:41Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:41Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:host: {}
          f:password: {}
        f:immutable: {}
        f:metadata:
          f:annotations:
            .: {}
            f:restamp.dev/copy-of: {}
          f:labels:
            .: {}
            f:restamp.dev/copy: {}
        f:type: {}
  immutable: true
  data:
    host: ZGIuZXhhbXBsZQ==
    password: bmV2ZXItcmVhZHk=
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: rolled-back
    uid: 29b51137-1877-4c8a-af64-b8a976c94244
    resourceVersion: '1347'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:26Z'
    annotations:
      deployment.kubernetes.io/revision: '3'
      kubernetes.io/change-cause: 'restamp: rolled back after a failure'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d8297f8152a175c50de9","password"]},"rollout":{"number":1,"time":1798702901,"cause":"Secret/db","superseded":true},"pinned":"failure","listed":"b7b95bd9","rejected":["a9c259109118fb50f4d8"]}'
      state.restamp.dev/notes: '{"namespace":"rolled-back","key":"6feab885","stamp":"e9ae7210c6d93a2532ce","sources":{"Secret/db":{"digest":["d8297f8152a175c50de9","password"],"seen":1798702901.621,"changed":{"password":1798702899.0}}},"pin_is_whole":true,"trial":{"began":1798702901.621,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702901,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}},"rolled_back":1798702922}'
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
          restamp.dev/config-hash: e9ae7210c6d93a2532ce
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-27fbb7855266c74f9196"}'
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
    progressDeadlineSeconds: 20
  status:
    observedGeneration: 3
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:31Z'
      lastTransitionTime: '2026-12-31T07:41:31Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:42:02Z'
      lastTransitionTime: '2026-12-31T07:42:02Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-78c9f4fd8f" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-5f57b8df6b
    namespace: rolled-back
    uid: 9831de2b-ba72-45cf-81aa-8e5dc5b4fd8e
    resourceVersion: '1345'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:41Z'
    labels:
      app: web
      pod-template-hash: 5f57b8df6b
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d8297f8152a175c50de9","password"]},"rollout":{"number":1,"time":1798702901,"cause":"Secret/db"},"fallback":"e9ae7210c6d93a2532ce","listed":"01a1079e"}'
      state.restamp.dev/notes: '{"namespace":"rolled-back","key":"6feab885","stamp":"a9e65823d0b585a9babf","sources":{"Secret/db":{"digest":["d8297f8152a175c50de9","password"],"seen":1798702901.621,"stamped":"827","changed":{"password":1798702899.0}}},"from_stable":true,"trial":{"began":1798702901.621,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702901,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 29b51137-1877-4c8a-af64-b8a976c94244
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 5f57b8df6b
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 5f57b8df6b
        annotations:
          restamp.dev/config-hash: a9e65823d0b585a9babf
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-34d3c8033c7bcf97a1dd"}'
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
    replicas: 0
    observedGeneration: 2
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-78c9f4fd8f
    namespace: rolled-back
    uid: e2f5aced-3f0b-4d26-b58b-4e9099cff476
    resourceVersion: '1337'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      app: web
      pod-template-hash: 78c9f4fd8f
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '3'
      deployment.kubernetes.io/revision-history: '1'
      kubernetes.io/change-cause: 'restamp: rolled back after a failure'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d8297f8152a175c50de9","password"]},"rollout":{"number":1,"time":1798702901,"cause":"Secret/db","superseded":true},"pinned":"failure","listed":"b7b95bd9","rejected":["a9c259109118fb50f4d8"]}'
      state.restamp.dev/notes: '{"namespace":"rolled-back","key":"6feab885","stamp":"e9ae7210c6d93a2532ce","sources":{"Secret/db":{"digest":["d8297f8152a175c50de9","password"],"seen":1798702901.621,"changed":{"password":1798702899.0}}},"pin_is_whole":true,"trial":{"began":1798702901.621,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702901,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}},"rolled_back":1798702922}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 29b51137-1877-4c8a-af64-b8a976c94244
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 78c9f4fd8f
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 78c9f4fd8f
        annotations:
          restamp.dev/config-hash: e9ae7210c6d93a2532ce
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-27fbb7855266c74f9196"}'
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
    name: web-78c9f4fd8f-qjwcx
    generateName: web-78c9f4fd8f-
    namespace: rolled-back
    uid: 8f3cc7e2-d69c-40fd-a657-9b276c4f694c
    resourceVersion: '595'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      app: web
      pod-template-hash: 78c9f4fd8f
    annotations:
      restamp.dev/config-hash: e9ae7210c6d93a2532ce
      restamp.dev/snapshots: '{"Secret/db":"db-restamp-27fbb7855266c74f9196"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-78c9f4fd8f
      uid: e2f5aced-3f0b-4d26-b58b-4e9099cff476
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
            name: db-restamp-27fbb7855266c74f9196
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
      lastTransitionTime: '2026-12-31T07:41:31Z'
    startTime: '2026-12-31T07:41:31Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:31Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.5f34ee297ad762a1
    namespace: rolled-back
    uid: 6ead8d48-5b8e-4c98-9957-4befec278a3e
    resourceVersion: '1338'
    creationTimestamp: '2026-12-31T07:42:02Z'
  involvedObject:
    kind: Deployment
    namespace: rolled-back
    name: web
    uid: 29b51137-1877-4c8a-af64-b8a976c94244
    apiVersion: apps/v1
  reason: Pinned
  message: the rollout for Secret/db failed and was rolled back; it stays on that snapshot until a source or its template changes
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:02Z'
  lastTimestamp: '2026-12-31T07:42:02Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.dfeeda8703b9eee0
    namespace: rolled-back
    uid: 6b4d50a2-f735-4e6e-a22b-f1e7cc1632ac
    resourceVersion: '900'
    creationTimestamp: '2026-12-31T07:41:41Z'
  involvedObject:
    kind: Deployment
    namespace: rolled-back
    name: web
    uid: 29b51137-1877-4c8a-af64-b8a976c94244
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:41Z'
  lastTimestamp: '2026-12-31T07:41:41Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
