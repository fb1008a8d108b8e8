{{- /* Not in crds/, which Helm installs once and never upgrades. */}}
{{- if ne (toString .Values.statusDefinitions) "false" }}
{{- $foreign := include "restamp.foreignDefinitions" . | fromJsonArray }}
{{- range list "sourcestatuses" "workloadstatuses" }}
{{- if not (has (print . ".restamp.dev") $foreign) }}
---
{{ $.Files.Get (printf "definitions/%s.yaml" .) }}
{{- end }}
{{- end }}
{{- end }}
---
{{- /* edit and admin include view. Only a ClusterRole can join it, so `namespaces` has one too. */}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Values.name }}-statuses-view
  labels:
    rbac.authorization.k8s.io/aggregate-to-view: "true"
    {{- include "restamp.labels" . | nindent 4 }}
rules:
  - apiGroups: [restamp.dev]
    resources: [sourcestatuses, workloadstatuses]
    verbs: [get, list, watch]
