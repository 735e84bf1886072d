package v1alpha1

import (
	"reflect"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Project deploys a directory of a repository continuously, as wskctl deploy would.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=wskproj,categories=wsk
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Revision",type=string,JSONPath=`.status.lastAppliedRevision`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Attempted",type=string,JSONPath=`.status.lastAttemptedRevision`,priority=1
type Project struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ProjectSpec `json:"spec"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status ProjectStatus `json:"status,omitzero"`
}

// GetStatus returns the part of the status that every kind has.
func (p *Project) GetStatus() *Status { return &p.Status.Status }

// ProjectList is a list of Projects.
// +kubebuilder:object:root=true
type ProjectList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Project `json:"items"`
}

// ProjectSpec declares a project.
// +kubebuilder:validation:XValidation:rule="has(self.connectionRef) == has(oldSelf.connectionRef) && (!has(self.connectionRef) || self.connectionRef == oldSelf.connectionRef)",message="connectionRef is immutable; if only the server's address has changed, edit the Connection's apihost, and otherwise create another resource",fieldPath=".connectionRef"
type ProjectSpec struct {
	// Source is where the files come from.
	Source ProjectSource `json:"source"`

	// Path is the directory or manifest to deploy. It defaults to the repository's root.
	// +optional
	// +kubebuilder:validation:MaxLength=1024
	Path string `json:"path,omitempty"`

	// Interval is how often the source is asked for its revision.
	// +optional
	// +kubebuilder:default="1m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 1m"
	Interval *metav1.Duration `json:"interval,omitempty"`

	// Timeout bounds one attempt to fetch, build, deploy and check a revision.
	// +optional
	// +kubebuilder:default="5m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 5m"
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// DependsOn names the Projects of this namespace that must be Ready first.
	// +optional
	// +kubebuilder:validation:MaxItems=64
	DependsOn []LocalReference `json:"dependsOn,omitempty"`

	// NpmSecretRef names a Secret with the keys registry and token, for a
	// private npm registry. The token goes to no other host.
	// +optional
	NpmSecretRef *LocalReference `json:"npmSecretRef,omitempty"`

	// VariablesFrom supplies the environment variables, for formats that expand them.
	// If several sources set a variable, the last wins.
	// +optional
	// +kubebuilder:validation:MaxItems=256
	// +kubebuilder:validation:XValidation:rule="self.all(source, !has(source.json) || !source.json)",message="variables are strings; remove json"
	VariablesFrom []ValueSource `json:"variablesFrom,omitempty"`

	// Prune deletes what the project owns and no longer declares, and allows replacing.
	// +optional
	Prune bool `json:"prune,omitempty"`

	// MaxDeletions stalls a revision that would prune more entities than this, before it writes anything.
	// +optional
	// +kubebuilder:validation:Minimum=0
	MaxDeletions *int32 `json:"maxDeletions,omitempty"`

	// History is how many releases are kept in the OpenWhisk namespace, to roll back to.
	// +optional
	// +kubebuilder:validation:Minimum=0
	// +kubebuilder:validation:Maximum=100
	History int32 `json:"history,omitempty"`

	// RollbackOnFailure restores the last good release after a failed write or
	// check. Without history, it keeps 10 releases.
	// +optional
	RollbackOnFailure bool `json:"rollbackOnFailure,omitempty"`

	// Prefix goes before the project's name and those of its top-level entities,
	// so that a preview gets its own copy in a shared namespace.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9_][A-Za-z0-9_@.& -]*$`
	Prefix string `json:"prefix,omitempty"`

	// PlanOnly writes the pending changes to the status, and nothing to OpenWhisk.
	// +optional
	PlanOnly bool `json:"planOnly,omitempty"`

	// DeletionPolicy says what deleting the Project does: Delete (the default)
	// undeploys it, and Orphan leaves its entities, owned by nobody.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	OperatorSpec `json:",inline"`
}

// ProjectSource is a git repository, or the artifact of a Flux source.
// +kubebuilder:validation:XValidation:rule="has(self.git) != has(self.flux)",message="set exactly one of git and flux"
type ProjectSource struct {
	// Git is a repository that the operator fetches itself.
	// +optional
	Git *GitSource `json:"git,omitempty"`

	// Flux is a Flux source in the same namespace.
	// +optional
	Flux *FluxSource `json:"flux,omitempty"`
}

