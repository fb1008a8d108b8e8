# Made by `make generate`. Edit the chart or the code, not this file.
apiVersion: v1
kind: Namespace
metadata:
  name: restamp-system
  labels:
    pod-security.kubernetes.io/enforce: restricted
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: restamp
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: restamp
      app.kubernetes.io/instance: restamp
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: restamp
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sourcestatuses.restamp.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: restamp.dev
  scope: Namespaced
  names:
    kind: SourceStatus
    listKind: SourceStatusList
    plural: sourcestatuses
    singular: sourcestatus
    categories:
    - restamp
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Changed
      type: date
      jsonPath: .status.changed
    - name: New
      type: integer
      jsonPath: .status.pods.new
    - name: Old
      type: integer
      jsonPath: .status.pods.old
    - name: Unknown
      type: integer
      jsonPath: .status.pods.unknown
    - name: Stage
      type: string
      jsonPath: .status.stage
    schema:
      openAPIV3Schema:
        type: object
        description: What restamp knows of one Secret or ConfigMap, and of the pods
          that read it.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          status:
            type: object
            description: Only restamp writes this. Fields not listed here may change.
            properties:
              source:
                type: object
                description: The source, in this namespace.
                properties:
                  kind:
                    type: string
                    description: Its kind.
                  name:
                    type: string
                    description: Its name.
              resourceVersion:
                type: string
                description: The version of the source that was judged.
              changed:
                type: string
                description: When the content last changed. Absent if restamp knows
                  of no change.
                format: date-time
              pods:
                type: object
                description: How many of the pods that read the source have which
                  content.
                properties:
                  new:
                    type: integer
                    format: int64
                    description: Pods that have the live content.
                  old:
                    type: integer
                    format: int64
                    description: Pods that have earlier content.
                  unknown:
                    type: integer
                    format: int64
                    description: Pods for which there is no proof of either.
              stage:
                type: string
                description: The stage that consumers of the source wait behind, such
                  as 1/3.
              conditions:
                type: array
                description: Delivered says whether the pods have the live content.
                items:
                  type: object
                  description: A condition.
                  properties:
                    type:
                      type: string
                      description: What the condition is about.
                    status:
                      type: string
                      description: True, False or Unknown.
                    reason:
                      type: string
                      description: Why, in one word.
                    message:
                      type: string
                      description: Why, in a sentence. It never holds a value.
                    lastTransitionTime:
                      type: string
                      description: When the status last changed.
                      format: date-time
            x-kubernetes-preserve-unknown-fields: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadstatuses.restamp.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: restamp.dev
  scope: Namespaced
  names:
    kind: WorkloadStatus
    listKind: WorkloadStatusList
    plural: workloadstatuses
    singular: workloadstatus
    categories:
    - restamp
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Status
      type: string
      jsonPath: .status.status
    - name: Detail
      type: string
      jsonPath: .status.detail
    schema:
      openAPIV3Schema:
        type: object
        description: Whether one workload runs on its current config, and if not,
          why.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          status:
            type: object
            description: Only restamp writes this. Fields not listed here may change.
            properties:
              workload:
                type: object
                description: The workload, in this namespace.
                properties:
                  kind:
                    type: string
                    description: Its kind.
                  name:
                    type: string
                    description: Its name.
                  uid:
                    type: string
                    description: Its UID.
                  generation:
                    type: integer
                    format: int64
                    description: The generation that was judged.
              status:
                type: string
                description: The word that `restamp status` prints.
              detail:
                type: string
                description: The reason for that word. It never holds a value.
              conditions:
                type: array
                description: Current says whether every pod has all the watched config.
                items:
                  type: object
                  description: A condition.
                  properties:
                    type:
                      type: string
                      description: What the condition is about.
                    status:
                      type: string
                      description: True, False or Unknown.
                    reason:
                      type: string
                      description: Why, in one word.
                    message:
                      type: string
                      description: Why, in a sentence. It never holds a value.
                    lastTransitionTime:
                      type: string
                      description: When the status last changed.
                      format: date-time
            x-kubernetes-preserve-unknown-fields: true
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: restamp-registration
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
rules:
- apiGroups:
  - admissionregistration.k8s.io
  resources:
  - mutatingwebhookconfigurations
  resourceNames:
  - restamp
  verbs:
  - get
  - list
  - watch
  - update
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: restamp
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
rules:
- apiGroups:
  - ''
  resources:
  - namespaces
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - configmaps
  - secrets
  verbs:
  - get
  - list
  - watch
- apiGroups:
  - ''
  resources:
  - events
  verbs:
  - get
  - create
- apiGroups:
  - apps
  resources:
  - deployments
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - statefulsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps
  resources:
  - daemonsets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - batch
  resources:
  - cronjobs
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - argoproj.io
  resources:
  - rollouts
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps.openshift.io
  resources:
  - deploymentconfigs
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - serving.knative.dev
  resources:
  - services
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - apps.kruise.io
  resources:
  - clonesets
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - restamp.dev
  resources:
  - sourcestatuses
  - workloadstatuses
  verbs:
  - get
  - list
  - watch
  - create
  - update
  - delete
