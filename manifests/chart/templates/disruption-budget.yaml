apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {{- include "restamp.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "restamp.selectorLabels" . | nindent 6 }}
