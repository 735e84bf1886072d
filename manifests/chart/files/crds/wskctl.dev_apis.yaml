---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: apis.wskctl.dev
spec:
  group: wskctl.dev
  names:
    categories:
    - wsk
    kind: API
    listKind: APIList
    plural: apis
    shortNames:
    - wskapi
    singular: api
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.basePath
      name: Base path
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Status
      type: string
    - jsonPath: .status.url
      name: URL
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.version
      name: Version
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: API is one base path on the API gateway, whose routes lead to
          web functions.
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
            description: APISpec declares an API.
            properties:
              adopt:
                description: Adopt takes over an existing entity that nobody manages.
                type: boolean
              adoptFrom:
                description: |-
                  AdoptFrom takes over an existing entity of the named project, or of the
                  named manager, written k8s:CLUSTER/NAMESPACE/KIND/NAME.
                type: string
              basePath:
                description: BasePath starts the path of every route, such as /shop.
                  It identifies the API.
                maxLength: 256
                pattern: ^/
                type: string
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
              name:
                description: |-
                  Name is what the gateway lists the API as. It defaults to the title in
                  openAPI, else to metadata.name.
                maxLength: 256
                type: string
              openAPI:
                description: |-
                  OpenAPI is a Swagger 2.0 document, whose operations name their functions
                  in x-openwhisk.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              routes:
                description: Routes lead to functions. Set either routes or openAPI.
                items:
                  description: Route leads the requests for one method and path to
                    a function.
                  properties:
                    function:
                      description: |-
                        Function is the OpenWhisk name of a web function: "name", "package/name"
                        or "/namespace/package/name".
                      minLength: 1
                      type: string
                    method:
                      description: Method is the HTTP method. It defaults to GET.
                      enum:
                      - GET
                      - POST
                      - PUT
                      - PATCH
                      - DELETE
                      - HEAD
                      - OPTIONS
                      type: string
                    path:
                      description: Path follows the base path, such as /orders or
                        /orders/{id}.
                      maxLength: 1024
                      pattern: ^/
                      type: string
                    response:
                      description: |-
                        Response says how the function's result becomes the response. It defaults
                        to json. With http the function sets the status, the headers and the
                        body, and is told the path.
                      enum:
                      - json
                      - http
                      - text
                      - html
                      - svg
                      type: string
                  required:
                  - function
                  - path
                  type: object
                  x-kubernetes-validations:
                  - message: 'a path with parameters needs response: http'
                    rule: '!self.path.contains(''{'') || (has(self.response) && self.response
                      == ''http'')'
                maxItems: 1000
                minItems: 1
                type: array
              suspend:
                description: Suspend stops all writes to OpenWhisk for this resource.
                type: boolean
            required:
            - basePath
            type: object
            x-kubernetes-validations:
            - fieldPath: .connectionRef
              message: connectionRef is immutable; if only the server's address has
                changed, edit the Connection's apihost, and otherwise create another
                resource
              rule: has(self.connectionRef) == has(oldSelf.connectionRef) && (!has(self.connectionRef)
                || self.connectionRef == oldSelf.connectionRef)
            - fieldPath: .basePath
              message: basePath is immutable; create another resource
              rule: self.basePath == oldSelf.basePath
            - message: set exactly one of routes and openAPI
              rule: has(self.routes) != has(self.openAPI)
          status:
            default:
              observedGeneration: -1
            description: APIStatus is the status of an API.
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
              url:
                description: URL is where the gateway serves the base path.
                type: string
              version:
                description: Version is the entity's version in OpenWhisk.
                type: string
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
