# The Deployment watches only marked sources. The Secret has just lost its mark, and changed.
#
# The ConfigMap never had a mark.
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
namespace: lapsed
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
    name: lapsed
    uid: 30d7ef04-d9a1-4d17-b5e1-19700bfee2f1
    resourceVersion: '267'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: lapsed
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
    namespace: lapsed
    uid: 88b149ef-a2eb-474c-bba2-4541a280a264
    resourceVersion: '1027'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:48Z'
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
  kind: ConfigMap
  metadata:
    name: app
    namespace: lapsed
    uid: ed3d63bb-3fc4-4a8e-90f0-6826c649170e
    resourceVersion: '352'
    creationTimestamp: '2026-12-31T07:41:16Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:16Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          f:greeting: {}
        f:metadata:
          f:annotations: {}
  data:
    greeting: hello
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: lapsed
    uid: c5fc32bd-1240-49a6-b4cc-31729228a2ee
    resourceVersion: '1039'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:32Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/enabled: only-annotated
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{}}'
      state.restamp.dev/notes: '{"namespace":"lapsed","key":"6feab885","stamp":"f92a73f81a0dd36d171e","sources":{"Secret/db":{"digest":["e9be33b48cc580888296","password"],"lapsed":1798702909.329},"ConfigMap/app":{"digest":"d0c902680671f5f9b222"}}}'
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
          restamp.dev/config-hash: f92a73f81a0dd36d171e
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
    observedGeneration: 2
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
      lastUpdateTime: '2026-12-31T07:41:36Z'
      lastTransitionTime: '2026-12-31T07:41:32Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-5d9d8c84fb" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-5d9d8c84fb
    namespace: lapsed
    uid: aad03e7c-b53a-45fe-820d-569a6b190922
    resourceVersion: '1037'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 5d9d8c84fb
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/enabled: only-annotated
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{}}'
      state.restamp.dev/notes: '{"namespace":"lapsed","key":"6feab885","stamp":"f92a73f81a0dd36d171e","sources":{"Secret/db":{"digest":["e9be33b48cc580888296","password"],"lapsed":1798702909.329},"ConfigMap/app":{"digest":"d0c902680671f5f9b222"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: c5fc32bd-1240-49a6-b4cc-31729228a2ee
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 5d9d8c84fb
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 5d9d8c84fb
        annotations:
          restamp.dev/config-hash: f92a73f81a0dd36d171e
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
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-5d9d8c84fb-bbh97
    generateName: web-5d9d8c84fb-
    namespace: lapsed
    uid: 81402e64-34ae-490a-a8a6-22076f455a73
    resourceVersion: '742'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:32Z'
    labels:
      app: web
      pod-template-hash: 5d9d8c84fb
    annotations:
      restamp.dev/config-hash: f92a73f81a0dd36d171e
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-5d9d8c84fb
      uid: aad03e7c-b53a-45fe-820d-569a6b190922
      controller: true
      blockOwnerDeletion: true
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
      lastTransitionTime: '2026-12-31T07:41:36Z'
    startTime: '2026-12-31T07:41:36Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:36Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