- apiGroups:
  - restamp.dev
  resources:
  - configtemplates
  verbs:
  - list
  - watch
- apiGroups:
  - restamp.dev
  resources:
  - configtemplates/status
  verbs:
  - patch
- apiGroups:
  - ''
  resources:
  - pods
  verbs:
  - list
  - watch
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - create
- apiGroups:
  - batch
  resources:
  - jobs
  verbs:
  - get
- apiGroups:
  - batch
  resources:
  - cronjobs/status
  verbs:
  - patch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: restamp-statuses-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: 'true'
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
rules:
- apiGroups:
  - restamp.dev
  resources:
  - sourcestatuses
  - workloadstatuses
  verbs:
  - get
  - list
  - watch
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: restamp-registration
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: restamp-registration
subjects:
- kind: ServiceAccount
  name: restamp
  namespace: restamp-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: restamp
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: restamp
subjects:
- kind: ServiceAccount
  name: restamp
  namespace: restamp-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: restamp-own
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
rules:
- apiGroups:
  - ''
  resources:
  - secrets
  resourceNames:
  - restamp-key
  - restamp-tls
  verbs:
  - get
  - list
  - watch
  - update
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  resourceNames:
  - restamp
  verbs:
  - get
  - update
- apiGroups:
  - ''
  resources:
  - secrets
  verbs:
  - create
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: restamp-lease-view
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
rules:
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  resourceNames:
  - restamp
  verbs:
  - get
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: restamp-own
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: restamp-own
subjects:
- kind: ServiceAccount
  name: restamp
  namespace: restamp-system
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: restamp-lease-view
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: restamp-lease-view
subjects:
- apiGroup: rbac.authorization.k8s.io
  kind: Group
  name: system:authenticated
---
apiVersion: v1
kind: Service
metadata:
  name: restamp
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
spec:
  selector:
    app.kubernetes.io/name: restamp
    app.kubernetes.io/instance: restamp
  ports:
  - name: webhook
    port: 443
    targetPort: webhook
  - name: metrics
    port: 9090
    targetPort: metrics
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: restamp
  namespace: restamp-system
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
spec:
  replicas: 2
  revisionHistoryLimit: 3
  strategy:
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
  selector:
    matchLabels:
      app.kubernetes.io/name: restamp
      app.kubernetes.io/instance: restamp
  template:
    metadata:
      labels:
        app.kubernetes.io/instance: restamp
        app.kubernetes.io/name: restamp
    spec:
      serviceAccountName: restamp
      enableServiceLinks: false
      terminationGracePeriodSeconds: 25
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
      - topologyKey: kubernetes.io/hostname
        maxSkew: 1
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys:
        - pod-template-hash
        labelSelector:
          matchLabels:
            app.kubernetes.io/name: restamp
            app.kubernetes.io/instance: restamp
      containers:
      - name: restamp
        image: restamp:0.3.0
        imagePullPolicy: IfNotPresent
        args:
        - serve
        - --cert-lifetime=2160h
        - --config-templates=off
        - --default-mode=false
        - --log-level=info
        - --max-concurrent-rollouts=0
        - --metrics-port=9090
        - --name=restamp
        - --namespace=restamp-system
        - --port=8443
        - --rate=50
        - --settle=2s
        - --shutdown-delay=5
        - --snapshot-grace=5m
        - --snapshots=none
        ports:
        - name: webhook
          containerPort: 8443
        - name: metrics
          containerPort: 9090
        startupProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 1
          timeoutSeconds: 3
          failureThreshold: 120
        readinessProbe:
          httpGet:
            path: /readyz
            port: metrics
          periodSeconds: 2
          timeoutSeconds: 3
        livenessProbe:
          httpGet:
            path: /healthz
            port: metrics
          periodSeconds: 10
          timeoutSeconds: 5
          failureThreshold: 6
        resources:
          limits:
            memory: 512Mi
          requests:
            cpu: 50m
            memory: 128Mi
        terminationMessagePolicy: FallbackToLogsOnError
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop:
            - ALL
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: restamp
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
  annotations:
    admissions.enforcer/disabled: 'true'
