package stored

import "github.com/wskctl/wskctl/pkg/internal/entity"

// Values holds values by name.
type Values map[string]Value

// Value is a parameter, an environment variable or an annotation. A secret has a source in place of its value.
type Value struct {
	Value  entity.JSON `json:"value,omitempty"`
	Env    bool        `json:"env,omitempty"`
	Secret bool        `json:"secret,omitempty"`
	// Encryption is the server's scheme, if a plain value was read from a server that gave only its ciphertext.
	Encryption string `json:"encryption,omitempty"`
	// Source is omitted for a secret that cannot be looked up, such as a password that is written in a manifest.
	Source *Source `json:"source,omitempty"`
}

// Source says where a secret came from. Its fields are those of entity.ValueSource.
type Source struct {
	Kind    string   `json:"kind"`
	Name    string   `json:"name,omitempty"`
	Key     string   `json:"key,omitempty"`
	Default *Source  `json:"default,omitempty"`
	Text    string   `json:"text,omitempty"`
	Parts   []Source `json:"parts,omitempty"`
	JSON    bool     `json:"json,omitempty"`
	Field   string   `json:"field,omitempty"`
	Escaped bool     `json:"escaped,omitempty"`
}

func newValues(values entity.Values) Values {
	if len(values) == 0 {
		return nil
	}
	s := make(Values, len(values))
	for name, value := range values {
		if value.Secret {
			s[name] = Value{Env: value.Env, Secret: true, Source: newSource(value.Source)}
		} else {
			s[name] = Value{Env: value.Env, Value: value.JSON, Encryption: value.Encryption}
		}
	}
	return s
}

func newSource(source *entity.ValueSource) *Source {
	if source == nil {
		return nil
	}
	s := &Source{
		Kind: source.Kind, Name: source.Name, Key: source.Key, Default: newSource(source.Default), Text: source.Text,
		JSON: source.JSON, Field: source.Field, Escaped: source.Escaped,
	}
	for i := range source.Parts {
		s.Parts = append(s.Parts, *newSource(&source.Parts[i]))
	}
	return s
}

func (s *Source) restore() *entity.ValueSource {
	if s == nil {
		return nil
	}
	source := &entity.ValueSource{
		Kind: s.Kind, Name: s.Name, Key: s.Key, Default: s.Default.restore(), Text: s.Text,
		JSON: s.JSON, Field: s.Field, Escaped: s.Escaped,
	}
	for i := range s.Parts {
		source.Parts = append(source.Parts, *s.Parts[i].restore())
	}
	return source
}
