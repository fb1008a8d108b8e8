# A rollout is under way, and its pod is not ready. If it fails, it is to be rolled back.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: rolling
statuses:
  web: rolling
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
    name: rolling
    uid: c8fae11e-6cc9-46e9-878b-e6cd7bd8249d
    resourceVersion: '253'
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      kubernetes.io/metadata.name: rolling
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
    namespace: rolling
    uid: 8230ed5b-ba76-43e8-93a2-40da3d5e064a
    resourceVersion: '609'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:49Z'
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
    password: bmV2ZXItcmVhZHk=
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-456a12df200b1a3ab07f
    namespace: rolling
    uid: e222d918-d632-4a92-992a-4d04ef4415cf
    resourceVersion: '350'
    creationTimestamp: '2026-12-31T07:41:30Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:30Z'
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
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-a1fea95ab8b3aacc892d
    namespace: rolling
    uid: fded929e-d5df-4d6f-a816-afab43dbb25a
    resourceVersion: '626'
    creationTimestamp: '2026-12-31T07:41:51Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:51Z'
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
    password: bmV2ZXItcmVhZHk=
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: rolling
    uid: f69ca43c-0347-4a41-a864-4a6f8aac10cd
    resourceVersion: '648'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:30Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["73b699f2ae3c7630be1e","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db"},"fallback":"e70412980a376a8cf823","listed":"e9ebbfc5"}'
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
          restamp.dev/config-hash: cb963f346f9f7fc492e8
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-a1fea95ab8b3aacc892d"}'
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
    replicas: 2
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    unavailableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:36Z'
      lastTransitionTime: '2026-12-31T07:41:36Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:51Z'
      lastTransitionTime: '2026-12-31T07:41:30Z'
      reason: ReplicaSetUpdated
      message: ReplicaSet "web-98976b9bd" is progressing.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-98976b9bd
    namespace: rolling
    uid: b6fbe702-fc15-40d8-b2ed-26f0f9229bc1
    resourceVersion: '642'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:51Z'
    labels:
      app: web
      pod-template-hash: 98976b9bd
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["73b699f2ae3c7630be1e","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db"},"fallback":"e70412980a376a8cf823","listed":"e9ebbfc5"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: f69ca43c-0347-4a41-a864-4a6f8aac10cd
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 98976b9bd
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 98976b9bd
        annotations:
          restamp.dev/config-hash: cb963f346f9f7fc492e8
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-a1fea95ab8b3aacc892d"}'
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
    name: web-f94cb64c6
    namespace: rolling
    uid: cdab0362-6705-43b8-b17c-824f033839fb
    resourceVersion: '487'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:30Z'
    labels:
      app: web
      pod-template-hash: f94cb64c6
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["ba5ad957854bbf0c401e","password"]},"listed":"29895ad8"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: f69ca43c-0347-4a41-a864-4a6f8aac10cd
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: f94cb64c6
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: f94cb64c6
        annotations:
          restamp.dev/config-hash: e70412980a376a8cf823
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-456a12df200b1a3ab07f"}'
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
    name: web-98976b9bd-sggcn
    generateName: web-98976b9bd-
    namespace: rolling
    uid: 003ef55e-803c-4b6f-be91-025f8baf110e
    resourceVersion: '733'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:51Z'
    labels:
      app: web
      pod-template-hash: 98976b9bd
    annotations:
      restamp.dev/config-hash: cb963f346f9f7fc492e8
      restamp.dev/snapshots: '{"Secret/db":"db-restamp-a1fea95ab8b3aacc892d"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-98976b9bd
      uid: b6fbe702-fc15-40d8-b2ed-26f0f9229bc1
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
            name: db-restamp-a1fea95ab8b3aacc892d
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
      lastTransitionTime: '2026-12-31T07:41:53Z'
    startTime: '2026-12-31T07:41:53Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:53Z'
      lastState: {}
      ready: false
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-f94cb64c6-s4hw8
    generateName: web-f94cb64c6-
    namespace: rolling
    uid: d36ab8da-2d00-4a86-bb8f-183f592e2851
    resourceVersion: '486'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:30Z'
    labels:
      app: web
      pod-template-hash: f94cb64c6
    annotations:
      restamp.dev/config-hash: e70412980a376a8cf823
      restamp.dev/snapshots: '{"Secret/db":"db-restamp-456a12df200b1a3ab07f"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-f94cb64c6
      uid: cdab0362-6705-43b8-b17c-824f033839fb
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
            name: db-restamp-456a12df200b1a3ab07f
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
  kind: Event
  metadata:
    name: web.4e091dd7dd680e27
    namespace: rolling
    uid: ad3f702e-3c95-4917-bfed-455d90ab4fc8
    resourceVersion: '628'
    creationTimestamp: '2026-12-31T07:41:51Z'
  involvedObject:
    kind: Deployment
    namespace: rolling
    name: web
    uid: f69ca43c-0347-4a41-a864-4a6f8aac10cd
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:51Z'
  lastTimestamp: '2026-12-31T07:41:51Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
