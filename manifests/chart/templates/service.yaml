apiVersion: v1
kind: Service
metadata: {{- include "restamp.metadata" . | nindent 2 }}
spec:
  selector: {{- include "restamp.selectorLabels" . | nindent 4 }}
  ports:
    - name: webhook
      port: 443
      targetPort: webhook
    - name: metrics
      port: 9090
      targetPort: metrics
