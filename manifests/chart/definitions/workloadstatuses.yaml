# Made by `make generate`. Edit the chart or the code, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: workloadstatuses.restamp.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: restamp.dev
  scope: Namespaced
  names:
    kind: WorkloadStatus
    listKind: WorkloadStatusList
    plural: workloadstatuses
    singular: workloadstatus
    categories:
    - restamp
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Status
      type: string
      jsonPath: .status.status
    - name: Detail
      type: string
      jsonPath: .status.detail
    schema:
      openAPIV3Schema:
        type: object
        description: Whether one workload runs on its current config, and if not, why.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          status:
            type: object
            description: Only restamp writes this. Fields not listed here may change.
            properties:
              workload:
                type: object
                description: The workload, in this namespace.
                properties:
                  kind:
                    type: string
                    description: Its kind.
                  name:
                    type: string
                    description: Its name.
                  uid:
                    type: string
                    description: Its UID.
                  generation:
                    type: integer
                    format: int64
                    description: The generation that was judged.
              status:
                type: string
                description: The word that `restamp status` prints.
              detail:
                type: string
                description: The reason for that word. It never holds a value.
              conditions:
                type: array
                description: Current says whether every pod has all the watched config.
                items:
                  type: object
                  description: A condition.
                  properties:
                    type:
                      type: string
                      description: What the condition is about.
                    status:
                      type: string
                      description: True, False or Unknown.
                    reason:
                      type: string
                      description: Why, in one word.
                    message:
                      type: string
                      description: Why, in a sentence. It never holds a value.
                    lastTransitionTime:
                      type: string
                      description: When the status last changed.
                      format: date-time
            x-kubernetes-preserve-unknown-fields: true
