# A workload of each built-in kind has rolled once, for the password.
#
# Each reads one key of a Secret, a whole ConfigMap, and an optional Secret that is absent.
#
# Written by `python -m tests.golden.capture`. Do not edit.
release: '0.1'
commit: 8ad3f52
kubernetes: 1.34.3
flags:
- --snapshots=configmaps,secrets
time: '2026-12-31T07:42:17Z'
namespace: stamped
statuses:
  report: current
  agent: current
  web: current
  queue: current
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
    name: stamped
    uid: bef7a30f-a07a-46d8-aef0-e4fc550a4790
    resourceVersion: '242'
    creationTimestamp: '2026-12-31T07:41:12Z'
    labels:
      kubernetes.io/metadata.name: stamped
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
    namespace: stamped
    uid: 482970f7-b4f2-4350-92dc-9d71108451d1
    resourceVersion: '612'
    creationTimestamp: '2026-12-31T07:41:20Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:49Z'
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
    namespace: stamped
    uid: 316fcf34-81c6-4620-88ac-e9807c6aa86c
    resourceVersion: '293'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:19Z'
      fieldsType: FieldsV1
      fieldsV1:
        f:binaryData:
          f:logo: {}
        f:data:
          f:greeting: {}
        f:metadata:
          f:annotations: {}
  data:
    greeting: héllo
  binaryData:
    logo: /wA=
- apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: web
    namespace: stamped
    uid: 4c753ff5-3bd0-4f23-b0eb-080f618a7ba5
    resourceVersion: '759'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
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
          restamp.dev/config-hash: 854d09b1efa6e4807f5e
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          envFrom:
          - secretRef:
              name: extra
              optional: true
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
      lastUpdateTime: '2026-12-31T07:41:37Z'
      lastTransitionTime: '2026-12-31T07:41:37Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:54Z'
      lastTransitionTime: '2026-12-31T07:41:34Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-67f4474d8d" has successfully progressed.
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: queue
    namespace: stamped
    uid: fca9f566-2876-422e-870f-90aa106cee7b
    resourceVersion: '772'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: queue
    template:
      metadata:
        labels:
          app: queue
        annotations:
          restamp.dev/config-hash: 854d09b1efa6e4807f5e
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          envFrom:
          - secretRef:
              name: extra
              optional: true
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
    serviceName: queue
    podManagementPolicy: OrderedReady
    updateStrategy:
      type: RollingUpdate
      rollingUpdate:
        partition: 0
    revisionHistoryLimit: 10
    persistentVolumeClaimRetentionPolicy:
      whenDeleted: Retain
      whenScaled: Retain
  status:
    observedGeneration: 2
    replicas: 1
    readyReplicas: 1
    currentReplicas: 1
    updatedReplicas: 1
    currentRevision: queue-f8c94c4dc
    updateRevision: queue-f8c94c4dc
    collisionCount: 0
    availableReplicas: 1
- apiVersion: apps/v1
  kind: DaemonSet
  metadata:
    name: agent
    namespace: stamped
    uid: 42a7ce44-6cf4-4512-b9b6-3bb9430d0c6e
    resourceVersion: '769'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      deprecated.daemonset.template.generation: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
  spec:
    selector:
      matchLabels:
        app: agent
    template:
      metadata:
        labels:
          app: agent
        annotations:
          restamp.dev/config-hash: 854d09b1efa6e4807f5e
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          envFrom:
          - secretRef:
              name: extra
              optional: true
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
    updateStrategy:
      type: RollingUpdate
      rollingUpdate:
        maxUnavailable: 1
        maxSurge: 0
    revisionHistoryLimit: 10
  status:
    currentNumberScheduled: 1
    numberMisscheduled: 0
    desiredNumberScheduled: 1
    numberReady: 1
    observedGeneration: 2
    updatedNumberScheduled: 1
    numberAvailable: 1
