# Both Deployments mount a SecretProviderClass, which has rotated once.
#
# `web` has rolled for that, and `api` has a hold.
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
namespace: secrets-store
statuses:
  api: held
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
    name: secrets-store
    uid: ecd65426-439b-4db3-97b4-930d420165a0
    resourceVersion: '281'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: secrets-store
      restamp.dev/enabled: 'true'
  spec:
    finalizers:
    - kubernetes
  status:
    phase: Active
- apiVersion: secrets-store.csi.x-k8s.io/v1
  kind: SecretProviderClass
  metadata:
    creationTimestamp: '2026-12-31T07:41:11Z'
    generation: 1
    managedFields:
    - apiVersion: secrets-store.csi.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:spec:
          .: {}
          f:provider: {}
          f:secretObjects: {}
      manager: python-httpx
      operation: Update
      time: '2026-12-31T07:41:11Z'
    name: vault
    namespace: secrets-store
    resourceVersion: '298'
    uid: 9a225a38-286c-45d2-9659-142758cba795
  spec:
    provider: test
    secretObjects: []
- apiVersion: secrets-store.csi.x-k8s.io/v1
  kind: SecretProviderClassPodStatus
  metadata:
    creationTimestamp: '2026-12-31T07:41:31Z'
    generation: 2
    managedFields:
    - apiVersion: secrets-store.csi.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:ownerReferences:
            .: {}
            k:{"uid":"cf912707-ce21-42a0-bf1d-b697332be45a"}: {}
        f:status:
          .: {}
          f:mounted: {}
          f:objects: {}
          f:podName: {}
          f:secretProviderClassName: {}
          f:targetPath: {}
      manager: secrets-store-csi
      operation: Update
      time: '2026-12-31T07:41:39Z'
    name: api-878874856-8blvz-secrets-store-vault
    namespace: secrets-store
    ownerReferences:
    - apiVersion: v1
      kind: Pod
      name: api-878874856-8blvz
      uid: cf912707-ce21-42a0-bf1d-b697332be45a
    resourceVersion: '834'
    uid: 8a0116d5-ab38-4154-8eba-6761396ebc28
  status:
    mounted: true
    objects:
    - id: secret/password
      version: v2
    podName: api-878874856-8blvz
    secretProviderClassName: vault
    targetPath: /var/lib/kubelet/pods/cf912707-ce21-42a0-bf1d-b697332be45a/volumes/kubernetes.io~csi/v/mount
