# A change goes out in stages. `api` has it and bakes for 5 minutes, while `web` waits.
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
namespace: baking
statuses:
  api: baking
  web: held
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
    name: baking
    uid: b10f5907-083c-4fd4-99af-ac371876c576
    resourceVersion: '273'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: baking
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
    namespace: baking
    uid: 7d1e28fb-fd7b-42cd-bb42-fcc81c1d7cef
    resourceVersion: '987'
    creationTimestamp: '2026-12-31T07:41:16Z'
    annotations:
      restamp.dev/bake: 5m
      restamp.dev/stages: 1, 100%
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
          f:annotations:
            f:restamp.dev/bake: {}
            f:restamp.dev/stages: {}
          f:labels: {}
  data:
    host: ZGIuZXhhbXBsZQ==
    password: c2Vjb25k
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: api
    namespace: baking
    uid: 948903f8-4d69-45f7-90c5-67afcc96df00
    resourceVersion: '1084'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:26Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["e6b76677cc02a8a4cdec","password"]},"rollout":{"number":1,"time":1798702908,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"baking","key":"6feab885","stamp":"99a8b7d24c8065b87035","sources":{"Secret/db":{"digest":["e6b76677cc02a8a4cdec","password"],"seen":1798702908.236,"stamped":"987","changed":{"password":1798702906.0}}},"from_stable":true,"trial":{"began":1798702908.236,"rollout":1,"sources":{"Secret/db":"169562f93e22"},"bake":300.0,"by_stage":true},"cause":{"rollout":1,"time":1798702908,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
    template:
      metadata:
        labels:
          app: api
        annotations:
          restamp.dev/config-hash: 99a8b7d24c8065b87035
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
      lastUpdateTime: '2026-12-31T07:41:33Z'
      lastTransitionTime: '2026-12-31T07:41:33Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:50Z'
      lastTransitionTime: '2026-12-31T07:41:26Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "api-578b5447c5" has successfully progressed.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: baking
    uid: 34e303d8-68a4-4b95-a9af-c04c567b26b5
    resourceVersion: '1016'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:32Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d77a1cf7cef2ed1bd942","password"]}}'
      state.restamp.dev/notes: '{"namespace":"baking","key":"6feab885","stamp":"9f842e81083d99997373","sources":{"Secret/db":{"digest":["d77a1cf7cef2ed1bd942","password"],"changed":{"password":1798702906.0}}}}'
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
          restamp.dev/config-hash: 9f842e81083d99997373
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
      lastUpdateTime: '2026-12-31T07:41:35Z'
      lastTransitionTime: '2026-12-31T07:41:35Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:35Z'
      lastTransitionTime: '2026-12-31T07:41:32Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-78c74cdff8" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: api-578b5447c5
    namespace: baking
    uid: 90affb6a-aaef-44ab-9b8b-2dd1813d676d
    resourceVersion: '1073'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:48Z'
    labels:
      app: api
      pod-template-hash: 578b5447c5
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["e6b76677cc02a8a4cdec","password"]},"rollout":{"number":1,"time":1798702908,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"baking","key":"6feab885","stamp":"99a8b7d24c8065b87035","sources":{"Secret/db":{"digest":["e6b76677cc02a8a4cdec","password"],"seen":1798702908.236,"stamped":"987","changed":{"password":1798702906.0}}},"from_stable":true,"trial":{"began":1798702908.236,"rollout":1,"sources":{"Secret/db":"169562f93e22"},"bake":300.0,"by_stage":true},"cause":{"rollout":1,"time":1798702908,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: 948903f8-4d69-45f7-90c5-67afcc96df00
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
        pod-template-hash: 578b5447c5
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 578b5447c5
        annotations:
          restamp.dev/config-hash: 99a8b7d24c8065b87035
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
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: api-5fcc8d5bd
    namespace: baking
    uid: 8bca3ace-1ee8-4d2f-9c14-bfe73f2bdafe
    resourceVersion: '1082'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      app: api
      pod-template-hash: 5fcc8d5bd
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d77a1cf7cef2ed1bd942","password"]}}'
      state.restamp.dev/notes: '{"namespace":"baking","key":"6feab885","stamp":"9f842e81083d99997373","sources":{"Secret/db":{"digest":["d77a1cf7cef2ed1bd942","password"],"seen":1798702886.807,"stamped":"349"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: 948903f8-4d69-45f7-90c5-67afcc96df00
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: api
        pod-template-hash: 5fcc8d5bd
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 5fcc8d5bd
        annotations:
          restamp.dev/config-hash: 9f842e81083d99997373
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
    replicas: 0
    observedGeneration: 2
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-78c74cdff8
    namespace: baking
    uid: 372eca71-fd2c-44bd-92e7-9d057fd65396
    resourceVersion: '1011'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 78c74cdff8
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d77a1cf7cef2ed1bd942","password"]}}'
      state.restamp.dev/notes: '{"namespace":"baking","key":"6feab885","stamp":"9f842e81083d99997373","sources":{"Secret/db":{"digest":["d77a1cf7cef2ed1bd942","password"],"changed":{"password":1798702906.0}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 34e303d8-68a4-4b95-a9af-c04c567b26b5
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 78c74cdff8
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 78c74cdff8
        annotations:
          restamp.dev/config-hash: 9f842e81083d99997373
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
    name: api-578b5447c5-qkpvk
    generateName: api-578b5447c5-
    namespace: baking
    uid: cfa67447-a769-48a3-9182-93bb7792ea79
    resourceVersion: '1072'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:48Z'
    labels:
      app: api
      pod-template-hash: 578b5447c5
    annotations:
      restamp.dev/config-hash: 99a8b7d24c8065b87035
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: api-578b5447c5
      uid: 90affb6a-aaef-44ab-9b8b-2dd1813d676d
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
      lastTransitionTime: '2026-12-31T07:41:50Z'
    startTime: '2026-12-31T07:41:50Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:50Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-78c74cdff8-zr6qk
    generateName: web-78c74cdff8-
    namespace: baking
    uid: 97ac480b-2432-4a45-a1a6-d0c31550cd2d
    resourceVersion: '710'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 78c74cdff8
    annotations:
      restamp.dev/config-hash: 9f842e81083d99997373
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-78c74cdff8
      uid: 372eca71-fd2c-44bd-92e7-9d057fd65396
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
      lastTransitionTime: '2026-12-31T07:41:35Z'
    startTime: '2026-12-31T07:41:35Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:35Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: api.480cd478f458e96a
    namespace: baking
    uid: 793694af-eda3-4df0-9008-47b1a3adcd82
    resourceVersion: '1013'
    creationTimestamp: '2026-12-31T07:41:48Z'
  involvedObject:
    kind: Deployment
    namespace: baking
    name: api
    uid: 948903f8-4d69-45f7-90c5-67afcc96df00
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:48Z'
  lastTimestamp: '2026-12-31T07:41:48Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.1c6eaee2cc16a08b
    namespace: baking
    uid: 3a1b2f3c-2a33-485b-8456-22cb3ae3ce34
    resourceVersion: '1004'
    creationTimestamp: '2026-12-31T07:41:48Z'
  involvedObject:
    kind: Deployment
    namespace: baking
    name: web
    uid: 34e303d8-68a4-4b95-a9af-c04c567b26b5
    apiVersion: apps/v1
  reason: WaitingForStage
  message: 'Secret/db changed; held behind stage 1 of 2 of Secret/db (not yet good: Deployment/api)'
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:48Z'
  lastTimestamp: '2026-12-31T07:41:48Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
