{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {{- include "restamp.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels: {{- include "restamp.selectorLabels" . | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports:
        - port: {{ .Values.port }}
      {{- if not .Values.networkPolicy.apiServerFrom }}
      {{- fail "networkPolicy.apiServerFrom must say where the API server's calls come from" }}
      {{- end }}
      from: {{- toYaml .Values.networkPolicy.apiServerFrom | nindent 8 }}
    - ports:
        - port: {{ .Values.metricsPort }}
      {{- with .Values.networkPolicy.metricsFrom }}
      from: {{- toYaml . | nindent 8 }}
      {{- end }}
{{- end }}