- apiVersion: secrets-store.csi.x-k8s.io/v1
  kind: SecretProviderClassPodStatus
  metadata:
    creationTimestamp: '2026-12-31T07:41:43Z'
    generation: 1
    managedFields:
    - apiVersion: secrets-store.csi.x-k8s.io/v1
      fieldsType: FieldsV1
      fieldsV1:
        f:metadata:
          f:ownerReferences:
            .: {}
            k:{"uid":"17aed0f6-7ed2-4062-b8f8-b73a3a6dc6fc"}: {}
        f:status:
          .: {}
          f:mounted: {}
          f:objects: {}
          f:podName: {}
          f:secretProviderClassName: {}
          f:targetPath: {}
      manager: secrets-store-csi
      operation: Update
      time: '2026-12-31T07:41:43Z'
    name: web-556f878f9b-rvctx-secrets-store-vault
    namespace: secrets-store
    ownerReferences:
    - apiVersion: v1
      kind: Pod
      name: web-556f878f9b-rvctx
      uid: 17aed0f6-7ed2-4062-b8f8-b73a3a6dc6fc
    resourceVersion: '948'
    uid: 5737176d-0c19-4a32-9abe-5f30e42aead2
  status:
    mounted: true
    objects:
    - id: secret/password
      version: v2
    podName: web-556f878f9b-rvctx
    secretProviderClassName: vault
    targetPath: /var/lib/kubelet/pods/17aed0f6-7ed2-4062-b8f8-b73a3a6dc6fc/volumes/kubernetes.io~csi/v/mount
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: api
    namespace: secrets-store
    uid: 34eca6bc-ff34-4c80-a1db-d34c81f6616d
    resourceVersion: '615'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:26Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/csi: 'true'
      restamp.dev/hold: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{}}'
      state.restamp.dev/notes: '{"namespace":"secrets-store","key":"6feab885","classes":{"vault":{"adopted":1798702886.615,"replaced":1798702886.615,"template":"f3c821229c14"}}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
    template:
      metadata:
        labels:
          app: api
      spec:
        volumes:
        - name: vault
          csi:
            driver: secrets-store.csi.k8s.io
            readOnly: true
            volumeAttributes:
              secretProviderClass: vault
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: vault
            mountPath: /vault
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
      lastUpdateTime: '2026-12-31T07:41:32Z'
      lastTransitionTime: '2026-12-31T07:41:32Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:32Z'
      lastTransitionTime: '2026-12-31T07:41:26Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "api-878874856" has successfully progressed.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: secrets-store
    uid: 11bc3bcb-c17f-46e6-8396-b3c46cf7d805
    resourceVersion: '964'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:13Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: SecretProviderClass/vault changed'
      restamp.dev/csi: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{},"rollout":{"number":1,"time":1798702902,"cause":"SecretProviderClass/vault"}}'
      state.restamp.dev/notes: '{"namespace":"secrets-store","key":"6feab885","stamp":"74af9744eae62056c4dc","from_stable":true,"trial":{"began":1798702902.015,"rollout":1,"sources":{"SecretProviderClass/vault":""}},"classes":{"vault":{"adopted":1798702873.884,"replaced":1798702902.015,"template":"8cd0f3615453","streak":1}}}'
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
          restamp.dev/config-hash: 74af9744eae62056c4dc
      spec:
        volumes:
        - name: vault
          csi:
            driver: secrets-store.csi.k8s.io
            readOnly: true
            volumeAttributes:
              secretProviderClass: vault
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: vault
            mountPath: /vault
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
      lastUpdateTime: '2026-12-31T07:41:16Z'
      lastTransitionTime: '2026-12-31T07:41:16Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:43Z'
      lastTransitionTime: '2026-12-31T07:41:13Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-556f878f9b" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: api-878874856
    namespace: secrets-store
    uid: 50c09501-86ec-4b02-885a-6914c1711b38
    resourceVersion: '609'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      app: api
      pod-template-hash: '878874856'
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/csi: 'true'
      restamp.dev/hold: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{}}'
      state.restamp.dev/notes: '{"namespace":"secrets-store","key":"6feab885","classes":{"vault":{"adopted":1798702886.615,"replaced":1798702886.615,"template":"f3c821229c14"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: 34eca6bc-ff34-4c80-a1db-d34c81f6616d
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
        pod-template-hash: '878874856'
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: '878874856'
      spec:
        volumes:
        - name: vault
          csi:
            driver: secrets-store.csi.k8s.io
            readOnly: true
            volumeAttributes:
              secretProviderClass: vault
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: vault
            mountPath: /vault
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
    name: web-556f878f9b
    namespace: secrets-store
    uid: 075a241a-1ff4-4893-bb13-148bd6a30208
    resourceVersion: '956'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:42Z'
    labels:
      app: web
      pod-template-hash: 556f878f9b
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: SecretProviderClass/vault changed'
      restamp.dev/csi: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{},"rollout":{"number":1,"time":1798702902,"cause":"SecretProviderClass/vault"}}'
      state.restamp.dev/notes: '{"namespace":"secrets-store","key":"6feab885","stamp":"74af9744eae62056c4dc","from_stable":true,"trial":{"began":1798702902.015,"rollout":1,"sources":{"SecretProviderClass/vault":""}},"classes":{"vault":{"adopted":1798702873.884,"replaced":1798702902.015,"template":"8cd0f3615453","streak":1}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 11bc3bcb-c17f-46e6-8396-b3c46cf7d805
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 556f878f9b
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 556f878f9b
        annotations:
          restamp.dev/config-hash: 74af9744eae62056c4dc
      spec:
        volumes:
        - name: vault
          csi:
            driver: secrets-store.csi.k8s.io
            readOnly: true
            volumeAttributes:
              secretProviderClass: vault
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: vault
            mountPath: /vault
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
    name: web-7fdd79967d
    namespace: secrets-store
    uid: f6b3a5f6-7a8b-473f-bfc9-fd9978c676cd
    resourceVersion: '963'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:13Z'
    labels:
      app: web
      pod-template-hash: 7fdd79967d
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/csi: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{}}'
      state.restamp.dev/notes: '{"namespace":"secrets-store","key":"6feab885","classes":{"vault":{"adopted":1798702873.884,"replaced":1798702873.884,"template":"8cd0f3615453"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 11bc3bcb-c17f-46e6-8396-b3c46cf7d805
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 7fdd79967d
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 7fdd79967d
      spec:
        volumes:
        - name: vault
          csi:
            driver: secrets-store.csi.k8s.io
            readOnly: true
            volumeAttributes:
              secretProviderClass: vault
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: vault
            mountPath: /vault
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
    name: api-878874856-8blvz
    generateName: api-878874856-
    namespace: secrets-store
    uid: cf912707-ce21-42a0-bf1d-b697332be45a
    resourceVersion: '606'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      app: api
      pod-template-hash: '878874856'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: api-878874856
      uid: 50c09501-86ec-4b02-885a-6914c1711b38
      controller: true
      blockOwnerDeletion: true
  spec:
    volumes:
    - name: vault
      csi:
        driver: secrets-store.csi.k8s.io
        readOnly: true
        volumeAttributes:
          secretProviderClass: vault
    containers:
    - name: app
      image: app:1
      resources: {}
      volumeMounts:
      - name: vault
        mountPath: /vault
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
      lastTransitionTime: '2026-12-31T07:41:32Z'
    startTime: '2026-12-31T07:41:32Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:32Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-556f878f9b-rvctx
    generateName: web-556f878f9b-
    namespace: secrets-store
    uid: 17aed0f6-7ed2-4062-b8f8-b73a3a6dc6fc
    resourceVersion: '955'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:42Z'
    labels:
      app: web
      pod-template-hash: 556f878f9b
    annotations:
      restamp.dev/config-hash: 74af9744eae62056c4dc
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-556f878f9b
      uid: 075a241a-1ff4-4893-bb13-148bd6a30208
      controller: true
      blockOwnerDeletion: true
  spec:
    volumes:
    - name: vault
      csi:
        driver: secrets-store.csi.k8s.io
        readOnly: true
        volumeAttributes:
          secretProviderClass: vault
    containers:
    - name: app
      image: app:1
      resources: {}
      volumeMounts:
      - name: vault
        mountPath: /vault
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
      lastTransitionTime: '2026-12-31T07:41:43Z'
    startTime: '2026-12-31T07:41:43Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:43Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: api.84ac5d8b7b08f23e
    namespace: secrets-store
    uid: a9ead407-cec1-4b59-9f0a-33afad1d8b9e
    resourceVersion: '905'
    creationTimestamp: '2026-12-31T07:41:41Z'
  involvedObject:
    kind: Deployment
    namespace: secrets-store
    name: api
    uid: 34eca6bc-ff34-4c80-a1db-d34c81f6616d
    apiVersion: apps/v1
  reason: Held
  message: SecretProviderClass/vault changed; held by restamp.dev/hold
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:41Z'
  lastTimestamp: '2026-12-31T07:41:41Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.0d87e6b28f04976e
    namespace: secrets-store
    uid: a7589081-310d-4ce0-91ec-797f89dcd7c0
    resourceVersion: '918'
    creationTimestamp: '2026-12-31T07:41:42Z'
  involvedObject:
    kind: Deployment
    namespace: secrets-store
    name: web
    uid: 11bc3bcb-c17f-46e6-8396-b3c46cf7d805
    apiVersion: apps/v1
  reason: ConfigChanged
  message: SecretProviderClass/vault changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:42Z'
  lastTimestamp: '2026-12-31T07:41:42Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
