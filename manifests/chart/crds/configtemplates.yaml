# Made by `make generate`. Edit the chart or the code, not this file.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: configtemplates.restamp.dev
spec:
  group: restamp.dev
  scope: Namespaced
  names:
    kind: ConfigTemplate
    plural: configtemplates
    singular: configtemplate
  versions:
  - name: v1alpha1
    served: true
    storage: true
    subresources:
      status: {}
    additionalPrinterColumns:
    - name: Ready
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].status
    - name: Kind
      type: string
      jsonPath: .status.output.kind
    - name: Output
      type: string
      jsonPath: .status.output.name
    - name: Message
      type: string
      jsonPath: .status.conditions[?(@.type=="Ready")].message
    - name: Age
      type: date
      jsonPath: .metadata.creationTimestamp
    schema:
      openAPIV3Schema:
        type: object
        description: Config files with values from Secrets and ConfigMaps in them.
        properties:
          apiVersion:
            type: string
          kind:
            type: string
          metadata:
            type: object
          spec:
            type: object
            description: What to render.
            properties:
              vars:
                type: array
                description: As a container's env.
                maxItems: 200
                items:
                  type: object
                  description: One variable.
                  properties:
                    name:
                      type: string
                      description: Its name.
                      pattern: ^[^|()=\s]+$
                      maxLength: 253
                    value:
                      type: string
                      description: Its value, in which $(NAME) is an earlier variable.
                    valueFrom:
                      type: object
                      description: Where its value comes from.
                      properties:
                        secretKeyRef:
                          type: object
                          description: A Secret.
                          properties:
                            name:
                              type: string
                              description: Its name, in this namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            key:
                              type: string
                              description: The key.
                              minLength: 1
                              maxLength: 253
                            optional:
                              type: boolean
                              description: Whether it may be absent.
                          required:
                          - name
                          - key
                        configMapKeyRef:
                          type: object
                          description: A ConfigMap.
                          properties:
                            name:
                              type: string
                              description: Its name, in this namespace.
                              maxLength: 253
                              pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                            key:
                              type: string
                              description: The key.
                              minLength: 1
                              maxLength: 253
                            optional:
                              type: boolean
                              description: Whether it may be absent.
                          required:
                          - name
                          - key
                        fieldRef:
                          type: object
                          description: A field of this ConfigTemplate.
                          properties:
                            fieldPath:
                              type: string
                              description: The field.
                              enum:
                              - metadata.name
                              - metadata.namespace
                          required:
                          - fieldPath
                      x-kubernetes-validations:
                      - rule: '[has(self.secretKeyRef), has(self.configMapKeyRef), has(self.fieldRef)].exists_one(set,
                          set)'
                        message: give exactly one of secretKeyRef, configMapKeyRef, fieldRef
                  required:
                  - name
                  x-kubernetes-validations:
                  - rule: '!(has(self.value) && has(self.valueFrom))'
                    message: give value or valueFrom, not both
              varsFrom:
                type: array
                description: As a container's envFrom.
                maxItems: 20
                items:
                  type: object
                  description: Every key of a source as a variable.
                  properties:
                    prefix:
                      type: string
                      description: Put before each key.
                      maxLength: 253
                    secretRef:
                      type: object
                      description: A Secret.
                      properties:
                        name:
                          type: string
                          description: Its name, in this namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        optional:
                          type: boolean
                          description: Whether it may be absent.
                      required:
                      - name
                    configMapRef:
                      type: object
                      description: A ConfigMap.
                      properties:
                        name:
                          type: string
                          description: Its name, in this namespace.
                          maxLength: 253
                          pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                        optional:
                          type: boolean
                          description: Whether it may be absent.
                      required:
                      - name
                  x-kubernetes-validations:
                  - rule: '[has(self.secretRef), has(self.configMapRef)].exists_one(set, set)'
                    message: give exactly one of secretRef, configMapRef
              files:
                type: object
                description: The output's keys, each with text in which $(NAME|filter) is replaced.
                minProperties: 1
                maxProperties: 100
                additionalProperties:
                  type: string
              output:
                type: object
                description: The object to write.
                properties:
                  name:
                    type: string
                    description: 'Default: the template''s name.'
                    maxLength: 253
                    pattern: ^[a-z0-9]([-a-z0-9.]*[a-z0-9])?$
                  kind:
                    type: string
                    description: 'Default: Secret if any input is one.'
                    enum:
                    - Secret
                    - ConfigMap
            required:
            - files
          status:
            type: object
            description: What was rendered.
            properties:
              observedGeneration:
                type: integer
              conditions:
                type: array
                description: Ready, once restamp has looked at it.
                maxItems: 8
                items:
                  type: object
                  description: A condition.
                  properties:
                    type:
                      type: string
                      description: Ready.
                    status:
                      type: string
                      description: True or False.
                    reason:
                      type: string
                      description: Why, in one word.
                    message:
                      type: string
                      description: Why, with file and line. It never holds a value.
                    observedGeneration:
                      type: integer
                    lastTransitionTime:
                      type: string
                      description: When the status last changed.
                      format: date-time
                  required:
                  - type
                  - status
                  - reason
                  - lastTransitionTime
              output:
                type: object
                description: The last good output.
                properties:
                  kind:
                    type: string
                    description: Kind.
                  name:
                    type: string
                    description: Name.
                  uid:
                    type: string
                    description: UID.
        required:
        - spec
