package v1alpha1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// API is one base path on the API gateway, whose routes lead to web functions.
// +kubebuilder:object:root=true
// +kubebuilder:resource:path=apis,shortName=wskapi,categories=wsk
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Base path",type=string,JSONPath=`.spec.basePath`
// +kubebuilder:printcolumn:name="Ready",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].status`
// +kubebuilder:printcolumn:name="Status",type=string,JSONPath=`.status.conditions[?(@.type=="Ready")].message`
// +kubebuilder:printcolumn:name="URL",type=string,JSONPath=`.status.url`
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=`.metadata.creationTimestamp`
// +kubebuilder:printcolumn:name="Version",type=string,JSONPath=`.status.version`,priority=1
type API struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	Spec APISpec `json:"spec"`

	// +optional
	// +kubebuilder:default={observedGeneration:-1}
	Status APIStatus `json:"status,omitzero"`
}

// GetStatus returns the part of the status that every kind has.
func (a *API) GetStatus() *Status { return &a.Status.Status }

// GetEntitySpec returns a copy of what an API's spec shares with the other
// entities'. The base path stands for the name.
func (a *API) GetEntitySpec() *EntitySpec {
	return &EntitySpec{Name: a.Spec.BasePath, DeletionPolicy: a.Spec.DeletionPolicy, OperatorSpec: a.Spec.OperatorSpec}
}

// GetEntityStatus returns the part of the status that every entity has.
func (a *API) GetEntityStatus() *EntityStatus { return &a.Status.EntityStatus }

// APIList is a list of APIs.
// +kubebuilder:object:root=true
type APIList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []API `json:"items"`
}

// APISpec declares an API.
// +kubebuilder:validation:XValidation:rule="has(self.connectionRef) == has(oldSelf.connectionRef) && (!has(self.connectionRef) || self.connectionRef == oldSelf.connectionRef)",message="connectionRef is immutable; if only the server's address has changed, edit the Connection's apihost, and otherwise create another resource",fieldPath=".connectionRef"
// +kubebuilder:validation:XValidation:rule="self.basePath == oldSelf.basePath",message="basePath is immutable; create another resource",fieldPath=".basePath"
// +kubebuilder:validation:XValidation:rule="has(self.routes) != has(self.openAPI)",message="set exactly one of routes and openAPI"
type APISpec struct {
	// Name is what the gateway lists the API as. It defaults to the title in
	// openAPI, else to metadata.name.
	// +optional
	// +kubebuilder:validation:MaxLength=256
	Name string `json:"name,omitempty"`

	// BasePath starts the path of every route, such as /shop. It identifies the API.
	// +kubebuilder:validation:MaxLength=256
	// +kubebuilder:validation:Pattern=`^/`
	BasePath string `json:"basePath"`

	// Routes lead to functions. Set either routes or openAPI.
	// +optional
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=1000
	Routes []Route `json:"routes,omitempty"`

	// OpenAPI is a Swagger 2.0 document, whose operations name their functions
	// in x-openwhisk.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	OpenAPI Values `json:"openAPI,omitempty"`

	// DeletionPolicy is Delete (the default) or Orphan.
	// +optional
	DeletionPolicy DeletionPolicy `json:"deletionPolicy,omitempty"`

	OperatorSpec `json:",inline"`
}

// Route leads the requests for one method and path to a function.
// +kubebuilder:validation:XValidation:rule="!self.path.contains('{') || (has(self.response) && self.response == 'http')",message="a path with parameters needs response: http"
type Route struct {
	// Path follows the base path, such as /orders or /orders/{id}.
	// +kubebuilder:validation:MaxLength=1024
	// +kubebuilder:validation:Pattern=`^/`
	Path string `json:"path"`

	// Method is the HTTP method. It defaults to GET.
	// +optional
	// +kubebuilder:validation:Enum=GET;POST;PUT;PATCH;DELETE;HEAD;OPTIONS
	Method string `json:"method,omitempty"`

	// Function is the OpenWhisk name of a web function: "name", "package/name"
	// or "/namespace/package/name".
	// +kubebuilder:validation:MinLength=1
	Function string `json:"function"`

	// Response says how the function's result becomes the response. It defaults
	// to json. With http the function sets the status, the headers and the
	// body, and is told the path.
	// +optional
	// +kubebuilder:validation:Enum=json;http;text;html;svg
	Response string `json:"response,omitempty"`
}

// APIStatus is the status of an API.
type APIStatus struct {
	EntityStatus `json:",inline"`

	// URL is where the gateway serves the base path.
	// +optional
	URL string `json:"url,omitempty"`
}
