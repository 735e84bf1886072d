// Package savedplan is the file that holds a reviewed plan: the desired entities, the code that is to be
// sent, and the changes that were shown. It is a stored format, which docs/reference/saved-plans.md
// describes. A field may be added if an older reader can do without it, and none may change.
package savedplan

import (
	"time"

	"github.com/wskctl/wskctl/pkg/internal/stored"
)

// Format is the newest format of file that this version reads and writes.
const Format = 1

// Document is all that a saved plan holds but the bytes of its code. It has no command, key or secret value.
type Document struct {
	Created time.Time `json:"created"`
	// Host and Namespace are compared with the target, and never used to choose one.
	Host      string `json:"host"`
	Namespace string `json:"namespace"`
	// Project and the names of the entities have the Prefix already.
	Project string `json:"project"`
	Prefix  string `json:"prefix,omitempty"`
	Commit  string `json:"commit,omitempty"`
	Dirty   bool   `json:"dirty,omitempty"`

	Options  Options  `json:"options"`
	Changes  []Change `json:"changes"`
	Entities []Entity `json:"entities"`
	// Code describes the files of code, by the code's digest.
	Code map[string]CodeFile `json:"code,omitempty"`
}

// Options are the choices that decided the changes.
type Options struct {
	Prune bool `json:"prune,omitempty"`
	// Partial says that the entities are only a selection from the project.
	Partial         bool          `json:"partial,omitempty"`
	Refresh         bool          `json:"refresh,omitempty"`
	Adopt           bool          `json:"adopt,omitempty"`
	AdoptFrom       string        `json:"adoptFrom,omitempty"`
	ForceFeeds      bool          `json:"forceFeeds,omitempty"`
	SkipUnsupported bool          `json:"skipUnsupported,omitempty"`
	Predecessors    []Predecessor `json:"predecessors,omitempty"`
}

// Predecessor describes how another deployer marks the project's entities.
type Predecessor struct {
	Tool       string `json:"tool"`
	Annotation string `json:"annotation"`
	Field      string `json:"field"`
	Alias      string `json:"alias,omitempty"`
}

// Change is one of the changes that were reviewed.
type Change struct {
	Action string `json:"action"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	// Fields has the paths of the fields that change.
	Fields []string `json:"fields,omitempty"`
	// HMAC covers the fields' old and new values, and what the plan saw of the entity on the server.
	HMAC string `json:"hmac"`
}

// Entity is a desired entity, with the means to recognize its secrets.
type Entity struct {
	stored.Entity
	// Secrets has the entity's own secrets, by field path.
	Secrets map[string]Secret `json:"secrets,omitempty"`
	// SecretsHMAC and Unsigned are what the entity's mark is to say of its secrets.
	SecretsHMAC string   `json:"secretsHMAC,omitempty"`
	Unsigned    []string `json:"unsigned,omitempty"`
}

// Secret identifies the value that a secret had when the plan was made.
type Secret struct {
	HMAC string `json:"hmac"`
	// Kept says that the plan leaves the secret as the server has it.
	Kept bool `json:"kept,omitempty"`
}

// CodeFile is a file in the archive that holds code, as it is sent to the server.
type CodeFile struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
	// Shown says that the code is text that a plan may show.
	Shown bool `json:"shown,omitempty"`
}
