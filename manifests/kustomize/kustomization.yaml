# Made by `make generate`. Edit the chart or the code, not this file.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- restamp.yaml
