package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// Connection is an OpenWhisk namespace: a host, and the credentials for it.
// +kubebuilder:object:root=true
// +kubebuilder:resource:shortName=wskconn,categories=wsk
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Host",type=string,JSONPath=`.spec.apihost`
// +kubebuilder:printcolumn:name="OpenWhisk Namespace",type=string,JSONPath=`.status.namespace`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Relisted",type=date,JSONPath=`.status.lastRelistTime`,priority=1
type Connection struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec ConnectionSpec `json:"spec"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status ConnectionStatus `json:"status,omitzero"`
}

// GetStatus returns the part of the status that every kind has.
func (c *Connection) GetStatus() *Status { return &c.Status.Status }

// ConnectionList is a list of Connections.
// +kubebuilder:object:root=true
type ConnectionList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Connection `json:"items"`
}

// ConnectionSpec declares a connection.
type ConnectionSpec struct {
	// APIHost is the server's host name or URL. Change it when the server's address
	// changes: the Connection stalls if the new address leads to another server.
	// +kubebuilder:validation:MinLength=1
	// +kubebuilder:validation:MaxLength=2048
	APIHost string `json:"apihost"`

	// SecretRef names the Secret with the credentials: the OpenWhisk key under auth,
	// a bearer token under token, or both, and optionally ca, cert and key. A token
	// authenticates in place of the key, but feeds, APIs and secret values still
	// need the key.
	SecretRef LocalReference `json:"secretRef"`

	// Insecure accepts any TLS certificate from the server.
	// +optional
	Insecure bool `json:"insecure,omitempty"`

	// RelistInterval is how often the namespace is listed to find drift.
	// +optional
	// +kubebuilder:default="1m"
	// +kubebuilder:validation:Type=string
	// +kubebuilder:validation:MaxLength=64
	// +kubebuilder:validation:XValidation:rule="duration(self) >= duration('1s')",message="must be a duration of at least 1s, such as 1m"
	RelistInterval *metav1.Duration `json:"relistInterval,omitempty"`
}

// ConnectionStatus is the state of a connection, and the server's catalog.
type ConnectionStatus struct {
	Status `json:",inline"`

	// APIHost is the address at which the server was last listed.
	// +optional
	APIHost string `json:"apihost,omitempty"`

	// Namespace is the OpenWhisk namespace of the key. Once it is set, a key
	// of another namespace is refused.
	// +optional
	Namespace string `json:"namespace,omitempty"`

	// Runtimes are the kinds that the server offers.
	// +optional
	Runtimes []string `json:"runtimes,omitempty"`

	// Limits are the ranges that the server allows, by the name of the limit.
	// +optional
	Limits map[string]LimitRange `json:"limits,omitempty"`

	// SharedPackages are the server's published packages.
	// +optional
	SharedPackages []SharedPackage `json:"sharedPackages,omitempty"`

	// LastRelistTime is when the namespace was last listed.
	// +optional
	LastRelistTime *metav1.Time `json:"lastRelistTime,omitempty"`
}

// LimitRange bounds one limit of a function.
type LimitRange struct {
	// Min is the lowest value allowed.
	Min int64 `json:"min"`

	// Max is the highest value allowed.
	Max int64 `json:"max"`
}

// SharedPackage is a package that every namespace can use.
type SharedPackage struct {
	// Name is the package's qualified name.
	Name string `json:"name"`

	// Feeds are the package's feed actions.
	// +optional
	Feeds []string `json:"feeds,omitempty"`
}
