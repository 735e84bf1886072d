package v1alpha1

// DeletionPolicy says what happens on the server when a resource is removed.
// +kubebuilder:validation:Enum=Delete;Orphan
type DeletionPolicy string

const (
	// DeletionPolicyDelete deletes the entity. It is the default.
	DeletionPolicyDelete DeletionPolicy = "Delete"
	// DeletionPolicyOrphan leaves the entity on the server, owned by nobody.
	DeletionPolicyOrphan DeletionPolicy = "Orphan"
)

// DriftPolicy says what the operator does about changes made outside wskctl.
// +kubebuilder:validation:Enum=Repair;Report
type DriftPolicy string

const (
	// DriftPolicyRepair undoes them. It is the default.
	DriftPolicyRepair DriftPolicy = "Repair"
	// DriftPolicyReport shows them in the status and writes nothing.
	DriftPolicyReport DriftPolicy = "Report"
)

// EntitySpec holds the fields that packages, functions, triggers and rules share.
// +kubebuilder:validation:XValidation:rule="has(self.name) == has(oldSelf.name) && (!has(self.name) || self.name == oldSelf.name)",message="name is immutable; create another resource",fieldPath=".name"
// +kubebuilder:validation:XValidation:rule="has(self.connectionRef) == has(oldSelf.connectionRef) && (!has(self.connectionRef) || self.connectionRef == oldSelf.connectionRef)",message="connectionRef is immutable; if only the server's address has changed, edit the Connection's apihost, and otherwise create another resource",fieldPath=".connectionRef"
type EntitySpec struct {
	// Name is the entity's name in OpenWhisk. It defaults to metadata.name.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`

	// Annotations are the entity's OpenWhisk annotations.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	Annotations Values `json:"annotations,omitempty"`

	// Version is the entity's version, such as "1.2.0". Without it, every
	// write raises the patch number.
	// +optional
	Version string `json:"version,omitempty"`

	// DeletionPolicy is Delete (the default) or Orphan.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	OperatorSpec `json:",inline"`
}

// OperatorSpec holds the fields that only the operator reads.
type OperatorSpec struct {
	// ConnectionRef names the Connection to deploy through. It defaults to "default".
	// +optional
	ConnectionRef *LocalReference `json:"connectionRef,omitempty"`

	// Suspend stops all writes to OpenWhisk for this resource.
	// +optional
	Suspend bool `json:"suspend,omitempty"`

	// Adopt takes over an existing entity that nobody manages.
	// +optional
	Adopt bool `json:"adopt,omitempty"`

	// AdoptFrom takes over an existing entity of the named project, or of the
	// named manager, written k8s:CLUSTER/NAMESPACE/KIND/NAME.
	// +optional
	AdoptFrom string `json:"adoptFrom,omitempty"`

	// DriftPolicy is Repair (the default) or Report.
	// +optional
	DriftPolicy DriftPolicy `json:"driftPolicy,omitempty"`
}
