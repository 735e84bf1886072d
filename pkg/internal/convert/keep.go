package convert

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// keepsSecrets reports whether a secret that is not at hand is left for the plan to take from the server.
func (c *conversion) keepsSecrets() bool { return c.KeepSecrets && c.Mode == Full }

// addUnresolved stands in for the values of a reference that was not found. The
// field is the reference's own, such as spec.envFrom[0].
func (c *conversion) addUnresolved(field string, from v1alpha1.ValueSource, ref Reference, values entity.Values) {
	source := &entity.ValueSource{Kind: ref.Kind, Name: ref.Name, Key: ref.Key, JSON: from.JSON}
	name := cmp.Or(from.As, from.Key)
	switch valuesField, _, _ := strings.Cut(field, "From["); {
	case valuesField == fieldObjects:
		c.addUnread("spec.parameters", entity.UnreadSource{Source: source, Optional: from.Optional})
	case name == "" || from.Optional:
		c.addUnread(valuesField, entity.UnreadSource{Name: name, Source: source, Optional: from.Optional})
	default:
		values[name] = entity.Value{Secret: true, Source: source}
	}
}

// letOverride lets the sources of one reference override the values of earlier references, but not the field's literals.
func letOverride(added []entity.UnreadSource, earlier entity.Values, literals v1alpha1.Values) {
	for i := range added {
		added[i].Overrides = slices.DeleteFunc(earlier.Keys(), func(name string) bool { return literals[name] != nil })
	}
}

// stopOverriding says that a later reference has set a value, which the sources then no longer override.
func stopOverriding(sources []entity.UnreadSource, name string) {
	for i := range sources {
		sources[i].Overrides = slices.DeleteFunc(sources[i].Overrides, func(overridden string) bool { return overridden == name })
	}
}

// addDefaulted records the values of a field that come from a default, so that they replace no secret on the server.
func (c *conversion) addDefaulted(field string) {
	for _, path := range slices.Sorted(maps.Keys(c.resource.Defaulted)) {
		if name, ok := strings.CutPrefix(path, field+"."); ok {
			source := c.resource.Defaulted[path]
			if path == fieldAnnotations+"."+entity.AnnotationWebAuth {
				source = nil // Its default is a password.
			}
			c.addUnread(field, entity.UnreadSource{Name: name, Overrides: []string{name}, Source: source, Optional: true})
		}
	}
}

// addUnread records a source of the values in a field such as spec.parameters.
func (c *conversion) addUnread(field string, unread entity.UnreadSource) {
	unread.Prefix = strings.TrimPrefix(field, "spec.") + "."
	c.entity.UnreadSources = append(c.entity.UnreadSources, unread)
}
