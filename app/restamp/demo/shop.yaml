apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {host: db.shop.svc, password: old}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: mail}
data: {relay: smtp-1}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations: {reloader.stakater.com/auto: "true"}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
        - name: web
          image: web:1
          env:
            - name: DB_PASSWORD
              valueFrom: {secretKeyRef: {name: db, key: password}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: mailer}
spec:
  selector: {matchLabels: {app: mailer}}
  template:
    metadata:
      labels: {app: mailer}
      annotations: {checksum/config: 9f2c41d7}
    spec:
      containers:
        - name: mailer
          image: mailer:1
          env:
            - name: DB_HOST
              valueFrom: {secretKeyRef: {name: db, key: host}}
          envFrom:
            - configMapRef: {name: mail}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: reports
  annotations: {restamp.dev/hold: "true"}
spec:
  selector: {matchLabels: {app: reports}}
  template:
    metadata: {labels: {app: reports}}
    spec:
      containers:
        - name: reports
          image: reports:1
          envFrom:
            - secretRef: {name: db}
