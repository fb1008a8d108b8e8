# A ConfigTemplate has rendered the password into a Secret, which the Deployment mounts.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:18Z'
namespace: template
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
    name: template
    uid: c3689086-be05-48df-a4d4-46e0bd36dc60
    resourceVersion: '261'
    creationTimestamp: '2026-12-31T07:41:13Z'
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
    uid: e56084be-9964-4c91-8c42-90af0966e6e1
    resourceVersion: '296'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:19Z'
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
    uid: 034f5b54-d2fb-4e98-9bf9-ffae4e16440d
    resourceVersion: '315'
    creationTimestamp: '2026-12-31T07:41:29Z'
    ownerReferences:
    - apiVersion: restamp.dev/v1alpha1
      kind: ConfigTemplate
      name: settings
      uid: c98a56bc-01dc-4ace-ad00-023a1982ba09
      controller: true
    managedFields:
    - manager: restamp
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:41:29Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:data:
          .: {}
          f:url: {}
        f:metadata:
          f:ownerReferences:
            .: {}
            k:{"uid":"c98a56bc-01dc-4ace-ad00-023a1982ba09"}: {}
        f:type: {}
  data:
    url: ZGI6Ly9hcHA6Zmlyc3RAZGI=
  type: Opaque
- apiVersion: restamp.dev/v1alpha1
  kind: ConfigTemplate
  metadata:
    creationTimestamp: '2026-12-31T07:41:29Z'
    generation: 1
    name: settings
    namespace: template
    resourceVersion: '316'
    uid: c98a56bc-01dc-4ace-ad00-023a1982ba09
  spec:
    files:
      url: db://app:$(password)@db
    vars: []
    varsFrom:
    - secretRef:
        name: db
  status:
    conditions:
    - lastTransitionTime: '2026-12-31T07:41:29Z'
      message: Secret/settings is current
      observedGeneration: 1
      reason: Rendered
      status: 'True'
      type: Ready
    observedGeneration: 1
    output:
      kind: Secret
      name: settings
      uid: 034f5b54-d2fb-4e98-9bf9-ffae4e16440d
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: template
    uid: e1f89628-b8ec-4bd5-9420-bc5c30d1e0fe
    resourceVersion: '517'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:38Z'
    annotations:
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/settings":"1ddecfcb21255b7d0fae"}}'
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
      lastUpdateTime: '2026-12-31T07:41:39Z'
      lastTransitionTime: '2026-12-31T07:41:39Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:39Z'
      lastTransitionTime: '2026-12-31T07:41:38Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-55b58fb7d5" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-55b58fb7d5
    namespace: template
    uid: edb5eaab-06cd-445f-a364-24f71008f1f1
    resourceVersion: '516'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:38Z'
    labels:
      app: web
      pod-template-hash: 55b58fb7d5
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/settings":"1ddecfcb21255b7d0fae"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: e1f89628-b8ec-4bd5-9420-bc5c30d1e0fe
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
    name: web-55b58fb7d5-drgpt
    generateName: web-55b58fb7d5-
    namespace: template
    uid: ca295af5-5313-4d32-aff1-8fc129a22b97
    resourceVersion: '515'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:38Z'
    labels:
      app: web
      pod-template-hash: 55b58fb7d5
    annotations:
      restamp.dev/config-hash: 7277b5532227168ed92c
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-55b58fb7d5
      uid: edb5eaab-06cd-445f-a364-24f71008f1f1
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
      lastTransitionTime: '2026-12-31T07:41:39Z'
    startTime: '2026-12-31T07:41:39Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:39Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
