{{- $api := "" }}
{{- range list "admissionregistration.k8s.io/v1beta1" "admissionregistration.k8s.io/v1" }}
{{- if $.Capabilities.APIVersions.Has (print . "/MutatingAdmissionPolicy") }}
{{- $api = . }}
{{- end }}
{{- end }}
{{- if and $api .Values.keepStampPolicy }}
{{- $kinds := include "restamp.kinds" . | fromYamlArray }}

{{- /* The pod template of the object `o`, and its place. A match condition cannot use variables. */}}
{{- $template := "o.?spec.?template" }}
{{- $place := "'/spec/template'" }}
{{- range $kinds }}
{{- if ne .templatePath "spec.template" }}
{{- $is := printf "request.resource.group == '%s' && request.resource.resource == '%s'" .group .resource }}
{{- $template = printf "%s ? o%s : %s" $is (include "restamp.celPath" .templatePath) $template }}
{{- $place = printf "%s ? '/%s' : %s" $is (replace "." "/" .templatePath) $place }}
{{- end }}
{{- end }}
{{- $templates := printf "[object, oldObject].map(o, (%s).orValue(dyn({})))" $template }}
{{- $record := "'restamp.dev/sources'" }}
{{- $cause := "'kubernetes.io/change-cause'" }}
{{- $stamp := "'restamp.dev/config-hash'" }}
{{- $copies := "'restamp.dev/snapshots'" -}}

apiVersion: {{ $api }}
kind: MutatingAdmissionPolicy
metadata:
  name: {{ .Values.name }}-keep
  labels: {{- include "restamp.labels" . | nindent 4 }}
spec:
  failurePolicy: Ignore
  {{- /* Policies run before webhooks. A second run would undo an opting out. */}}
  reinvocationPolicy: Never
  matchConstraints:
    matchPolicy: Equivalent
    objectSelector:
      matchExpressions:
        - {key: app.kubernetes.io/name, operator: NotIn, values: [restamp]}
    resourceRules:
      {{- range $kinds }}
      - apiGroups: [{{ quote .group }}]
        apiVersions: [{{ .version }}]
        resources: [{{ .resource }}]
        operations: [UPDATE]
        scope: Namespaced
      {{- end }}
  matchConditions:
    - name: drops
      expression: >-
        oldObject.metadata.?annotations[?{{ $record }}].hasValue() && !object.metadata.?annotations[?{{ $record }}].hasValue()
        || [{{ $templates }}].exists(pair, [{{ $stamp }}, {{ $copies }}].exists(key,
        pair[1].?metadata.?annotations[?key].hasValue() && !pair[0].?metadata.?annotations[?key].hasValue()))
    {{- /* `rollout undo` names no field manager and brings a record. The webhook must see what it drops. */}}
    - name: no-undo
      expression: >-
        request.options.?fieldManager.orValue('') != ''
        || request.userInfo.username.startsWith('system:serviceaccount:')
        || !object.metadata.?annotations[?{{ $record }}].hasValue()
  variables:
    {{- /* Each pair is the new one, then the stored one. */}}
    - name: templates
      expression: >-
        {{ $templates }}
    - name: own
      expression: '[object, oldObject].map(o, o.metadata.?annotations.orValue(dyn({})))'
    {{- /* An open schema lets through a bare `annotations:`, and values that are not text. */}}
    - name: pod
      expression: >-
        variables.templates.map(t, t.?metadata.?annotations.orValue(null))
        .map(found, type(found) == map ? found : dyn({}))
    {{- /* Argo refuses a Rollout that has a workloadRef and a template with annotations. */}}
    - name: hasTemplate
      expression: >-
        type(variables.templates[0]) == map && size(variables.templates[0]) > 0
        && !(request.resource.group == 'argoproj.io' && object.?spec.?workloadRef.?name.hasValue())
    - name: isSameRevision
      expression: >-
        variables.templates[0].?spec == variables.templates[1].?spec
        && variables.templates[0].?metadata.?labels == variables.templates[1].?metadata.?labels
        && variables.pod.all(side, side.all(key, variables.pod[0][?key] == variables.pod[1][?key]
        || key in [{{ $stamp }}, {{ $copies }}] && !(key in variables.pod[0])))
    {{- /* Without a record, the stamp of a workload that a controller owns is its owner's. */}}
    - name: isOwners
      expression: >-
        !({{ $record }} in variables.own[1])
        && object.metadata.?ownerReferences.orValue([]).exists(owner, owner.?controller.orValue(false))
    - name: lostOwn
      expression: >-
        [{{ $record }}, {{ $cause }}].filter(key, key in variables.own[1] && !(key in variables.own[0])
        && (key != {{ $cause }} || variables.isSameRevision && variables.own[1][key].startsWith('restamp: ')))
    {{- /* Old copies may lack keys that a new template uses. */}}
    - name: lostPod
      expression: >-
        [{{ $stamp }}, {{ $copies }}].filter(key, key in variables.pod[1] && !(key in variables.pod[0])
        && variables.hasTemplate && !variables.isOwners
        && (key == {{ $stamp }} || variables.isSameRevision))
    {{- /* Past 256 KiB of annotations the API server would refuse the write. */}}
    - name: hasRoom
      expression: >-
        {{- range $part, $lost := dict "variables.own" "variables.lostOwn" "variables.pod" "variables.lostPod" }}
        {{ if eq $part "variables.pod" }}&& {{ end }}{{ $part }}[0].map(key, type({{ $part }}[0][key]) == string,
        size(key) + size(bytes({{ $part }}[0][key]))).sum()
        + {{ $lost }}.map(key, size(key) + size(bytes({{ $part }}[1][key]))).sum() <= 250000
        {{- end }}
    - name: place
      expression: >-
        {{ $place }}
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          !variables.hasRoom ? [] :
          (variables.lostOwn == [] || size(variables.own[0]) > 0 ? [] :
          [JSONPatch{op: 'add', path: '/metadata/annotations', value: {}}])
          + variables.lostOwn.map(key, JSONPatch{op: 'add', value: variables.own[1][key],
          path: '/metadata/annotations/' + jsonpatch.escapeKey(key)})
          + (variables.lostPod == [] || variables.templates[0].?metadata.orValue(null) != null ? [] :
          [JSONPatch{op: 'add', path: variables.place + '/metadata', value: {}}])
          + (variables.lostPod == [] || size(variables.pod[0]) > 0 ? [] :
          [JSONPatch{op: 'add', path: variables.place + '/metadata/annotations', value: {}}])
          + variables.lostPod.map(key, JSONPatch{op: 'add', value: variables.pod[1][key],
          path: variables.place + '/metadata/annotations/' + jsonpatch.escapeKey(key)})
{{- range $prefix, $expressions := include "restamp.audiences" . | fromJson }}
---
apiVersion: {{ $api }}
kind: MutatingAdmissionPolicyBinding
metadata:
  name: {{ $.Values.name }}-{{ $prefix }}keep
  labels: {{- include "restamp.labels" $ | nindent 4 }}
spec:
  policyName: {{ $.Values.name }}-keep
  matchResources:
    namespaceSelector:
      matchExpressions: {{- toYaml $expressions | nindent 8 }}
{{- end }}
{{- end }}
