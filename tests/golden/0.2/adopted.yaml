# The Deployment ran before its namespace was labelled. It has a record and no stamp.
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
namespace: adopted
statuses:
  web: current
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
    name: adopted
    uid: 17d9c905-3e0d-4b87-aa4a-ee8d81b91902
    resourceVersion: '652'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: adopted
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
    namespace: adopted
    uid: 6b222dc2-a09d-4dc1-a281-f71eb55a6095
    resourceVersion: '338'
    creationTimestamp: '2026-12-31T07:41:15Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:15Z'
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
    password: Zmlyc3Q=
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: adopted
    uid: 79ba9945-3b91-456b-baa0-6d38022ec6c6
    resourceVersion: '667'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:24Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["5414fd1c7a544f83225f","password"]}}'
      state.restamp.dev/notes: '{"namespace":"adopted","key":"6feab885","sources":{"Secret/db":{"digest":["5414fd1c7a544f83225f","password"],"seen":1798702893.975}}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
    template:
      metadata:
        labels:
          app: web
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
      lastUpdateTime: '2026-12-31T07:41:26Z'
      lastTransitionTime: '2026-12-31T07:41:26Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:26Z'
      lastTransitionTime: '2026-12-31T07:41:24Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-865466476" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-865466476
    namespace: adopted
    uid: 29d0a568-fd25-46db-9093-cc6c9d8ed20f
    resourceVersion: '664'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:24Z'
    labels:
      app: web
      pod-template-hash: '865466476'
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["5414fd1c7a544f83225f","password"]}}'
      state.restamp.dev/notes: '{"namespace":"adopted","key":"6feab885","sources":{"Secret/db":{"digest":["5414fd1c7a544f83225f","password"],"seen":1798702893.975}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 79ba9945-3b91-456b-baa0-6d38022ec6c6
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: '865466476'
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: '865466476'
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
    name: web-865466476-sdbxt
    generateName: web-865466476-
    namespace: adopted
    uid: 82f8e4e1-efee-4001-84d8-56bef4b0277c
    resourceVersion: '496'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:24Z'
    labels:
      app: web
      pod-template-hash: '865466476'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-865466476
      uid: 29d0a568-fd25-46db-9093-cc6c9d8ed20f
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
      lastTransitionTime: '2026-12-31T07:41:26Z'
    startTime: '2026-12-31T07:41:26Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:26Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
