{{- define "restamp.selectorLabels" -}}
app.kubernetes.io/name: restamp
app.kubernetes.io/instance: {{ .Values.name }}
{{- end }}

{{- define "restamp.labels" -}}
{{ merge (include "restamp.selectorLabels" . | fromYaml) .Values.extraLabels | toYaml }}
{{- end }}

{{/* The metadata of an object in restamp's own namespace. */}}
{{- define "restamp.metadata" -}}
name: {{ .Values.name }}
namespace: {{ .Release.Namespace }}
labels: {{- include "restamp.labels" . | nindent 2 }}
{{- end }}

{{/* The kinds table as the server has it: an extra kind replaces the built-in one of its name. */}}
{{- define "restamp.kinds" -}}
{{- $order := list }}
{{- $table := dict }}
{{- range concat (.Files.Get "kinds.yaml" | fromYamlArray) .Values.extraKinds }}
{{- $key := printf "%s.%s" .resource .group }}
{{- if not (has .resource $.Values.ignoredWorkloadTypes) }}
{{- $order = append $order $key }}
{{- $kind := dict "templatePath" (.templatePath | default (dig $key "templatePath" "spec.template" $table) | trimPrefix ".") "readPaths" (dig $key "readPaths" .readPaths $table) }}
{{- $_ := set $table $key (merge $kind .) }}
{{- end }}
{{- end }}
{{- range uniq $order }}
- {{ get $table . | toJson }}
{{- end }}
{{- end }}

{{/* namespaceSelector as a list of expressions. */}}
{{- define "restamp.namespaceExpressions" -}}
{{- $all := list }}
{{- range $key, $value := .Values.namespaceSelector.matchLabels }}
{{- $all = append $all (dict "key" $key "operator" "In" "values" (list $value)) }}
{{- end }}
{{- concat $all (.Values.namespaceSelector.matchExpressions | default list) | default list | toJson }}
{{- end }}

{{/* A field's path, such as spec.template, as CEL's optional indexes. */}}
{{- define "restamp.celPath" -}}
{{ range splitList "." . }}[?'{{ . }}']{{ end }}
{{- end }}

{{/* The namespaces that restamp covers, as selectors by the prefix of their entry's name. */}}
{{- define "restamp.audiences" -}}
{{- $label := "restamp.dev/enabled" }}
{{- $byName := "kubernetes.io/metadata.name" }}
{{- $narrowing := list }}
{{- with .Values.namespaces }}
{{- $narrowing = append $narrowing (dict "key" $byName "operator" "In" "values" (sortAlpha .)) }}
{{- end }}
{{- with .Values.namespacesToIgnore }}
{{- $narrowing = append $narrowing (dict "key" $byName "operator" "NotIn" "values" (sortAlpha .)) }}
{{- end }}
{{- $narrowing = concat $narrowing (include "restamp.namespaceExpressions" . | fromJsonArray) }}
{{- /* A selector cannot say "or", so labelled and unlabelled namespaces get an entry each. */}}
{{- $audiences := dict "" (concat (list (dict "key" $label "operator" "Exists")) $narrowing) }}
{{- if ne (toString .Values.defaultMode) "false" }}
{{- $_ := set $audiences "unlabelled-" (concat (list (dict "key" $label "operator" "DoesNotExist") (dict "key" $byName "operator" "NotIn" "values" (list "kube-system"))) $narrowing) }}
{{- end }}
{{- toJson $audiences }}
{{- end }}

{{/* The resources that snapshots may copy. */}}
{{- define "restamp.copied" -}}
{{ list (ternary "configmaps" "" .Values.snapshots.configMaps) (ternary "secrets" "" .Values.snapshots.secrets) | compact | join "," }}
{{- end }}

