{{- if .Values.configTemplates.enabled }}
{{- /* edit and admin can read Secrets already; view cannot, so it may only look. */}}
{{- range $role, $verbs := dict "view" "[get, list, watch]" "edit" "[create, update, patch, delete, deletecollection]" }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $.Values.name }}-templates-{{ $role }}
  labels:
    rbac.authorization.k8s.io/aggregate-to-{{ $role }}: "true"
    {{- include "restamp.labels" $ | nindent 4 }}
rules:
  - apiGroups: [restamp.dev]
    resources: [configtemplates]
    verbs: {{ $verbs }}
{{- end }}
{{- if semverCompare ">=1.30.0-0" .Capabilities.KubeVersion.Version }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ .Values.name }}-templates
  labels: {{- include "restamp.labels" . | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
      - apiGroups: [restamp.dev]
        apiVersions: ["*"]
        resources: [configtemplates]
        operations: [CREATE, UPDATE]
  variables:
    - name: readsSecrets
      expression: >-
        (has(object.spec.vars) && object.spec.vars.exists(v, has(v.valueFrom) && has(v.valueFrom.secretKeyRef))) ||
        (has(object.spec.varsFrom) && object.spec.varsFrom.exists(v, has(v.secretRef)))
  validations:
    - expression: >-
        !variables.readsSecrets || (oldObject != null && object.spec == oldObject.spec) ||
        authorizer.group('').resource('secrets').namespace(request.namespace).check('get').allowed()
      message: a ConfigTemplate may use Secrets only if its author may get the Secrets of its namespace
      reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ .Values.name }}-templates
  labels: {{- include "restamp.labels" . | nindent 4 }}
spec:
  policyName: {{ .Values.name }}-templates
  validationActions: [Deny]
{{- end }}
{{- end }}
