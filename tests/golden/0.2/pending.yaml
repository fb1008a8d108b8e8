# The password has changed, and the Deployment's settle time of 5 minutes is not over.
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
namespace: pending
statuses:
  web: stale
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
    name: pending
    uid: b1728b9b-4457-431c-aeb0-da69d7bf8512
    resourceVersion: '235'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: pending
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
    namespace: pending
    uid: 3b0580b2-fe5f-4154-b687-f309a0f3d284
    resourceVersion: '784'
    creationTimestamp: '2026-12-31T07:41:16Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:38Z'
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
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: pending
    uid: 3ccd1dd2-e5e4-400a-9cec-6b1a9b693822
    resourceVersion: '861'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:25Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/settle: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["bc421b80d178ef2b78d8","password"]}}'
      state.restamp.dev/notes: '{"namespace":"pending","key":"6feab885","stamp":"74f7cd5068dd4b67646c","sources":{"Secret/db":{"digest":["bc421b80d178ef2b78d8","password"],"changed":{"password":1798702898.0}}}}'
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
          restamp.dev/config-hash: 74f7cd5068dd4b67646c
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
      lastUpdateTime: '2026-12-31T07:41:28Z'
      lastTransitionTime: '2026-12-31T07:41:28Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:28Z'
      lastTransitionTime: '2026-12-31T07:41:25Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-848c85888d" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-848c85888d
    namespace: pending
    uid: 4fdad638-57ee-4743-a2f6-15e1fa1513f4
    resourceVersion: '860'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:25Z'
    labels:
      app: web
      pod-template-hash: 848c85888d
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/settle: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["bc421b80d178ef2b78d8","password"]}}'
      state.restamp.dev/notes: '{"namespace":"pending","key":"6feab885","stamp":"74f7cd5068dd4b67646c","sources":{"Secret/db":{"digest":["bc421b80d178ef2b78d8","password"],"changed":{"password":1798702898.0}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 3ccd1dd2-e5e4-400a-9cec-6b1a9b693822
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 848c85888d
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 848c85888d
        annotations:
          restamp.dev/config-hash: 74f7cd5068dd4b67646c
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
    name: web-848c85888d-bwpzv
    generateName: web-848c85888d-
    namespace: pending
    uid: 8d839e18-8d6b-471c-969e-c4cf444f6090
    resourceVersion: '556'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:25Z'
    labels:
      app: web
      pod-template-hash: 848c85888d
    annotations:
      restamp.dev/config-hash: 74f7cd5068dd4b67646c
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-848c85888d
      uid: 4fdad638-57ee-4743-a2f6-15e1fa1513f4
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
      lastTransitionTime: '2026-12-31T07:41:28Z'
    startTime: '2026-12-31T07:41:28Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:28Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
