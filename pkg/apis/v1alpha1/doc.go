// Package v1alpha1 holds the resources of wskctl.dev/v1alpha1. The same
// documents are read from files on a laptop and from a cluster.
//
// The schemas must refuse whatever these types cannot decode, since one such
// object would fail the operator's listing of all the others.
//
// +kubebuilder:object:generate=true
// +groupName=wskctl.dev
package v1alpha1

const (
	// Group is the API group of every resource.
	Group = "wskctl.dev"
	// Version is the API version within Group.
	Version = "v1alpha1"
	// APIVersion is the value of a resource's apiVersion field.
	APIVersion = Group + "/" + Version
	// ProjectLabel names the project that a resource belongs to.
	ProjectLabel = Group + "/project"
	// Finalizer holds a resource until the operator has cleaned up after it.
	Finalizer = Group + "/finalizer"
	// ReconcileAnnotation asks the operator to reconcile a resource now,
	// whenever its value changes.
	ReconcileAnnotation = Group + "/reconcile-at"
	// ForceFeedsAnnotation with the value "true" lets the operator delete or change a
	// trigger although its feed refuses to unregister it.
	ForceFeedsAnnotation = Group + "/force-feeds"
	// NewServerAnnotation on a Connection, with its apihost as the value, confirms that
	// this is another server than before, on which everything is to be deployed again.
	NewServerAnnotation = Group + "/new-server"
	// RollbackAnnotation has the number of the release that a Project is to run in place of
	// its source's revision. The operator removes it when the source has a new revision.
	RollbackAnnotation = Group + "/rollback-to"
	// DefaultConnection is the Connection of a resource that names none.
	DefaultConnection = "default"
)
