package v1alpha1

import "encoding/json"

// Code says where a function's code is: exactly one of inline, path, url and
// configMapRef.
type Code struct {
	// Inline is the source text.
	// +optional
	Inline string `json:"inline,omitempty"`

	// Path is a file, folder, zip or jar, relative to the declaring file.
	// +optional
	Path string `json:"path,omitempty"`

	// Include adds files to the archive made from Path: globs, or {from, to}.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:pruning:PreserveUnknownFields
	Include []Include `json:"include,omitempty"`

	// Exclude leaves files out of that archive, with patterns as in .gitignore.
	// +optional
	Exclude []string `json:"exclude,omitempty"`

	// URL is where to download the code from.
	// +optional
	URL string `json:"url,omitempty"`

	// SHA256 is the checksum of what URL serves, in hex.
	// +optional
	SHA256 string `json:"sha256,omitempty"`

	// SecretRef names the credentials for URL: the key token, or the keys
	// username and password.
	// +optional
	SecretRef *LocalReference `json:"secretRef,omitempty"`

	// ConfigMapRef names a ConfigMap that holds the code.
	// +optional
	ConfigMapRef *LocalReference `json:"configMapRef,omitempty"`

	// Key selects the code in the ConfigMap.
	// +optional
	Key string `json:"key,omitempty"`
}

// Include adds files to an archive. A plain string stands for From.
type Include struct {
	// From is a file, folder or glob, relative to the declaring file.
	From string `json:"from"`

	// To is the place in the archive.
	// +optional
	To string `json:"to,omitempty"`
}

// UnmarshalJSON accepts a string as well as an object.
func (i *Include) UnmarshalJSON(data []byte) error {
	if len(data) > 0 && data[0] == '"' {
		*i = Include{}
		return json.Unmarshal(data, &i.From)
	}
	type fields Include
	return json.Unmarshal(data, (*fields)(i))
}
