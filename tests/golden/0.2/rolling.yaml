# A rollout is under way, and its pod is not ready. If it fails, it is to be rolled back.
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
namespace: rolling
statuses:
  web: rolling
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
    name: rolling
    uid: 1c588451-6d6d-4e0c-9668-526590388dbd
    resourceVersion: '242'
    creationTimestamp: '2026-12-31T07:41:10Z'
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
    uid: ecf387d8-11b3-4852-9827-8b3af79d6f1e
    resourceVersion: '669'
    creationTimestamp: '2026-12-31T07:41:12Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:34Z'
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
    uid: 24255f68-d171-4207-8dc8-9302c9b6fa3e
    resourceVersion: '362'
    creationTimestamp: '2026-12-31T07:41:20Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:20Z'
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
    uid: 2589f592-a6f1-4134-b7fc-4f4fd101a95f
    resourceVersion: '718'
    creationTimestamp: '2026-12-31T07:41:36Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:36Z'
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
    uid: 707ec1f2-d7f8-4eee-ab97-754c8e9fbd93
    resourceVersion: '730'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:20Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/on-failure: rollback
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["73b699f2ae3c7630be1e","password"]},"rollout":{"number":1,"time":1798702896,"cause":"Secret/db"},"fallback":"e70412980a376a8cf823","listed":"e9ebbfc5"}'
      state.restamp.dev/notes: '{"namespace":"rolling","key":"6feab885","stamp":"cb963f346f9f7fc492e8","sources":{"Secret/db":{"digest":["73b699f2ae3c7630be1e","password"],"seen":1798702896.196,"stamped":"669","changed":{"password":1798702894.0}}},"from_stable":true,"trial":{"began":1798702896.196,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702896,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
      lastUpdateTime: '2026-12-31T07:41:20Z'
      lastTransitionTime: '2026-12-31T07:41:20Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:36Z'
      lastTransitionTime: '2026-12-31T07:41:20Z'
      reason: ReplicaSetUpdated
      message: ReplicaSet "web-98976b9bd" is progressing.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-98976b9bd
    namespace: rolling
    uid: 3bc5c4e0-d89f-42ae-aac4-8adfc27a05b5
    resourceVersion: '727'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:36Z'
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
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["73b699f2ae3c7630be1e","password"]},"rollout":{"number":1,"time":1798702896,"cause":"Secret/db"},"fallback":"e70412980a376a8cf823","listed":"e9ebbfc5"}'
      state.restamp.dev/notes: '{"namespace":"rolling","key":"6feab885","stamp":"cb963f346f9f7fc492e8","sources":{"Secret/db":{"digest":["73b699f2ae3c7630be1e","password"],"seen":1798702896.196,"stamped":"669","changed":{"password":1798702894.0}}},"from_stable":true,"trial":{"began":1798702896.196,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702896,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 707ec1f2-d7f8-4eee-ab97-754c8e9fbd93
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
    uid: abaa02e3-305f-45c9-9570-450c6840e905
    resourceVersion: '375'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:20Z'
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
      state.restamp.dev/notes: '{"namespace":"rolling","key":"6feab885","stamp":"e70412980a376a8cf823","sources":{"Secret/db":{"digest":["ba5ad957854bbf0c401e","password"],"seen":1798702880.15,"stamped":"304"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 707ec1f2-d7f8-4eee-ab97-754c8e9fbd93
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
    name: web-98976b9bd-xs8dz
    generateName: web-98976b9bd-
    namespace: rolling
    uid: 18a62431-470c-4251-8e08-67bb6da9dd1f
    resourceVersion: '796'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:36Z'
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
      uid: 3bc5c4e0-d89f-42ae-aac4-8adfc27a05b5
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
      lastTransitionTime: '2026-12-31T07:41:38Z'
    startTime: '2026-12-31T07:41:38Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:38Z'
      lastState: {}
      ready: false
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-f94cb64c6-6zhr7
    generateName: web-f94cb64c6-
    namespace: rolling
    uid: 4b300d52-ee76-433b-8318-45b522ed8db8
    resourceVersion: '374'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:20Z'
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
      uid: abaa02e3-305f-45c9-9570-450c6840e905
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
      lastTransitionTime: '2026-12-31T07:41:20Z'
    startTime: '2026-12-31T07:41:20Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:20Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.236b494fbdce48a3
    namespace: rolling
    uid: 25ba2c9d-b9ab-493a-ad87-19bc6aa7c84d
    resourceVersion: '731'
    creationTimestamp: '2026-12-31T07:41:36Z'
  involvedObject:
    kind: Deployment
    namespace: rolling
    name: web
    uid: 707ec1f2-d7f8-4eee-ab97-754c8e9fbd93
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:36Z'
  lastTimestamp: '2026-12-31T07:41:36Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
