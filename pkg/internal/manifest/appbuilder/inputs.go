package appbuilder

import (
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

const (
	keyInputs      = "inputs"
	keyAnnotations = "annotations"
)

// values are the inputs or the annotations of an entity.
type values map[string]kit.Value

// inputs returns the inputs of a package, a dependency, an action or a trigger.
func (l *loader) inputs(owner field) values {
	all := values{}
	for _, entry := range l.entries(l.get(owner, keyInputs)) {
		all[entry.Key] = l.input(entry)
	}
	return all
}

func (l *loader) input(f field) kit.Value {
	// The name of a type stands for its zero value.
	if f.Is(document.String) {
		switch f.Node.Text {
		case "string":
			return kit.Value{JSON: kit.EmptyString, At: f.At}
		case "integer", "number":
			return kit.Value{JSON: "0", At: f.At}
		}
	}
	f.Node = unwrap(f.Node, "type", "description", "required")
	return l.Encode(f.Field, l.expand, kit.VerbatimKey)
}

// unwrap replaces each map that only declares a value, as {value: 5} does, with that value. The outermost
// may also have the given keys. Any other map is data, such as a JSON Schema, and keeps all its keys.
func unwrap(node *document.Node, describing ...string) *document.Node {
	isData := slices.ContainsFunc(node.Fields, func(f document.Field) bool {
		return f.Err != nil || f.Key != "value" && f.Key != "default" && !slices.Contains(describing, f.Key)
	})
	for _, key := range []string{"value", "default"} {
		if value := node.Get(key); value != nil && !isData {
			return value
		}
	}
	// An alias may share the node with a value that is no input.
	unwrapped := *node
	unwrapped.Items = slices.Clone(node.Items)
	unwrapped.Fields = slices.Clone(node.Fields)
	for i, item := range node.Items {
		unwrapped.Items[i] = unwrap(item)
	}
	for i, entry := range node.Fields {
		unwrapped.Fields[i].Value = unwrap(entry.Value)
	}
	return &unwrapped
}

// annotations returns an entity's annotations, in which variables are not expanded. It leaves out the one
// that the server sets, and the deployers' marks.
func (l *loader) annotations(owner field, injected string) values {
	all := values{}
	for _, entry := range l.entries(l.get(owner, keyAnnotations)) {
		if entry.Key != injected && entry.Key != entity.AnnotationMark && entry.Key != entity.AnnotationManaged {
			all[entry.Key] = l.Encode(entry.Field, verbatim, kit.VerbatimKey)
		}
	}
	return all
}

func verbatim(f kit.Field) kit.Value {
	if date, ok := asDate(f.Node); ok {
		return kit.Value{JSON: entity.String(date)}
	}
	return kit.Verbatim(f)
}

// decoded returns a string that spells a JSON object, list or boolean as that value, and any other value as it is.
func decoded(v kit.Value) kit.Value {
	text, _ := v.JSON.Text()
	if text != "true" && text != "false" && !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return v
	}
	if parsed, err := entity.ParseJSON([]byte(text)); err == nil {
		v.JSON = parsed
		v.Parsed = true
		v.Source = v.Source.Parsed()
	}
	return v
}

// put sets the values of a field such as kit.Parameters.
func (l *loader) put(b *kit.Builder, path string, all values) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		l.PutUsed(b, path, key, all[key])
	}
}

// hasSecrets reports whether any of a resource's values came from a variable.
func hasSecrets(r resource.Resource) bool { return len(r.Interpolated) > 0 }
