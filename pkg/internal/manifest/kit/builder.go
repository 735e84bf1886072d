package kit

import (
	"encoding/json"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// These are the paths of the fields that hold values by key.
const (
	Parameters     = "spec.parameters"
	Env            = "spec.env"
	Annotations    = "spec.annotations"
	FeedParameters = "spec.feed.parameters"
)

// These are the paths of the other fields that most formats set.
const (
	Code    = "spec.code"
	Runtime = "spec.runtime"
)

// Entity is implemented by every kind of object that a resource can have.
type Entity interface{ GetEntitySpec() *v1alpha1.EntitySpec }

// Builder fills in one resource, and records where in the user's files each field comes from.
type Builder struct{ resource.Resource }

// NewResource starts a resource whose paths are relative to dir. Other deployers overwrite
// whatever has an entity's name, so the resource adopts an entity that nobody manages.
func (l *Loader) NewResource(object metav1.Object, name, dir string, at diag.Position) *Builder {
	object.SetName(name)
	origin := diag.Origin{Position: at, Lines: map[string]int{}}
	return &Builder{resource.Resource{Object: object, Origin: origin, Dir: dir, Format: l.Format, Adopt: true}}
}

// Declare adds a finished resource to the set.
func (l *Loader) Declare(b *Builder) { l.Resources = append(l.Resources, b.Resource) }

// Locate records where the user wrote what became a field. It ignores an empty position.
func (b *Builder) Locate(field string, at diag.Position) {
	switch at.File {
	case "":
	case b.Origin.File:
		b.Origin.Lines[field] = at.Line
		delete(b.Origin.Patched, field)
	default:
		put(&b.Origin.Patched, field, at)
	}
}

// Invalidate records that the errors in some fields are already reported, so that later checks skip them.
func (b *Builder) Invalidate(fields ...string) { b.InvalidFields = append(b.InvalidFields, fields...) }

// IsInvalid reports whether a field has been invalidated.
func (b *Builder) IsInvalid(field string) bool { return slices.Contains(b.InvalidFields, field) }

// Check invalidates a field unless ok is true, and returns ok.
func (b *Builder) Check(field string, ok bool) bool {
	if !ok {
		b.Invalidate(field)
	}
	return ok
}

// Put sets one key of a field that holds values, and replaces any earlier value of that key.
// A secret value is kept out of the object, because the object may be printed.
func (b *Builder) Put(field, key string, value Value) {
	path := field + "." + key
	b.Locate(path, value.At)
	literals, env := b.values(field)
	delete(*literals, key)
	delete(*env, key)
	delete(b.Interpolated, path)
	delete(b.Defaulted, path)
	if value.Source.UsesDefault() {
		put(&b.Defaulted, path, value.Source)
	}
	switch {
	case value.Secret:
		put(&b.Interpolated, path, entity.Interpolated{JSON: value.JSON, Variable: value.Variable, Parsed: value.Parsed, Source: value.Source})
	case field == Env:
		put(env, key, value.Text())
	default:
		put(literals, key, json.RawMessage(value.JSON))
	}
}

// PutUnknown says that all the values of a field were to come from an unset variable. The key is only for messages.
func (b *Builder) PutUnknown(field, key string, source *entity.ValueSource, at diag.Position) {
	path := field + "." + key
	b.Locate(path, at)
	put(&b.Interpolated, path, entity.Interpolated{Source: source, AllValues: true})
}

// values returns the map behind a field, which is env for Env and literals for any other.
// The other result is a map that nothing refers to.
func (b *Builder) values(field string) (literals *v1alpha1.Values, env *map[string]string) {
	switch object := b.Object.(type) {
	case *v1alpha1.Package:
		literals = &object.Spec.Parameters
		env = &object.Spec.Env
	case *v1alpha1.Function:
		literals = &object.Spec.Parameters
		env = &object.Spec.Env
	case *v1alpha1.Trigger:
		literals = &object.Spec.Parameters
		if field == FeedParameters {
			literals = &object.Spec.Feed.Parameters
		}
	}
	if field == Env {
		return new(v1alpha1.Values), env
	}
	if object, ok := b.Object.(Entity); ok && field == Annotations {
		literals = &object.GetEntitySpec().Annotations
	}
	return literals, new(map[string]string)
}

func put[M ~map[string]V, V any](m *M, key string, value V) {
	if *m == nil {
		*m = M{}
	}
	(*m)[key] = value
}
