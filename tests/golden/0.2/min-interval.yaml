# The Deployment has rolled once, and a second change waits for its interval of 5 minutes.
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
namespace: min-interval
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
    name: min-interval
    uid: 70ff0081-d0e2-4349-9c23-56215ae812e1
    resourceVersion: '239'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: min-interval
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
    namespace: min-interval
    uid: 05ffe91c-587d-49d7-a7ee-d3b2c572c6ab
    resourceVersion: '1098'
    creationTimestamp: '2026-12-31T07:41:15Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:51Z'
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
    password: dGhpcmQ=
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: min-interval
    uid: abb9eddb-430c-4fad-815d-5affe5eff490
    resourceVersion: '1214'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:25Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/min-interval: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c8766415a284ca224325","password"]},"rollout":{"number":1,"time":1798702901,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"min-interval","key":"6feab885","stamp":"741d13f901fdb4f3c8c9","sources":{"Secret/db":{"digest":["c8766415a284ca224325","password"],"changed":{"password":1798702911.0}}},"from_stable":true,"trial":{"began":1798702901.262,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702901,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
          restamp.dev/config-hash: 741d13f901fdb4f3c8c9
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
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:30Z'
      lastTransitionTime: '2026-12-31T07:41:30Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:42Z'
      lastTransitionTime: '2026-12-31T07:41:25Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-6d8976f88" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-6d8976f88
    namespace: min-interval
    uid: 0d82de3b-46b5-4add-a588-0ca69342755d
    resourceVersion: '1204'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:41Z'
    labels:
      app: web
      pod-template-hash: 6d8976f88
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/min-interval: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c8766415a284ca224325","password"]},"rollout":{"number":1,"time":1798702901,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"min-interval","key":"6feab885","stamp":"741d13f901fdb4f3c8c9","sources":{"Secret/db":{"digest":["c8766415a284ca224325","password"],"changed":{"password":1798702911.0}}},"from_stable":true,"trial":{"began":1798702901.262,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702901,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: abb9eddb-430c-4fad-815d-5affe5eff490
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 6d8976f88
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 6d8976f88
        annotations:
          restamp.dev/config-hash: 741d13f901fdb4f3c8c9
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
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-74c5c6cfd9
    namespace: min-interval
    uid: eb27e5b3-2b40-46f7-b7e8-6e1f43e3eb18
    resourceVersion: '926'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:25Z'
    labels:
      app: web
      pod-template-hash: 74c5c6cfd9
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/min-interval: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["916084bfa9985824cec0","password"]}}'
      state.restamp.dev/notes: '{"namespace":"min-interval","key":"6feab885","stamp":"78420ba78e4611e24398","sources":{"Secret/db":{"digest":["916084bfa9985824cec0","password"],"seen":1798702885.899,"stamped":"341"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: abb9eddb-430c-4fad-815d-5affe5eff490
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 74c5c6cfd9
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 74c5c6cfd9
        annotations:
          restamp.dev/config-hash: 78420ba78e4611e24398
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
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-6d8976f88-7zwjx
    generateName: web-6d8976f88-
    namespace: min-interval
    uid: 9cec6513-4c30-4b82-8de4-3db968919840
    resourceVersion: '913'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:41Z'
    labels:
      app: web
      pod-template-hash: 6d8976f88
    annotations:
      restamp.dev/config-hash: 741d13f901fdb4f3c8c9
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-6d8976f88
      uid: 0d82de3b-46b5-4add-a588-0ca69342755d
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
      lastTransitionTime: '2026-12-31T07:41:42Z'
    startTime: '2026-12-31T07:41:42Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:42Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.de1b78b47906d22f
    namespace: min-interval
    uid: 7b67309d-44a4-46aa-a7c3-8b8537afedba
    resourceVersion: '889'
    creationTimestamp: '2026-12-31T07:41:41Z'
  involvedObject:
    kind: Deployment
    namespace: min-interval
    name: web
    uid: abb9eddb-430c-4fad-815d-5affe5eff490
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
- apiVersion: v1
  kind: Event
  metadata:
    name: web.fb2b36d07ff64869
    namespace: min-interval
    uid: c8961973-6b0f-49be-b401-474b8690bd6b
    resourceVersion: '1206'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: min-interval
    name: web
    uid: abb9eddb-430c-4fad-815d-5affe5eff490
    apiVersion: apps/v1
  reason: MinInterval
  message: Secret/db changed; held by restamp.dev/min-interval of 5m, until 2026-12-31T07:46:42Z
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
