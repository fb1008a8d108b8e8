# The Deployment runs on copies of a Secret and a ConfigMap, and has rolled once.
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
namespace: copies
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
    name: copies
    uid: 92cdc94c-d6e9-4f27-8560-e376772b62cf
    resourceVersion: '234'
    creationTimestamp: '2026-12-31T07:41:10Z'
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
    uid: d30265bb-6267-4776-b4fe-cf2801cf5e64
    resourceVersion: '992'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:47Z'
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
    uid: d28a4397-e759-4b8b-973b-993e85613335
    resourceVersion: '1040'
    creationTimestamp: '2026-12-31T07:41:49Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:49Z'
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
    uid: c27cd020-efa5-4494-904b-4d7957765cd6
    resourceVersion: '589'
    creationTimestamp: '2026-12-31T07:41:31Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: db
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:31Z'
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
    uid: 692bda6b-dbfe-4ad6-a366-688a4ec9b599
    resourceVersion: '316'
    creationTimestamp: '2026-12-31T07:41:13Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:13Z'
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
    uid: eb352905-81b0-45e0-96f7-60d812160dd6
    resourceVersion: '588'
    creationTimestamp: '2026-12-31T07:41:31Z'
    labels:
      restamp.dev/copy: 'true'
    annotations:
      restamp.dev/copy-of: app
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:31Z'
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
    uid: 651fe12b-f481-4c0d-a7cb-3185abf1d796
    resourceVersion: '1122'
    generation: 3
    creationTimestamp: '2026-12-31T07:41:31Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"e125d1996670008cfba0","Secret/db":["c31d3654625c5d4bdc0b","password"]},"rollout":{"number":1,"time":1798702909,"cause":"Secret/db"},"listed":"84431abf"}'
      state.restamp.dev/notes: '{"namespace":"copies","key":"6feab885","stamp":"603b7d80b94dbba67556","sources":{"ConfigMap/app":{"digest":"e125d1996670008cfba0","seen":1798702891.126,"stamped":"316"},"Secret/db":{"digest":["c31d3654625c5d4bdc0b","password"],"seen":1798702909.472,"stamped":"992","changed":{"password":1798702907.0}}},"from_stable":true,"trial":{"began":1798702909.472,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702909,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
      lastUpdateTime: '2026-12-31T07:41:36Z'
      lastTransitionTime: '2026-12-31T07:41:36Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:51Z'
      lastTransitionTime: '2026-12-31T07:41:31Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-547d66fcbd" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-547d66fcbd
    namespace: copies
    uid: b6658d48-5c75-4995-988b-f69d6112438f
    resourceVersion: '1121'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:49Z'
    labels:
      app: web
      pod-template-hash: 547d66fcbd
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"e125d1996670008cfba0","Secret/db":["c31d3654625c5d4bdc0b","password"]},"rollout":{"number":1,"time":1798702909,"cause":"Secret/db"},"listed":"84431abf"}'
      state.restamp.dev/notes: '{"namespace":"copies","key":"6feab885","stamp":"603b7d80b94dbba67556","sources":{"ConfigMap/app":{"digest":"e125d1996670008cfba0","seen":1798702891.126,"stamped":"316"},"Secret/db":{"digest":["c31d3654625c5d4bdc0b","password"],"seen":1798702909.472,"stamped":"992","changed":{"password":1798702907.0}}},"from_stable":true,"trial":{"began":1798702909.472,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702909,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 651fe12b-f481-4c0d-a7cb-3185abf1d796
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
    uid: 41416208-c922-4d6e-a1d8-1a3229b5716c
    resourceVersion: '1109'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:31Z'
    labels:
      app: web
      pod-template-hash: 6db8677769
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/snapshot: all
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"e125d1996670008cfba0","Secret/db":["6e3d500a14cee9cce30c","password"]},"listed":"78d78b85"}'
      state.restamp.dev/notes: '{"namespace":"copies","key":"6feab885","stamp":"97d5afec69774ba7d400","sources":{"ConfigMap/app":{"digest":"e125d1996670008cfba0","seen":1798702891.126,"stamped":"316"},"Secret/db":{"digest":["6e3d500a14cee9cce30c","password"],"seen":1798702891.126,"stamped":"357"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 651fe12b-f481-4c0d-a7cb-3185abf1d796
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
    name: web-547d66fcbd-6sbhf
    generateName: web-547d66fcbd-
    namespace: copies
    uid: 0eecb435-517d-4ba2-80be-79cc3c1f6730
    resourceVersion: '1095'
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
      uid: b6658d48-5c75-4995-988b-f69d6112438f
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
    name: web.73a62b894cc7eef0
    namespace: copies
    uid: 027ab170-337b-4df8-a5fe-95b21b6380b3
    resourceVersion: '1056'
    creationTimestamp: '2026-12-31T07:41:50Z'
  involvedObject:
    kind: Deployment
    namespace: copies
    name: web
    uid: 651fe12b-f481-4c0d-a7cb-3185abf1d796
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:50Z'
  lastTimestamp: '2026-12-31T07:41:50Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