// SameAs reports whether two sources in one namespace give the same revisions, whatever their credentials.
func (s ProjectSource) SameAs(other ProjectSource) bool {
	if s.Git == nil || other.Git == nil {
		return reflect.DeepEqual(s, other)
	}
	return s.Git.URL == other.Git.URL && reflect.DeepEqual(s.Git.Ref, other.Git.Ref)
}

// GitSource is one revision of a git repository.
type GitSource struct {
	// URL starts with https://, http://, ssh:// or git://, or is user@host:path.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	URL string `json:"url"`

	// Ref defaults to the repository's default branch.
	// +optional
	Ref *GitRef `json:"ref,omitempty"`

	// SecretRef names the credentials. For HTTPS: username and password, or
	// bearerToken, and optionally ca.crt. For SSH: identity and known_hosts.
	// +optional
	SecretRef *LocalReference `json:"secretRef,omitempty"`
}

// GitRef selects a commit.
// +kubebuilder:validation:MaxProperties=1
type GitRef struct {
	// Branch is followed as it moves.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Branch string `json:"branch,omitempty"`

	// Tag is followed if it is moved.
	// +optional
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=255
	Tag string `json:"tag,omitempty"`

	// Commit is a full SHA-1.
	// +optional
	// +kubebuilder:validation:Pattern=`^[0-9a-fA-F]{40}$`
	Commit string `json:"commit,omitempty"`
}

// FluxSource names an object of source.toolkit.fluxcd.io.
type FluxSource struct {
	// Kind is GitRepository, OCIRepository or Bucket.
	// +kubebuilder:validation:Enum=GitRepository;OCIRepository;Bucket
	Kind string `json:"kind"`

	LocalReference `json:",inline"`
}

// ProjectStatus is the state of a project.
type ProjectStatus struct {
	Status `json:",inline"`

	// LastAppliedRevision is the last revision that was deployed in full.
	// +optional
	LastAppliedRevision string `json:"lastAppliedRevision,omitempty"`

	// LastAttemptedRevision is the last revision that the operator tried to deploy.
	// +optional
	LastAttemptedRevision string `json:"lastAttemptedRevision,omitempty"`

	// Counts sum up the last plan that was made for a new revision, or that had changes.
	// +optional
	Counts *ChangeCounts `json:"counts,omitempty"`

	// PendingChanges are the first of the changes that planOnly or driftPolicy holds back.
	// +optional
	PendingChanges []PendingChange `json:"pendingChanges,omitempty"`

	// Errors are the first errors of the attempted revision, each with its file and line.
	// +optional
	Errors []string `json:"errors,omitempty"`

	// DeployedDigests has a short digest of each deployed entity's kind and name,
	// by which the operator notices that one was deleted.
	// +optional
	DeployedDigests string `json:"deployedDigests,omitempty"`

	// PassedChecks has a digest of each function whose checks have passed.
	// They do not run again while it stays the same.
	// +optional
	PassedChecks string `json:"passedChecks,omitempty"`

	// URLs are the addresses of the first web functions, by name, and APIs, by base path.
	// +optional
	URLs map[string]string `json:"urls,omitempty"`

	// Inventory names what the Project owns in OpenWhisk.
	// +optional
	Inventory *Inventory `json:"inventory,omitempty"`

	// History lists the releases that are kept, the newest first.
	// +optional
	History []Release `json:"history,omitempty"`

	// PreviousRelease is the last good release before the present one, to which kubectl wsk rollback goes by default.
	// +optional
	PreviousRelease int32 `json:"previousRelease,omitempty"`

	// SecretSources name the Secrets and ConfigMaps that releases took secrets from, as KIND/NAME. A rollback
	// reads no others, because anyone with the OpenWhisk key can edit a release.
	// +optional
	SecretSources []string `json:"secretSources,omitempty"`

	// Rollback is set while an earlier release runs in place of the source's revision.
	// +optional
	Rollback *Rollback `json:"rollback,omitempty"`

	// LiveRevisions are the revisions that the deployed entities come from, the newest first. While the
	// source's revision cannot be deployed, the operator repairs these and gives them rotated Secrets.
	// +optional
	LiveRevisions []LiveRevision `json:"liveRevisions,omitempty"`
}