- apiVersion: batch/v1
  kind: CronJob
  metadata:
    name: report
    namespace: stamped
    uid: 07a6d980-01ba-49a8-a8eb-5a4a0f59bb46
    resourceVersion: '665'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
  spec:
    schedule: 0 0 29 2 *
    concurrencyPolicy: Allow
    suspend: false
    jobTemplate:
      metadata: {}
      spec:
        template:
          metadata:
            labels:
              app: report
            annotations:
              restamp.dev/config-hash: 854d09b1efa6e4807f5e
          spec:
            volumes:
            - name: configmap-app
              configMap:
                name: app
                defaultMode: 420
            containers:
            - name: app
              image: app:1
              envFrom:
              - secretRef:
                  name: extra
                  optional: true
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
            restartPolicy: Never
            terminationGracePeriodSeconds: 30
            dnsPolicy: ClusterFirst
            securityContext: {}
            schedulerName: default-scheduler
    successfulJobsHistoryLimit: 3
    failedJobsHistoryLimit: 1
  status: {}
- apiVersion: apps/v1
  kind: ReplicaSet
  metadata:
    name: web-67f4474d8d
    namespace: stamped
    uid: 2167aacb-6bf4-4d7d-8558-ee8c5b9cd6ca
    resourceVersion: '751'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: web
      pod-template-hash: 67f4474d8d
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 4c753ff5-3bd0-4f23-b0eb-080f618a7ba5
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 1
    selector:
      matchLabels:
        app: web
        pod-template-hash: 67f4474d8d
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 67f4474d8d
        annotations:
          restamp.dev/config-hash: 854d09b1efa6e4807f5e
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          envFrom:
          - secretRef:
              name: extra
              optional: true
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
    name: web-75b9dd88d7
    namespace: stamped
    uid: b6937c98-49e5-4946-ae52-4e5053aadc18
    resourceVersion: '758'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    labels:
      app: web
      pod-template-hash: 75b9dd88d7
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["f87beb29560619154a18","password"],"Secret/extra":"absent"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 4c753ff5-3bd0-4f23-b0eb-080f618a7ba5
      controller: true
      blockOwnerDeletion: true
  spec:
    replicas: 0
    selector:
      matchLabels:
        app: web
        pod-template-hash: 75b9dd88d7
    template:
      metadata:
        labels:
          app: web
          pod-template-hash: 75b9dd88d7
        annotations:
          restamp.dev/config-hash: 6419199feb1f59426dd3
      spec:
        volumes:
        - name: configmap-app
          configMap:
            name: app
            defaultMode: 420
        containers:
        - name: app
          image: app:1
          envFrom:
          - secretRef:
              name: extra
              optional: true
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
- apiVersion: apps/v1
  kind: ControllerRevision
  metadata:
    name: agent-79894f7859
    namespace: stamped
    uid: e6bc1f5c-372e-4343-ba1e-33da07fdd653
    resourceVersion: '666'
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: agent
      controller-revision-hash: 79894f7859
    annotations:
      deprecated.daemonset.template.generation: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: agent
      uid: 42a7ce44-6cf4-4512-b9b6-3bb9430d0c6e
      controller: true
      blockOwnerDeletion: true
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            restamp.dev/config-hash: 854d09b1efa6e4807f5e
          labels:
            app: agent
        spec:
          containers:
          - env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            envFrom:
            - secretRef:
                name: extra
                optional: true
            image: app:1
            imagePullPolicy: IfNotPresent
            name: app
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /configmap-app/0
              name: configmap-app
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
          volumes:
          - configMap:
              defaultMode: 420
              name: app
            name: configmap-app
  revision: 2
- apiVersion: apps/v1
  kind: ControllerRevision
  metadata:
    name: agent-8546685744
    namespace: stamped
    uid: f973401c-7d48-4ff5-a964-47d907c9ce26
    resourceVersion: '457'
    creationTimestamp: '2026-12-31T07:41:34Z'
    labels:
      app: agent
      controller-revision-hash: '8546685744'
    annotations:
      deprecated.daemonset.template.generation: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["f87beb29560619154a18","password"],"Secret/extra":"absent"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: agent
      uid: 42a7ce44-6cf4-4512-b9b6-3bb9430d0c6e
      controller: true
      blockOwnerDeletion: true
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            restamp.dev/config-hash: 6419199feb1f59426dd3
          labels:
            app: agent
        spec:
          containers:
          - env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            envFrom:
            - secretRef:
                name: extra
                optional: true
            image: app:1
            imagePullPolicy: IfNotPresent
            name: app
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /configmap-app/0
              name: configmap-app
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
          volumes:
          - configMap:
              defaultMode: 420
              name: app
            name: configmap-app
  revision: 1
