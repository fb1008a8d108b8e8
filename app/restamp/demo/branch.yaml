apiVersion: v1
kind: Secret
metadata: {name: db}
stringData: {password: old}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  selector: {matchLabels: {app: api}}
  template:
    metadata: {labels: {app: api}}
    spec:
      containers: [{name: api, image: "api:1", envFrom: [{secretRef: {name: db}}]}]
