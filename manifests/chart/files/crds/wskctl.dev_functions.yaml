---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: functions.wskctl.dev
spec:
  group: wskctl.dev
  names:
    categories:
    - wsk
    kind: Function
    listKind: FunctionList
    plural: functions
    shortNames:
    - wskfn
    singular: function
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .spec.package
      name: Package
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
    - jsonPath: .status.entity
      name: Entity
      priority: 1
      type: string
    - jsonPath: .status.version
      name: Version
      priority: 1
      type: string
    - jsonPath: .spec.runtime
      name: Runtime
      priority: 1
      type: string
    - jsonPath: .status.replicas
      name: Instances
      priority: 1
      type: integer
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: 'Function is an OpenWhisk action: code, an image, or a sequence.'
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
            description: FunctionSpec declares a function.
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
              checks:
                description: Checks invoke the function once it is deployed. A failed
                  check fails the deploy.
                items:
                  description: Check is one invocation of a function. It passes if
                    the call succeeds and the result contains Expect.
                  properties:
                    expect:
                      description: Expect is what the result must contain. A statusCode
                        of 500 or more fails unless it is expected.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                    name:
                      description: Name tells the check from the function's others
                        in messages.
                      maxLength: 256
                      type: string
                    parameters:
                      description: Parameters are those of the call.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                maxItems: 50
                type: array
              code:
                description: Code says where the function's code is.
                properties:
                  build:
                    description: Build is a command that makes or completes Path.
                      A cluster refuses it.
                    properties:
                      dir:
                        description: |-
                          Dir is the directory to run it in, relative to the declaring file. The
                          default is that file's directory.
                        type: string
                      inputs:
                        description: |-
                          Inputs are the files, directories and globs that it reads, relative to the
                          declaring file. The default is Dir, less the output and what git ignores.
                        items:
                          type: string
                        type: array
                      run:
                        description: Run is the command, for sh, or for cmd on Windows.
                        minLength: 1
                        type: string
                    required:
                    - run
                    type: object
                  bundle:
                    description: |-
                      Bundle joins the file at Path and all that it imports into one, for Node.js.
                      It is true, false, or {external, minify, define}. It is on by default for a
                      lone file that cannot run alone. A cluster refuses it.
                    x-kubernetes-preserve-unknown-fields: true
                  configMapRef:
                    description: ConfigMapRef names a ConfigMap that holds the code.
                    properties:
                      name:
                        description: Name is the object's metadata.name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  exclude:
                    description: Exclude leaves files out of that archive, with patterns
                      as in .gitignore.
                    items:
                      type: string
                    type: array
                  include:
                    description: 'Include adds files to the archive made from Path:
                      globs, or {from, to}.'
                    x-kubernetes-preserve-unknown-fields: true
                  inline:
                    description: Inline is the source text.
                    type: string
                  install:
                    description: |-
                      Install installs the dependencies of Path, for Node.js or Python, when the
                      code must be sent. A cluster refuses it.
                    type: boolean
                  key:
                    description: Key selects the code in the ConfigMap.
                    type: string
                  path:
                    description: |-
                      Path is a file, directory, zip or jar, relative to the declaring file. A
                      cluster refuses it.
                    type: string
                  secretRef:
                    description: |-
                      SecretRef names the credentials for URL: the key token, or the keys
                      username and password.
                    properties:
                      name:
                        description: Name is the object's metadata.name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  sha256:
                    description: SHA256 is the checksum of what URL serves, in hex.
                    pattern: ^[0-9a-fA-F]{64}$
                    type: string
                  url:
                    description: URL is where to download the code from.
                    type: string
                type: object
                x-kubernetes-validations:
                - message: set exactly one of inline, url and configMapRef
                  rule: '[has(self.inline), has(self.path), has(self.url), has(self.configMapRef)].exists_one(set,
                    set)'
                - fieldPath: .path
                  message: a cluster has no files; use inline, configMapRef or url
                  rule: '!has(self.path)'
                - message: a cluster has no files to include or exclude; zip the code,
                    and use url or configMapRef
                  rule: '!has(dyn(self).include) && !has(self.exclude)'
                - fieldPath: .build
                  message: a cluster runs no builds; apply what wskctl render prints,
                    or use url
                  rule: '!has(self.build)'
                - message: a resource has no files to bundle or install; apply what
                    wskctl render prints, or use url
                  rule: '!has(dyn(self).bundle) && !has(self.install)'
                - message: url and sha256 go together
                  rule: has(self.url) == has(self.sha256)
                - message: secretRef goes only with url
                  rule: '!has(self.secretRef) || has(self.url)'
                - message: configMapRef and key go together
                  rule: has(self.configMapRef) == has(self.key)
              conductor:
                description: Conductor makes this a conductor action.
                type: boolean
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
              env:
                additionalProperties:
                  type: string
                description: Env are literal values.
                type: object
              envFrom:
                description: EnvFrom takes values from Secrets and ConfigMaps.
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
              image:
                description: Image is a container image to run in place of a runtime.
                type: string
              limits:
                description: Limits bound the function's resources.
                properties:
                  concurrency:
                    description: Concurrency is how many activations one container
                      runs at once.
                    format: int32
                    maximum: 2147483647
                    minimum: 1
                    type: integer
                    x-kubernetes-validations:
                    - message: must be a whole number
                      rule: type(self) == int
                  instances:
                    description: Instances caps the function's containers.
                    format: int32
                    maximum: 2147483647
                    minimum: 0
                    type: integer
                  logs:
                    description: |-
                      Logs is the most that one activation may log, in whole MiB or KiB.
                      A server that counts MiB gets it rounded up.
                    maxLength: 64
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a size such as 10Mi
                      rule: type(self) == int || !self.matches('[eE][-+]?[0-9]{3}')
                        && isQuantity(self)
                  memory:
                    description: Memory must be a whole number of MiB, such as 256Mi.
                    maxLength: 64
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be a size such as 256Mi
                      rule: type(self) == int || !self.matches('[eE][-+]?[0-9]{3}')
                        && isQuantity(self)
                  timeout:
                    description: Timeout is a duration, such as 30s.
                    maxLength: 64
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 30s
                      rule: duration(self) >= duration('0s')
                type: object
              main:
                description: Main is the entry point, if it is not the runtime's default.
                type: string
              name:
                description: Name is the entity's name in OpenWhisk. It defaults to
                  metadata.name.
                maxLength: 256
                type: string
              package:
                description: Package is the OpenWhisk name of the package that holds
                  the function.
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
              rawHTTP:
                description: RawHTTP hands a web function the query and the body unparsed.
                type: boolean
              runtime:
                description: |-
                  Runtime is a kind that the server offers, such as nodejs:20 or
                  nodejs:default. It is optional if the file extension implies one.
                type: string
              sequence:
                description: Sequence lists the functions to run one after another,
                  in place of code.
                items:
                  type: string
                minItems: 1
                type: array
              suspend:
                description: Suspend stops all writes to OpenWhisk for this resource.
                type: boolean
              version:
                description: |-
                  Version is the entity's version, such as "1.2.0". Without it, every
                  write raises the patch number.
                type: string
              web:
                description: Web gives the function a URL that needs no OpenWhisk
                  key.
                type: boolean
              webAuth:
                description: WebAuth protects the URL of a web function.
                properties:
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
                  key:
                    description: Key selects the value in the Secret or ConfigMap.
                    type: string
                  secretRef:
                    description: SecretRef names a Secret.
                    properties:
                      name:
                        description: Name is the object's metadata.name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - name
                    type: object
                  value:
                    description: Value is a string or a number; true accepts any valid
                      OpenWhisk key instead.
                    x-kubernetes-preserve-unknown-fields: true
                type: object
                x-kubernetes-validations:
                - message: set only one of secretRef and configMapRef
                  rule: '!(has(self.secretRef) && has(self.configMapRef))'
                - message: a reference and a key go together
                  rule: (has(self.secretRef) || has(self.configMapRef)) == has(self.key)
            type: object
            x-kubernetes-validations:
            - fieldPath: .package
              message: package is immutable; create another resource
              rule: has(self.__package__) == has(oldSelf.__package__) && (!has(self.__package__)
                || self.__package__ == oldSelf.__package__)
            - message: set code, image or sequence
              rule: has(self.code) || has(self.image) || has(self.sequence)
            - message: a sequence has no code or image of its own
              rule: '!has(self.sequence) || !(has(self.code) || has(self.image))'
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
            description: FunctionStatus is the status of a function.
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
              passedChecks:
                description: |-
                  PassedChecks is a digest of the function and its checks, once they have passed.
                  They do not run again while it stays the same.
                type: string
              replicas:
                description: Replicas is the cap on the function's containers that
                  was applied.
                format: int32
                maximum: 2147483647
                minimum: 0
                type: integer
              url:
                description: URL is where a web function answers.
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
      scale:
        specReplicasPath: .spec.limits.instances
        statusReplicasPath: .status.replicas
      status: {}
