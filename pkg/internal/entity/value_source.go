package entity

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// These are the kinds of ValueSource that refer to nothing themselves.
const (
	// SourceText is text that is written in a manifest, such as "Bearer " in "Bearer $TOKEN".
	SourceText = "Text"
	// SourceJoin is the text of several parts, one after the other.
	SourceJoin = "Join"
)

// ValueSource says where one secret came from, so that it can be looked up again without
// the manifests. It holds names, and text that is written in a manifest, but no secret.
type ValueSource struct {
	// Kind is Secret, ConfigMap, SourceVariable, SourceText or SourceJoin.
	Kind string
	// Name is that of the Secret, the ConfigMap or the variable. Key is the key of the first two.
	Name, Key string
	// Default is set if the variable was unset, and the manifest gave this in its place.
	Default *ValueSource
	// Text belongs to SourceText, and Parts to SourceJoin.
	Text  string
	Parts []ValueSource

	// JSON says that the text is parsed, not taken as a string. Field then selects one field of the object.
	JSON  bool
	Field string
	// Escaped says that this part of a join stands between the quotes of a JSON string.
	Escaped bool

	// Place says where this run found the value, such as "DB_PASSWORD at .env:3". It is only for messages.
	Place string
}

// References returns the Secrets, ConfigMaps and variables that the value is made of.
func (s *ValueSource) References() []*ValueSource {
	if s == nil || s.Kind == SourceText {
		return nil
	}
	if s.Kind != SourceJoin {
		return append([]*ValueSource{s}, s.Default.References()...)
	}
	var references []*ValueSource
	for i := range s.Parts {
		references = append(references, s.Parts[i].References()...)
	}
	return references
}

// UsesDefault reports whether text in the manifest stands in for an unset variable.
func (s *ValueSource) UsesDefault() bool {
	return slices.ContainsFunc(s.References(), (*ValueSource).hasTextDefault)
}

func (s *ValueSource) hasTextDefault() bool {
	return s.Default != nil && len(s.Default.References()) == 0
}

// Select returns the source of one value, given a source that stands for all the keys of a Secret or all the fields of one key.
// The source may be nil.
func (s *ValueSource) Select(name string) *ValueSource {
	if s == nil {
		return nil
	}
	selected := *s
	if s.Key == "" && s.Kind != SourceVariable && s.Kind != SourceJoin {
		selected.Key = name
	} else {
		selected.JSON = true
		selected.Field = name
	}
	return &selected
}

// Parsed returns the source of the same text read as JSON. The source may be nil.
func (s *ValueSource) Parsed() *ValueSource {
	if s == nil {
		return nil
	}
	parsed := *s
	parsed.JSON = true
	return &parsed
}

// String says in a sentence where the value came from. The source may be nil.
func (s *ValueSource) String() string {
	var names []string
	for _, reference := range s.References() {
		// A variable that gives way to others is not where the value came from.
		gaveWay := reference.Default != nil && !reference.hasTextDefault()
		if name := reference.describe(); !gaveWay && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return "the project's files or the command line"
	}
	return strings.Join(names, " and ")
}

func (s *ValueSource) describe() string {
	switch {
	case s.Default != nil && s.Default.Kind == SourceText && s.Default.Text == string(String("")):
		return "the unset or empty variable " + s.Name
	case s.Default != nil:
		return "the default for the variable " + s.Name
	case s.Place != "":
		return s.Place
	case s.Kind == SourceVariable:
		return "the variable " + s.Name
	case s.Key == "":
		return fmt.Sprintf("%s %q", s.Kind, s.Name)
	default:
		return fmt.Sprintf("the key %q of %s %q", s.Key, s.Kind, s.Name)
	}
}

// Find is Resolve that also returns a copy of the source with the places where its references were found.
func (s *ValueSource) Find(ctx context.Context, lookup Lookup) (JSON, *ValueSource, error) {
	found := s.clone()
	value, err := s.Resolve(ctx, func(ctx context.Context, source Source) (Values, error) {
		values, err := lookup(ctx, source)
		origin := values[source.As].Source
		for _, reference := range found.References() {
			if origin != nil && reference.Kind == source.Kind && reference.Name == source.Name && reference.Key == source.Key {
				reference.Place = origin.Place
			}
		}
		return values, err
	})
	return value, found, err
}

func (s *ValueSource) clone() *ValueSource {
	if s == nil {
		return nil
	}
	clone := *s
	clone.Default = s.Default.clone()
	clone.Parts = slices.Clone(s.Parts)
	for i := range clone.Parts {
		clone.Parts[i] = *s.Parts[i].clone()
	}
	return &clone
}

// Resolve makes the value from what its references hold now. Its errors hold no value.
func (s *ValueSource) Resolve(ctx context.Context, lookup Lookup) (JSON, error) {
	text, err := s.resolveText(ctx, lookup)
	if err != nil {
		return "", err
	}
	if !s.JSON {
		return String(text), nil
	}
	value, err := ParseJSON([]byte(text))
	if err != nil {
		return "", fmt.Errorf("the value from %s is %w", s, err)
	}
	if s.Field == "" {
		return value, nil
	}
	var fields map[string]JSON
	if json.Unmarshal([]byte(value), &fields) != nil || fields[s.Field] == "" {
		return "", fmt.Errorf("the value from %s has no field %q", s, s.Field)
	}
	return fields[s.Field], nil
}

func (s *ValueSource) resolveText(ctx context.Context, lookup Lookup) (string, error) {
	switch s.Kind {
	case SourceText:
		return s.Text, nil
	case SourceJoin:
		return s.joinParts(ctx, lookup)
	}
	const name = "value"
	values, err := lookup(ctx, Source{Kind: s.Kind, Name: s.Name, Key: s.Key, As: name})
	value := values[name].JSON
	if err != nil && s.Default != nil {
		value, err = s.Default.Resolve(ctx, lookup)
	}
	return value.asText(), err
}

func (s *ValueSource) joinParts(ctx context.Context, lookup Lookup) (string, error) {
	var joined strings.Builder
	for _, part := range s.Parts {
		value, err := part.Resolve(ctx, lookup)
		if err != nil {
			return "", err
		}
		text := value.asText()
		if part.Escaped {
			quoted := String(text)
			text = string(quoted[1 : len(quoted)-1])
		}
		joined.WriteString(text)
	}
	return joined.String(), nil
}

// asText returns a string without its quotes, and any other value as JSON.
func (j JSON) asText() string {
	if text, ok := j.Text(); ok {
		return text
	}
	return string(j)
}
