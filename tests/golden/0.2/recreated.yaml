# An immutable Secret was deleted, and created again with another password.
#
# Both Deployments have rolled: `web` onto a copy, and `api`, which refuses copies, without one.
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
namespace: recreated
statuses:
  api: unknown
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
    name: recreated
    uid: 51938259-d7f9-42c3-8f20-6460e3245f5e
    resourceVersion: '287'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: recreated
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
    namespace: recreated
    uid: 1afe65da-f9bf-41f3-8f71-0fae9dfbc382
    resourceVersion: '1102'
    creationTimestamp: '2026-12-31T07:41:51Z'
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
        f:immutable: {}
        f:metadata:
          f:annotations: {}
          f:labels: {}
  immutable: true
  data:
    host: ZGIuZXhhbXBsZQ==
    password: c2Vjb25k
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: db-restamp-46c45fd874728494b3a6
    namespace: recreated
    uid: 8c659023-1b2b-4aff-89bd-21cf418234d5
    resourceVersion: '1188'
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:53Z'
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
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: api
    namespace: recreated
    uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
    resourceVersion: '1274'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:37Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: none
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["629a8b6a03fff141c652","password"]},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"recreated","key":"6feab885","stamp":"4bcec97527ce966ffe4e","sources":{"Secret/db":{"digest":["629a8b6a03fff141c652","password"],"seen":1798702913.899,"stamped":"1102","immutable":true,"recreated":true}},"from_stable":true,"trial":{"began":1798702913.899,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password",""]]}}}}'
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
          restamp.dev/config-hash: 4bcec97527ce966ffe4e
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
      lastUpdateTime: '2026-12-31T07:41:39Z'
      lastTransitionTime: '2026-12-31T07:41:39Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:55Z'
      lastTransitionTime: '2026-12-31T07:41:37Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "api-74445d4b98" has successfully progressed.
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: recreated
    uid: a09c6f7c-f4ac-4ee4-83a9-93fa5fede472
    resourceVersion: '1282'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:25Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["629a8b6a03fff141c652","password"]},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"},"listed":"405c6c73"}'
      state.restamp.dev/notes: '{"namespace":"recreated","key":"6feab885","stamp":"4bcec97527ce966ffe4e","sources":{"Secret/db":{"digest":["629a8b6a03fff141c652","password"],"seen":1798702913.859,"stamped":"1102","immutable":true,"recreated":true}},"from_stable":true,"trial":{"began":1798702913.859,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password",""]]}}}}'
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
          restamp.dev/config-hash: 4bcec97527ce966ffe4e
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-46c45fd874728494b3a6"}'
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
      lastUpdateTime: '2026-12-31T07:41:28Z'
      lastTransitionTime: '2026-12-31T07:41:28Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:55Z'
      lastTransitionTime: '2026-12-31T07:41:25Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-554ddcd9ff" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: api-666645657d
    namespace: recreated
    uid: 4fd0c8b2-6f3d-4494-a623-b29f57f8444c
    resourceVersion: '1269'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:37Z'
    labels:
      app: api
      pod-template-hash: 666645657d
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/snapshot: none
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["2e0b42195d01226c9452","password"]}}'
      state.restamp.dev/notes: '{"namespace":"recreated","key":"6feab885","stamp":"fbe4a90d4b87a5a9608f","sources":{"Secret/db":{"digest":["2e0b42195d01226c9452","password"],"immutable":true}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: api
        pod-template-hash: 666645657d
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 666645657d
        annotations:
          restamp.dev/config-hash: fbe4a90d4b87a5a9608f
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
    name: api-74445d4b98
    namespace: recreated
    uid: f9e14e65-532f-463b-bbbc-68003060557d
    resourceVersion: '1254'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:54Z'
    labels:
      app: api
      pod-template-hash: 74445d4b98
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: none
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["629a8b6a03fff141c652","password"]},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"recreated","key":"6feab885","stamp":"4bcec97527ce966ffe4e","sources":{"Secret/db":{"digest":["629a8b6a03fff141c652","password"],"seen":1798702913.899,"stamped":"1102","immutable":true,"recreated":true}},"from_stable":true,"trial":{"began":1798702913.899,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password",""]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: api
      uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: api
        pod-template-hash: 74445d4b98
    template:
      metadata:
        labels:
          app: api
          pod-template-hash: 74445d4b98
        annotations:
          restamp.dev/config-hash: 4bcec97527ce966ffe4e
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
    name: web-554ddcd9ff
    namespace: recreated
    uid: bb490093-9125-4565-8571-2207beb21711
    resourceVersion: '1262'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:54Z'
    labels:
      app: web
      pod-template-hash: 554ddcd9ff
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["629a8b6a03fff141c652","password"]},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"},"listed":"405c6c73"}'
      state.restamp.dev/notes: '{"namespace":"recreated","key":"6feab885","stamp":"4bcec97527ce966ffe4e","sources":{"Secret/db":{"digest":["629a8b6a03fff141c652","password"],"seen":1798702913.859,"stamped":"1102","immutable":true,"recreated":true}},"from_stable":true,"trial":{"began":1798702913.859,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password",""]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: a09c6f7c-f4ac-4ee4-83a9-93fa5fede472
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 554ddcd9ff
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 554ddcd9ff
        annotations:
          restamp.dev/config-hash: 4bcec97527ce966ffe4e
          restamp.dev/snapshots: '{"Secret/db":"db-restamp-46c45fd874728494b3a6"}'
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
    name: web-84c5f84db8
    namespace: recreated
    uid: 66cea80c-4f5d-468a-bd00-90e87d8139fd
    resourceVersion: '1278'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:25Z'
    labels:
      app: web
      pod-template-hash: 84c5f84db8
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["2e0b42195d01226c9452","password"]}}'
      state.restamp.dev/notes: '{"namespace":"recreated","key":"6feab885","stamp":"fbe4a90d4b87a5a9608f","sources":{"Secret/db":{"digest":["2e0b42195d01226c9452","password"],"immutable":true}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: a09c6f7c-f4ac-4ee4-83a9-93fa5fede472
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 84c5f84db8
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 84c5f84db8
        annotations:
          restamp.dev/config-hash: fbe4a90d4b87a5a9608f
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
    name: api-74445d4b98-ncbrt
    generateName: api-74445d4b98-
    namespace: recreated
    uid: 2cc62e86-7749-4583-a3cf-ad1a0e91946d
    resourceVersion: '1253'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:54Z'
    labels:
      app: api
      pod-template-hash: 74445d4b98
    annotations:
      restamp.dev/config-hash: 4bcec97527ce966ffe4e
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: api-74445d4b98
      uid: f9e14e65-532f-463b-bbbc-68003060557d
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
      lastTransitionTime: '2026-12-31T07:41:55Z'
    startTime: '2026-12-31T07:41:55Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:55Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-554ddcd9ff-97ts4
    generateName: web-554ddcd9ff-
    namespace: recreated
    uid: 3fd31efb-5917-4b66-b501-5fb03d840b75
    resourceVersion: '1256'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:54Z'
    labels:
      app: web
      pod-template-hash: 554ddcd9ff
    annotations:
      restamp.dev/config-hash: 4bcec97527ce966ffe4e
      restamp.dev/snapshots: '{"Secret/db":"db-restamp-46c45fd874728494b3a6"}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-554ddcd9ff
      uid: bb490093-9125-4565-8571-2207beb21711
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
            name: db-restamp-46c45fd874728494b3a6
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
      lastTransitionTime: '2026-12-31T07:41:55Z'
    startTime: '2026-12-31T07:41:55Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:55Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: api.48ee74fe3a72fdef
    namespace: recreated
    uid: 6cde2ac6-eac4-4b52-8c78-de4b008b0e3c
    resourceVersion: '1216'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: api
    uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
    apiVersion: apps/v1
  reason: Resolved
  message: it no longer waits for a missing source or key; there is nothing to do
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: api.4e27d998521b8e58
    namespace: recreated
    uid: 6f20d835-09f4-4e12-9b5b-bcad9068a242
    resourceVersion: '1052'
    creationTimestamp: '2026-12-31T07:41:49Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: api
    uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
    apiVersion: apps/v1
  reason: SourceMissing
  message: Secret/db is missing, so new pods cannot start
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:49Z'
  lastTimestamp: '2026-12-31T07:41:49Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: api.99d3d3a2c7e46610
    namespace: recreated
    uid: ab9bd0c7-b85e-4902-b821-f03e14f587c4
    resourceVersion: '1212'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: api
    uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: api.d5943b56715921d2
    namespace: recreated
    uid: 9fcd933d-a720-45b0-b964-0dd21a39e65b
    resourceVersion: '1284'
    creationTimestamp: '2026-12-31T07:41:55Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: api
    uid: 2056cd27-1fd2-4c91-a46f-8b9c2ae56de6
    apiVersion: apps/v1
  reason: SourceRecreated
  message: Secret/db was immutable and has been recreated, so a node that still runs a user of it gives new pods the old content; use a new name or switch snapshots on. If no node does, set restamp.dev/enabled to "false" and back to clear this
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:55Z'
  lastTimestamp: '2026-12-31T07:41:55Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.2fa0c824278d8fa5
    namespace: recreated
    uid: 5c73094c-951f-4621-a6e9-5f51401eab82
    resourceVersion: '1045'
    creationTimestamp: '2026-12-31T07:41:49Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: web
    uid: a09c6f7c-f4ac-4ee4-83a9-93fa5fede472
    apiVersion: apps/v1
  reason: SourceMissing
  message: Secret/db is missing, so new pods cannot start
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:49Z'
  lastTimestamp: '2026-12-31T07:41:49Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.7f87f7ec78ba38ba
    namespace: recreated
    uid: 3584dea7-ec41-4636-925f-bb898c96a7ee
    resourceVersion: '1223'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: web
    uid: a09c6f7c-f4ac-4ee4-83a9-93fa5fede472
    apiVersion: apps/v1
  reason: Resolved
  message: it no longer waits for a missing source or key; there is nothing to do
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.9fa06221e313f628
    namespace: recreated
    uid: 94da1bf7-0d65-4c47-a7f0-9acca8cab439
    resourceVersion: '1220'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: recreated
    name: web
    uid: a09c6f7c-f4ac-4ee4-83a9-93fa5fede472
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
