package v1alpha1

import (
	"encoding/json"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Function is an OpenWhisk action: code, an image, or a sequence.
// +kubebuilder:object:root=true
type Function struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec FunctionSpec `json:"spec"`
}

// FunctionSpec declares a function.
type FunctionSpec struct {
	EntitySpec    `json:",inline"`
	ParameterSpec `json:",inline"`
	EnvSpec       `json:",inline"`

	// Package is the OpenWhisk name of the package that holds the function.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Package string `json:"package,omitempty"`

	// Runtime is a kind that the server offers, such as nodejs:20 or
	// nodejs:default. It is optional where the file extension tells.
	// +optional
	Runtime string `json:"runtime,omitempty"`

	// Main is the entry point, if it is not the runtime's default.
	// +optional
	Main string `json:"main,omitempty"`

	// Image is a container image to run in place of a runtime.
	// +optional
	Image string `json:"image,omitempty"`

	// Code says where the function's code is.
	// +optional
	Code *Code `json:"code,omitempty"`

	// Sequence lists the functions to run one after another, in place of code.
	// +optional
	Sequence []string `json:"sequence,omitempty"`

	// Conductor makes this a conductor action.
	// +optional
	Conductor bool `json:"conductor,omitempty"`

	// Web gives the function a URL that needs no OpenWhisk key.
	// +optional
	Web bool `json:"web,omitempty"`

	// RawHTTP hands a web function the query and the body unparsed.
	// +optional
	RawHTTP bool `json:"rawHTTP,omitempty"`

	// WebAuth protects the URL of a web function.
	// +optional
	WebAuth *WebAuth `json:"webAuth,omitempty"`

	// Limits bound the function's resources.
	// +optional
	Limits *Limits `json:"limits,omitempty"`
}

// WebAuth is what callers must send in the header X-Require-Whisk-Auth:
// a literal value, or one key of a Secret or ConfigMap.
// +kubebuilder:validation:XValidation:rule="!(has(self.secretRef) && has(self.configMapRef))",message="set only one of secretRef and configMapRef"
// +kubebuilder:validation:XValidation:rule="(has(self.secretRef) || has(self.configMapRef)) == has(self.key)",message="a reference and a key go together"
type WebAuth struct {
	// Value is a string or a number; true accepts any valid OpenWhisk key instead.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Value json.RawMessage `json:"value,omitempty"`

	// SecretRef names a Secret.
	// +optional
	SecretRef *LocalReference `json:"secretRef,omitempty"`

	// ConfigMapRef names a ConfigMap.
	// +optional
	ConfigMapRef *LocalReference `json:"configMapRef,omitempty"`

	// Key selects the value in the Secret or ConfigMap.
	// +optional
	Key string `json:"key,omitempty"`
}

// Limits bound a function's resources. The server decides the allowed ranges.
type Limits struct {
	// Memory comes to whole MiB, such as 256Mi.
	// +optional
	Memory *resource.Quantity `json:"memory,omitempty"`

	// Timeout is a duration, such as 30s.
	// +optional
	Timeout *metav1.Duration `json:"timeout,omitempty"`

	// Logs is the most that one activation may log, in whole MiB.
	// +optional
	Logs *resource.Quantity `json:"logs,omitempty"`

	// Concurrency is how many activations one container runs at once.
	// +optional
	// +kubebuilder:validation:Minimum=1
	Concurrency *int32 `json:"concurrency,omitempty"`

	// Instances caps the function's containers.
	// +optional
	// +kubebuilder:validation:Minimum=0
	Instances *int32 `json:"instances,omitempty"`
}
