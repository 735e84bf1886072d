---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: connections.wskctl.dev
spec:
  group: wskctl.dev
  names:
    categories:
    - wsk
    kind: Connection
    listKind: ConnectionList
    plural: connections
    shortNames:
    - wskconn
    singular: connection
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.apihost
      name: Host
      type: string
    - jsonPath: .status.namespace
      name: OpenWhisk Namespace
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
    - jsonPath: .status.lastRelistTime
      name: Relisted
      priority: 1
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Connection is an OpenWhisk namespace: a host, and the credentials
          for it.'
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
            description: ConnectionSpec declares a connection.
            properties:
              apihost:
                description: |-
                  APIHost is the server's host name or URL. Change it when the server's address
                  changes: the Connection stalls if the new address leads to another server.
                maxLength: 2048
                minLength: 1
                type: string
              insecure:
                description: Insecure accepts any TLS certificate from the server.
                type: boolean
              relistInterval:
                default: 1m
                description: RelistInterval is how often the namespace is listed to
                  find drift.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 1m
                  rule: duration(self) >= duration('1s')
              secretRef:
                description: |-
                  SecretRef names the Secret with the credentials: the OpenWhisk key under auth,
                  a bearer token under token, or both, and optionally ca, cert and key. A token
                  authenticates in place of the key, but feeds, APIs and secret values still
                  need the key.
                properties:
                  name:
                    description: Name is the object's metadata.name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
            required:
            - apihost
            - secretRef
            type: object
          status:
            default:
              observedGeneration: -1
            description: ConnectionStatus is the state of a connection, and the server's
              catalog.
            properties:
              apihost:
                description: APIHost is the address at which the server was last listed.
                type: string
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
              lastRelistTime:
                description: LastRelistTime is when the namespace was last listed.
                format: date-time
                type: string
              limits:
                additionalProperties:
                  description: LimitRange bounds one limit of a function.
                  properties:
                    max:
                      description: Max is the highest value allowed.
                      format: int64
                      type: integer
                    min:
                      description: Min is the lowest value allowed.
                      format: int64
                      type: integer
                  required:
                  - max
                  - min
                  type: object
                description: Limits are the ranges that the server allows, by the
                  name of the limit.
                type: object
              namespace:
                description: |-
                  Namespace is the OpenWhisk namespace of the key. Once it is set, a key
                  of another namespace is refused.
                type: string
              observedGeneration:
                default: -1
                description: |-
                  ObservedGeneration is the generation that this status describes. It is
                  -1 until the operator has seen the resource.
                format: int64
                type: integer
              runtimes:
                description: Runtimes are the kinds that the server offers.
                items:
                  type: string
                type: array
              sharedPackages:
                description: SharedPackages are the server's published packages.
                items:
                  description: SharedPackage is a package that every namespace can
                    use.
                  properties:
                    feeds:
                      description: Feeds are the package's feed actions.
                      items:
                        type: string
                      type: array
                    name:
                      description: Name is the package's qualified name.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
