# A ConfigTemplate has rendered the password into a Secret, which the Deployment mounts.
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
namespace: template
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
    name: template
    uid: 517eee8b-d512-441d-8923-44c0f700030d
    resourceVersion: '253'
    creationTimestamp: '2026-12-31T07:41:10Z'
    labels:
      kubernetes.io/metadata.name: template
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
    namespace: template
    uid: 0ad5dcc1-10cc-4ded-b9b1-e434fb9da722
    resourceVersion: '335'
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
          f:password: {}
        f:metadata:
          f:annotations: {}
          f:labels: {}
  data:
    host: ZGIuZXhhbXBsZQ==
    password: Zmlyc3Q=
  type: Opaque
- apiVersion: v1
  kind: Secret
  metadata:
    name: settings
    namespace: template
    uid: 380f4428-c4f6-47a4-9990-7e34baddacda
    resourceVersion: '406'
    creationTimestamp: '2026-12-31T07:41:23Z'
    annotations:
      templates.restamp.dev/name: settings
    ownerReferences:
    - apiVersion: restamp.dev/v1alpha1
      kind: ConfigTemplate
      name: settings
      uid: b9bc759d-e6b1-4cb0-be05-7def00a19d5c
      controller: true
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:23Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:url: {}
        f:metadata:
          f:annotations:
            .: {}
            f:templates.restamp.dev/name: {}
          f:ownerReferences:
            .: {}
            k:{"uid":"b9bc759d-e6b1-4cb0-be05-7def00a19d5c"}: {}
        f:type: {}
  data:
    url: ZGI6Ly9hcHA6Zmlyc3RAZGI=
  type: Opaque
- apiVersion: restamp.dev/v1alpha1
  kind: ConfigTemplate
  metadata:
    creationTimestamp: '2026-12-31T07:41:23Z'
    generation: 1
    name: settings
    namespace: template
    resourceVersion: '407'
    uid: b9bc759d-e6b1-4cb0-be05-7def00a19d5c
  spec:
    files:
      url: db://app:$(password)@db
    vars: []
    varsFrom:
    - secretRef:
        name: db
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T07:41:23Z'
      message: Secret/settings is current
      observedGeneration: 1
      reason: Rendered
      status: 'True'
      type: Ready
    observedGeneration: 1
    output:
      kind: Secret
      name: settings
      uid: 380f4428-c4f6-47a4-9990-7e34baddacda
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: template
    uid: bc9259c2-3ac3-4ef7-b552-57fccd5fd2f2
    resourceVersion: '787'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:35Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/settings":"1ddecfcb21255b7d0fae"}}'
      state.restamp.dev/notes: '{"namespace":"template","key":"6feab885","stamp":"7277b5532227168ed92c","sources":{"Secret/settings":{"digest":"1ddecfcb21255b7d0fae","seen":1798702895.132,"stamped":"406"}}}'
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
          restamp.dev/config-hash: 7277b5532227168ed92c
      spec:
        volumes:
        - name: secret-settings
          secret:
            secretName: settings
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: secret-settings
            mountPath: /secret-settings/0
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
      message: ReplicaSet "web-55b58fb7d5" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-55b58fb7d5
    namespace: template
    uid: 393333ed-0f39-4829-bddd-deb3fc3935e9
    resourceVersion: '786'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:35Z'
    labels:
      app: web
      pod-template-hash: 55b58fb7d5
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/settings":"1ddecfcb21255b7d0fae"}}'
      state.restamp.dev/notes: '{"namespace":"template","key":"6feab885","stamp":"7277b5532227168ed92c","sources":{"Secret/settings":{"digest":"1ddecfcb21255b7d0fae","seen":1798702895.132,"stamped":"406"}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: bc9259c2-3ac3-4ef7-b552-57fccd5fd2f2
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 55b58fb7d5
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 55b58fb7d5
        annotations:
          restamp.dev/config-hash: 7277b5532227168ed92c
      spec:
        volumes:
        - name: secret-settings
          secret:
            secretName: settings
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          resources: {}
          volumeMounts:
          - name: secret-settings
            mountPath: /secret-settings/0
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
    name: web-55b58fb7d5-7r58v
    generateName: web-55b58fb7d5-
    namespace: template
    uid: bc3eb52c-12a8-47c2-8e9d-fadbc354f6c4
    resourceVersion: '785'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:35Z'
    labels:
      app: web
      pod-template-hash: 55b58fb7d5
    annotations:
      restamp.dev/config-hash: 7277b5532227168ed92c
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-55b58fb7d5
      uid: 393333ed-0f39-4829-bddd-deb3fc3935e9
      controller: true
      blockOwnerDeletion: true
  spec:
    volumes:
    - name: secret-settings
      secret:
        secretName: settings
        defaultMode: 420
    containers:
    - name: app
      image: app:1
      resources: {}
      volumeMounts:
      - name: secret-settings
        mountPath: /secret-settings/0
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
