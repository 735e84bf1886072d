package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Trigger is an OpenWhisk trigger, and the feed that fires it.
// +kubebuilder:object:root=true
type Trigger struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +optional
	Spec TriggerSpec `json:"spec,omitzero"`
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
