# The Deployment also watches a Secret of another namespace, which consents.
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
namespace: other-namespace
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
    name: other-namespace
    uid: 2e40805c-888f-4e6d-b527-daf94f453691
    resourceVersion: '228'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: other-namespace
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
    namespace: other-namespace
    uid: 4e358b07-e5ba-4a8d-b8e5-c6fb338cc449
    resourceVersion: '359'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:19Z'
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
    namespace: other-namespace
    uid: 4263a9d5-c2ac-40cf-9281-d5b170fca1a8
    resourceVersion: '747'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:29Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/extra-secrets: other-namespace-lender/ca
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["742b2133e94ab11b856f","password"],"Secret/other-namespace-lender/ca":"affacac0e5d25181a9bb"}}'
      state.restamp.dev/notes: '{"namespace":"other-namespace","key":"6feab885","stamp":"4d23ebb06767250193d7","sources":{"Secret/db":{"digest":["742b2133e94ab11b856f","password"],"seen":1798702889.465,"stamped":"359"},"Secret/other-namespace-lender/ca":{"digest":"affacac0e5d25181a9bb","seen":1798702889.465,"stamped":"347"}}}'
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
          restamp.dev/config-hash: 4d23ebb06767250193d7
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
      lastUpdateTime: '2026-12-31T07:41:36Z'
      lastTransitionTime: '2026-12-31T07:41:29Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-7696cd8859" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-7696cd8859
    namespace: other-namespace
    uid: 610918fb-e248-4c69-b75e-d2358557cee8
    resourceVersion: '746'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:29Z'
    labels:
      app: web
      pod-template-hash: 7696cd8859
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/extra-secrets: other-namespace-lender/ca
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["742b2133e94ab11b856f","password"],"Secret/other-namespace-lender/ca":"affacac0e5d25181a9bb"}}'
      state.restamp.dev/notes: '{"namespace":"other-namespace","key":"6feab885","stamp":"4d23ebb06767250193d7","sources":{"Secret/db":{"digest":["742b2133e94ab11b856f","password"],"seen":1798702889.465,"stamped":"359"},"Secret/other-namespace-lender/ca":{"digest":"affacac0e5d25181a9bb","seen":1798702889.465,"stamped":"347"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 4263a9d5-c2ac-40cf-9281-d5b170fca1a8
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 7696cd8859
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 7696cd8859
        annotations:
          restamp.dev/config-hash: 4d23ebb06767250193d7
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
    name: web-7696cd8859-58tp7
    generateName: web-7696cd8859-
    namespace: other-namespace
    uid: 0e09ad21-ba18-47b9-98d9-e2df777b88c3
    resourceVersion: '744'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:29Z'
    labels:
      app: web
      pod-template-hash: 7696cd8859
    annotations:
      restamp.dev/config-hash: 4d23ebb06767250193d7
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-7696cd8859
      uid: 610918fb-e248-4c69-b75e-d2358557cee8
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
  kind: Namespace
  metadata:
    name: other-namespace-lender
    uid: f1e15348-ef66-4ba2-909c-0d0dd648553f
    resourceVersion: '290'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: other-namespace-lender
      restamp.dev/enabled: 'true'
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Secret
  metadata:
    name: ca
    namespace: other-namespace-lender
    uid: 7cdc6f18-c8f5-49d0-9b7e-f9882a701c04
    resourceVersion: '347'
    creationTimestamp: '2026-12-31T07:41:16Z'
    annotations:
      restamp.dev/allow-namespaces: other-namespace
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:16Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:bundle: {}
        f:metadata:
          f:annotations:
            f:restamp.dev/allow-namespaces: {}
          f:labels: {}
  data:
    bundle: Zmlyc3Q=
  type: Opaque
