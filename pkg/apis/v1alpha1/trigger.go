package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Trigger is an OpenWhisk trigger, and the feed that fires it.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=wsktrigger,categories=wsk
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Feed",type=string,JSONPath=`.spec.feed.name`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Entity",type=string,JSONPath=`.status.entity`,priority=1
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`,priority=1
type Trigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	// +kubebuilder:default={}
	Spec TriggerSpec `json:"spec,omitzero"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status EntityStatus `json:"status,omitzero"`
}

// GetStatus returns the part of the status that every kind has.
func (t *Trigger) GetStatus() *Status { return &t.Status.Status }

// GetEntitySpec returns the part of the spec that every entity has.
func (t *Trigger) GetEntitySpec() *EntitySpec { return &t.Spec.EntitySpec }

// GetEntityStatus returns the part of the status that every entity has.
func (t *Trigger) GetEntityStatus() *EntityStatus { return &t.Status }

// TriggerList is a list of Triggers.
// +kubebuilder:object:root=true
type TriggerList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Trigger `json:"items"`
}

// TriggerSpec declares a trigger.
type TriggerSpec struct {
	EntitySpec    `json:",inline"`
	ParameterSpec `json:",inline"`

	// Feed is the source of events.
	// +optional
	Feed *Feed `json:"feed,omitempty"`
}

// Feed declares a trigger's registration with a feed action.
type Feed struct {
	// Name is the feed action, such as /whisk.system/alarms/alarm.
	// +kubebuilder:validation:MinLength=1
	Name string `json:"name"`

	ParameterSpec `json:",inline"`
}
