package capture

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// isMarkedSecret reports whether a mark calls a name secret in any of the fields.
func isMarkedSecret(mark *entity.Mark, name string, fields ...string) bool {
	return mark != nil && slices.ContainsFunc(fields, func(field string) bool { return mark.WasSecret(field + name) })
}

// IsBlank reports whether a value is the empty string, which is never treated as a secret and cannot
// come from a reference.
func IsBlank(value entity.JSON) bool { return value == entity.String("") }

// isHarmless reports whether an annotation's value is too simple to be a secret.
func isHarmless(value entity.JSON) bool {
	return IsBlank(value) || slices.Contains([]entity.JSON{"true", "false", "null"}, value)
}

// Parameters returns a live entity's parameters, inherited ones included, with those flagged that a mark calls secret.
func (s *Snapshot) Parameters(live *entity.Live) entity.Values {
	values := entity.Values{}
	for name, value := range live.Parameters {
		// If a package's mark was erased, those of its functions still name its secret variables.
		markedByChild := live.Mark == nil && slices.ContainsFunc(s.Owners.Children(live.Name), func(child *entity.Live) bool {
			return isMarkedSecret(child.Mark, name, entity.FieldPackageEnv)
		})
		value.Secret = !IsBlank(value.JSON) && (markedByChild || isMarkedSecret(live.Mark, name, entity.FieldParameters, entity.FieldEnv))
		values[name] = value
	}
	return values
}

// annotationsOf returns a live entity's annotations, the secret ones flagged.
func annotationsOf(live *entity.Live) entity.Values {
	values := entity.Values{}
	for name, value := range live.Annotations {
		value.Secret = !isHarmless(value.JSON) && (name == entity.AnnotationWebAuth || isMarkedSecret(live.Mark, name, entity.FieldAnnotations))
		values[name] = value
	}
	return values
}

// flagSecret flags all of the values, except for those that are exempt.
func flagSecret(values entity.Values, isExempt func(entity.JSON) bool) {
	for name, value := range values {
		value.Secret = value.Secret || !isExempt(value.JSON)
		values[name] = value
	}
}

// ValuesOf lists an entity's sets of values.
func ValuesOf(e *entity.Entity) []entity.Values {
	if e.Feed == nil {
		return []entity.Values{e.Parameters, e.Annotations}
	}
	return []entity.Values{e.Parameters, e.Annotations, e.Feed.Parameters}
}

// KnownSecrets recognises the namespace's secrets where no mark names them, as in a function that wsk
// has copied.
type KnownSecrets struct {
	named    map[namedValue]bool
	redactor redact.Redactor
}

type namedValue struct {
	name  string
	value entity.JSON
}

// KnownSecrets collects the key, the secrets of all that has been read, and those of further entities.
func (s *Snapshot) KnownSecrets(further ...*entity.Entity) KnownSecrets {
	var sets []entity.Values
	for _, live := range s.Owners.Entities() {
		sets = append(sets, annotationsOf(live))
	}
	for _, live := range s.fetched {
		sets = append(sets, s.Parameters(live))
	}
	for _, e := range further {
		sets = append(sets, ValuesOf(e)...)
	}
	named := map[namedValue]bool{}
	distinctive := entity.Values{}
	for _, values := range sets {
		for name, value := range values {
			if !value.Secret || IsBlank(value.JSON) {
				continue
			}
			named[namedValue{name, value.JSON}] = true
			if redact.IsDistinctive(value.JSON) {
				distinctive[string(value.JSON)] = value
			}
		}
	}
	return KnownSecrets{named, s.client.Redactor(&entity.Entity{Parameters: distinctive})}
}

// OccurIn reports whether the text holds one of the secrets.
func (k KnownSecrets) OccurIn(text string) bool { return k.redactor.Redact(text) != text }

// HaveCopy reports whether a value is one of the secrets under the same name, or holds one.
func (k KnownSecrets) HaveCopy(name string, value entity.JSON) bool {
	return k.named[namedValue{name, value}] || k.OccurIn(string(value))
}

// BlankOut removes the secrets from an API's Swagger document, where no value can be flagged. It
// returns the fields and routes that held one. The API may be nil.
func (k KnownSecrets) BlankOut(api *entity.APIDefinition) (places []string) {
	if api == nil {
		return nil
	}
	blankOut := func(place string, value entity.JSON) entity.JSON {
		if !k.OccurIn(string(value)) {
			return value
		}
		places = append(places, place)
		// Redacting a number leaves invalid JSON, and then the whole value is dropped.
		blanked, _ := entity.ParseJSON([]byte(k.redactor.Redact(string(value))))
		return blanked
	}
	api.Custom = maps.Clone(api.Custom)
	for _, name := range slices.Sorted(maps.Keys(api.Custom)) {
		api.Custom[name] = blankOut(name, api.Custom[name])
	}
	for i, route := range api.Routes {
		api.Routes[i].Custom = blankOut(route.String(), route.Custom)
	}
	return places
}