- apiVersion: apps/v1
  kind: ControllerRevision
  metadata:
    name: queue-6bbc9cccdd
    namespace: stamped
    uid: 389a20a3-d250-4eca-8e8f-01d2ca8af1d7
    resourceVersion: '449'
    creationTimestamp: '2026-12-31T07:41:34Z'
    labels:
      app: queue
      controller.kubernetes.io/hash: 6bbc9cccdd
    annotations:
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["f87beb29560619154a18","password"],"Secret/extra":"absent"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: fca9f566-2876-422e-870f-90aa106cee7b
      controller: true
      blockOwnerDeletion: true
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            restamp.dev/config-hash: 6419199feb1f59426dd3
          labels:
            app: queue
        spec:
          containers:
          - env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            envFrom:
            - secretRef:
                name: extra
                optional: true
            image: app:1
            imagePullPolicy: IfNotPresent
            name: app
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /configmap-app/0
              name: configmap-app
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
          volumes:
          - configMap:
              defaultMode: 420
              name: app
            name: configmap-app
  revision: 1
- apiVersion: apps/v1
  kind: ControllerRevision
  metadata:
    name: queue-f8c94c4dc
    namespace: stamped
    uid: 00d15dc4-ed05-4116-96d6-b3ecf0ed291e
    resourceVersion: '681'
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: queue
      controller.kubernetes.io/hash: f8c94c4dc
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702912,"cause":"Secret/db"}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: fca9f566-2876-422e-870f-90aa106cee7b
      controller: true
      blockOwnerDeletion: true
  data:
    spec:
      template:
        $patch: replace
        metadata:
          annotations:
            restamp.dev/config-hash: 854d09b1efa6e4807f5e
          labels:
            app: queue
        spec:
          containers:
          - env:
            - name: DB_PASSWORD
              valueFrom:
                secretKeyRef:
                  key: password
                  name: db
            envFrom:
            - secretRef:
                name: extra
                optional: true
            image: app:1
            imagePullPolicy: IfNotPresent
            name: app
            resources: {}
            terminationMessagePath: /dev/termination-log
            terminationMessagePolicy: File
            volumeMounts:
            - mountPath: /configmap-app/0
              name: configmap-app
          dnsPolicy: ClusterFirst
          restartPolicy: Always
          schedulerName: default-scheduler
          securityContext: {}
          terminationGracePeriodSeconds: 30
          volumes:
          - configMap:
              defaultMode: 420
              name: app
            name: configmap-app
  revision: 2
