# The Deployment was created before its Secret, which is still missing. Its pod is blocked.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: awaited
statuses:
  web: blocked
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
    name: awaited
    uid: 751350c5-64bf-41f1-8bc0-ccc1eb3c98e3
    resourceVersion: '236'
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      kubernetes.io/metadata.name: awaited
      restamp.dev/enabled: 'true'
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: awaited
    uid: 7d0a5ecb-3cdd-47cf-bafa-67668e5954b4
    resourceVersion: '287'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:18Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["awaited","password"]}}'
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
          restamp.dev/config-hash: 16c70ed7d2d48c9c70b9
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
    observedGeneration: 1
    replicas: 1
    updatedReplicas: 1
    unavailableReplicas: 1
    conditions:
    - type: Available
      status: 'False'
      lastUpdateTime: '2026-12-31T07:41:18Z'
      lastTransitionTime: '2026-12-31T07:41:18Z'
      reason: MinimumReplicasUnavailable
      message: Deployment does not have minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:18Z'
      lastTransitionTime: '2026-12-31T07:41:18Z'
      reason: ReplicaSetUpdated
      message: ReplicaSet "web-6889d459cd" is progressing.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-6889d459cd
    namespace: awaited
    uid: 7ec2b675-8116-4dae-bb4f-b68c773a5b42
    resourceVersion: '286'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:18Z'
    labels:
      app: web
      pod-template-hash: 6889d459cd
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["awaited","password"]}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 7d0a5ecb-3cdd-47cf-bafa-67668e5954b4
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 6889d459cd
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 6889d459cd
        annotations:
          restamp.dev/config-hash: 16c70ed7d2d48c9c70b9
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
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-6889d459cd-67fg2
    generateName: web-6889d459cd-
    namespace: awaited
    uid: 4bb51b60-2ef7-4b31-ade0-819bc460265a
    resourceVersion: '295'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:18Z'
    labels:
      app: web
      pod-template-hash: 6889d459cd
    annotations:
      restamp.dev/config-hash: 16c70ed7d2d48c9c70b9
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-6889d459cd
      uid: 7ec2b675-8116-4dae-bb4f-b68c773a5b42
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
    phase: Pending
    conditions:
    - type: Ready
      status: 'False'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T07:41:19Z'
    startTime: '2026-12-31T07:41:19Z'
    containerStatuses:
    - name: app
      state:
        waiting:
          reason: CreateContainerConfigError
      lastState: {}
      ready: false
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.92ef7aab1518ba46
    namespace: awaited
    uid: c647a776-6009-4bc1-91c6-7757d11fa0bc
    resourceVersion: '307'
    creationTimestamp: '2026-12-31T07:41:20Z'
  involvedObject:
    kind: Deployment
    namespace: awaited
    name: web
    uid: 7d0a5ecb-3cdd-47cf-bafa-67668e5954b4
    apiVersion: apps/v1
  reason: SourceMissing
  message: Secret/db is missing, so new pods cannot start
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:20Z'
  lastTimestamp: '2026-12-31T07:41:20Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
