apiVersion: v1
kind: Secret
metadata:
  name: db
  {{- if .Values.hook }}
  annotations: {helm.sh/hook: "pre-install,pre-upgrade"}
  {{- end }}
data: {password: {{ .Values.password | toString | b64enc }}}
{{- if .Values.sidecar }}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: rules}
data: {rules: {{ .Values.rules | quote }}}
{{- end }}
{{- if .Values.hook }}
---
apiVersion: v1
kind: Pod
metadata:
  name: migration
  annotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-weight: "1"}
spec:
  restartPolicy: Never
  containers: [{name: migration, image: {{ .Values.image }}}]
{{- end }}
