package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Rule runs a function whenever a trigger fires.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=wskrule,categories=wsk
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Trigger",type=string,JSONPath=`.spec.trigger`
// +kubebuilder:printcolumn:name="Function",type=string,JSONPath=`.spec.function`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Entity",type=string,JSONPath=`.status.entity`,priority=1
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`,priority=1
type Rule struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec RuleSpec `json:"spec"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status EntityStatus `json:"status,omitzero"`
}

// GetStatus returns the part of the status that every kind has.
func (r *Rule) GetStatus() *Status { return &r.Status.Status }

// GetEntitySpec returns the part of the spec that every entity has.
func (r *Rule) GetEntitySpec() *EntitySpec { return &r.Spec.EntitySpec }

// GetEntityStatus returns the part of the status that every entity has.
func (r *Rule) GetEntityStatus() *EntityStatus { return &r.Status }

// RuleList is a list of Rules.
// +kubebuilder:object:root=true
type RuleList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Rule `json:"items"`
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
