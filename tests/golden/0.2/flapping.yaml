# The Deployment has rolled six times in a row, so the flap guard slows it down.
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
namespace: flapping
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
    name: flapping
    uid: dfad9a25-4f40-4a41-8f79-4f4350c80478
    resourceVersion: '236'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: flapping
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
    namespace: flapping
    uid: 9a889c73-96d3-4044-9266-bb26c2d0f56e
    resourceVersion: '1144'
    creationTimestamp: '2026-12-31T07:41:14Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:14Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:host: {}
        f:metadata:
          f:annotations: {}
          f:labels: {}
    - manager: python-httpx
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:52Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:password: {}
  data:
    host: ZGIuZXhhbXBsZQ==
    password: ZmxhcC02
  type: Opaque
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: flapping
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    resourceVersion: '1332'
    generation: 8
    creationTimestamp: '2026-12-31T07:41:21Z'
    annotations:
      deployment.kubernetes.io/revision: '7'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c27907a94e42851f5099","password"]},"rollout":{"number":6,"time":1798702920,"cause":"Secret/db","earlier":[1798702898,1798702902,1798702905,1798702910],"flaps":2}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"f469ac1b00512a0195dc","sources":{"Secret/db":{"digest":["c27907a94e42851f5099","password"],"seen":1798702920.044,"stamped":"1144","changed":{"password":1798702912.0}}},"from_stable":true,"trial":{"began":1798702920.044,"rollout":6,"sources":{"Secret/db":""}},"cause":{"rollout":6,"time":1798702920,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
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
          restamp.dev/config-hash: f469ac1b00512a0195dc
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
    observedGeneration: 8
    replicas: 1
    updatedReplicas: 1
    readyReplicas: 1
    availableReplicas: 1
    conditions:
    - type: Available
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:22Z'
      lastTransitionTime: '2026-12-31T07:41:22Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:42:01Z'
      lastTransitionTime: '2026-12-31T07:41:21Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-68b9985b77" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-658975997
    namespace: flapping
    uid: 8fe82232-5aa4-4537-a795-fccde0cad857
    resourceVersion: '847'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: '658975997'
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["2877bec5e2cd8160579a","password"]},"rollout":{"number":1,"time":1798702892,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"ecf37be978e7084093e7","sources":{"Secret/db":{"digest":["2877bec5e2cd8160579a","password"],"seen":1798702892.209,"stamped":"580","changed":{"password":1798702890.0}}},"from_stable":true,"trial":{"began":1798702892.209,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702892,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: '658975997'
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: '658975997'
        annotations:
          restamp.dev/config-hash: ecf37be978e7084093e7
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
    name: web-66ff59cd66
    namespace: flapping
    uid: a79dbe7b-0048-48de-be37-9d7b7f379843
    resourceVersion: '1142'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:45Z'
    labels:
      app: web
      pod-template-hash: 66ff59cd66
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '5'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["02a4337932d6c2fc2a5f","password"]},"rollout":{"number":4,"time":1798702905,"cause":"Secret/db","earlier":[1798702892,1798702898,1798702902]}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"4d4ea0c4a8c6943a32c8","sources":{"Secret/db":{"digest":["02a4337932d6c2fc2a5f","password"],"seen":1798702905.67,"stamped":"965","changed":{"password":1798702903.0}}},"from_stable":true,"trial":{"began":1798702905.67,"rollout":4,"sources":{"Secret/db":""}},"cause":{"rollout":4,"time":1798702905,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 66ff59cd66
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 66ff59cd66
        annotations:
          restamp.dev/config-hash: 4d4ea0c4a8c6943a32c8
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
    name: web-67f87b4f85
    namespace: flapping
    uid: bcddb644-9ede-48e2-b993-46adf4872982
    resourceVersion: '953'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:38Z'
    labels:
      app: web
      pod-template-hash: 67f87b4f85
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '3'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0a0a5807c46c92d811cb","password"]},"rollout":{"number":2,"time":1798702898,"cause":"Secret/db","earlier":[1798702892]}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"6e8e548cb90da765205f","sources":{"Secret/db":{"digest":["0a0a5807c46c92d811cb","password"],"seen":1798702898.95,"stamped":"751","changed":{"password":1798702896.0}}},"from_stable":true,"trial":{"began":1798702898.95,"rollout":2,"sources":{"Secret/db":""}},"cause":{"rollout":2,"time":1798702898,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 67f87b4f85
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 67f87b4f85
        annotations:
          restamp.dev/config-hash: 6e8e548cb90da765205f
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
    name: web-68b9985b77
    namespace: flapping
    uid: ad483f22-89bd-44fc-8490-c70f32fe1b08
    resourceVersion: '1324'
    generation: 1
    creationTimestamp: '2026-12-31T07:42:00Z'
    labels:
      app: web
      pod-template-hash: 68b9985b77
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '7'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c27907a94e42851f5099","password"]},"rollout":{"number":6,"time":1798702920,"cause":"Secret/db","earlier":[1798702898,1798702902,1798702905,1798702910],"flaps":2}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"f469ac1b00512a0195dc","sources":{"Secret/db":{"digest":["c27907a94e42851f5099","password"],"seen":1798702920.044,"stamped":"1144","changed":{"password":1798702912.0}}},"from_stable":true,"trial":{"began":1798702920.044,"rollout":6,"sources":{"Secret/db":""}},"cause":{"rollout":6,"time":1798702920,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 68b9985b77
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 68b9985b77
        annotations:
          restamp.dev/config-hash: f469ac1b00512a0195dc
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
    name: web-6dd7cf985b
    namespace: flapping
    uid: 9b7b3bac-e64b-45ba-a67e-40434dbeb7a1
    resourceVersion: '739'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:21Z'
    labels:
      app: web
      pod-template-hash: 6dd7cf985b
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["54f3c19c8beb762d32f4","password"]}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"d9a5ca4924f9c405aefc","sources":{"Secret/db":{"digest":["54f3c19c8beb762d32f4","password"],"seen":1798702881.923,"stamped":"330"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 6dd7cf985b
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 6dd7cf985b
        annotations:
          restamp.dev/config-hash: d9a5ca4924f9c405aefc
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
    name: web-7679c976d8
    namespace: flapping
    uid: 2a03cdd1-202c-463f-ba5f-a069bcbdcfcd
    resourceVersion: '1001'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:42Z'
    labels:
      app: web
      pod-template-hash: 7679c976d8
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '4'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d674b17ec0d8b9ef4c3f","password"]},"rollout":{"number":3,"time":1798702902,"cause":"Secret/db","earlier":[1798702892,1798702898]}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"85b2320b3235decc7089","sources":{"Secret/db":{"digest":["d674b17ec0d8b9ef4c3f","password"],"seen":1798702902.286,"stamped":"853","changed":{"password":1798702900.0}}},"from_stable":true,"trial":{"began":1798702902.286,"rollout":3,"sources":{"Secret/db":""}},"cause":{"rollout":3,"time":1798702902,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 7679c976d8
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 7679c976d8
        annotations:
          restamp.dev/config-hash: 85b2320b3235decc7089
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
    name: web-875765f9f
    namespace: flapping
    uid: 620afdcb-f33e-48a0-b9a4-f5bbad10b6e9
    resourceVersion: '1331'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:50Z'
    labels:
      app: web
      pod-template-hash: 875765f9f
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '6'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["1a330e8bf9d55a653c6e","password"]},"rollout":{"number":5,"time":1798702910,"cause":"Secret/db","earlier":[1798702892,1798702898,1798702902,1798702905],"flaps":1}}'
      state.restamp.dev/notes: '{"namespace":"flapping","key":"6feab885","stamp":"652a6fcbc0625bccf116","sources":{"Secret/db":{"digest":["1a330e8bf9d55a653c6e","password"],"changed":{"password":1798702912.0}}},"from_stable":true,"trial":{"began":1798702910.228,"rollout":5,"sources":{"Secret/db":""}},"cause":{"rollout":5,"time":1798702910,"sources":{"Secret/db":{"keys":[["password","python-httpx"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: be7b7bab-8392-4fd1-9768-c59039be6ded
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 875765f9f
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 875765f9f
        annotations:
          restamp.dev/config-hash: 652a6fcbc0625bccf116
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
    name: web-68b9985b77-hgwzf
    generateName: web-68b9985b77-
    namespace: flapping
    uid: b8c7b3bc-c85d-4692-ba5f-da86f9a928c1
    resourceVersion: '1323'
    generation: 1
    creationTimestamp: '2026-12-31T07:42:00Z'
    labels:
      app: web
      pod-template-hash: 68b9985b77
    annotations:
      restamp.dev/config-hash: f469ac1b00512a0195dc
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-68b9985b77
      uid: ad483f22-89bd-44fc-8490-c70f32fe1b08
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
      lastTransitionTime: '2026-12-31T07:42:00Z'
    startTime: '2026-12-31T07:42:00Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:42:00Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.4f7cc3487db33a3c
    namespace: flapping
    uid: dca0250d-47a7-4543-8d4e-4c7a02402241
    resourceVersion: '936'
    creationTimestamp: '2026-12-31T07:41:42Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by python-httpx)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:42Z'
  lastTimestamp: '2026-12-31T07:41:42Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.59619bf91f150eb3
    namespace: flapping
    uid: c9f16bfb-c1d3-4861-8064-9bcc3eebcea1
    resourceVersion: '1067'
    creationTimestamp: '2026-12-31T07:41:50Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by python-httpx)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:50Z'
  lastTimestamp: '2026-12-31T07:41:50Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.5f2826c81685218f
    namespace: flapping
    uid: 4f69e383-eba6-46b2-92c1-e7f12ab5cfdc
    resourceVersion: '1241'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: Flapping
  message: Secret/db changed; held because its config keeps changing (written by python-httpx), until 2026-12-31T07:42:00Z
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.76f0033192d0153f
    namespace: flapping
    uid: 7e62b8bc-97af-4a9e-8831-fbe3451e8e8f
    resourceVersion: '982'
    creationTimestamp: '2026-12-31T07:41:45Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by python-httpx)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:45Z'
  lastTimestamp: '2026-12-31T07:41:45Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.785fdf40e25b30bf
    namespace: flapping
    uid: 3ed8754f-69a4-4117-9bb5-308ea74b9c27
    resourceVersion: '1317'
    creationTimestamp: '2026-12-31T07:42:00Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by python-httpx)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:00Z'
  lastTimestamp: '2026-12-31T07:42:00Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.d9177799538d74f7
    namespace: flapping
    uid: d7a5d8d3-2407-4aa1-98ab-de7de6623126
    resourceVersion: '812'
    creationTimestamp: '2026-12-31T07:41:39Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by python-httpx)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:39Z'
  lastTimestamp: '2026-12-31T07:41:39Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.d91cff86ade78c37
    namespace: flapping
    uid: 1a712cd5-e7c6-4c17-ab55-00f411fdd6e6
    resourceVersion: '1318'
    creationTimestamp: '2026-12-31T07:42:00Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: HoldEnded
  message: it no longer waits for its config to stop changing; there is nothing to do
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:00Z'
  lastTimestamp: '2026-12-31T07:42:00Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.e1a7fe21ee8266b5
    namespace: flapping
    uid: 31ff7b33-e594-49a8-8b9c-6f0657d8f25d
    resourceVersion: '623'
    creationTimestamp: '2026-12-31T07:41:32Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: be7b7bab-8392-4fd1-9768-c59039be6ded
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by python-httpx)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:32Z'
  lastTimestamp: '2026-12-31T07:41:32Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
