{{- define "restamp.watchRules" -}}
- apiGroups: [""]
  resources: [namespaces]
  verbs: {{ ternary "[get, list, watch]" "[get]" (empty .Values.namespaces) }}
- apiGroups: [""]
  resources:
    {{- range list "configmaps" "secrets" }}
    {{- if not (has . $.Values.resourcesToIgnore) }}
    - {{ . }}
    {{- end }}
    {{- end }}
  verbs: [get, list, watch]
- apiGroups: [""]
  resources: [events]
  verbs: [get, create]
{{- range include "restamp.kinds" . | fromYamlArray }}
- apiGroups: [{{ quote .group }}]
  resources: [{{ .resource }}]
  verbs: [get, list, watch, patch]
{{- end }}
- apiGroups: [restamp.dev]
  resources: [sourcestatuses, workloadstatuses]
  verbs: [get, list, watch, create, update, delete]
- apiGroups: [restamp.dev]
  resources: [configtemplates]
  verbs: [list, watch]
- apiGroups: [restamp.dev]
  resources: [configtemplates/status]
  verbs: [patch]
{{- if .Values.configTemplates.enabled }}
- apiGroups: [""]
  resources: [configmaps, secrets]
  verbs: [create, update, delete]
{{- end }}
{{- with include "restamp.copied" . }}
- apiGroups: [""]
  resources: [{{ . }}]
  verbs: [create, delete]
- apiGroups: [apps]
  resources: [replicasets, controllerrevisions]
  verbs: [list]
{{- end }}
{{- if or (ne (toString .Values.readPods) "false") .Values.patchPods .Values.evictPods .Values.enableCSIIntegration }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
{{- else if include "restamp.copied" . }}
- apiGroups: [""]
  resources: [pods]
  verbs: [list]
{{- end }}
{{- if .Values.patchPods }}
- apiGroups: [""]
  resources: [pods]
  verbs: [patch]
{{- end }}
{{- if .Values.evictPods }}
- apiGroups: [""]
  resources: [pods/eviction]
  verbs: [create]
{{- end }}
{{- if .Values.enableCSIIntegration }}
- apiGroups: [secrets-store.csi.x-k8s.io]
  resources: [secretproviderclasses, secretproviderclasspodstatuses]
  verbs: [list, watch]
{{- end }}
{{- /* An upgrade with --reuse-values may have neither switch. */}}
{{- if and (not (has "cronjobs" .Values.ignoredWorkloadTypes)) (ne (toString .Values.createJobs) "false") }}
- apiGroups: [batch]
  resources: [jobs]
  verbs: [create]
{{- if ne (toString .Values.trackJobs) "false" }}
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get]
- apiGroups: [batch]
  resources: [cronjobs/status]
  verbs: [patch]
{{- end }}
{{- end }}
{{- end }}

{{- /* A role and its binding. With no namespace, both are the cluster's. */}}
{{- define "restamp.grant" }}
{{- $kind := ternary "ClusterRole" "Role" (empty .namespace) }}
{{- range list "" "Binding" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}{{ . }}
metadata:
  name: {{ $.name }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "restamp.labels" $.root | nindent 4 }}
{{- if . }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $.name }}
subjects:
  - kind: ServiceAccount
    name: {{ $.root.Values.name }}
    namespace: {{ $.root.Release.Namespace }}
{{- else }}
rules: {{- $.rules | nindent 2 }}
{{- end }}
{{- end }}
{{- end }}

{{- define "restamp.ownRules" -}}
- apiGroups: [""]
  resources: [secrets]
  resourceNames: [restamp-key, restamp-tls]
  verbs: [get, list, watch, update]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [restamp]
  verbs: [get, update]
{{- /* RBAC cannot limit create by name. */}}
- apiGroups: [""]
  resources: [secrets]
  verbs: [create]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
{{- if and .Values.namespaces (ne (toString .Values.readOwnNamespace) "false") }}
- apiGroups: [""]
  resources: [namespaces]
  resourceNames: [{{ quote .Release.Namespace }}]
  verbs: [get]
{{- end }}
{{- end }}

{{- define "restamp.registrationRules" -}}
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations]
  resourceNames: [{{ .Values.name }}]
  verbs: [get, list, watch, update]
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata: {{- include "restamp.metadata" . | nindent 2 }}
  {{- with (.Values.serviceAccount).annotations }}
  annotations: {{- toYaml . | nindent 4 }}
  {{- end }}
{{- include "restamp.grant" (dict "root" . "name" (print .Values.name "-own") "namespace" .Release.Namespace "rules" (include "restamp.ownRules" .)) }}
---
# The Lease tells a command up to when the status objects are written.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ .Values.name }}-lease-view
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "restamp.labels" . | nindent 4 }}
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [restamp]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ .Values.name }}-lease-view
  namespace: {{ quote .Release.Namespace }}
  labels: {{- include "restamp.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: Role
  name: {{ .Values.name }}-lease-view
subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: system:authenticated
{{- include "restamp.grant" (dict "root" . "name" (print .Values.name "-registration") "namespace" "" "rules" (include "restamp.registrationRules" .)) }}
{{- range .Values.namespaces | default (list "") }}
{{- include "restamp.grant" (dict "root" $ "name" $.Values.name "namespace" . "rules" (include "restamp.watchRules" $)) }}
{{- end }}
