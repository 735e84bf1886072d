package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rule runs a function whenever a trigger fires.
// +kubebuilder:object:root=true
type Rule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RuleSpec `json:"spec"`
}

// RuleSpec declares a rule.
type RuleSpec struct {
	EntitySpec `json:",inline"`

	// Trigger is the OpenWhisk name of the trigger.
	// +kubebuilder:validation:MinLength=1
	Trigger string `json:"trigger"`

	// Function is the OpenWhisk name of the function: "name", "package/name"
	// or "/namespace/package/name".
	// +kubebuilder:validation:MinLength=1
	Function string `json:"function"`

	// Enabled defaults to true.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
}
