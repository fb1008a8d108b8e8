# Made by `make generate`. Edit the chart or the code, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: sourcestatuses.restamp.dev
  annotations:
    helm.sh/resource-policy: keep
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    kustomize.toolkit.fluxcd.io/prune: disabled
spec:
  group: restamp.dev
  scope: Namespaced
  names:
    kind: SourceStatus
    listKind: SourceStatusList
    plural: sourcestatuses
    singular: sourcestatus
    categories:
    - restamp
  versions:
  - name: v1alpha1
    served: true
    storage: true
    additionalPrinterColumns:
    - name: Changed
      type: date
      jsonPath: .status.changed
    - name: New
      type: integer
      jsonPath: .status.pods.new
    - name: Old
      type: integer
      jsonPath: .status.pods.old
    - name: Unknown
      type: integer
      jsonPath: .status.pods.unknown
    - name: Stage
      type: string
      jsonPath: .status.stage
    schema:
      openAPIV3Schema:
        type: object
        description: What restamp knows of one Secret or ConfigMap, and of the pods that read it.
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
              source:
                type: object
                description: The source, in this namespace.
                properties:
                  kind:
                    type: string
                    description: Its kind.
                  name:
                    type: string
                    description: Its name.
              resourceVersion:
                type: string
                description: The version of the source that was judged.
              changed:
                type: string
                description: When the content last changed. Absent if restamp knows of no change.
                format: date-time
              pods:
                type: object
                description: How many of the pods that read the source have which content.
                properties:
                  new:
                    type: integer
                    format: int64
                    description: Pods that have the live content.
                  old:
                    type: integer
                    format: int64
                    description: Pods that have earlier content.
                  unknown:
                    type: integer
                    format: int64
                    description: Pods for which there is no proof of either.
              stage:
                type: string
                description: The stage that consumers of the source wait behind, such as 1/3.
              conditions:
                type: array
                description: Delivered says whether the pods have the live content.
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
