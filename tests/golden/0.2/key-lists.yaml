# `web` leaves out the keys `*.p12`, and `proxy` watches only `*.crt`.
#
# The keystore has changed since their pods started.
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
namespace: key-lists
statuses:
  proxy: current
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
    name: key-lists
    uid: c844648e-3114-42d2-9666-a414b6b5246b
    resourceVersion: '254'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: key-lists
      restamp.dev/enabled: 'true'
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: v1
  kind: Secret
  metadata:
    name: tls
    namespace: key-lists
    uid: facd9e72-39f8-4b71-8f20-ac7db45e6fb6
    resourceVersion: '986'
    creationTimestamp: '2026-12-31T07:41:14Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:14Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:tls.crt: {}
          f:tls.key: {}
        f:metadata:
          f:annotations: {}
          f:labels: {}
    - manager: python-httpx
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:46Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:store.p12: {}
  data:
    store.p12: c2Vjb25k
    tls.crt: Zmlyc3Q=
    tls.key: Zmlyc3Q=
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: proxy
    namespace: key-lists
    uid: 0e6d05e4-7995-40ae-a42f-a216bbd3e760
    resourceVersion: '792'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:35Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/include-secrets: tls[*.crt]
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/tls":["1839b3f0d3aa09f5e7b4","tls.crt"]}}'
      state.restamp.dev/notes: '{"namespace":"key-lists","key":"6feab885","stamp":"695f51b577d1d99dbee4","sources":{"Secret/tls":{"digest":["1839b3f0d3aa09f5e7b4","tls.crt"],"key_list":["*.crt"],"seen":1798702895.639,"stamped":"333"}}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: proxy
    template:
      metadata:
        labels:
          app: proxy
        annotations:
          restamp.dev/config-hash: 695f51b577d1d99dbee4
      spec:
        volumes:
        - name: secret-tls
          secret:
            secretName: tls
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: secret-tls
            mountPath: /secret-tls/0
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
      lastUpdateTime: '2026-12-31T07:41:38Z'
      lastTransitionTime: '2026-12-31T07:41:38Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:38Z'
      lastTransitionTime: '2026-12-31T07:41:35Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "proxy-848d58f474" has successfully progressed.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: key-lists
    uid: d2a1a905-1c47-48db-834a-6ef9c3b306ed
    resourceVersion: '454'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:23Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/exclude-secrets: tls[*.p12]
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/tls":["e5adc6583ba645bfc31b","tls.crt","tls.key"]}}'
      state.restamp.dev/notes: '{"namespace":"key-lists","key":"6feab885","stamp":"4806865a528fd29a0f03","sources":{"Secret/tls":{"digest":["e5adc6583ba645bfc31b","tls.crt","tls.key"],"key_list":["*","!*.p12"],"seen":1798702883.392,"stamped":"333"}}}'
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
          restamp.dev/config-hash: 4806865a528fd29a0f03
      spec:
        volumes:
        - name: secret-tls
          secret:
            secretName: tls
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: secret-tls
            mountPath: /secret-tls/0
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
      lastUpdateTime: '2026-12-31T07:41:25Z'
      lastTransitionTime: '2026-12-31T07:41:25Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:25Z'
      lastTransitionTime: '2026-12-31T07:41:23Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-5c57cdbb86" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: proxy-848d58f474
    namespace: key-lists
    uid: 8071f0ba-ea5c-4188-8dab-07e241488c62
    resourceVersion: '791'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:35Z'
    labels:
      app: proxy
      pod-template-hash: 848d58f474
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/include-secrets: tls[*.crt]
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/tls":["1839b3f0d3aa09f5e7b4","tls.crt"]}}'
      state.restamp.dev/notes: '{"namespace":"key-lists","key":"6feab885","stamp":"695f51b577d1d99dbee4","sources":{"Secret/tls":{"digest":["1839b3f0d3aa09f5e7b4","tls.crt"],"key_list":["*.crt"],"seen":1798702895.639,"stamped":"333"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: proxy
      uid: 0e6d05e4-7995-40ae-a42f-a216bbd3e760
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: proxy
        pod-template-hash: 848d58f474
    template:
      metadata:
        labels:
          app: proxy
          pod-template-hash: 848d58f474
        annotations:
          restamp.dev/config-hash: 695f51b577d1d99dbee4
      spec:
        volumes:
        - name: secret-tls
          secret:
            secretName: tls
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: secret-tls
            mountPath: /secret-tls/0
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
    name: web-5c57cdbb86
    namespace: key-lists
    uid: d4747572-c8a2-431d-be40-12a60c9b2e90
    resourceVersion: '453'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:23Z'
    labels:
      app: web
      pod-template-hash: 5c57cdbb86
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/exclude-secrets: tls[*.p12]
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/tls":["e5adc6583ba645bfc31b","tls.crt","tls.key"]}}'
      state.restamp.dev/notes: '{"namespace":"key-lists","key":"6feab885","stamp":"4806865a528fd29a0f03","sources":{"Secret/tls":{"digest":["e5adc6583ba645bfc31b","tls.crt","tls.key"],"key_list":["*","!*.p12"],"seen":1798702883.392,"stamped":"333"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: d2a1a905-1c47-48db-834a-6ef9c3b306ed
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 5c57cdbb86
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 5c57cdbb86
        annotations:
          restamp.dev/config-hash: 4806865a528fd29a0f03
      spec:
        volumes:
        - name: secret-tls
          secret:
            secretName: tls
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: secret-tls
            mountPath: /secret-tls/0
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
    name: proxy-848d58f474-phlhw
    generateName: proxy-848d58f474-
    namespace: key-lists
    uid: d42452fc-aa11-4993-8cc3-9ce2ecd53e7f
    resourceVersion: '789'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:35Z'
    labels:
      app: proxy
      pod-template-hash: 848d58f474
    annotations:
      restamp.dev/config-hash: 695f51b577d1d99dbee4
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: proxy-848d58f474
      uid: 8071f0ba-ea5c-4188-8dab-07e241488c62
      controller: true
      blockOwnerDeletion: true
  spec:
    volumes:
    - name: secret-tls
      secret:
        secretName: tls
        defaultMode: 420
    containers:
    - name: app
      image: app:1
      resources: {}
      volumeMounts:
      - name: secret-tls
        mountPath: /secret-tls/0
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
      lastTransitionTime: '2026-12-31T07:41:38Z'
    startTime: '2026-12-31T07:41:38Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:38Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-5c57cdbb86-sc2hk
    generateName: web-5c57cdbb86-
    namespace: key-lists
    uid: 553f4525-57cd-4dbc-86fc-ba1fd4ce1e08
    resourceVersion: '452'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:23Z'
    labels:
      app: web
      pod-template-hash: 5c57cdbb86
    annotations:
      restamp.dev/config-hash: 4806865a528fd29a0f03
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-5c57cdbb86
      uid: d4747572-c8a2-431d-be40-12a60c9b2e90
      controller: true
      blockOwnerDeletion: true
  spec:
    volumes:
    - name: secret-tls
      secret:
        secretName: tls
        defaultMode: 420
    containers:
    - name: app
      image: app:1
      resources: {}
      volumeMounts:
      - name: secret-tls
        mountPath: /secret-tls/0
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
      lastTransitionTime: '2026-12-31T07:41:25Z'
    startTime: '2026-12-31T07:41:25Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:25Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
