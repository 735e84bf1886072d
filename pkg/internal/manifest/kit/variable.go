package kit

import (
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// Part is a piece of a string: plain text, or a variable if it has a Name. Each format has
// its own syntax for variables, and so its own tokenizer that cuts a string into parts.
type Part struct {
	Text, Name string
	// Default is what follows :- in ${NAME:-default}. It is nil if the variable has no default.
	Default []Part
}

// Lookup returns the value of a variable that is used at a position.
type Lookup func(name string, at diag.Position) Value

// Variable returns the value of a variable, given its text and whether it is set.
// Any variable may hold a password, so the value is secret.
func Variable(name, text string, set bool, at diag.Position) Value {
	v := Value{JSON: entity.String(text), Secret: true, Variable: name}
	v.Source = &entity.ValueSource{Kind: entity.SourceVariable, Name: name}
	if !set {
		v.Unset = []resource.Unset{{Name: name, Position: at, Use: resource.InValue}}
	}
	return v
}

// Expand joins the parts of a string, with the values of their variables.
// A variable that stands alone keeps its name, and its type if it is no string.
func (l *Loader) Expand(lookup Lookup, at diag.Position, parts ...Part) Value {
	if len(parts) == 1 {
		return l.expandPart(lookup, at, parts[0])
	}
	var whole Value
	var text strings.Builder
	var source SourceBuilder
	for _, part := range parts {
		v := whole.include(l.expandPart(lookup, at, part))
		text.WriteString(v.Text())
		source.Add(v)
	}
	whole.Source = source.Source()
	whole.JSON = entity.String(text.String())
	return whole
}

func (l *Loader) expandPart(lookup Lookup, at diag.Position, part Part) Value {
	if part.Name == "" {
		return Value{JSON: entity.String(part.Text)}
	}
	v := lookup(part.Name, at)
	if part.Default != nil && (v.JSON == EmptyString || len(v.Unset) > 0) {
		v = l.Expand(lookup, at, part.Default...).AsDefaultOf(part.Name)
		if !v.Secret {
			v.Secret = true
			v.Variable = part.Name
		}
	} else if v.JSON == EmptyString && !l.IsUnset(v) && !v.Source.UsesDefault() {
		// A later lookup takes an empty variable for an unset one.
		v.Source = Value{JSON: EmptyString}.AsDefaultOf(part.Name).Source
	}
	// Each use is charged, because a large value that is used many times could fill the memory.
	if !l.Spend(resource.Cost{Text: len(v.JSON), Values: max(len(v.Unset), len(v.Source.References())-1)}) {
		return Value{JSON: EmptyString, Invalid: true}
	}
	return v
}

// IsUnset reports whether a value depends on an unset variable that may not be taken as empty.
func (l *Loader) IsUnset(v Value) bool { return len(v.Unset) > 0 && !l.In.AllowUnset }

// PutUsed is Builder.Put for a value that is needed to deploy. It records the value's use, and leaves a
// value that is not known without its JSON.
func (l *Loader) PutUsed(b *Builder, field, key string, v Value) {
	if !l.Use(v, resource.InValue, v.At) {
		v.JSON = ""
	} else if v.Secret {
		v.JSON = v.Canonical()
	}
	if b.Check(field+"."+key, !v.Invalid) {
		b.Put(field, key, v)
	}
}

// Use records that a value is needed, together with its unset variables and its error.
// It reports whether the value is known.
func (l *Loader) Use(v Value, use resource.Use, at diag.Position) (known bool) {
	for _, unset := range v.Unset {
		unset.Use = use
		l.Unset = append(l.Unset, unset)
	}
	if l.IsUnset(v) {
		return false
	}
	if v.Err != nil {
		l.DeferErrorf(diag.InvalidValue, use, at, "%v", v.Err)
	}
	return v.Err == nil && !v.Invalid
}