- apiVersion: v1
  kind: Pod
  metadata:
    name: agent-whk9v
    generateName: agent-
    namespace: stamped
    uid: aba759b2-dcda-47cf-b91c-dbc9e20d543a
    resourceVersion: '763'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: agent
      controller-revision-hash: 79894f7859
      pod-template-generation: '2'
    annotations:
      restamp.dev/config-hash: 854d09b1efa6e4807f5e
    ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: agent
      uid: 42a7ce44-6cf4-4512-b9b6-3bb9430d0c6e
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
      envFrom:
      - secretRef:
          name: extra
          optional: true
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
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
          - matchFields:
            - key: metadata.name
              operator: In
              values:
              - node-1
    schedulerName: default-scheduler
    tolerations:
    - key: node.kubernetes.io/not-ready
      operator: Exists
      effect: NoExecute
    - key: node.kubernetes.io/unreachable
      operator: Exists
      effect: NoExecute
    - key: node.kubernetes.io/disk-pressure
      operator: Exists
      effect: NoSchedule
    - key: node.kubernetes.io/memory-pressure
      operator: Exists
      effect: NoSchedule
    - key: node.kubernetes.io/pid-pressure
      operator: Exists
      effect: NoSchedule
    - key: node.kubernetes.io/unschedulable
      operator: Exists
      effect: NoSchedule
    priority: 0
    enableServiceLinks: true
    preemptionPolicy: PreemptLowerPriority
  status:
    phase: Running
    conditions:
    - type: Ready
      status: 'True'
      lastProbeTime: null
      lastTransitionTime: '2026-12-31T07:41:54Z'
    startTime: '2026-12-31T07:41:54Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:54Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: queue-0
    generateName: queue-
    namespace: stamped
    uid: 3c860cdb-1334-487e-93c2-5d0c5f3e875f
    resourceVersion: '770'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: queue
      apps.kubernetes.io/pod-index: '0'
      controller-revision-hash: queue-f8c94c4dc
      statefulset.kubernetes.io/pod-name: queue-0
    annotations:
      restamp.dev/config-hash: 854d09b1efa6e4807f5e
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: fca9f566-2876-422e-870f-90aa106cee7b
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
      envFrom:
      - secretRef:
          name: extra
          optional: true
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
    hostname: queue-0
    subdomain: queue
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
      lastTransitionTime: '2026-12-31T07:41:54Z'
    startTime: '2026-12-31T07:41:54Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:54Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-67f4474d8d-n4gbw
    generateName: web-67f4474d8d-
    namespace: stamped
    uid: cf83ad9d-184d-44b0-b361-0635a6926df7
    resourceVersion: '750'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:52Z'
    labels:
      app: web
      pod-template-hash: 67f4474d8d
    annotations:
      restamp.dev/config-hash: 854d09b1efa6e4807f5e
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-67f4474d8d
      uid: 2167aacb-6bf4-4d7d-8558-ee8c5b9cd6ca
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
      envFrom:
      - secretRef:
          name: extra
          optional: true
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
      lastTransitionTime: '2026-12-31T07:41:54Z'
    startTime: '2026-12-31T07:41:54Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:54Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Event
  metadata:
    name: agent.1f1a021c67c7869b
    namespace: stamped
    uid: d46aa7c1-7da1-496b-b7c1-864930ee5921
    resourceVersion: '670'
    creationTimestamp: '2026-12-31T07:41:52Z'
  involvedObject:
    kind: DaemonSet
    namespace: stamped
    name: agent
    uid: 42a7ce44-6cf4-4512-b9b6-3bb9430d0c6e
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:52Z'
  lastTimestamp: '2026-12-31T07:41:52Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: queue.6f4b95c1966c44ac
    namespace: stamped
    uid: c9163f30-7087-49b4-afd2-7c54b9bbef63
    resourceVersion: '692'
    creationTimestamp: '2026-12-31T07:41:52Z'
  involvedObject:
    kind: StatefulSet
    namespace: stamped
    name: queue
    uid: fca9f566-2876-422e-870f-90aa106cee7b
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:52Z'
  lastTimestamp: '2026-12-31T07:41:52Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: report.8e637b5d23fdddb2
    namespace: stamped
    uid: aef55d54-dc6a-48da-ae93-b7ace9276fe6
    resourceVersion: '674'
    creationTimestamp: '2026-12-31T07:41:52Z'
  involvedObject:
    kind: CronJob
    namespace: stamped
    name: report
    uid: 07a6d980-01ba-49a8-a8eb-5a4a0f59bb46
    apiVersion: batch/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:52Z'
  lastTimestamp: '2026-12-31T07:41:52Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
- apiVersion: v1
  kind: Event
  metadata:
    name: web.5a847405b145d08d
    namespace: stamped
    uid: 9391f78f-81bd-4e58-b91b-eb34cf28e85b
    resourceVersion: '686'
    creationTimestamp: '2026-12-31T07:41:52Z'
  involvedObject:
    kind: Deployment
    namespace: stamped
    name: web
    uid: 4c753ff5-3bd0-4f23-b0eb-080f618a7ba5
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:52Z'
  lastTimestamp: '2026-12-31T07:41:52Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
