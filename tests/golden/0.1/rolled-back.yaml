# A rollout passed its deadline, and restamp went back to the first password.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: rolled-back
statuses:
  web: pinned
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
    name: rolled-back
    uid: 46bf9edf-94fc-4472-b117-3aa60f6fdd74
    resourceVersion: '240'
    creationTimestamp: '2026-12-31T07:41:12Z'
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
    uid: e62a0839-44f5-464e-96c2-d7a263ce6091
    resourceVersion: '610'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:49Z'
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
    uid: 1ef12270-e5d5-4197-b765-834130ed7331
    resourceVersion: '362'
    creationTimestamp: '2026-12-31T07:41:31Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:31Z'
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
    uid: e7e9a3f2-cfbe-4466-beab-7d1b1db8aac1
    resourceVersion: '634'
    creationTimestamp: '2026-12-31T07:41:51Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:51Z'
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
    uid: 57fe8b42-46e0-41c4-ac79-34f1a3d33f2e
    resourceVersion: '903'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:31Z'
    annotations:
      deployment.kubernetes.io/revision: '3'
      kubernetes.io/change-cause: 'restamp: rolled back after a failure'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d8297f8152a175c50de9","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db","superseded":true},"pinned":"failure","listed":"b7b95bd9","rejected":["a9c259109118fb50f4d8"]}'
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
      lastUpdateTime: '2026-12-31T07:41:36Z'
      lastTransitionTime: '2026-12-31T07:41:36Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:42:12Z'
      lastTransitionTime: '2026-12-31T07:42:12Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-78c9f4fd8f" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-5f57b8df6b
    namespace: rolled-back
    uid: 704b1e6f-c3a0-4c8e-8c69-9a738760a0b3
    resourceVersion: '901'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:51Z'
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
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d8297f8152a175c50de9","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db"},"fallback":"e9ae7210c6d93a2532ce","listed":"01a1079e"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 57fe8b42-46e0-41c4-ac79-34f1a3d33f2e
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
    uid: 19e20b64-697f-4966-abad-62bcfd9e9b57
    resourceVersion: '891'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:31Z'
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
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d8297f8152a175c50de9","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db","superseded":true},"pinned":"failure","listed":"b7b95bd9","rejected":["a9c259109118fb50f4d8"]}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 57fe8b42-46e0-41c4-ac79-34f1a3d33f2e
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
    name: web-78c9f4fd8f-9dcvh
    generateName: web-78c9f4fd8f-
    namespace: rolled-back
    uid: a4a62b76-3d3f-46ea-b4c2-c11bd90b87a6
    resourceVersion: '483'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:31Z'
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
      uid: 19e20b64-697f-4966-abad-62bcfd9e9b57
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
      lastTransitionTime: '2026-12-31T07:41:36Z'
    startTime: '2026-12-31T07:41:36Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:36Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.b03d228fb9ac9816
    namespace: rolled-back
    uid: 9b28d429-b93f-49b4-990e-0613b10ef7d4
    resourceVersion: '893'
    creationTimestamp: '2026-12-31T07:42:12Z'
  involvedObject:
    kind: Deployment
    namespace: rolled-back
    name: web
    uid: 57fe8b42-46e0-41c4-ac79-34f1a3d33f2e
    apiVersion: apps/v1
  reason: Pinned
  message: the rollout for Secret/db failed and was rolled back; it stays on that snapshot until a source or its template changes
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:12Z'
  lastTimestamp: '2026-12-31T07:42:12Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.c4634536df075da1
    namespace: rolled-back
    uid: a531c7df-e5c4-4399-92bb-4c6c40a79e1a
    resourceVersion: '641'
    creationTimestamp: '2026-12-31T07:41:51Z'
  involvedObject:
    kind: Deployment
    namespace: rolled-back
    name: web
    uid: 57fe8b42-46e0-41c4-ac79-34f1a3d33f2e
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:51Z'
  lastTimestamp: '2026-12-31T07:41:51Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
