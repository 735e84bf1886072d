package wskdeploy

import (
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest/document"
	"github.com/wskctl/wskctl/pkg/internal/manifest/kit"
)

// values are parameters or annotations, by key.
type values map[string]kit.Value

// evaluate turns YAML into JSON, and expands the variables in its strings.
func (s *scope) evaluate(f kit.Field) kit.Value {
	return s.Encode(f, s.expand, s.legacyKey)
}

// legacyKey reads a key inside a value as wskdeploy's YAML 1.1 does, in which the key n becomes
// "false".
func (l *loader) legacyKey(f kit.Field, entry document.Field) string {
	if entry.Literal == "" || entry.Literal == entry.Key {
		return entry.Key
	}
	l.Warnf(diag.Ignored, diag.Position{File: f.At.File, Line: entry.Line},
		"YAML 1.1 reads the key %s in %s as %q", entry.Key, f.Key, entry.Literal).
		Advisef("quote it to keep it")
	return entry.Literal
}

// parseJSON reads JSON text as if it were written in a field's place.
func parseJSON(f kit.Field, text string) (kit.Field, bool) {
	canonical, err := entity.ParseJSON([]byte(text))
	if err != nil {
		return f, false
	}
	parsed, failure := kit.ParseJSON(f, canonical)
	return parsed, failure == nil
}

// put sets the values of one of a resource's fields.
func (l *loader) put(d *kit.Builder, path string, all values) {
	for _, key := range slices.Sorted(maps.Keys(all)) {
		l.PutUsed(d, path, key, all[key])
	}
}
