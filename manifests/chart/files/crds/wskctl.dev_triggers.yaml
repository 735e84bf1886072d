---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: triggers.wskctl.dev
spec:
  group: wskctl.dev
  names:
    categories:
    - wsk
    kind: Trigger
    listKind: TriggerList
    plural: triggers
    shortNames:
    - wsktrigger
    singular: trigger
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.feed.name
      name: Feed
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.entity
      name: Entity
      priority: 1
      type: string
    - jsonPath: .status.version
      name: Version
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Trigger is an OpenWhisk trigger, and the feed that fires it.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            default: {}
            description: TriggerSpec declares a trigger.
            properties:
              adopt:
                description: Adopt takes over an existing entity that nobody manages.
                type: boolean
              adoptFrom:
                description: |-
                  AdoptFrom takes over an existing entity of the named project, or of the
                  named manager, written k8s:CLUSTER/NAMESPACE/KIND/NAME.
                type: string
              annotations:
                description: Annotations are the entity's OpenWhisk annotations.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              connectionRef:
                description: ConnectionRef names the Connection to deploy through.
                  It defaults to "default".
                properties:
                  name:
                    description: Name is the object's metadata.name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              deletionPolicy:
                description: DeletionPolicy is Delete (the default) or Orphan.
                enum:
                - Delete
                - Orphan
                type: string
              driftPolicy:
                description: DriftPolicy is Repair (the default) or Report.
                enum:
                - Repair
                - Report
                type: string
              feed:
                description: Feed is the source of events.
                properties:
                  name:
                    description: Name is the feed action, such as /whisk.system/alarms/alarm.
                    minLength: 1
                    type: string
                  parameters:
                    description: Parameters are literal values.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  parametersFrom:
                    description: ParametersFrom takes values from Secrets and ConfigMaps.
                    items:
                      description: ValueSource takes values from a Secret or a ConfigMap.
                      properties:
                        as:
                          description: As is the name that the value gets. It defaults
                            to Key.
                          type: string
                        configMapRef:
                          description: ConfigMapRef names a ConfigMap.
                          properties:
                            name:
                              description: Name is the object's metadata.name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                        json:
                          description: JSON parses the value as JSON. Otherwise it
                            is a string.
                          type: boolean
                        key:
                          description: Key selects one value. Without it, every key
                            is taken.
                          type: string
                        optional:
                          description: Optional skips a missing object or key.
                          type: boolean
                        secretRef:
                          description: SecretRef names a Secret. Its values are never
                            shown.
                          properties:
                            name:
                              description: Name is the object's metadata.name.
                              maxLength: 253
                              minLength: 1
                              type: string
                          required:
                          - name
                          type: object
                      type: object
                      x-kubernetes-validations:
                      - message: set exactly one of secretRef and configMapRef
                        rule: has(self.secretRef) != has(self.configMapRef)
                      - message: as needs a key
                        rule: '!has(self.__as__) || has(self.key)'
                    maxItems: 256
                    type: array
                required:
                - name
                type: object
              name:
                description: Name is the entity's name in OpenWhisk. It defaults to
                  metadata.name.
                maxLength: 256
                type: string
              parameters:
                description: Parameters are literal values.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              parametersFrom:
                description: ParametersFrom takes values from Secrets and ConfigMaps.
                items:
                  description: ValueSource takes values from a Secret or a ConfigMap.
                  properties:
                    as:
                      description: As is the name that the value gets. It defaults
                        to Key.
                      type: string
                    configMapRef:
                      description: ConfigMapRef names a ConfigMap.
                      properties:
                        name:
                          description: Name is the object's metadata.name.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                    json:
                      description: JSON parses the value as JSON. Otherwise it is
                        a string.
                      type: boolean
                    key:
                      description: Key selects one value. Without it, every key is
                        taken.
                      type: string
                    optional:
                      description: Optional skips a missing object or key.
                      type: boolean
                    secretRef:
                      description: SecretRef names a Secret. Its values are never
                        shown.
                      properties:
                        name:
                          description: Name is the object's metadata.name.
                          maxLength: 253
                          minLength: 1
                          type: string
                      required:
                      - name
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: set exactly one of secretRef and configMapRef
                    rule: has(self.secretRef) != has(self.configMapRef)
                  - message: as needs a key
                    rule: '!has(self.__as__) || has(self.key)'
                maxItems: 256
                type: array
              suspend:
                description: Suspend stops all writes to OpenWhisk for this resource.
                type: boolean
              version:
                description: |-
                  Version is the entity's version, such as "1.2.0". Without it, every
                  write raises the patch number.
                type: string
            type: object
            x-kubernetes-validations:
            - fieldPath: .name
              message: name is immutable; create another resource
              rule: has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name
                == oldSelf.name)
            - fieldPath: .connectionRef
              message: connectionRef is immutable; if only the server's address has
                changed, edit the Connection's apihost, and otherwise create another
                resource
              rule: has(self.connectionRef) == has(oldSelf.connectionRef) && (!has(self.connectionRef)
                || self.connectionRef == oldSelf.connectionRef)
          status:
            default:
              observedGeneration: -1
            description: EntityStatus is the status of a package, function, trigger,
              rule or API.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              entity:
                description: |-
                  Entity is the qualified OpenWhisk name. It is set once the entity
                  belongs to this resource.
                type: string
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt is the latest value of the annotation
                  wskctl.dev/reconcile-at that the operator has acted on.
                type: string
              lastOperation:
                description: LastOperation is the latest provision, update or deprovision.
                properties:
                  description:
                    description: Description is a message for people.
                    type: string
                  state:
                    description: State is in progress, succeeded or failed.
                    enum:
                    - in progress
                    - succeeded
                    - failed
                    type: string
                  type:
                    description: Type is provision, update or deprovision.
                    enum:
                    - provision
                    - update
                    - deprovision
                    type: string
                required:
                - state
                - type
                type: object
              observedGeneration:
                default: -1
                description: |-
                  ObservedGeneration is the generation that this status describes. It is
                  -1 until the operator has seen the resource.
                format: int64
                type: integer
              version:
                description: Version is the entity's version in OpenWhisk.
                type: string
            type: object
        type: object
    served: true
    storage: true
    subresources:
      status: {}
