---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: projects.wskctl.dev
spec:
  group: wskctl.dev
  names:
    categories:
    - wsk
    kind: Project
    listKind: ProjectList
    plural: projects
    shortNames:
    - wskproj
    singular: project
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.lastAppliedRevision
      name: Revision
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
    - jsonPath: .status.lastAttemptedRevision
      name: Attempted
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: Project deploys a directory of a repository continuously, as
          wskctl deploy would.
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
            description: ProjectSpec declares a project.
            properties:
              adopt:
                description: Adopt takes over an existing entity that nobody manages.
                type: boolean
              adoptFrom:
                description: |-
                  AdoptFrom takes over an existing entity of the named project, or of the
                  named manager, written k8s:CLUSTER/NAMESPACE/KIND/NAME.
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
                description: |-
                  DeletionPolicy says what deleting the Project does: Delete (the default)
                  undeploys it, and Orphan leaves its entities, owned by nobody.
                enum:
                - Delete
                - Orphan
                type: string
              dependsOn:
                description: DependsOn names the Projects of this namespace that must
                  be Ready first.
                items:
                  description: |-
                    LocalReference names an object in the same Kubernetes namespace, or among
                    the same inputs on a laptop.
                  properties:
                    name:
                      description: Name is the object's metadata.name.
                      maxLength: 253
                      minLength: 1
                      type: string
                  required:
                  - name
                  type: object
                maxItems: 64
                type: array
              driftPolicy:
                description: DriftPolicy is Repair (the default) or Report.
                enum:
                - Repair
                - Report
                type: string
              history:
                description: History is how many releases are kept in the OpenWhisk
                  namespace, to roll back to.
                format: int32
                maximum: 100
                minimum: 0
                type: integer
              interval:
                default: 1m
                description: Interval is how often the source is asked for its revision.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 1m
                  rule: duration(self) >= duration('1s')
              maxDeletions:
                description: MaxDeletions stalls a revision that would prune more
                  entities than this, before it writes anything.
                format: int32
                minimum: 0
                type: integer
              npmSecretRef:
                description: |-
                  NpmSecretRef names a Secret with the keys registry and token, for a
                  private npm registry. The token goes to no other host.
                properties:
                  name:
                    description: Name is the object's metadata.name.
                    maxLength: 253
                    minLength: 1
                    type: string
                required:
                - name
                type: object
              path:
                description: Path is the directory or manifest to deploy. It defaults
                  to the repository's root.
                maxLength: 1024
                type: string
              planOnly:
                description: PlanOnly writes the pending changes to the status, and
                  nothing to OpenWhisk.
                type: boolean
              prefix:
                description: |-
                  Prefix goes before the project's name and those of its top-level entities,
                  so that a preview gets its own copy in a shared namespace.
                maxLength: 128
                pattern: ^[A-Za-z0-9_][A-Za-z0-9_@.& -]*$
                type: string
              prune:
                description: Prune deletes what the project owns and no longer declares,
                  and allows replacing.
                type: boolean
              rollbackOnFailure:
                description: |-
                  RollbackOnFailure restores the last good release after a failed write or
                  check. Without history, it keeps 10 releases.
                type: boolean
              source:
                description: Source is where the files come from.
                properties:
                  flux:
                    description: Flux is a Flux source in the same namespace.
                    properties:
                      kind:
                        description: Kind is GitRepository, OCIRepository or Bucket.
                        enum:
                        - GitRepository
                        - OCIRepository
                        - Bucket
                        type: string
                      name:
                        description: Name is the object's metadata.name.
                        maxLength: 253
                        minLength: 1
                        type: string
                    required:
                    - kind
                    - name
                    type: object
                  git:
                    description: Git is a repository that the operator fetches itself.
                    properties:
                      ref:
                        description: Ref defaults to the repository's default branch.
                        maxProperties: 1
                        properties:
                          branch:
                            description: Branch is followed as it moves.
                            maxLength: 255
                            minLength: 1
                            type: string
                          commit:
                            description: Commit is a full SHA-1.
                            pattern: ^[0-9a-fA-F]{40}$
                            type: string
                          tag:
                            description: Tag is followed if it is moved.
                            maxLength: 255
                            minLength: 1
                            type: string
                        type: object
                      secretRef:
                        description: |-
                          SecretRef names the credentials. For HTTPS: username and password, or
                          bearerToken, and optionally ca.crt. For SSH: identity and known_hosts.
                        properties:
                          name:
                            description: Name is the object's metadata.name.
                            maxLength: 253
                            minLength: 1
                            type: string
                        required:
                        - name
                        type: object
                      url:
                        description: URL starts with https://, http://, ssh:// or
                          git://, or is user@host:path.
                        maxLength: 2048
                        minLength: 1
                        type: string
                    required:
                    - url
                    type: object
                type: object
                x-kubernetes-validations:
                - message: set exactly one of git and flux
                  rule: has(self.git) != has(self.flux)
              suspend:
                description: Suspend stops all writes to OpenWhisk for this resource.
                type: boolean
              timeout:
                default: 5m
                description: Timeout bounds one attempt to fetch, build, deploy and
                  check a revision.
                maxLength: 64
                type: string
                x-kubernetes-validations:
                - message: must be a duration of at least 1s, such as 5m
                  rule: duration(self) >= duration('1s')
              variablesFrom:
                description: |-
                  VariablesFrom supplies the environment variables, for formats that expand them.
                  If several sources set a variable, the last wins.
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
                x-kubernetes-validations:
                - message: variables are strings; remove json
                  rule: self.all(source, !has(source.json) || !source.json)
            required:
            - source
            type: object
            x-kubernetes-validations:
            - fieldPath: .connectionRef
              message: connectionRef is immutable; if only the server's address has
                changed, edit the Connection's apihost, and otherwise create another
                resource
              rule: has(self.connectionRef) == has(oldSelf.connectionRef) && (!has(self.connectionRef)
                || self.connectionRef == oldSelf.connectionRef)
          status:
            default:
              observedGeneration: -1
            description: ProjectStatus is the state of a project.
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
              counts:
                description: Counts sum up the last plan that was made for a new revision,
                  or that had changes.
                properties:
                  create:
                    description: Create counts new entities, replacements included.
                    format: int32
                    type: integer
                  delete:
                    description: Delete counts removed entities, replacements included.
                    format: int32
                    type: integer
                  failed:
                    description: Failed counts changes that went wrong.
                    format: int32
                    type: integer
                  leftover:
                    description: Leftover counts entities that prune would remove.
                    format: int32
                    type: integer
                  skipped:
                    description: Skipped counts changes that needed a failed one.
                    format: int32
                    type: integer
                  unchanged:
                    description: Unchanged counts entities that need nothing.
                    format: int32
                    type: integer
                  update:
                    description: Update counts entities that are changed, adopted
                      or orphaned.
                    format: int32
                    type: integer
                required:
                - create
                - delete
                - failed
                - leftover
                - skipped
                - unchanged
                - update
                type: object
              deployedDigests:
                description: |-
                  DeployedDigests has a short digest of each deployed entity's kind and name,
                  by which the operator notices that one was deleted.
                type: string
              errors:
                description: Errors are the first errors of the attempted revision,
                  each with its file and line.
                items:
                  type: string
                type: array
              history:
                description: History lists the releases that are kept, the newest
                  first.
                items:
                  description: Release is a deploy that changed something.
                  properties:
                    counts:
                      description: Counts sum up its changes.
                      properties:
                        create:
                          description: Create counts new entities, replacements included.
                          format: int32
                          type: integer
                        delete:
                          description: Delete counts removed entities, replacements
                            included.
                          format: int32
                          type: integer
                        failed:
                          description: Failed counts changes that went wrong.
                          format: int32
                          type: integer
                        leftover:
                          description: Leftover counts entities that prune would remove.
                          format: int32
                          type: integer
                        skipped:
                          description: Skipped counts changes that needed a failed
                            one.
                          format: int32
                          type: integer
                        unchanged:
                          description: Unchanged counts entities that need nothing.
                          format: int32
                          type: integer
                        update:
                          description: Update counts entities that are changed, adopted
                            or orphaned.
                          format: int32
                          type: integer
                      required:
                      - create
                      - delete
                      - failed
                      - leftover
                      - skipped
                      - unchanged
                      - update
                      type: object
                    message:
                      description: Message says why the release was made.
                      type: string
                    number:
                      description: Number counts the Project's releases from 1.
                      format: int32
                      type: integer
                    restores:
                      description: Restores is the number of the release that this
                        one went back to, if it is a rollback.
                      format: int32
                      type: integer
                    result:
                      description: Result is deployed, failed, interrupted or rolled
                        back.
                      type: string
                    revision:
                      description: Revision is the revision of the source that the
                        release deployed.
                      type: string
                    time:
                      description: Time is when the release began.
                      format: date-time
                      type: string
                  required:
                  - number
                  - result
                  type: object
                type: array
              inventory:
                description: Inventory names what the Project owns in OpenWhisk.
                properties:
                  entities:
                    description: Entities are the first 500 of those that are deployed
                      and declared.
                    items:
                      type: string
                    type: array
                  leftovers:
                    description: Leftovers are the first 500 of those that the Project
                      still owns and no longer declares.
                    items:
                      type: string
                    type: array
                  omitted:
                    description: Omitted counts the entities and leftovers that are
                      not named.
                    format: int32
                    type: integer
                type: object
              lastAppliedRevision:
                description: LastAppliedRevision is the last revision that was deployed
                  in full.
                type: string
              lastAttemptedRevision:
                description: LastAttemptedRevision is the last revision that the operator
                  tried to deploy.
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
              liveRevisions:
                description: |-
                  LiveRevisions are the revisions that the deployed entities come from, the newest first. While the
                  source's revision cannot be deployed, the operator repairs these and gives them rotated Secrets.
                items:
                  description: LiveRevision says how to load a revision again.
                  properties:
                    artifactDigest:
                      description: ArtifactDigest is the digest of that artifact.
                      type: string
                    artifactURL:
                      description: ArtifactURL is where a Flux source served the revision.
                      type: string
                    path:
                      description: Path is the spec's path when the revision was deployed.
                      type: string
                    revision:
                      description: Revision is the revision of the source.
                      type: string
                  required:
                  - revision
                  type: object
                type: array
              observedGeneration:
                default: -1
                description: |-
                  ObservedGeneration is the generation that this status describes. It is
                  -1 until the operator has seen the resource.
                format: int64
                type: integer
              passedChecks:
                description: |-
                  PassedChecks has a digest of each function whose checks have passed.
                  They do not run again while it stays the same.
                type: string
              pendingChanges:
                description: PendingChanges are the first of the changes that planOnly
                  or driftPolicy holds back.
                items:
                  description: PendingChange is a change that was planned and not
                    made.
                  properties:
                    action:
                      description: Action is create, update, adopt, replace, delete
                        or orphan.
                      type: string
                    drift:
                      description: Drift says what happened outside wskctl, if anything
                        did.
                      type: string
                    fields:
                      description: Fields are the paths of the first fields that differ.
                      items:
                        type: string
                      type: array
                    kind:
                      description: Kind is the kind of the entity, such as Function.
                      type: string
                    name:
                      description: Name is the entity's OpenWhisk name.
                      type: string
                  required:
                  - action
                  - kind
                  - name
                  type: object
                type: array
              previousRelease:
                description: PreviousRelease is the last good release before the present
                  one, to which kubectl wsk rollback goes by default.
                format: int32
                type: integer
              rollback:
                description: Rollback is set while an earlier release runs in place
                  of the source's revision.
                properties:
                  attempt:
                    description: |-
                      Attempt is a digest of the revision, the spec and the Secrets that failed together.
                      They are not tried again while it stays the same. It reveals no secret.
                    type: string
                  cause:
                    description: Cause says how that attempt failed.
                    type: string
                  release:
                    description: Release is the number of the release that was restored.
                      It is 0 until the rollback has finished.
                    format: int32
                    type: integer
                  request:
                    description: Request is the value of the annotation wskctl.dev/rollback-to,
                      if that asked for the rollback.
                    type: string
                  revision:
                    description: Revision is the revision of the source that is held
                      back.
                    type: string
                type: object
              secretSources:
                description: |-
                  SecretSources name the Secrets and ConfigMaps that releases took secrets from, as KIND/NAME. A rollback
                  reads no others, because anyone with the OpenWhisk key can edit a release.
                items:
                  type: string
                type: array
              urls:
                additionalProperties:
                  type: string
                description: URLs are the addresses of the first web functions, by
                  name, and APIs, by base path.
                type: object
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
