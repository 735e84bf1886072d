package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Package is an OpenWhisk package, or a binding of one.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=wskpkg,categories=wsk
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Binding",type=string,JSONPath=`.spec.bind`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Entity",type=string,JSONPath=`.status.entity`,priority=1
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`,priority=1
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	// +kubebuilder:default={}
	Spec PackageSpec `json:"spec,omitzero"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status EntityStatus `json:"status,omitzero"`
}

// GetStatus returns the part of the status that every kind has.
func (p *Package) GetStatus() *Status { return &p.Status.Status }

// GetEntitySpec returns the part of the spec that every entity has.
func (p *Package) GetEntitySpec() *EntitySpec { return &p.Spec.EntitySpec }

// GetEntityStatus returns the part of the status that every entity has.
func (p *Package) GetEntityStatus() *EntityStatus { return &p.Status }

// PackageList is a list of Packages.
// +kubebuilder:object:root=true
type PackageList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Package `json:"items"`
}

// PackageSpec declares a package. Its functions inherit its parameters and env.
type PackageSpec struct {
	EntitySpec    `json:",inline"`
	ParameterSpec `json:",inline"`
	EnvSpec       `json:",inline"`

	// Publish lets every account read and invoke the package's functions.
	// +optional
	Publish bool `json:"publish,omitempty"`

	// PublishSecrets allows secret values in a published package and its
	// functions, where every account can read them.
	// +optional
	PublishSecrets bool `json:"publishSecrets,omitempty"`

	// Bind makes this a binding of another package: "name" or "/namespace/name".
	// +optional
	Bind string `json:"bind,omitempty"`
}
