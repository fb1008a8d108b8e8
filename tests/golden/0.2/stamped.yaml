# A workload of each built-in kind has rolled once, for the password.
#
# Each reads one key of a Secret, a whole ConfigMap, and an optional Secret that is absent.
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
    name: stamped
    uid: 833591f3-6abd-4342-81cc-130019403043
    resourceVersion: '233'
    creationTimestamp: '2026-12-31T07:41:10Z'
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
    uid: 515d5db1-deac-4807-b505-6bb0b7ae6d20
    resourceVersion: '1085'
    creationTimestamp: '2026-12-31T07:41:19Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:50Z'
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
    uid: 3e22f4fe-05c2-4c76-aa92-ea7a06fec916
    resourceVersion: '336'
    creationTimestamp: '2026-12-31T07:41:14Z'
    managedFields:
    - manager: kubectl
      operation: Apply
      apiVersion: v1
      time: '2026-12-31T07:41:14Z'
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
    uid: 9ec2a322-784b-4dd5-8ff0-56807dedb675
    resourceVersion: '1287'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:33Z'
    annotations:
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702893.837,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.408,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702893.837}},"from_stable":true,"trial":{"began":1798702913.408,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
      lastUpdateTime: '2026-12-31T07:41:38Z'
      lastTransitionTime: '2026-12-31T07:41:38Z'
      reason: MinimumReplicasAvailable
      message: Deployment has minimum availability.
    - type: Progressing
      status: 'True'
      lastUpdateTime: '2026-12-31T07:41:55Z'
      lastTransitionTime: '2026-12-31T07:41:33Z'
      reason: NewReplicaSetAvailable
      message: ReplicaSet "web-67f4474d8d" has successfully progressed.
- apiVersion: apps/v1
  kind: StatefulSet
  metadata:
    name: queue
    namespace: stamped
    uid: dffe0a57-679d-4f9a-96fe-ba7951aced3d
    resourceVersion: '1297'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.018,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.405,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702894.018}},"from_stable":true,"trial":{"began":1798702913.405,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
    uid: 9e4541bd-90c9-4e65-a7ab-a9371ba2f19b
    resourceVersion: '1293'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      deprecated.daemonset.template.generation: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.132,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.41,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702894.132}},"from_stable":true,"trial":{"began":1798702913.41,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
    uid: aa88ebbd-5f44-4f31-90c0-ee661d62e005
    resourceVersion: '1166'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:34Z'
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.208,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.409,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702894.208}},"from_stable":true,"trial":{"began":1798702913.409,"rollout":1,"sources":{"Secret/db":""},"was_unfit":true},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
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
    uid: c449852c-0b89-4a9c-a601-8f05174c5e1b
    resourceVersion: '1271'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: web
      pod-template-hash: 67f4474d8d
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702893.837,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.408,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702893.837}},"from_stable":true,"trial":{"began":1798702913.408,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 9ec2a322-784b-4dd5-8ff0-56807dedb675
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
    uid: ab98dd5c-0007-4b54-9487-87226f6bcf2c
    resourceVersion: '1286'
    generation: 2
    creationTimestamp: '2026-12-31T07:41:33Z'
    labels:
      app: web
      pod-template-hash: 75b9dd88d7
    annotations:
      deployment.kubernetes.io/desired-replicas: '1'
      deployment.kubernetes.io/max-replicas: '2'
      deployment.kubernetes.io/revision: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["f87beb29560619154a18","password"],"Secret/extra":"absent"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"6419199feb1f59426dd3","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702893.837,"stamped":"336"},"Secret/db":{"digest":["f87beb29560619154a18","password"],"seen":1798702893.837,"stamped":"358"},"Secret/extra":{"digest":"absent","seen":1798702893.837}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: Deployment
      name: web
      uid: 9ec2a322-784b-4dd5-8ff0-56807dedb675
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
    uid: 76d7e54b-39ac-4957-babe-ad3c98a85fbc
    resourceVersion: '1168'
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: agent
      controller-revision-hash: 79894f7859
    annotations:
      deprecated.daemonset.template.generation: '2'
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.132,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.41,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702894.132}},"from_stable":true,"trial":{"began":1798702913.41,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: agent
      uid: 9e4541bd-90c9-4e65-a7ab-a9371ba2f19b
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
    uid: dd0b3f47-38da-47a1-ae15-f53c8f0ef2ee
    resourceVersion: '674'
    creationTimestamp: '2026-12-31T07:41:34Z'
    labels:
      app: agent
      controller-revision-hash: '8546685744'
    annotations:
      deprecated.daemonset.template.generation: '1'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["f87beb29560619154a18","password"],"Secret/extra":"absent"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"6419199feb1f59426dd3","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.132,"stamped":"336"},"Secret/db":{"digest":["f87beb29560619154a18","password"],"seen":1798702894.132,"stamped":"358"},"Secret/extra":{"digest":"absent","seen":1798702894.132}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: DaemonSet
      name: agent
      uid: 9e4541bd-90c9-4e65-a7ab-a9371ba2f19b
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
    uid: 64a025fb-97f4-4266-816c-122c06833ae9
    resourceVersion: '668'
    creationTimestamp: '2026-12-31T07:41:34Z'
    labels:
      app: queue
      controller.kubernetes.io/hash: 6bbc9cccdd
    annotations:
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["f87beb29560619154a18","password"],"Secret/extra":"absent"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"6419199feb1f59426dd3","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.018,"stamped":"336"},"Secret/db":{"digest":["f87beb29560619154a18","password"],"seen":1798702894.018,"stamped":"358"},"Secret/extra":{"digest":"absent","seen":1798702894.018}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: dffe0a57-679d-4f9a-96fe-ba7951aced3d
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
    uid: d776ed12-a4eb-4fab-b95e-96f685a6a537
    resourceVersion: '1169'
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: queue
      controller.kubernetes.io/hash: f8c94c4dc
    annotations:
      kubernetes.io/change-cause: 'restamp: Secret/db changed'
      restamp.dev/sources: '{"v":1,"key":"6feab885","sources":{"ConfigMap/app":"9a692dbe90338296a63c","Secret/db":["6608356b7b95a9d84555","password"],"Secret/extra":"absent"},"rollout":{"number":1,"time":1798702913,"cause":"Secret/db"}}'
      state.restamp.dev/notes: '{"namespace":"stamped","key":"6feab885","stamp":"854d09b1efa6e4807f5e","sources":{"ConfigMap/app":{"digest":"9a692dbe90338296a63c","seen":1798702894.018,"stamped":"336"},"Secret/db":{"digest":["6608356b7b95a9d84555","password"],"seen":1798702913.405,"stamped":"1085","changed":{"password":1798702910.0}},"Secret/extra":{"digest":"absent","seen":1798702894.018}},"from_stable":true,"trial":{"began":1798702913.405,"rollout":1,"sources":{"Secret/db":""}},"cause":{"rollout":1,"time":1798702913,"sources":{"Secret/db":{"keys":[["password","kubectl"]]}}}}'
    ownerReferences:
    - apiVersion: apps/v1
      kind: StatefulSet
      name: queue
      uid: dffe0a57-679d-4f9a-96fe-ba7951aced3d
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
    name: agent-ww7mc
    generateName: agent-
    namespace: stamped
    uid: 306544fd-6283-49c1-9b73-d1fd9ccdd213
    resourceVersion: '1292'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:54Z'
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
      uid: 9e4541bd-90c9-4e65-a7ab-a9371ba2f19b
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
      lastTransitionTime: '2026-12-31T07:41:56Z'
    startTime: '2026-12-31T07:41:56Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:56Z'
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
    uid: 135c6d4c-eaf4-4f5f-b1f8-a49942c3328e
    resourceVersion: '1294'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:54Z'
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
      uid: dffe0a57-679d-4f9a-96fe-ba7951aced3d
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
      lastTransitionTime: '2026-12-31T07:41:56Z'
    startTime: '2026-12-31T07:41:56Z'
    containerStatuses:
    - name: app
      state:
        running:
          startedAt: '2026-12-31T07:41:56Z'
      lastState: {}
      ready: true
      restartCount: 0
      image: app:1
      imageID: ''
    qosClass: BestEffort
- apiVersion: v1
  kind: Pod
  metadata:
    name: web-67f4474d8d-gzsfd
    generateName: web-67f4474d8d-
    namespace: stamped
    uid: 11f99b80-e4e0-4fbd-81c4-dadadcdc0ae5
    resourceVersion: '1266'
    generation: 1
    creationTimestamp: '2026-12-31T07:41:53Z'
    labels:
      app: web
      pod-template-hash: 67f4474d8d
    annotations:
      restamp.dev/config-hash: 854d09b1efa6e4807f5e
    ownerReferences:
    - apiVersion: apps/v1
      kind: ReplicaSet
      name: web-67f4474d8d
      uid: c449852c-0b89-4a9c-a601-8f05174c5e1b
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
    name: agent.77e778d82d322c53
    namespace: stamped
    uid: 88a3232f-3e85-443e-b381-61b126e9db88
    resourceVersion: '1173'
    creationTimestamp: '2026-12-31T07:41:53Z'
  involvedObject:
    kind: DaemonSet
    namespace: stamped
    name: agent
    uid: 9e4541bd-90c9-4e65-a7ab-a9371ba2f19b
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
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
    name: queue.3565f11c8205271a
    namespace: stamped
    uid: b217b405-d1d4-4556-a070-7480351c15b8
    resourceVersion: '1170'
    creationTimestamp: '2026-12-31T07:41:53Z'
  involvedObject:
    kind: StatefulSet
    namespace: stamped
    name: queue
    uid: dffe0a57-679d-4f9a-96fe-ba7951aced3d
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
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
    name: report.55bbcef2621bfe44
    namespace: stamped
    uid: 86f72804-eb2f-4e8f-8df8-909f2e86d5ef
    resourceVersion: '1186'
    creationTimestamp: '2026-12-31T07:41:53Z'
  involvedObject:
    kind: CronJob
    namespace: stamped
    name: report
    uid: aa88ebbd-5f44-4f31-90c0-ee661d62e005
    apiVersion: batch/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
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
    name: web.e56dc714640ce075
    namespace: stamped
    uid: 0cd81c3b-f923-4516-8081-a70aeca1101d
    resourceVersion: '1209'
    creationTimestamp: '2026-12-31T07:41:54Z'
  involvedObject:
    kind: Deployment
    namespace: stamped
    name: web
    uid: 9ec2a322-784b-4dd5-8ff0-56807dedb675
    apiVersion: apps/v1
  reason: ConfigChanged
  message: Secret/db changed (key password by kubectl)
  source:
    component: restamp
  firstTimestamp: '2026-12-31T07:41:54Z'
  lastTimestamp: '2026-12-31T07:41:54Z'
  count: 1
  type: Normal
  eventTime: null
  reportingComponent: restamp
  reportingInstance: replica
