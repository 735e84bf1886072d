package digitalocean

import (
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// These are the keys of project.yml that hold values.
const (
	keyParameters  = "parameters"
	keyEnvironment = "environment"
	keyAnnotations = "annotations"
)

// putValues sets the parameters and the environment that a section has.
func (s *section) putValues(d *kit.Builder) {
	s.putMap(d, keyParameters, kit.Parameters, s.jsonValue)
	s.putMap(d, keyEnvironment, kit.Env, s.textValue)
}

func (s *section) putAnnotations(d *kit.Builder) {
	keys := map[string]string{entity.AnnotationWeb: "web", entity.AnnotationRawHTTP: "web: raw", entity.AnnotationWebAuth: "webSecure"}
	s.putMap(d, keyAnnotations, kit.Annotations, func(what string, field kit.Field) (kit.Value, bool) {
		if instead := keys[field.Key]; instead != "" {
			s.Errorf(diag.InvalidValue, field.At, "the annotation %s cannot be set directly", field.Key).
				Advisef("use %s", instead)
		} else if s.CheckAnnotation(field.Key, field.At) {
			return s.jsonValue(what, field)
		}
		return kit.Value{}, false
	})
}

func (s *section) putMap(d *kit.Builder, key, target string, read func(what string, field kit.Field) (kit.Value, bool)) {
	if node := s.field(key).Node; !s.known(node, resource.InValue) && node.Kind == document.String {
		// The whole map is an unset variable, so one unknown secret stands for all its entries.
		d.PutUnknown(target, "("+key+")", s.textSource(node), s.position(key))
		return
	}
	values := s.child(key)
	d.Check(target, !values.invalid[""])
	for _, field := range values.fields {
		value, ok := read(field.Key+" in "+values.what, field)
		// Each value is charged again, because every package has a copy of the project's.
		if !s.Spend(resource.Cost{Values: 1, Text: len(value.JSON)}) {
			return
		}
		if d.Check(target+"."+field.Key, ok) {
			d.Put(target, field.Key, value)
		}
	}
}

// keyWithValues returns the first of the keys that holds a map that is not empty, or "".
func (s *section) keyWithValues(keys ...string) string {
	for _, key := range keys {
		if len(s.child(key).fields) > 0 {
			return key
		}
	}
	return ""
}

// jsonValue reads a value of any kind.
func (r *reader) jsonValue(what string, field kit.Field) (value kit.Value, ok bool) {
	field.Key = what
	encoded := r.Encode(field.With(field.Node), kit.Verbatim, kit.VerbatimKey)
	value = r.value(field, encoded.Canonical())
	if value.Secret {
		value.Source = r.jsonSource(field.Node)
	}
	return value, !encoded.Invalid
}

// textValue reads a scalar as it was written, and a variable's text without parsing it.
func (r *reader) textValue(what string, field kit.Field) (value kit.Value, ok bool) {
	node := field.Node
	if sub := r.substitutions[node]; !isScalar(node) && (sub == nil || !sub.parsed) {
		r.Errorf(diag.InvalidValue, field.At, "%s is %s", what, node.Kind).
			Advisef("write text, in quotes if need be")
		return value, false
	}
	value = r.value(field, entity.String(node.Text))
	value.Parsed = false
	value.Source = r.textSource(node)
	return value, true
}

// value returns a field's JSON as a value, which is secret if any part of it was substituted.
func (r *reader) value(field kit.Field, json entity.JSON) kit.Value {
	value := kit.Value{JSON: json, At: field.At}
	for part := range field.Node.Walk {
		if sub := r.substitutions[part]; sub != nil {
			value.Secret = true
			if sub.unknown {
				value.JSON = ""
			}
		}
	}
	if sub := r.substitutions[field.Node]; sub != nil && sub.variable != "" {
		value.Variable = sub.variable
		value.Parsed = sub.parsed
	}
	return value
}
