package ibm

import "encoding/json"

type sharedSpec struct {
	Name        string     `json:"name"`
	Annotations []keyValue `json:"annotations"`
	ContextFrom *reference `json:"contextFrom"`
}

type packageSpec struct {
	sharedSpec

	Parameters     []keyValue `json:"parameters"`
	ParametersFrom []source   `json:"parametersFrom"`
	Publish        bool       `json:"publish"`
	Bind           string     `json:"bind"`
	Service        string     `json:"service"`
	// PublishSecrets is our own addition.
	PublishSecrets bool `json:"publishSecrets"`
}

type functionSpec struct {
	sharedSpec

	Package    string     `json:"package"`
	Parameters []keyValue `json:"parameters"`
	Runtime    string     `json:"runtime"`
	Code       string     `json:"code"`
	CodeURI    string     `json:"codeURI"`
	Docker     string     `json:"docker"`
	Native     bool       `json:"native"`
	Main       string     `json:"main"`
	Functions  string     `json:"functions"`
	Limits     limits     `json:"limits"`
	WebExport  bool       `json:"webExport"`
	RawHTTP    bool       `json:"rawHTTP"`
}

// limits are in milliseconds and megabytes. Zero is unset.
type limits struct {
	Timeout int32 `json:"timeout"`
	Memory  int32 `json:"memory"`
	LogSize int32 `json:"logSize"`
}

type triggerSpec struct {
	sharedSpec

	Parameters []keyValue `json:"parameters"`
	Feed       string     `json:"feed"`
}

type ruleSpec struct {
	sharedSpec

	Trigger  string          `json:"trigger"`
	Function string          `json:"function"`
	Ref      json.RawMessage `json:"ref"`
}

type keyValue struct {
	Name      string          `json:"name"`
	Value     json.RawMessage `json:"value"`
	ValueFrom *source         `json:"valueFrom"`
	// Attributes mean nothing to IBM's operator either.
	Attributes json.RawMessage `json:"attributes"`
}

type source struct {
	SecretKeyRef    *reference `json:"secretKeyRef"`
	ConfigMapKeyRef *reference `json:"configMapKeyRef"`
}

type reference struct {
	Name     string `json:"name"`
	Key      string `json:"key"`
	Optional bool   `json:"optional"`
}