{{/* The status CRDs that exist and are not this release's. Helm would refuse to install those. */}}
{{- define "restamp.foreignDefinitions" -}}
{{- $foreign := list }}
{{- if ne (toString .Values.statusDefinitions) "false" }}
{{- range list "sourcestatuses.restamp.dev" "workloadstatuses.restamp.dev" }}
{{- with (lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" .).metadata }}
{{- $manager := dig "labels" "app.kubernetes.io/managed-by" "" . }}
{{- $release := dig "annotations" "meta.helm.sh/release-name" "" . }}
{{- $namespace := dig "annotations" "meta.helm.sh/release-namespace" "" . }}
{{- if not (and (eq $manager "Helm") (eq $release $.Release.Name) (eq $namespace $.Release.Namespace)) }}
{{- $foreign = append $foreign .name }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- toJson $foreign }}
{{- end }}

{{- define "restamp.image" -}}
{{- $image := .Values.image }}
{{- $tag := $image.tag | default (ternary .Chart.AppVersion "" (empty $image.digest)) }}
{{- $image.repository }}{{ with $tag }}:{{ . }}{{ end }}{{ with $image.digest }}@{{ . }}{{ end }}
{{- end }}

{{/* The contexts are here and not in values.yaml, which --reuse-values replaces with an older one. */}}
{{- define "restamp.podSecurityContext" -}}
runAsNonRoot: true
seccompProfile:
  type: RuntimeDefault
{{- end }}

{{- define "restamp.containerSecurityContext" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities:
  drop: [ALL]
{{- end }}

{{/* One of those two, with the chart value of its name merged over it. */}}
{{- define "restamp.securityContext" -}}
{{- $usual := include (print "restamp." .name) . }}
{{- with get .values .name }}
{{- mergeOverwrite (fromYaml $usual) . | toYaml }}
{{- else }}
{{- $usual }}
{{- end }}
{{- end }}

{{- define "restamp.args" -}}
{{- $v := .Values }}
{{- $flags := dict "namespace" .Release.Namespace "name" $v.name "port" $v.port "metrics-port" $v.metricsPort }}
{{- $_ := set $flags "settle" $v.settle }}
{{- $_ := set $flags "rate" $v.rate }}
{{- $_ := set $flags "max-concurrent-rollouts" (int $v.maxConcurrentRollouts) }}
{{- $_ := set $flags "snapshots" (include "restamp.copied" . | default "none") }}
{{- $_ := set $flags "config-templates" (ternary "on" "off" $v.configTemplates.enabled) }}
{{- $_ := set $flags "snapshot-grace" $v.snapshots.grace }}
{{- $_ := set $flags "default-mode" $v.defaultMode }}
{{- $_ := set $flags "log-level" $v.logLevel }}
{{- $_ := set $flags "log-format" (ternary "text" "" (eq (toString $v.logFormat) "text")) }}
{{- $_ := set $flags "create-jobs" (ternary "off" "" (eq (toString $v.createJobs) "false")) }}
{{- $_ := set $flags "shutdown-delay" $v.shutdownDelay }}
{{- $_ := set $flags "namespaces" (join "," $v.namespaces) }}
{{- $_ := set $flags "namespaces-to-ignore" (join "," $v.namespacesToIgnore) }}
{{- $_ := set $flags "resource-label-selector" $v.resourceLabelSelector }}
{{- $_ := set $flags "resources-to-ignore" (join "," $v.resourcesToIgnore) }}
{{- $_ := set $flags "ignored-workload-types" (join "," $v.ignoredWorkloadTypes) }}
{{- $terms := list }}
{{- range include "restamp.namespaceExpressions" . | fromJsonArray }}
{{- if .values }}
{{- $terms = append $terms (printf "%s %s (%s)" .key (lower .operator) (join "," .values)) }}
{{- else }}
{{- $terms = append $terms (printf "%s%s" (ternary "" "!" (eq .operator "Exists")) .key) }}
{{- end }}
{{- end }}
{{- $_ := set $flags "namespace-selector" (join "," $terms) }}
{{- $kinds := list }}
{{- $paths := dict }}
{{- range include "restamp.kinds" . | fromYamlArray }}
{{- $_ := set $paths (printf "%s.%s" .resource .group) .templatePath }}
{{- end }}
{{- range $kind := $v.extraKinds }}
{{- with get $paths (printf "%s.%s" .resource .group) }}
{{- $kinds = append $kinds (printf "%s/%s/%s:%s" $kind.group $kind.version $kind.resource .) }}
{{- end }}
{{- end }}
{{- $_ := set $flags "extra-kinds" (join "," $kinds) }}
{{- range $name, $key := $v.annotationNames }}
{{- $_ := set $flags (printf "%s-annotation" (kebabcase $name)) $key }}
{{- end }}
{{- if $v.notifications.secretName }}
{{- $_ := set $flags "notify-folder" "/notifications" }}
{{- $_ := set $flags "notify-format" $v.notifications.format }}
{{- $_ := set $flags "notify-heading" $v.notifications.heading }}
{{- end }}
{{- if $v.certificates.secretName }}
{{- $_ := set $flags "tls-cert-file" "/tls/tls.crt" }}
{{- $_ := set $flags "tls-key-file" "/tls/tls.key" }}
{{- if not $v.certificates.injectCaFrom }}
{{- $_ := set $flags "tls-ca-file" "/tls/ca.crt" }}
{{- end }}
{{- else }}
{{- $_ := set $flags "cert-lifetime" $v.certificates.lifetime }}
{{- end }}
{{- if $v.certificates.clientCaConfigMap }}
{{- $_ := set $flags "client-ca-file" "/client-ca/ca.crt" }}
{{- end -}}
- serve
{{- range $flag, $value := $flags }}
{{- if ne (toString $value) "" }}
- {{ printf "--%s=%v" $flag $value | quote }}
{{- end }}
{{- end }}
{{- /* An upgrade with --reuse-values may not have the value. */}}
{{- with ($v.defaults | default dict).selected }}
- {{ printf "--selected-defaults=%s" (toJson .) | quote }}
{{- end }}
{{- range $on, $settings := omit ($v.defaults | default dict) "selected" }}
{{- range $name, $value := $settings }}
- {{ printf "--%s-default=%s=%v" $on $name $value | quote }}
{{- end }}
{{- end }}
{{- if $v.evictPods }}
- --evict-pods
{{- end }}
{{- if $v.hold }}
- --hold
{{- end }}
{{- if $v.observe }}
- --observe
{{- end }}
{{- if $v.patchPods }}
- --patch-pods
{{- end }}
{{- if $v.enableCSIIntegration }}
- --enable-csi-integration
{{- end }}
{{- if $v.allowCrossNamespace }}
- --allow-cross-namespace
{{- end }}
{{- /* The later flag would win, and disagree with the chart's RBAC and webhook configuration. */}}
{{- $switches := list "evict-pods" "hold" "observe" "patch-pods" "enable-csi-integration" "allow-cross-namespace" }}
{{- range $v.extraArgs }}
{{- $flag := splitList "=" . | first }}
{{- if regexMatch "^--.*-annotation$" $flag }}
{{- fail (printf "extraArgs: use annotationNames for %s, so that the webhook's conditions know the name too" $flag) }}
{{- end }}
{{- if eq $flag "--webhook-url" }}
{{- fail "extraArgs: --webhook-url is restamp's own address when it runs outside the cluster. For notifications, use notifications.secretName" }}
{{- end }}
{{- if and (hasPrefix "--" $flag) (has (trimPrefix "--" $flag) (concat (keys $flags) $switches)) }}
{{- fail (printf "extraArgs: the chart sets %s; use its value in docs/reference/chart.md" $flag) }}
{{- end }}
- {{ quote . }}
{{- end }}
{{- end }}
