# An OnDelete StatefulSet of two pods: restamp has evicted one, whose replacement bakes.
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
namespace: evicting
statuses:
  queue: rolling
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
    name: evicting
    uid: fc66062c-7ba2-4e5c-8382-0c1e40799ce9
    resourceVersion: '282'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: evicting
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
    namespace: evicting
    uid: eab4672a-9a37-484b-9caf-431baf62606f
    resourceVersion: '1033'
    creationTimestamp: '2026-12-31T07:41:16Z'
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
    password: c2Vjb25k
  type: Opaque
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: queue
    namespace: evicting
    uid: 92efe92c-720a-442d-9fd4-f585067971f6
    resourceVersion: '1191'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:25Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/bake: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["574195ca0c4b0f6ff72a","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db"}}'
      restamp.dev/strategy: evict
      state.restamp.dev/notes: '{"namespace":"evicting","key":"6feab885","stamp":"c3430ecc3c778327c6ad","sources":{"Secret/db":{"digest":["574195ca0c4b0f6ff72a","password"],"seen":1798702911.307,"stamped":"1033","changed":{"password":1798702909.0}}},"from_stable":true,"trial":{"began":1798702911.307,"rollout":1,"sources":{"Secret/db":""},"bake":300.0,"evicts":true},"cause":{"rollout":1,"time":1798702911,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
  spec:
    replicas: 2
    selector:
      matchLabels:
        app: queue
    template:
      metadata:
        labels:
          app: queue
        annotations:
          restamp.dev/config-hash: c3430ecc3c778327c6ad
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
    serviceName: queue
    podManagementPolicy: OrderedReady
    updateStrategy:
      type: OnDelete
    revisionHistoryLimit: 10
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
  status:
    observedGeneration: 2
    replicas: 2
    readyReplicas: 2
    currentReplicas: 1
    updatedReplicas: 1
    currentRevision: queue-c6885678
    updateRevision: queue-9fdf59596
    collisionCount: 0
    availableReplicas: 2
- apiVersion: apps/v1
  kind: ControllerRevision
  metadata:
    name: queue-9fdf59596
    namespace: evicting
    uid: 9b0acc7d-f972-4f88-83b1-bd3d3f180a3a
    resourceVersion: '1088'
    creationTimestamp: '2026-12-31T07:41:51Z'
    labels:
      app: queue
      controller.kubernetes.io/hash: 9fdf59596
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/bake: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["574195ca0c4b0f6ff72a","password"]},"rollout":{"number":1,"time":1798702911,"cause":"Secret/db"}}'
      restamp.dev/strategy: evict
      state.restamp.dev/notes: '{"namespace":"evicting","key":"6feab885","stamp":"c3430ecc3c778327c6ad","sources":{"Secret/db":{"digest":["574195ca0c4b0f6ff72a","password"],"seen":1798702911.307,"stamped":"1033","changed":{"password":1798702909.0}}},"from_stable":true,"trial":{"began":1798702911.307,"rollout":1,"sources":{"Secret/db":""},"bake":300.0,"evicts":true},"cause":{"rollout":1,"time":1798702911,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: 92efe92c-720a-442d-9fd4-f585067971f6
      controller: true
      blockOwnerDeletion: true
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            restamp.dev/config-hash: c3430ecc3c778327c6ad
          labels:
            app: queue
        spec:
          containers:
          - env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            image: app:1
            imagePullPolicy: IfNotPresent
            name: app
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  revision: 2
- apiVersion: apps/v1
  kind: ControllerRevision
  metadata:
    name: queue-c6885678
    namespace: evicting
    uid: 23622a59-fd50-436b-81de-7f24d90669c4
    resourceVersion: '480'
    creationTimestamp: '2026-12-31T07:41:25Z'
    labels:
      app: queue
      controller.kubernetes.io/hash: c6885678
    annotations:
      restamp.dev/bake: 5m
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["5540f544974269631d59","password"]}}'
      restamp.dev/strategy: evict
      state.restamp.dev/notes: '{"namespace":"evicting","key":"6feab885","stamp":"0f54cf125b81a082efbc","sources":{"Secret/db":{"digest":["5540f544974269631d59","password"],"seen":1798702885.814,"stamped":"354"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: 92efe92c-720a-442d-9fd4-f585067971f6
      controller: true
      blockOwnerDeletion: true
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            restamp.dev/config-hash: 0f54cf125b81a082efbc
          labels:
            app: queue
        spec:
          containers:
          - env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            image: app:1
            imagePullPolicy: IfNotPresent
            name: app
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
  revision: 1
- apiVersion: v1
  kind: Pod
  metadata:
    name: queue-0
    generateName: queue-
    namespace: evicting
    uid: 21fc609c-05f9-4e81-8e5b-ed60cdaa8dc7
    resourceVersion: '575'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:25Z'
    labels:
      app: queue
      apps.kubernetes.io/pod-index: '0'
      controller-revision-hash: queue-c6885678
      statefulset.kubernetes.io/pod-name: queue-0
    annotations:
      restamp.dev/config-hash: 0f54cf125b81a082efbc
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: 92efe92c-720a-442d-9fd4-f585067971f6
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
    hostname: queue-0
    subdomain: queue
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
      lastTransitionTime: '2026-12-31T07:41:29Z'
    startTime: '2026-12-31T07:41:29Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:29Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: queue-1
    generateName: queue-
    namespace: evicting
    uid: 12b87ee4-b6a1-4605-9181-47e51896419d
    resourceVersion: '1187'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: queue
      apps.kubernetes.io/pod-index: '1'
      controller-revision-hash: queue-9fdf59596
      statefulset.kubernetes.io/pod-name: queue-1
    annotations:
      restamp.dev/config-hash: c3430ecc3c778327c6ad
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: 92efe92c-720a-442d-9fd4-f585067971f6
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
    hostname: queue-1
    subdomain: queue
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
      lastTransitionTime: '2026-12-31T07:41:53Z'
    startTime: '2026-12-31T07:41:53Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:53Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: queue.30de260095d9f6f4
    namespace: evicting
    uid: b5287db9-01aa-4947-97e7-49afefe48e8d
    resourceVersion: '1096'
    creationTimestamp: '2026-12-31T07:41:51Z'
  involvedObject:
    kind: StatefulSet
    namespace: evicting
    name: queue
    uid: 92efe92c-720a-442d-9fd4-f585067971f6
    apiVersion: apps/v1
  reason: Evicting
  message: evicted pod/queue-1, which had old config
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:51Z'
  lastTimestamp: '2026-12-31T07:41:51Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: queue.48de6a15b8736a5e
    namespace: evicting
    uid: 8831c43e-a82d-4a2c-88cd-356935a0a730
    resourceVersion: '1092'
    creationTimestamp: '2026-12-31T07:41:51Z'
  involvedObject:
    kind: StatefulSet
    namespace: evicting
    name: queue
    uid: 92efe92c-720a-442d-9fd4-f585067971f6
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:51Z'
  lastTimestamp: '2026-12-31T07:41:51Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
