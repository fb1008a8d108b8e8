# After a rollout for the second password, `kubectl rollout undo` brought the first back.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: pinned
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
    name: pinned
    uid: a2f94625-d9da-4ccc-89b3-03bd7b23c2f4
    resourceVersion: '234'
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      kubernetes.io/metadata.name: pinned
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
    namespace: pinned
    uid: a50c864f-f9f8-47ad-8108-b791e33ae8d1
    resourceVersion: '525'
    creationTimestamp: '2026-12-31T07:41:18Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:43Z'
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
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-780d825e43865b0809dd
    namespace: pinned
    uid: e8264eae-0622-4660-9d85-7b8805a8c556
    resourceVersion: '528'
    creationTimestamp: '2026-12-31T07:41:45Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:45Z'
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
    password: c2Vjb25k
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-e6fe2892ebf695f87476
    namespace: pinned
    uid: ae70c49b-f5bc-4fd5-a9c5-93106fbbb571
    resourceVersion: '317'
    creationTimestamp: '2026-12-31T07:41:30Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:30Z'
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
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: pinned
    uid: 5a4b9e24-6722-429f-bd07-c106339f1982
    resourceVersion: '775'
    generation: 4
    creationTimestamp: '2026-12-31T07:41:30Z'
    annotations:
      deployment.kubernetes.io/revision: '3'
      kubernetes.io/change-cause: 'restamp: rolled back'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0057e00662459b5515ea","password"]},"rollout":{"number":1,"time":1798702905,"cause":"Secret/db","superseded":true},"pinned":"undo","listed":"a3a061a7"}'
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
          restamp.dev/config-hash: 4c4f09e34a78c6bb6806
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-e6fe2892ebf695f87476"}'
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
    observedGeneration: 4
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:34Z'
      lastTransitionTime: '2026-12-31T07:41:34Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:54Z'
      lastTransitionTime: '2026-12-31T07:41:30Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-f848b89df" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-65fbd99d68
    namespace: pinned
    uid: 991e9c4b-b295-4695-98dc-651649464d2c
    resourceVersion: '771'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:45Z'
    labels:
      app: web
      pod-template-hash: 65fbd99d68
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0057e00662459b5515ea","password"]},"rollout":{"number":1,"time":1798702905,"cause":"Secret/db"},"listed":"c569f953"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 5a4b9e24-6722-429f-bd07-c106339f1982
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 65fbd99d68
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 65fbd99d68
        annotations:
          restamp.dev/config-hash: 02daf04a773a89f3ab54
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-780d825e43865b0809dd"}'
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
    name: web-f848b89df
    namespace: pinned
    uid: 3dbe0200-c500-4aed-96dc-f0a94d88bac7
    resourceVersion: '761'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:30Z'
    labels:
      app: web
      pod-template-hash: f848b89df
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '3'
      deployment.kubernetes.io/revision-history: '1'
      kubernetes.io/change-cause: 'restamp: rolled back'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0057e00662459b5515ea","password"]},"rollout":{"number":1,"time":1798702905,"cause":"Secret/db","superseded":true},"pinned":"undo","listed":"a3a061a7"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 5a4b9e24-6722-429f-bd07-c106339f1982
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: f848b89df
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: f848b89df
        annotations:
          restamp.dev/config-hash: 4c4f09e34a78c6bb6806
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-e6fe2892ebf695f87476"}'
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
    observedGeneration: 3
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-f848b89df-lkxnk
    generateName: web-f848b89df-
    namespace: pinned
    uid: 927c41c5-1090-4413-88ba-834b28d502f7
    resourceVersion: '760'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: web
      pod-template-hash: f848b89df
    annotations:
      restamp.dev/config-hash: 4c4f09e34a78c6bb6806
      restamp.dev/snapshots: '{"Secret/db":"db-restamp-e6fe2892ebf695f87476"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-f848b89df
      uid: 3dbe0200-c500-4aed-96dc-f0a94d88bac7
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
            name: db-restamp-e6fe2892ebf695f87476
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
      lastTransitionTime: '2026-12-31T07:41:54Z'
    startTime: '2026-12-31T07:41:54Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:54Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.c1183184fc677e9a
    namespace: pinned
    uid: 6b4b4f29-331c-4c2b-bcef-a97c0e152df0
    resourceVersion: '700'
    creationTimestamp: '2026-12-31T07:41:52Z'
  involvedObject:
    kind: Deployment
    namespace: pinned
    name: web
    uid: 5a4b9e24-6722-429f-bd07-c106339f1982
    apiVersion: apps/v1
  reason: Pinned
  message: rolled back; it stays on that snapshot until a source or its template changes
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:52Z'
  lastTimestamp: '2026-12-31T07:41:52Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.e64c7e5e1c0b4eb3
    namespace: pinned
    uid: 04a7a276-f71f-4192-a0ce-22d1d418f0f7
    resourceVersion: '531'
    creationTimestamp: '2026-12-31T07:41:45Z'
  involvedObject:
    kind: Deployment
    namespace: pinned
    name: web
    uid: 5a4b9e24-6722-429f-bd07-c106339f1982
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:45Z'
  lastTimestamp: '2026-12-31T07:41:45Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
