# After a rollout for the second password, `kubectl rollout undo` brought the first back.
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
namespace: pinned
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
    name: pinned
    uid: 2e2b8c7e-7feb-4294-a215-c7f7398271c4
    resourceVersion: '244'
    creationTimestamp: '2026-12-31T07:41:10Z'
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
    uid: 71c06f7e-7892-4b91-ac84-446a54af5221
    resourceVersion: '755'
    creationTimestamp: '2026-12-31T07:41:14Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:37Z'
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
    uid: 3bfaa3f9-ba73-41b5-aa3d-6a1b878d1d03
    resourceVersion: '816'
    creationTimestamp: '2026-12-31T07:41:39Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:39Z'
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
    uid: f74a82ac-5e3c-4bfb-ae56-fd31ce727039
    resourceVersion: '415'
    creationTimestamp: '2026-12-31T07:41:23Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:23Z'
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
    uid: 2481b05d-699f-4ba5-b0a1-317f8c19cece
    resourceVersion: '1119'
    generation: 4
    creationTimestamp: '2026-12-31T07:41:23Z'
    annotations:
      deployment.kubernetes.io/revision: '3'
      kubernetes.io/change-cause: 'restamp: rolled back'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0057e00662459b5515ea","password"]},"rollout":{"number":1,"time":1798702899,"cause":"Secret/db","superseded":true},"pinned":"undo","listed":"a3a061a7"}'
      state.restamp.dev/notes: '{"namespace":"pinned","key":"6feab885","stamp":"4c4f09e34a78c6bb6806","sources":{"Secret/db":{"digest":["0057e00662459b5515ea","password"],"seen":1798702899.418,"changed":{"password":1798702897.0}}},"pin_is_whole":true,"trial":{"began":1798702899.418,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702899,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
      lastUpdateTime: '2026-12-31T07:41:25Z'
      lastTransitionTime: '2026-12-31T07:41:25Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:52Z'
      lastTransitionTime: '2026-12-31T07:41:23Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-f848b89df" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-65fbd99d68
    namespace: pinned
    uid: 99b10c84-2478-4e73-b502-c2b613c72e51
    resourceVersion: '1118'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:39Z'
    labels:
      app: web
      pod-template-hash: 65fbd99d68
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0057e00662459b5515ea","password"]},"rollout":{"number":1,"time":1798702899,"cause":"Secret/db"},"listed":"c569f953"}'
      state.restamp.dev/notes: '{"namespace":"pinned","key":"6feab885","stamp":"02daf04a773a89f3ab54","sources":{"Secret/db":{"digest":["0057e00662459b5515ea","password"],"seen":1798702899.418,"stamped":"755","changed":{"password":1798702897.0}}},"from_stable":true,"trial":{"began":1798702899.418,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702899,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 2481b05d-699f-4ba5-b0a1-317f8c19cece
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
    uid: 0fae0c88-fd51-4b14-9279-4988e910d60a
    resourceVersion: '1110'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:23Z'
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
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0057e00662459b5515ea","password"]},"rollout":{"number":1,"time":1798702899,"cause":"Secret/db","superseded":true},"pinned":"undo","listed":"a3a061a7"}'
      state.restamp.dev/notes: '{"namespace":"pinned","key":"6feab885","stamp":"4c4f09e34a78c6bb6806","sources":{"Secret/db":{"digest":["0057e00662459b5515ea","password"],"seen":1798702899.418,"changed":{"password":1798702897.0}}},"pin_is_whole":true,"trial":{"began":1798702899.418,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702899,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 2481b05d-699f-4ba5-b0a1-317f8c19cece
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
    name: web-f848b89df-mm5gz
    generateName: web-f848b89df-
    namespace: pinned
    uid: 8225a6ab-a6e4-4e64-91c5-c53dc2085421
    resourceVersion: '1108'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:48Z'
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
      uid: 0fae0c88-fd51-4b14-9279-4988e910d60a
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
      lastTransitionTime: '2026-12-31T07:41:51Z'
    startTime: '2026-12-31T07:41:51Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:51Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.f0694de3dbd5463c
    namespace: pinned
    uid: 078e325b-0879-49c5-8f82-9a93a7eac372
    resourceVersion: '1024'
    creationTimestamp: '2026-12-31T07:41:48Z'
  involvedObject:
    kind: Deployment
    namespace: pinned
    name: web
    uid: 2481b05d-699f-4ba5-b0a1-317f8c19cece
    apiVersion: apps/v1
  reason: Pinned
  message: rolled back; it stays on that snapshot until a source or its template changes
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:48Z'
  lastTimestamp: '2026-12-31T07:41:48Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.f31271aad696d671
    namespace: pinned
    uid: 468d5747-5079-460f-9e23-eae5bf4efe7b
    resourceVersion: '821'
    creationTimestamp: '2026-12-31T07:41:39Z'
  involvedObject:
    kind: Deployment
    namespace: pinned
    name: web
    uid: 2481b05d-699f-4ba5-b0a1-317f8c19cece
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:39Z'
  lastTimestamp: '2026-12-31T07:41:39Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
