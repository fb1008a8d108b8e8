# Made by `make generate`. Edit the chart or the code, not this file.
- group: apps
  version: v1
  resource: deployments
- group: apps
  version: v1
  resource: statefulsets
- group: apps
  version: v1
  resource: daemonsets
- group: batch
  version: v1
  resource: cronjobs
- group: argoproj.io
  version: v1alpha1
  resource: rollouts
- group: apps.openshift.io
  version: v1
  resource: deploymentconfigs
- group: serving.knative.dev
  version: v1
  resource: services
- group: apps.kruise.io
  version: v1alpha1
  resource: clonesets
