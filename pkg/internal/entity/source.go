package entity

import (
	"context"
	"sync"
)

// SourceVariable is the kind of a Source that is a variable in a manifest.
const SourceVariable = "Variable"

// Source is a reference to values that are kept outside the manifests. Marks
// store it, so it never holds a value.
type Source struct {
	// Kind is Secret, ConfigMap or SourceVariable.
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Key selects one key. Without it, every key is a value.
	Key string `json:"key,omitempty"`
	// As is the name of the value, where that is not its key.
	As string `json:"as,omitempty"`
	// JSON says that the text is parsed, not taken as a string.
	JSON bool `json:"json,omitempty"`
}

// Lookup returns the values that a source has now, by name. It is safe for
// concurrent use, and its errors never hold a value.
type Lookup func(ctx context.Context, source Source) (Values, error)

// LazyLookup calls open at its first use, so that a run which needs no secret works while a vault is down.
func LazyLookup(open func(context.Context) (Lookup, error)) Lookup {
	var once sync.Once
	var lookup Lookup
	var err error
	return func(ctx context.Context, source Source) (Values, error) {
		once.Do(func() { lookup, err = open(ctx) })
		if err != nil {
			return nil, err
		}
		return lookup(ctx, source)
	}
}

// Interpolated is a value that holds a variable, and so is secret.
type Interpolated struct {
	// JSON is empty if a variable is unset.
	JSON JSON
	// Variable is the variable's name, if the value is that variable and nothing else.
	Variable string
	// Parsed says that the variable's text is read as JSON, not as a string.
	Parsed bool
	// Source is nil if the value could not be made again from variables.
	Source *ValueSource
	// AllValues says that the value stands for all those of its field, which an unset variable was to name and give.
	AllValues bool
}
