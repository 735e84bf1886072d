// Package v1alpha1 holds the resources of wskctl.dev/v1alpha1. The same
// documents are read from files on a laptop and from a cluster.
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
)
