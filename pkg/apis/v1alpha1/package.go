package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Package is an OpenWhisk package, or a binding of one.
// +kubebuilder:object:root=true
type Package struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec PackageSpec `json:"spec,omitzero"`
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