webhooks:
- name: workloads.restamp.dev
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: restamp
      namespace: restamp-system
  failurePolicy: Ignore
  matchPolicy: Equivalent
  reinvocationPolicy: IfNeeded
  sideEffects: NoneOnDryRun
  timeoutSeconds: 5
  namespaceSelector:
    matchExpressions:
    - key: restamp.dev/enabled
      operator: Exists
  objectSelector:
    matchExpressions:
    - key: app.kubernetes.io/name
      operator: NotIn
      values:
      - restamp
  matchConditions:
  - name: matters
    expression: |-
      oldObject == null
      || request.options.?fieldManager.orValue('').startsWith('restamp')
      || request.options.?fieldManager.orValue('') in ['helm', 'helm-controller'] && !request.dryRun
      || object.?spec.?template != oldObject.?spec.?template
      || object.metadata.?ownerReferences != oldObject.metadata.?ownerReferences
      || request.resource.group == 'batch' && request.resource.resource == 'cronjobs'
        && object[?'spec'][?'jobTemplate'][?'metadata'][?'annotations'] != oldObject[?'spec'][?'jobTemplate'][?'metadata'][?'annotations']
      || request.resource.group == 'batch' && request.resource.resource == 'cronjobs'
        && object[?'spec'][?'jobTemplate'][?'spec'][?'template'] != oldObject[?'spec'][?'jobTemplate'][?'spec'][?'template']
      || request.resource.group == 'argoproj.io' && request.resource.resource == 'rollouts'
        && object[?'spec'][?'workloadRef'] != oldObject[?'spec'][?'workloadRef']
      || request.resource.group == 'apps.kruise.io' && request.resource.resource == 'clonesets'
        && object[?'spec'][?'updateStrategy'] != oldObject[?'spec'][?'updateStrategy']
      || request.resource.group == 'apps.kruise.io' && request.resource.resource == 'clonesets'
        && object[?'spec'][?'paused'] != oldObject[?'spec'][?'paused']
      || ['annotations', 'labels'].exists(field,
        [[object, oldObject].map(o, o.metadata[?field].orValue(dyn({})))].exists(pair,
          pair[0] != pair[1] && pair.exists(side, size(side) > 200
            || side.map(key, size(key) + size(bytes(side[key]))).sum() > 250000
            || side.exists(key, pair[0][?key] != pair[1][?key]
              && (key in ['kubernetes.io/change-cause', 'app.kubernetes.io/name'] || key.matches('(?i)^restamp[./]|reloader[.]stakater[.]|^wave[.]pusher[.]com/'))))))
  rules:
  - apiGroups:
    - apps
    apiVersions:
    - v1
    resources:
    - deployments
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - apps
    apiVersions:
    - v1
    resources:
    - statefulsets
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - apps
    apiVersions:
    - v1
    resources:
    - daemonsets
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - batch
    apiVersions:
    - v1
    resources:
    - cronjobs
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - argoproj.io
    apiVersions:
    - v1alpha1
    resources:
    - rollouts
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - apps.openshift.io
    apiVersions:
    - v1
    resources:
    - deploymentconfigs
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - serving.knative.dev
    apiVersions:
    - v1
    resources:
    - services
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
  - apiGroups:
    - apps.kruise.io
    apiVersions:
    - v1alpha1
    resources:
    - clonesets
    operations:
    - CREATE
    - UPDATE
    scope: Namespaced
- name: jobs.restamp.dev
  admissionReviewVersions:
  - v1
  clientConfig:
    service:
      name: restamp
      namespace: restamp-system
  failurePolicy: Ignore
  matchPolicy: Equivalent
  reinvocationPolicy: IfNeeded
  sideEffects: NoneOnDryRun
  timeoutSeconds: 5
  namespaceSelector:
    matchExpressions:
    - key: restamp.dev/enabled
      operator: Exists
  objectSelector:
    matchExpressions:
    - key: app.kubernetes.io/name
      operator: NotIn
      values:
      - restamp
  matchConditions:
  - name: asks
    expression: '[object.metadata, object.spec.template.metadata].exists(m, has(m.annotations)
      && m.annotations.exists(k, k.contains(''reloader.stakater.com/'') || k in [''restamp.dev/enabled'']))'
  rules:
  - apiGroups:
    - batch
    apiVersions:
    - v1
    resources:
    - jobs
    operations:
    - CREATE
    scope: Namespaced
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata:
  name: restamp
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
spec:
  priorityLevelConfiguration:
    name: restamp
  matchingPrecedence: 1000
  distinguisherMethod:
    type: ByNamespace
  rules:
  - subjects:
    - kind: ServiceAccount
      serviceAccount:
        name: restamp
        namespace: restamp-system
    resourceRules:
    - verbs:
      - get
      - list
      apiGroups:
      - '*'
      resources:
      - '*'
      namespaces:
      - '*'
      clusterScope: true
    - verbs:
      - create
      apiGroups:
      - ''
      resources:
      - configmaps
      - secrets
      namespaces:
      - '*'
    - verbs:
      - update
      apiGroups:
      - coordination.k8s.io
      resources:
      - leases
      namespaces:
      - '*'
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata:
  name: restamp
  labels:
    app.kubernetes.io/instance: restamp
    app.kubernetes.io/name: restamp
spec:
  type: Limited
  limited:
    nominalConcurrencyShares: 10
    lendablePercent: 0
    limitResponse:
      type: Queue
      queuing:
        queues: 16
        handSize: 8
        queueLengthLimit: 50
