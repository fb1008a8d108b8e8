# The Deployment was created before its Secret, which is still missing. Its pod is blocked.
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
namespace: awaited
statuses:
  web: blocked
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
    name: awaited
    uid: aacf9d81-6569-4a09-9d93-8745147dfaf1
    resourceVersion: '237'
    creationTimestamp: '2026-12-31T07:41:10Z'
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
    uid: 048bdc78-2fa6-40ad-9cca-16073e165e21
    resourceVersion: '314'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:12Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["awaited","password"]}}'
      state.restamp.dev/notes: '{"namespace":"awaited","key":"6feab885","stamp":"16c70ed7d2d48c9c70b9","sources":{"Secret/db":{"digest":["awaited","password"],"awaited":1798702872.856}}}'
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
      lastUpdateTime: '2026-12-31T07:41:12Z'
      lastTransitionTime: '2026-12-31T07:41:12Z'
      reason: MinimumReplicasUnavailable
      message: Deployment does not have minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:12Z'
      lastTransitionTime: '2026-12-31T07:41:12Z'
      reason: ReplicaSetUpdated
      message: ReplicaSet "web-6889d459cd" is progressing.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-6889d459cd
    namespace: awaited
    uid: 43ccf834-2b15-4698-8772-65ab658ec20a
    resourceVersion: '313'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      app: web
      pod-template-hash: 6889d459cd
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["awaited","password"]}}'
      state.restamp.dev/notes: '{"namespace":"awaited","key":"6feab885","stamp":"16c70ed7d2d48c9c70b9","sources":{"Secret/db":{"digest":["awaited","password"],"awaited":1798702872.856}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 048bdc78-2fa6-40ad-9cca-16073e165e21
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
    name: web-6889d459cd-lrbmx
    generateName: web-6889d459cd-
    namespace: awaited
    uid: eee21150-52f8-453b-80ef-f997fcfce141
    resourceVersion: '317'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      app: web
      pod-template-hash: 6889d459cd
    annotations:
      restamp.dev/config-hash: 16c70ed7d2d48c9c70b9
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-6889d459cd
      uid: 43ccf834-2b15-4698-8772-65ab658ec20a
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
      lastTransitionTime: '2026-12-31T07:41:13Z'
    startTime: '2026-12-31T07:41:13Z'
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
    name: web.20e6c67fa1b63202
    namespace: awaited
    uid: 65dd9293-0352-447a-bd43-d6cfb2d3d663
    resourceVersion: '337'
    creationTimestamp: '2026-12-31T07:41:14Z'
  involvedObject:
    kind: Deployment
    namespace: awaited
    name: web
    uid: 048bdc78-2fa6-40ad-9cca-16073e165e21
    apiVersion: apps/v1
  reason: SourceMissing
  message: Secret/db is missing, so new pods cannot start
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:14Z'
  lastTimestamp: '2026-12-31T07:41:14Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
