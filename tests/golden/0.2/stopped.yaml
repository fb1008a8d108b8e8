# A change went out in stages. `api` crashed while it baked, so `web` does not get it.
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
namespace: stopped
statuses:
  api: failed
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
    name: stopped
    uid: 9715a827-bb92-43bc-9732-2fe0611f9b38
    resourceVersion: '277'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: stopped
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
    namespace: stopped
    uid: 16a4e9b2-e5c8-459f-9b71-5a74e9fc9647
    resourceVersion: '1079'
    creationTimestamp: '2026-12-31T07:41:17Z'
    annotations:
      restamp.dev/bake: 5m
      restamp.dev/stages: 1, 100%
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:50Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:host: {}
          f:password: {}
        f:metadata:
          f:annotations:
            f:restamp.dev/bake: {}
            f:restamp.dev/stages: {}
          f:labels: {}
  data:
    host: ZGIuZXhhbXBsZQ==
    password: Y3Jhc2hlcw==
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: api
    namespace: stopped
    uid: f712bc24-8a36-435e-b767-2f486daa78ca
    resourceVersion: '1306'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:27Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["b4bce4c12212bbd97446","password"]},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stopped","key":"6feab885","stamp":"c6127dbb88464e0da308","sources":{"Secret/db":{"digest":["b4bce4c12212bbd97446","password"],"seen":1798702912.776,"stamped":"1079","changed":{"password":1798702910.0}}},"from_stable":true,"trial":{"began":1798702912.776,"rollout":1,"sources":{"Secret/db":"d7a373e0c8c2"},"bake":300.0,"by_stage":true,"crash":"Error, exit code 1, in app of pod/api-556fbb49d6-gzvpd"},"cause":{"rollout":1,"time":1798702912,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
    template:
      metadata:
        labels:
          app: api
        annotations:
          restamp.dev/config-hash: c6127dbb88464e0da308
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
    observedGeneration: 3
    replicas: 1
    updatedReplicas: 1
    unavailableReplicas: 1
    conditions:
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:54Z'
      lastTransitionTime: '2026-12-31T07:41:27Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "api-556fbb49d6" has successfully progressed.
    - type: Available
      status: 'False'
      lastUpdateTime: '2026-12-31T07:41:57Z'
      lastTransitionTime: '2026-12-31T07:41:57Z'
      reason: MinimumReplicasUnavailable
      message: Deployment does not have minimum availability.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: stopped
    uid: 26bf5c2b-b3e3-44f6-93b3-2ebd1897992b
    resourceVersion: '1163'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:32Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["cf92a07c9ccb2c985123","password"]}}'
      state.restamp.dev/notes: '{"namespace":"stopped","key":"6feab885","stamp":"b1d4dedddfefb19b61b4","sources":{"Secret/db":{"digest":["cf92a07c9ccb2c985123","password"],"changed":{"password":1798702910.0}}}}'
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
          restamp.dev/config-hash: b1d4dedddfefb19b61b4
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
      lastUpdateTime: '2026-12-31T07:41:38Z'
      lastTransitionTime: '2026-12-31T07:41:38Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:38Z'
      lastTransitionTime: '2026-12-31T07:41:32Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-95694fc74" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: api-556fbb49d6
    namespace: stopped
    uid: 35b91b45-867f-4edd-a63c-7dc80bcdbbd1
    resourceVersion: '1305'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: api
      pod-template-hash: 556fbb49d6
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["b4bce4c12212bbd97446","password"]},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stopped","key":"6feab885","stamp":"c6127dbb88464e0da308","sources":{"Secret/db":{"digest":["b4bce4c12212bbd97446","password"],"seen":1798702912.776,"stamped":"1079","changed":{"password":1798702910.0}}},"from_stable":true,"trial":{"began":1798702912.776,"rollout":1,"sources":{"Secret/db":"d7a373e0c8c2"},"bake":300.0,"by_stage":true,"crash":"Error, exit code 1, in app of pod/api-556fbb49d6-gzvpd"},"cause":{"rollout":1,"time":1798702912,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: f712bc24-8a36-435e-b767-2f486daa78ca
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
        pod-template-hash: 556fbb49d6
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 556fbb49d6
        annotations:
          restamp.dev/config-hash: c6127dbb88464e0da308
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
    observedGeneration: 1
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: api-5cf9c44588
    namespace: stopped
    uid: aee8d5e4-5f90-4a81-a8bf-d55d76761f86
    resourceVersion: '1250'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:27Z'
    labels:
      app: api
      pod-template-hash: 5cf9c44588
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["cf92a07c9ccb2c985123","password"]}}'
      state.restamp.dev/notes: '{"namespace":"stopped","key":"6feab885","stamp":"b1d4dedddfefb19b61b4","sources":{"Secret/db":{"digest":["cf92a07c9ccb2c985123","password"],"seen":1798702887.122,"stamped":"355"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: f712bc24-8a36-435e-b767-2f486daa78ca
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: api
        pod-template-hash: 5cf9c44588
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 5cf9c44588
        annotations:
          restamp.dev/config-hash: b1d4dedddfefb19b61b4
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
    name: web-95694fc74
    namespace: stopped
    uid: 20a05894-7f10-4ff4-a0df-79692e523d44
    resourceVersion: '1157'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 95694fc74
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["cf92a07c9ccb2c985123","password"]}}'
      state.restamp.dev/notes: '{"namespace":"stopped","key":"6feab885","stamp":"b1d4dedddfefb19b61b4","sources":{"Secret/db":{"digest":["cf92a07c9ccb2c985123","password"],"changed":{"password":1798702910.0}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 26bf5c2b-b3e3-44f6-93b3-2ebd1897992b
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 95694fc74
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 95694fc74
        annotations:
          restamp.dev/config-hash: b1d4dedddfefb19b61b4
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
    name: api-556fbb49d6-gzvpd
    generateName: api-556fbb49d6-
    namespace: stopped
    uid: 26397052-5a26-4a5d-a1d0-3254c76cf880
    resourceVersion: '1300'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: api
      pod-template-hash: 556fbb49d6
    annotations:
      restamp.dev/config-hash: c6127dbb88464e0da308
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: api-556fbb49d6
      uid: 35b91b45-867f-4edd-a63c-7dc80bcdbbd1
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
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T07:41:57Z'
    startTime: '2026-12-31T07:41:54Z'
    containerStatuses:
    - name: app
      state:
        waiting:
          reason: CrashLoopBackOff
      lastState:
        terminated:
          exitCode: 1
          reason: Error
          startedAt: '2026-12-31T07:41:54Z'
          finishedAt: '2026-12-31T07:41:57Z'
      ready: false
      restartCount: 1
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-95694fc74-kct9b
    generateName: web-95694fc74-
    namespace: stopped
    uid: 84b5159a-801c-4157-a99f-db9e89f1d50b
    resourceVersion: '781'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 95694fc74
    annotations:
      restamp.dev/config-hash: b1d4dedddfefb19b61b4
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-95694fc74
      uid: 20a05894-7f10-4ff4-a0df-79692e523d44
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
      lastTransitionTime: '2026-12-31T07:41:38Z'
    startTime: '2026-12-31T07:41:38Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:38Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: api.7172f4b694f7bcb5
    namespace: stopped
    uid: 47b1d512-a77e-4527-ba8b-1b1199a58b3a
    resourceVersion: '1307'
    creationTimestamp: '2026-12-31T07:41:57Z'
  involvedObject:
    kind: Deployment
    namespace: stopped
    name: api
    uid: f712bc24-8a36-435e-b767-2f486daa78ca
    apiVersion: apps/v1
  reason: RolloutFailed
  message: 'the rollout for Secret/db has failed: a container restarted while it baked (Error, exit code 1, in app of pod/api-556fbb49d6-gzvpd); see why its new pods are not ready'
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:57Z'
  lastTimestamp: '2026-12-31T07:41:57Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: api.a7c6758d5a338044
    namespace: stopped
    uid: 94d5d86d-017d-424c-8ce3-1070ff46b70a
    resourceVersion: '1161'
    creationTimestamp: '2026-12-31T07:41:53Z'
  involvedObject:
    kind: Deployment
    namespace: stopped
    name: api
    uid: f712bc24-8a36-435e-b767-2f486daa78ca
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:53Z'
  lastTimestamp: '2026-12-31T07:41:53Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: db.9b4310bb0ee88103
    namespace: stopped
    uid: e149ad7d-0ed8-4d5d-b6b1-e8dfe0e22955
    resourceVersion: '1303'
    creationTimestamp: '2026-12-31T07:41:57Z'
  involvedObject:
    kind: Secret
    namespace: stopped
    name: db
    uid: 16a4e9b2-e5c8-459f-9b71-5a74e9fc9647
    apiVersion: v1
  reason: ReleaseStopped
  message: 'the release has stopped at stage 1 of 2: in Deployment/api, a container restarted while it baked (Error, exit code 1, in app of pod/api-556fbb49d6-gzvpd). Users that have not got the value: 1. Correct the value, and it goes there first; or, to try the same value again, run kubectl -n stopped rollout restart deployment/api'
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:57Z'
  lastTimestamp: '2026-12-31T07:41:57Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.3e808e9bc56e906a
    namespace: stopped
    uid: a44c58be-915f-4741-a9d8-40fb4ade906c
    resourceVersion: '1160'
    creationTimestamp: '2026-12-31T07:41:53Z'
  involvedObject:
    kind: Deployment
    namespace: stopped
    name: web
    uid: 26bf5c2b-b3e3-44f6-93b3-2ebd1897992b
    apiVersion: apps/v1
  reason: WaitingForStage
  message: 'Secret/db changed; held behind stage 1 of 2 of Secret/db (not yet good: Deployment/api)'
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:53Z'
  lastTimestamp: '2026-12-31T07:41:53Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
