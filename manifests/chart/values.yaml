# Made by `make generate` from tools/chart_values.py.

# Of the chart's objects. Each installation needs its own, and its own namespace.
name: restamp

image:
  # Where you pushed the image.
  repository: restamp
  # Empty is the chart's appVersion.
  tag: ''
  # Such as sha256:0a1b... It decides the image, whatever the tag.
  digest: ''
  # As in a container.
  pullPolicy: IfNotPresent

# As in a pod.
imagePullSecrets: []

# How long a workload's sources must be quiet before it rolls.
settle: 2s

# The most writes a second to workloads, and to pods; 0 for no cap.
rate: 50

# Start no config rollout; report stale workloads as held.
hold: false

# Report what restamp would do to each workload, and do none of it. No annotation overrides
# this.
observe: false

# The most config rollouts at once, not counting those past their deadline; 0 for no cap.
maxConcurrentRollouts: 0

defaults:
  # Settings for every workload, such as bake: 5m.
  workload: {}
  # Settings for the workloads with some labels: [{selector: app=prometheus, watch: static}].
  selected: []
  # Settings for every source, such as stages: "1, 10%, 100%".
  source: {}

# What namespaces without the label count as: false, annotated or true. Never covers kube-
# system.
defaultMode: 'false'

# Let workloads watch other namespaces' sources without consent.
allowCrossNamespace: false

# More kinds, each with group, version, resource and templatePath.
extraKinds: []

# Other names for Reloader's annotations. Keys: auto, configmap, secret, configmapAuto,
# secretAuto, autoSearch, searchMatch, ignore, pauseDeployment, configmapExclude, secretExclude,
# secretproviderclass, secretproviderclassAuto, secretproviderclassExclude.
annotationNames: {}

# Watch only these namespaces. Roles in them are then enough.
namespaces: []

# Leave these namespaces alone.
namespacesToIgnore: []

# Leave alone the namespaces that these matchLabels and matchExpressions do not select.
namespaceSelector: {}

# Watch only the sources that this label selector matches.
resourceLabelSelector: ''

# Never read this kind of source, and get no permission to: configmaps or secrets.
resourcesToIgnore: []

# Leave these kinds alone, by resource name, such as jobs or cronjobs.
ignoredWorkloadTypes: []

# debug, info, warning or error.
logLevel: info

# json or text.
logFormat: json

snapshots:
  # Let snapshots make and delete copies of ConfigMaps.
  configMaps: false
  # The same for Secrets.
  secrets: false
  # How long a copy must be unused before it is collected.
  grace: 5m

configTemplates:
  # Let restamp write the outputs of ConfigTemplates, and the edit role write templates.
  enabled: false

# Install and update the CRDs of SourceStatus and WorkloadStatus, unless they exist and are not
# this release's.
statusDefinitions: true

# Follow Secrets Store CSI rotation for workloads that ask. It reads the driver's objects, and
# pods.
enableCSIIntegration: false

# Let restamp list and watch pods. Without that it rolls by records alone, a bake sees no
# restarts, and `status` and `wait` cannot prove that a workload is `current`.
readPods: true

# Let restamp patch pods' annotations, for restamp.dev/sync-files.
patchPods: false

# With namespaces: let restamp read its own too, so that a freeze there works.
readOwnNamespace: true

# Evict the old pods of those that have restamp.dev/strategy: evict.
evictPods: false

# Let restamp create Jobs, which only restamp.dev/run-on-change needs.
createJobs: true

# Let restamp add the Job of run-on-change to its CronJob's active Jobs, so that
# concurrencyPolicy counts it.
trackJobs: true

notifications:
  # A Secret of URLs: url gets all, and restamp.dev/notify names the other keys.
  secretName: ''
  # json, slack, teams or gchat.
  format: json
  # Put before each message, such as a cluster's name.
  heading: ''

certificates:
  # The life of a self-managed certificate. Its CA lives six times that.
  lifetime: 2160h
  # Serve this Secret's tls.crt and tls.key, and take caBundle from its ca.crt.
  secretName: ''
  # Leave caBundle to cert-manager, which takes it from this Certificate.
  injectCaFrom: ''
  # Accept only callers with a certificate from this ConfigMap's ca.crt.
  clientCaConfigMap: ''

# Every replica answers admission; one touches.
replicas: 2

# The longest that a write waits for restamp.
timeoutSeconds: 5

# Keep from restamp the writes that change nothing that it reads.
skipRoutineWrites: true

# Where the cluster serves MutatingAdmissionPolicy, install one that keeps the stamp and the
# record while restamp is down. An API server that has just started then refuses some writes.
keepStampPolicy: false

# Seconds to go on serving after SIGTERM, while the Service forgets us.
shutdownDelay: 5

# The webhook's port (HTTPS).
port: 8443

# The port of /metrics, /readyz, /healthz (HTTP).
metricsPort: 9090

# For control planes that cannot reach pod addresses. The restricted level forbids it.
hostNetwork: false

# As in a container. A CPU limit would slow every write.
resources:
  limits:
    memory: 512Mi
  requests:
    cpu: 50m
    memory: 128Mi

# As in a pod.
nodeSelector: {}

# As in a pod.
tolerations: []

# As in a pod.
affinity: {}

# In place of the spread over nodes. One without a labelSelector gets that of restamp's pods.
topologySpreadConstraints: []

# Merged over runAsNonRoot and the RuntimeDefault seccomp profile.
podSecurityContext: {}

# Merged over a read-only root, no privilege escalation and no capabilities.
containerSecurityContext: {}

serviceAccount:
  # For restamp's ServiceAccount.
  annotations: {}

# As in a pod.
priorityClassName: ''

# For every object but the CRDs, and for the pods.
extraLabels: {}

# For the pods.
podAnnotations: {}

# As a container's env.
extraEnv: []

# More flags of restamp serve. One that a chart value sets is refused.
extraArgs: []

# As a pod's volumes.
extraVolumes: []

# As a container's volumeMounts.
extraVolumeMounts: []

flowSchema:
  # Give restamp's reads a priority level of their own at the API server.
  enabled: true
  # That level's nominalConcurrencyShares.
  shares: 10

networkPolicy:
  # Limit who can reach restamp's ports.
  enabled: false
  # The peers that the API server's calls come from: its addresses, or the konnectivity agents on
  # AKS and GKE. Required if enabled.
  apiServerFrom: []
  # The peers that may read metrics. Empty is everyone.
  metricsFrom: []

serviceMonitor:
  # Make a ServiceMonitor for Prometheus Operator.
  enabled: false
  # Make a PrometheusRule with restamp's alerts.
  alerts: false
  # Where your people can read docs/on-call.md. Each alert links to its section.
  runbookUrl: ''
  # How often to scrape.
  interval: 30s
  # The labels that your Prometheus selects by.
  labels: {}
