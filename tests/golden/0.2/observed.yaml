# In observe mode, Reloader has rolled the Deployment needlessly. Then the password changed.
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
namespace: observed
statuses:
  web: would-roll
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
    name: observed
    uid: dfce5fe4-c8bd-4594-b862-cc52c390f65c
    resourceVersion: '279'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: observed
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
    namespace: observed
    uid: 879b59ab-4d9d-4144-859c-f01d65106aae
    resourceVersion: '1086'
    creationTimestamp: '2026-12-31T07:41:16Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:51Z'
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
    namespace: observed
    uid: 071773bb-a41a-49bd-9ab3-af4977e2173e
    resourceVersion: '1213'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:26Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      restamp.dev/observe: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["ca6f0f262a5def8223e9","password"]}}'
      state.restamp.dev/notes: '{"namespace":"observed","key":"6feab885","sources":{"Secret/db":{"digest":["ca6f0f262a5def8223e9","password"],"changed":{"password":1798702911.0},"pending":["1086",1798702914.099]}},"observed":true,"spared":1}'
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
          reloader.stakater.com/last-reloaded-from: '{}'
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
    observedGeneration: 3
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:30Z'
      lastTransitionTime: '2026-12-31T07:41:30Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:40Z'
      lastTransitionTime: '2026-12-31T07:41:26Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-5cc776c65b" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-5cc776c65b
    namespace: observed
    uid: 3bd27d65-3be9-404e-8890-3de258cb926e
    resourceVersion: '1202'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:38Z'
    labels:
      app: web
      pod-template-hash: 5cc776c65b
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      restamp.dev/observe: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["ca6f0f262a5def8223e9","password"]}}'
      state.restamp.dev/notes: '{"namespace":"observed","key":"6feab885","sources":{"Secret/db":{"digest":["ca6f0f262a5def8223e9","password"],"changed":{"password":1798702911.0},"pending":["1086",1798702914.099]}},"observed":true,"spared":1}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 071773bb-a41a-49bd-9ab3-af4977e2173e
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 5cc776c65b
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 5cc776c65b
        annotations:
          reloader.stakater.com/last-reloaded-from: '{}'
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
    name: web-865466476
    namespace: observed
    uid: 255f382d-52a0-4bdd-bc9c-a57130f3818a
    resourceVersion: '856'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:26Z'
    labels:
      app: web
      pod-template-hash: '865466476'
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/observe: 'true'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["ca6f0f262a5def8223e9","password"]}}'
      state.restamp.dev/notes: '{"namespace":"observed","key":"6feab885","sources":{"Secret/db":{"digest":["ca6f0f262a5def8223e9","password"],"seen":1798702886.227}},"observed":true}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 071773bb-a41a-49bd-9ab3-af4977e2173e
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: '865466476'
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: '865466476'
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
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-5cc776c65b-w8rzf
    generateName: web-5cc776c65b-
    namespace: observed
    uid: 356257e3-7332-494a-aa9d-f51e2ec588da
    resourceVersion: '842'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:38Z'
    labels:
      app: web
      pod-template-hash: 5cc776c65b
    annotations:
      reloader.stakater.com/last-reloaded-from: '{}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-5cc776c65b
      uid: 3bd27d65-3be9-404e-8890-3de258cb926e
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
      lastTransitionTime: '2026-12-31T07:41:40Z'
    startTime: '2026-12-31T07:41:40Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:40Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.7d37175568232e5a
    namespace: observed
    uid: 0def1dd1-7b41-4c2b-b818-993cd80d566f
    resourceVersion: '1164'
    creationTimestamp: '2026-12-31T07:41:53Z'
  involvedObject:
    kind: Deployment
    namespace: observed
    name: web
    uid: 071773bb-a41a-49bd-9ab3-af4977e2173e
    apiVersion: apps/v1
  reason: WouldRoll
  message: Secret/db changed; restamp would roll it, but only observes it
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:53Z'
  lastTimestamp: '2026-12-31T07:41:53Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.ee3b36ef60c7d9b7
    namespace: observed
    uid: 738fa6c0-b6e6-4b86-bc46-db00e1280ced
    resourceVersion: '795'
    creationTimestamp: '2026-12-31T07:41:38Z'
  involvedObject:
    kind: Deployment
    namespace: observed
    name: web
    uid: 071773bb-a41a-49bd-9ab3-af4977e2173e
    apiVersion: apps/v1
  reason: WouldNotRoll
  message: Reloader or Wave rolled it, although nothing that restamp watches had changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:38Z'
  lastTimestamp: '2026-12-31T07:41:38Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
