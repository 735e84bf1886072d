package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// The condition types, which follow kstatus. Reconciling and Stalled are
// present only while they are true, and never together.
const (
	// ConditionReady is true when OpenWhisk matches the resource.
	ConditionReady = "Ready"
	// ConditionReconciling is true while the operator works, waits or retries.
	ConditionReconciling = "Reconciling"
	// ConditionStalled is true when retrying cannot help.
	ConditionStalled = "Stalled"
)

// These are the reasons of a Ready condition that is true.
const (
	// ReasonDeployed means that OpenWhisk matches the resource.
	ReasonDeployed = "Deployed"
	// ReasonConnected means that a Connection has listed its OpenWhisk namespace.
	ReasonConnected = "Connected"
	// ReasonPlanned means that a Project with planOnly has its plan in its status.
	ReasonPlanned = "Planned"
)

// ReasonSuspended means that nothing is written because spec.suspend is set.
// Ready is false, and the resource is neither Reconciling nor Stalled.
const ReasonSuspended = "Suspended"

// These are the reasons of the Reconciling condition, which Ready repeats.
const (
	// ReasonDependencyNotReady means that the resource waits for another resource, a Secret or an entity.
	ReasonDependencyNotReady = "DependencyNotReady"
	// ReasonUpdating means that the operator is writing to OpenWhisk.
	ReasonUpdating = "Updating"
	// ReasonRetrying means that a transient failure is being retried with backoff.
	ReasonRetrying = "Retrying"
	// ReasonCheckFailed means that a function is deployed and fails one of its checks, which is retried with backoff.
	ReasonCheckFailed = "CheckFailed"
	// ReasonDeleting means that a deletion waits for the resources that use this one.
	ReasonDeleting = "Deleting"
)

// These are the reasons of the Stalled condition, which Ready repeats.
const (
	// ReasonInvalidSpec means that the resource, or a Project's manifests, must be corrected.
	ReasonInvalidSpec = "InvalidSpec"
	// ReasonOwnershipConflict means that the entity exists and belongs to someone else.
	ReasonOwnershipConflict = "OwnershipConflict"
	// ReasonDrifted means that the entity was changed outside wskctl, and driftPolicy is Report.
	ReasonDrifted = "Drifted"
	// ReasonRefused means that OpenWhisk rejected a request, which is tried again at each relist.
	ReasonRefused = "Refused"
	// ReasonSourceRefused means that a Project's source failed in a way that a retry cannot fix.
	ReasonSourceRefused = "SourceRefused"
	// ReasonDependencyCycle means that a Project depends on itself through dependsOn.
	ReasonDependencyCycle = "DependencyCycle"
	// ReasonTooManyDeletions means that a Project's revision would prune more than maxDeletions.
	ReasonTooManyDeletions = "TooManyDeletions"
	// ReasonRolledBack means that a Project runs an earlier release in place of its source's revision.
	ReasonRolledBack = "RolledBack"
	// ReasonInvalidCredentials means that a Connection's credentials are malformed or were rejected.
	ReasonInvalidCredentials = "InvalidCredentials"
	// ReasonNamespaceChanged means that a Connection's credentials now belong to another OpenWhisk namespace.
	ReasonNamespaceChanged = "NamespaceChanged"
	// ReasonServerChanged means that a Connection's new apihost leads to a server that has none of its entities.
	ReasonServerChanged = "ServerChanged"
)

// Status holds what the operator reports on every kind.
type Status struct {
	// ObservedGeneration is the generation that this status describes. It is
	// -1 until the operator has seen the resource.
	// +optional
	// +kubebuilder:default=-1
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`

	// Conditions are Ready, Reconciling and Stalled.
	// +optional
	// +listType=map
	// +listMapKey=type
	Conditions []metav1.Condition `json:"conditions,omitempty"`

	// LastOperation is the latest provision, update or deprovision.
	// +optional
	LastOperation *LastOperation `json:"lastOperation,omitempty"`

	// LastHandledReconcileAt is the latest value of the annotation
	// wskctl.dev/reconcile-at that the operator has acted on.
	// +optional
	LastHandledReconcileAt string `json:"lastHandledReconcileAt,omitempty"`
}

// EntityStatus is the status of a package, function, trigger, rule or API.
type EntityStatus struct {
	Status `json:",inline"`

	// Entity is the qualified OpenWhisk name. It is set once the entity
	// belongs to this resource.
	// +optional
	Entity string `json:"entity,omitempty"`

	// Version is the entity's version in OpenWhisk.
	// +optional
	Version string `json:"version,omitempty"`
}

// LastOperation describes an operation as an Open Service Broker would.
type LastOperation struct {
	// Type is provision, update or deprovision.
	Type OperationType `json:"type"`

	// State is in progress, succeeded or failed.
	State OperationState `json:"state"`

	// Description is a message for people.
	// +optional
	Description string `json:"description,omitempty"`
}

// OperationType says what an operation does.
// +kubebuilder:validation:Enum=provision;update;deprovision
type OperationType string

// The types of operation.
const (
	OperationProvision   OperationType = "provision"
	OperationUpdate      OperationType = "update"
	OperationDeprovision OperationType = "deprovision"
)

// OperationState says how far an operation has come.
// +kubebuilder:validation:Enum="in progress";succeeded;failed
type OperationState string

// The states of an operation.
const (
	OperationInProgress OperationState = "in progress"
	OperationSucceeded  OperationState = "succeeded"
	OperationFailed     OperationState = "failed"
)
