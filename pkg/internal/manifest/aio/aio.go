// Package aio reads the settings of Adobe's command line. They come in layers: variables whose names
// start with AIO_, a project's file .aio, and a global file.
package aio

import (
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
)

// These files are in a project's root.
const (
	LocalFile = ".aio"
	EnvFile   = ".env"
)

const (
	// KeyStage is the setting that chooses between Adobe's two installations.
	KeyStage = "cli.env"
	// KeyAuth is the setting that holds the namespace's key.
	KeyAuth = "runtime.auth"
	// KeyContext is the setting that chooses among several sign-ins, which aio calls contexts.
	KeyContext = "ims.config.current"
	// DefaultContext is the context that aio login writes.
	DefaultContext = "cli"
)

// ContextPrefix returns the start of the keys of a context's tokens.
func ContextPrefix(context string) string { return "ims.contexts." + context + "." }

// IsStage reports whether a value of KeyStage chooses Adobe's stage. Any other means production.
func IsStage(value string) bool { return strings.EqualFold(value, "stage") }

// Setting is a value, and the place that it came from.
type Setting struct{ Value, Source string }

// Layer is one place that has settings. The zero Layer has none.
type Layer struct {
	// Name is the file's name in messages. It is empty for the variables of the process.
	Name string
	// Root is the contents of a file of settings.
	Root *document.Node

	variables map[string]Setting
}

// AddVariable takes a variable for a setting, if its name is that of one. In the name, one underscore
// descends a level and two stand for an underscore, so AIO_ims_a__b is ims.a_b.
func (l *Layer) AddVariable(name string, setting Setting) {
	key, ok := strings.CutPrefix(strings.ToLower(name), "aio_")
	if !ok {
		return
	}
	if l.variables == nil {
		l.variables = map[string]Setting{}
	}
	l.variables[strings.NewReplacer("__", "_", "_", ".").Replace(key)] = setting
}

// Get returns the setting with a key such as runtime.auth, in any case. It may be set and empty.
func (l *Layer) Get(key string) (setting Setting, set bool) {
	if setting, set := l.variables[strings.ToLower(key)]; set {
		return setting, true
	}
	node := l.Root
	for part := range strings.SplitSeq(key, ".") {
		if !node.Is(document.Map) {
			return Setting{}, false
		}
		index := slices.IndexFunc(node.Fields, func(f document.Field) bool { return strings.EqualFold(f.Key, part) })
		if index < 0 {
			return Setting{}, false
		}
		node = node.Fields[index].Value
	}
	if !node.Is(document.String, document.Number) {
		return Setting{}, false
	}
	return Setting{Value: node.Text, Source: key + " in " + l.Name}, true
}

// Layers are in order of precedence.
type Layers []*Layer

// Find returns a setting and the first layer that has it. If none has, the layer is nil.
func (layers Layers) Find(key string) (Setting, *Layer) {
	for _, layer := range layers {
		if setting, set := layer.Get(key); set {
			return setting, layer
		}
	}
	return Setting{}, nil
}

// Get is Find without the layer.
func (layers Layers) Get(key string) Setting {
	setting, _ := layers.Find(key)
	return setting
}
