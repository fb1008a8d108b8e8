apiVersion: apps/v1
kind: {{ .Values.kind }}
metadata:
  name: web
  {{- if .Values.sidecar }}
  annotations: {restamp.dev/watch: static}
  {{- end }}
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata:
      labels: {app: web}
      {{- if .Values.checksum }}
      annotations: {checksum/secret: {{ .Values.password | toString | sha256sum }}}
      {{- end }}
    spec:
      terminationGracePeriodSeconds: 1
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: app
          image: {{ .Values.image }}
          env: [{name: DB_A, valueFrom: {secretKeyRef: {name: db, key: password}}}]
          {{- with .Values.container }}
          {{- toYaml . | nindent 10 }}
          {{- end }}
        {{- if .Values.sidecar }}
        - name: reloader
          image: {{ .Values.image }}
          volumeMounts: [{name: rules, mountPath: /rules}]
      volumes: [{name: rules, configMap: {name: rules}}]
        {{- end }}
