# The Deployment also watches a Secret of another namespace, which consents.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: other-namespace
statuses:
  web: current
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
    name: other-namespace
    uid: 93b3d001-2ea7-4dcd-b66d-a50b948540ec
    resourceVersion: '244'
    creationTimestamp: '2026-12-31T07:41:12Z'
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
    uid: d141ce69-e0f1-483a-99f8-2c53a300b652
    resourceVersion: '305'
    creationTimestamp: '2026-12-31T07:41:20Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:20Z'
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
    uid: 4fa60778-4fcf-44af-bcf9-b132c714f6ce
    resourceVersion: '482'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/extra-secrets: other-namespace-lender/ca
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["742b2133e94ab11b856f","password"],"Secret/other-namespace-lender/ca":"affacac0e5d25181a9bb"}}'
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
      lastTransitionTime: '2026-12-31T07:41:32Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-7696cd8859" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-7696cd8859
    namespace: other-namespace
    uid: 908966b4-5dea-4393-bbb0-2487a9c5f359
    resourceVersion: '481'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 7696cd8859
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/extra-secrets: other-namespace-lender/ca
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["742b2133e94ab11b856f","password"],"Secret/other-namespace-lender/ca":"affacac0e5d25181a9bb"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 4fa60778-4fcf-44af-bcf9-b132c714f6ce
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
    name: web-7696cd8859-gmqvm
    generateName: web-7696cd8859-
    namespace: other-namespace
    uid: 119172ea-07ec-4a91-858e-505dbd628972
    resourceVersion: '480'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 7696cd8859
    annotations:
      restamp.dev/config-hash: 4d23ebb06767250193d7
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-7696cd8859
      uid: 908966b4-5dea-4393-bbb0-2487a9c5f359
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
    uid: 8e28466f-747a-46f6-8af5-2e4ef70e1f9f
    resourceVersion: '272'
    creationTimestamp: '2026-12-31T07:41:13Z'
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
    uid: 08ba55f9-37c2-4933-a132-16e21e932af1
    resourceVersion: '302'
    creationTimestamp: '2026-12-31T07:41:19Z'
    annotations:
      restamp.dev/allow-namespaces: other-namespace
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:19Z'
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