// Rollback says which release runs in place of a revision.
type Rollback struct {
	// Release is the number of the release that was restored. It is 0 until the rollback has finished.
	// +optional
	Release int32 `json:"release,omitempty"`
	// Revision is the revision of the source that is held back.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Request is the value of the annotation wskctl.dev/rollback-to, if that asked for the rollback.
	// +optional
	Request string `json:"request,omitempty"`
	// Attempt is a digest of the revision, the spec and the Secrets that failed together.
	// They are not tried again while it stays the same. It reveals no secret.
	// +optional
	Attempt string `json:"attempt,omitempty"`
	// Cause says how that attempt failed.
	// +optional
	Cause string `json:"cause,omitempty"`
}

// LiveRevision says how to load a revision again.
type LiveRevision struct {
	// Revision is the revision of the source.
	Revision string `json:"revision"`
	// Path is the spec's path when the revision was deployed.
	// +optional
	Path string `json:"path,omitempty"`
	// ArtifactURL is where a Flux source served the revision.
	// +optional
	ArtifactURL string `json:"artifactURL,omitempty"`
	// ArtifactDigest is the digest of that artifact.
	// +optional
	ArtifactDigest string `json:"artifactDigest,omitempty"`
}

// Inventory names the entities of a Project, each as its kind and its name, such as "function shop/cart".
type Inventory struct {
	// Entities are the first 500 of those that are deployed and declared.
	// +optional
	Entities []string `json:"entities,omitempty"`
	// Leftovers are the first 500 of those that the Project still owns and no longer declares.
	// +optional
	Leftovers []string `json:"leftovers,omitempty"`
	// Omitted counts the entities and leftovers that are not named.
	// +optional
	Omitted int32 `json:"omitted,omitempty"`
}

// Release is a deploy that changed something.
type Release struct {
	// Number counts the Project's releases from 1.
	Number int32 `json:"number"`
	// Time is when the release began.
	// +optional
	Time metav1.Time `json:"time,omitzero"`
	// Result is deployed, failed, interrupted or rolled back.
	Result string `json:"result"`
	// Revision is the revision of the source that the release deployed.
	// +optional
	Revision string `json:"revision,omitempty"`
	// Restores is the number of the release that this one went back to, if it is a rollback.
	// +optional
	Restores int32 `json:"restores,omitempty"`
	// Message says why the release was made.
	// +optional
	Message string `json:"message,omitempty"`
	// Counts sum up its changes.
	// +optional
	Counts *ChangeCounts `json:"counts,omitempty"`
}

// ChangeCounts sum up a plan, as carried out or as held back.
type ChangeCounts struct {
	// Create counts new entities, replacements included.
	Create int32 `json:"create"`
	// Update counts entities that are changed, adopted or orphaned.
	Update int32 `json:"update"`
	// Delete counts removed entities, replacements included.
	Delete int32 `json:"delete"`
	// Unchanged counts entities that need nothing.
	Unchanged int32 `json:"unchanged"`
	// Failed counts changes that went wrong.
	Failed int32 `json:"failed"`
	// Skipped counts changes that needed a failed one.
	Skipped int32 `json:"skipped"`
	// Leftover counts entities that prune would remove.
	Leftover int32 `json:"leftover"`
}

// PendingChange is a change that was planned and not made.
type PendingChange struct {
	// Kind is the kind of the entity, such as Function.
	Kind string `json:"kind"`
	// Name is the entity's OpenWhisk name.
	Name string `json:"name"`
	// Action is create, update, adopt, replace, delete or orphan.
	Action string `json:"action"`
	// Fields are the paths of the first fields that differ.
	// +optional
	Fields []string `json:"fields,omitempty"`
	// Drift says what happened outside wskctl, if anything did.
	// +optional
	Drift string `json:"drift,omitempty"`
}
