package kit

import (
	"cmp"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// EmptyString is the JSON of the empty string.
const EmptyString entity.JSON = `""`

var leadingZero = lazyregexp.New(`^[-+]?0[0-9_]+$`)

// Value is the value of a parameter, an env entry or an annotation, or a part of such a value.
type Value struct {
	// JSON has an empty string in the place of each unset variable.
	JSON entity.JSON
	At   diag.Position
	// Secret says that the value came from a variable or from the command line, and must never be printed.
	Secret bool
	// Variable and Parsed have the same meaning as in entity.Interpolated.
	Variable string
	Parsed   bool
	// Source says how the value is made from variables. A plain value has one if a variable could take its place.
	Source *entity.ValueSource
	// Unset and Err are reported only if the value is used, because another value may still override it.
	Unset []resource.Unset
	Err   error
	// Invalid says that an error about the value is already reported.
	Invalid bool
}

// Text returns a string without its quotes, and any other value as JSON.
func (v Value) Text() string {
	if text, ok := v.JSON.Text(); ok {
		return text
	}
	return string(v.JSON)
}

// Canonical returns the JSON with the keys of its objects sorted.
func (v Value) Canonical() entity.JSON {
	sorted, _ := entity.ParseJSON([]byte(v.JSON)) // The JSON is known to be valid.
	return sorted
}

// include makes the value secret or invalid if one of its parts is, and returns that part.
func (v *Value) include(part Value) Value {
	v.Secret = v.Secret || part.Secret
	v.Invalid = v.Invalid || part.Invalid
	v.Unset = append(v.Unset, part.Unset...)
	v.Err = cmp.Or(v.Err, part.Err)
	return part
}

// Verbatim returns a string field's value without expanding any variables.
func Verbatim(f Field) Value { return Value{JSON: entity.String(f.Node.Text)} }

// VerbatimKey returns a key of a map as it is written.
func VerbatimKey(_ Field, entry document.Field) string { return entry.Key }

// Encode turns YAML into JSON. It calls text for each string, and key for each key of a map.
func (l *Loader) Encode(f Field, text func(Field) Value, key func(Field, document.Field) string) Value {
	whole := Value{At: f.At}
	var encoded strings.Builder
	var source SourceBuilder
	write := func(text string) {
		encoded.WriteString(text)
		source.AddText(text)
	}
	encode := func(node *document.Node) {
		part := whole.include(l.Encode(f.With(node), text, key))
		encoded.WriteString(string(part.JSON))
		source.AddJSON(part)
	}
	switch {
	case f.Node.Err != nil:
		l.Errorf(diag.InvalidValue, f.At, "%s %v", f.Key, f.Node.Err)
		return Value{JSON: EmptyString, At: f.At, Invalid: true}
	case f.Is(document.String):
		whole = text(f)
		whole.At = f.At
	case f.Is(document.List):
		write("[")
		for i, item := range f.Node.Items {
			write(Comma(i))
			encode(item)
		}
		write("]")
		whole.JSON = entity.JSON(encoded.String())
		whole.Source = source.Source().Parsed()
	case f.Is(document.Map):
		whole.Invalid = len(l.Entries(f)) < len(f.Node.Fields)
		write("{")
		for i, entry := range f.Node.Fields {
			write(Comma(i) + string(entity.String(key(f, entry))) + ":")
			encode(entry.Value)
		}
		write("}")
		whole.JSON = entity.JSON(encoded.String())
		whole.Source = source.Source().Parsed()
	default:
		if leadingZero().MatchString(f.Node.Text) {
			l.Warnf(diag.Ignored, f.At, "%s has a number with a leading zero, which YAML drops or reads as octal", f.Key).
				Advisef("quote it, or remove the zero")
		}
		literal, err := entity.ParseJSON([]byte(f.Node.Literal))
		if err != nil {
			l.Errorf(diag.InvalidValue, f.At, "%s has a number that JSON cannot hold", f.Key).
				Advisef("quote it")
			return Value{JSON: EmptyString, At: f.At, Invalid: true}
		}
		whole.JSON = literal
	}
	return whole
}

// Comma returns what goes before the item with this index in a JSON list or object.
func Comma(index int) string {
	if index == 0 {
		return ""
	}
	return ","
}

// ParseJSON reads JSON text as if it were written in the place of a field's value.
func ParseJSON(f Field, text entity.JSON) (Field, *document.Error) {
	// Only an object is parsed as JSON, so the text is wrapped in one.
	for doc := range document.Parse([]byte(`{"":` + text + "}")) {
		if doc.Err != nil {
			return f, doc.Err
		}
		for node := range doc.Root.Walk {
			node.Line = f.At.Line
			for i := range node.Fields {
				node.Fields[i].Line = f.At.Line
			}
		}
		f.Node = doc.Root.Get("")
	}
	return f, nil
}
