# The Deployment runs on copies of a Secret and a ConfigMap, and has rolled once.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: copies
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
    name: copies
    uid: 8468b618-b116-44bd-a19d-2bb830eba71b
    resourceVersion: '251'
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      kubernetes.io/metadata.name: copies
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
    namespace: copies
    uid: 1911a737-f1a9-46ee-983f-57fa8a507314
    resourceVersion: '570'
    creationTimestamp: '2026-12-31T07:41:20Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:46Z'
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
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-2f87673780eda6060a4b
    namespace: copies
    uid: 5fcc9699-2450-4548-b472-a9691cb1ee9e
    resourceVersion: '586'
    creationTimestamp: '2026-12-31T07:41:48Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:48Z'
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
    password: c2Vjb25k
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-3cfa238b58eefd88ffe0
    namespace: copies
    uid: fb6f8948-4e58-4d15-951a-a2d42be8ef20
    resourceVersion: '407'
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:32Z'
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
  kind: ConfigMap
  metadata:
    name: app
    namespace: copies
    uid: 11bec705-12a7-448c-9c34-a456ce13036c
    resourceVersion: '300'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:19Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:greeting: {}
        f:metadata:
          f:annotations: {}
  data:
    greeting: hello
- apiVersion: v1
  kind: ConfigMap
  metadata:
    name: app-restamp-5071211203f4be79e62b
    namespace: copies
    uid: 244c7de1-3b5b-4d20-9d4c-11f37c8ac7ea
    resourceVersion: '406'
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: app
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:32Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:greeting: {}
        f:immutable: {}
        f:metadata:
          f:annotations:
            .: {}
            f:restamp.dev/copy-of: {}
          f:labels:
            .: {}
            f:restamp.dev/copy: {}
  immutable: true
  data:
    greeting: hello
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: copies
    uid: d0cd76bc-d0fd-4481-87b5-72d62ef5a7fe
    resourceVersion: '717'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:32Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"e125d1996670008cfba0","Secret/db":["c31d3654625c5d4bdc0b","password"]},"rollout":{"number":1,"time":1798702908,"cause":"Secret/db"},"listed":"84431abf"}'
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
          restamp.dev/config-hash: 603b7d80b94dbba67556
          restamp.dev/snapshots: '{"ConfigMap/app":"app-restamp-5071211203f4be79e62b","Secret/db":"db-restamp-2f87673780eda6060a4b"}'
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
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
          volumeMounts:
          - name: configmap-app
            mountPath: /configmap-app/0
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
    observedGeneration: 3
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:35Z'
      lastTransitionTime: '2026-12-31T07:41:35Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:52Z'
      lastTransitionTime: '2026-12-31T07:41:32Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-547d66fcbd" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-547d66fcbd
    namespace: copies
    uid: a75f6600-d911-402d-9755-26abb4ac8fb8
    resourceVersion: '701'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:48Z'
    labels:
      app: web
      pod-template-hash: 547d66fcbd
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"e125d1996670008cfba0","Secret/db":["c31d3654625c5d4bdc0b","password"]},"rollout":{"number":1,"time":1798702908,"cause":"Secret/db"},"listed":"84431abf"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: d0cd76bc-d0fd-4481-87b5-72d62ef5a7fe
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 547d66fcbd
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 547d66fcbd
        annotations:
          restamp.dev/config-hash: 603b7d80b94dbba67556
          restamp.dev/snapshots: '{"ConfigMap/app":"app-restamp-5071211203f4be79e62b","Secret/db":"db-restamp-2f87673780eda6060a4b"}'
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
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
          volumeMounts:
          - name: configmap-app
            mountPath: /configmap-app/0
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
    name: web-6db8677769
    namespace: copies
    uid: ad3170c1-04b8-4a79-8d33-b4d7ff6a4f67
    resourceVersion: '658'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 6db8677769
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"e125d1996670008cfba0","Secret/db":["6e3d500a14cee9cce30c","password"]},"listed":"78d78b85"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: d0cd76bc-d0fd-4481-87b5-72d62ef5a7fe
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 6db8677769
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 6db8677769
        annotations:
          restamp.dev/config-hash: 97d5afec69774ba7d400
          restamp.dev/snapshots: '{"ConfigMap/app":"app-restamp-5071211203f4be79e62b","Secret/db":"db-restamp-3cfa238b58eefd88ffe0"}'
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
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
          volumeMounts:
          - name: configmap-app
            mountPath: /configmap-app/0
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
    name: web-547d66fcbd-xk9b6
    generateName: web-547d66fcbd-
    namespace: copies
    uid: decc3592-aed8-4cba-84a9-0fa51dcd0e97
    resourceVersion: '633'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:49Z'
    labels:
      app: web
      pod-template-hash: 547d66fcbd
    annotations:
      restamp.dev/config-hash: 603b7d80b94dbba67556
      restamp.dev/snapshots: '{"ConfigMap/app":"app-restamp-5071211203f4be79e62b","Secret/db":"db-restamp-2f87673780eda6060a4b"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-547d66fcbd
      uid: a75f6600-d911-402d-9755-26abb4ac8fb8
      controller: true
      blockOwnerDeletion: true
  spec:
    volumes:
    - name: configmap-app
      configMap:
        name: app-restamp-5071211203f4be79e62b
        defaultMode: 420
    containers:
    - name: app
      image: app:1
      env:
      - name: DB_PASSWORD
        valueFrom:
          secretKeyRef:
            name: db-restamp-2f87673780eda6060a4b
            key: password
      resources: {}
      volumeMounts:
      - name: configmap-app
        mountPath: /configmap-app/0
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
      lastTransitionTime: '2026-12-31T07:41:51Z'
    startTime: '2026-12-31T07:41:51Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:51Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.ab7f745ec2d8ae25
    namespace: copies
    uid: 7ac0e06b-cd57-4d2c-99d9-11fd9cb5bce0
    resourceVersion: '596'
    creationTimestamp: '2026-12-31T07:41:49Z'
  involvedObject:
    kind: Deployment
    namespace: copies
    name: web
    uid: d0cd76bc-d0fd-4481-87b5-72d62ef5a7fe
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:49Z'
  lastTimestamp: '2026-12-31T07:41:49Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
