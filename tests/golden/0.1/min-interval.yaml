# The Deployment has rolled once, and a second change waits for its interval of 5 minutes.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: min-interval
statuses:
  web: held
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
    name: min-interval
    uid: 8a50d514-3e11-4f33-8284-a6b170328c56
    resourceVersion: '230'
    creationTimestamp: '2026-12-31T07:41:12Z'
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
    uid: 0fa1368b-90ba-486f-ba22-6b7be58aaf40
    resourceVersion: '804'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:56Z'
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
    uid: cca1ab33-004e-4c83-be45-66f59f7a26fd
    resourceVersion: '721'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:31Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/min-interval: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c8766415a284ca224325","password"]},"rollout":{"number":1,"time":1798702910,"cause":"Secret/db"}}'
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
    observedGeneration: 2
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
      lastUpdateTime: '2026-12-31T07:41:53Z'
      lastTransitionTime: '2026-12-31T07:41:31Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-6d8976f88" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-6d8976f88
    namespace: min-interval
    uid: fee2731e-03ef-4995-a4d2-e7009a3a201a
    resourceVersion: '680'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:50Z'
    labels:
      app: web
      pod-template-hash: 6d8976f88
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/min-interval: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c8766415a284ca224325","password"]},"rollout":{"number":1,"time":1798702910,"cause":"Secret/db"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: cca1ab33-004e-4c83-be45-66f59f7a26fd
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
    uid: ba9f7d27-e210-478c-b80b-526a9c07685f
    resourceVersion: '716'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:31Z'
    labels:
      app: web
      pod-template-hash: 74c5c6cfd9
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/min-interval: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["916084bfa9985824cec0","password"]}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: cca1ab33-004e-4c83-be45-66f59f7a26fd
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
    name: web-6d8976f88-x5cv8
    generateName: web-6d8976f88-
    namespace: min-interval
    uid: a39aa061-8fd3-4c1d-80e7-eb725f36f6fb
    resourceVersion: '675'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:50Z'
    labels:
      app: web
      pod-template-hash: 6d8976f88
    annotations:
      restamp.dev/config-hash: 741d13f901fdb4f3c8c9
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-6d8976f88
      uid: fee2731e-03ef-4995-a4d2-e7009a3a201a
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
      lastTransitionTime: '2026-12-31T07:41:52Z'
    startTime: '2026-12-31T07:41:52Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:52Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.305575922fcfa70a
    namespace: min-interval
    uid: 421e2857-07d5-498b-a20f-6d08150026ab
    resourceVersion: '816'
    creationTimestamp: '2026-12-31T07:41:58Z'
  involvedObject:
    kind: Deployment
    namespace: min-interval
    name: web
    uid: cca1ab33-004e-4c83-be45-66f59f7a26fd
    apiVersion: apps/v1
  reason: MinInterval
  message: Secret/db changed; held by restamp.dev/min-interval of 5m, until 2026-12-31T07:46:51Z
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:58Z'
  lastTimestamp: '2026-12-31T07:41:58Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.9b936c015c2cf592
    namespace: min-interval
    uid: 29b14b5d-2623-479f-9eea-ee330976e546
    resourceVersion: '618'
    creationTimestamp: '2026-12-31T07:41:50Z'
  involvedObject:
    kind: Deployment
    namespace: min-interval
    name: web
    uid: cca1ab33-004e-4c83-be45-66f59f7a26fd
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:50Z'
  lastTimestamp: '2026-12-31T07:41:50Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
