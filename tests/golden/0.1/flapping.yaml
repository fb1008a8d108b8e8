# The Deployment has rolled six times in a row, so the flap guard slows it down.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: flapping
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
    name: flapping
    uid: 7967d258-077d-4f28-98f5-415bbbacd3c8
    resourceVersion: '241'
    creationTimestamp: '2026-12-31T07:41:12Z'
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
    uid: fd6344f9-6251-4fa4-a31d-7bf6f94fb2ea
    resourceVersion: '856'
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
        f:metadata:
          f:annotations: {}
          f:labels: {}
    - manager: python-httpx
      operation: Update
      apiVersion: v1
      time: '2026-12-31T07:42:02Z'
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
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    resourceVersion: '888'
    generation: 7
    creationTimestamp: '2026-12-31T07:41:31Z'
    annotations:
      deployment.kubernetes.io/revision: '7'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c27907a94e42851f5099","password"]},"rollout":{"number":6,"time":1798702931,"cause":"Secret/db","earlier":[1798702909,1798702915,1798702918,1798702921],"flaps":2}}'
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
    observedGeneration: 7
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
      lastUpdateTime: '2026-12-31T07:42:11Z'
      lastTransitionTime: '2026-12-31T07:41:31Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-68b9985b77" has successfully progressed.
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-658975997
    namespace: flapping
    uid: fe482643-af07-42b3-8715-6d21f0dd40e1
    resourceVersion: '712'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:45Z'
    labels:
      app: web
      pod-template-hash: '658975997'
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["2877bec5e2cd8160579a","password"]},"rollout":{"number":1,"time":1798702905,"cause":"Secret/db"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    uid: f84223d1-8277-4450-8d37-6c17d2f4c442
    resourceVersion: '854'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:58Z'
    labels:
      app: web
      pod-template-hash: 66ff59cd66
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '5'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["02a4337932d6c2fc2a5f","password"]},"rollout":{"number":4,"time":1798702918,"cause":"Secret/db","earlier":[1798702905,1798702909,1798702915]}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    uid: 16024620-d4b2-4c8c-9f83-e32bf6e8f2f5
    resourceVersion: '799'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:49Z'
    labels:
      app: web
      pod-template-hash: 67f87b4f85
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '3'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["0a0a5807c46c92d811cb","password"]},"rollout":{"number":2,"time":1798702909,"cause":"Secret/db","earlier":[1798702905]}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    uid: 0cd3d746-59bd-4c80-aacc-91746b6cb2fb
    resourceVersion: '880'
    generation: 1
    creationTimestamp: '2026-12-31T07:42:11Z'
    labels:
      app: web
      pod-template-hash: 68b9985b77
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '7'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["c27907a94e42851f5099","password"]},"rollout":{"number":6,"time":1798702931,"cause":"Secret/db","earlier":[1798702909,1798702915,1798702918,1798702921],"flaps":2}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    uid: 333a10d5-e167-407d-9d41-b7847b087ffa
    resourceVersion: '561'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:31Z'
    labels:
      app: web
      pod-template-hash: 6dd7cf985b
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["54f3c19c8beb762d32f4","password"]}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    uid: 91664a17-d68f-4c8c-9152-e72f8ee76649
    resourceVersion: '828'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:55Z'
    labels:
      app: web
      pod-template-hash: 7679c976d8
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '4'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["d674b17ec0d8b9ef4c3f","password"]},"rollout":{"number":3,"time":1798702915,"cause":"Secret/db","earlier":[1798702905,1798702909]}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    uid: fe4a269e-a2c0-41e0-884e-1bbe591b1e12
    resourceVersion: '887'
    generation: 2
    creationTimestamp: '2026-12-31T07:42:01Z'
    labels:
      app: web
      pod-template-hash: 875765f9f
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '6'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"Secret/db":["1a330e8bf9d55a653c6e","password"]},"rollout":{"number":5,"time":1798702921,"cause":"Secret/db","earlier":[1798702905,1798702909,1798702915,1798702918],"flaps":1}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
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
    name: web-68b9985b77-g8qgn
    generateName: web-68b9985b77-
    namespace: flapping
    uid: 454912a6-4409-4de2-911d-45e17800c6c3
    resourceVersion: '879'
    generation: 1
    creationTimestamp: '2026-12-31T07:42:11Z'
    labels:
      app: web
      pod-template-hash: 68b9985b77
    annotations:
      restamp.dev/config-hash: f469ac1b00512a0195dc
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-68b9985b77
      uid: 0cd3d746-59bd-4c80-aacc-91746b6cb2fb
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
      lastTransitionTime: '2026-12-31T07:42:11Z'
    startTime: '2026-12-31T07:42:11Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:42:11Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: web.1ef99b4d4af961d4
    namespace: flapping
    uid: f6c6ea3b-a54f-4603-8bc2-e90ba8084894
    resourceVersion: '599'
    creationTimestamp: '2026-12-31T07:41:49Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:49Z'
  lastTimestamp: '2026-12-31T07:41:49Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.38cf7278f402231d
    namespace: flapping
    uid: 8696b736-a2da-4b28-9b91-09fa242f77fe
    resourceVersion: '843'
    creationTimestamp: '2026-12-31T07:42:01Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:01Z'
  lastTimestamp: '2026-12-31T07:42:01Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.4e3b39b657f71d74
    namespace: flapping
    uid: bca248cb-e38f-43ad-ba0d-885f439ede25
    resourceVersion: '545'
    creationTimestamp: '2026-12-31T07:41:45Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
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
    name: web.56eff857c8251083
    namespace: flapping
    uid: 999a52b5-e5d1-460b-b5b1-0d4a14c8978f
    resourceVersion: '787'
    creationTimestamp: '2026-12-31T07:41:55Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:55Z'
  lastTimestamp: '2026-12-31T07:41:55Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.8586f651371d606a
    namespace: flapping
    uid: f2d51007-b271-4f13-9777-042868eae7eb
    resourceVersion: '874'
    creationTimestamp: '2026-12-31T07:42:11Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: HoldEnded
  message: the hold Flapping has ended
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:11Z'
  lastTimestamp: '2026-12-31T07:42:11Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.85a1ecc0ed9e18a8
    namespace: flapping
    uid: 974016d7-34f8-4152-92f0-f8168fb10961
    resourceVersion: '872'
    creationTimestamp: '2026-12-31T07:42:11Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:11Z'
  lastTimestamp: '2026-12-31T07:42:11Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.cbf37a8d085fa3be
    namespace: flapping
    uid: b20d856e-c943-415b-9095-d29806ad4660
    resourceVersion: '815'
    creationTimestamp: '2026-12-31T07:41:58Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:58Z'
  lastTimestamp: '2026-12-31T07:41:58Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.f9e09def9b794a79
    namespace: flapping
    uid: ead90ee0-6384-4855-bd77-2b49b1e11ab0
    resourceVersion: '860'
    creationTimestamp: '2026-12-31T07:42:04Z'
  involvedObject:
    kind: Deployment
    namespace: flapping
    name: web
    uid: 895a15d7-d031-44a2-9ff6-a7612b471e30
    apiVersion: apps/v1
  reason: Flapping
  message: Secret/db changed; held because its config keeps changing (written by python-httpx), until 2026-12-31T07:42:11Z
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:42:04Z'
  lastTimestamp: '2026-12-31T07:42:04Z'
  count: 1
  type: Warning
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
