apiVersion: v1
kind: Secret
metadata: {name: replication}
stringData: {password: first, admin: change-me}
---
apiVersion: restamp.dev/v1alpha1
kind: ConfigTemplate
metadata: {name: postgresql}
spec:
  vars:
    - name: PW
      valueFrom: {secretKeyRef: {name: replication, key: password}}
  files:
    postgresql.conf: |
      listen_addresses = '*'
      max_connections = 200
      primary_conninfo = 'postgresql://replica:$(PW|url)@primary:5432'
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      securityContext: {fsGroup: 999}
      containers:
        - name: db
          image: postgres:17
          args: [-c, config_file=/etc/postgresql.conf]
          env:
            - name: POSTGRES_PASSWORD
              valueFrom: {secretKeyRef: {name: replication, key: admin}}
          # subPath adds the one file, and leaves the image's others in that folder.
          volumeMounts:
            - {name: config, mountPath: /etc/postgresql.conf, subPath: postgresql.conf}
      volumes:
        - name: config
          secret: {secretName: postgresql, defaultMode: 0440}
