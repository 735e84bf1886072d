package entity

import (
	"maps"
	"slices"
	"strings"
)

// UnreadSource stands for secrets that an entity may have, and that its manifest cannot name or give
// without a Secret that is not at hand. Only the mark on the server tells which they are.
type UnreadSource struct {
	// Prefix starts their field paths. It is FieldParameters, FieldEnv, FieldAnnotations or FieldFeed.
	Prefix string
	// Name is set if there is at most one secret.
	Name string
	// Overrides names the declared values that give way to a secret of the same name.
	Overrides []string
	// Source is nil if it is unknown. Without a Name, it lacks the key.
	Source *ValueSource
	// Optional says that there may be none.
	Optional bool
}

// WithValues returns a copy of the entity in which each of its own values has been through replace, which
// gets the value's field path and name. What the entity inherits stays as it is.
func (e *Entity) WithValues(replace func(field, name string, value Value) Value) *Entity {
	replaceAll := func(prefix string, values Values) Values {
		replaced := make(Values, len(values))
		for _, name := range values.Keys() {
			field := prefix + name
			if prefix == FieldParameters {
				field = ParameterField(name, values[name])
			}
			replaced[name] = replace(field, name, values[name])
		}
		return replaced
	}
	copied := *e
	copied.Annotations = replaceAll(FieldAnnotations, e.Annotations)
	copied.Parameters = replaceAll(FieldParameters, e.Parameters)
	if e.Feed != nil {
		copied.Feed = new(*e.Feed)
		copied.Feed.Parameters = replaceAll(FieldFeed, e.Feed.Parameters)
	}
	return &copied
}

// OwnSecrets returns, by field path, the secrets that the entity does not take from another.
func (e *Entity) OwnSecrets() Values {
	own := Entity{Annotations: e.Annotations, Parameters: e.Parameters, Feed: e.Feed}
	return own.fields().secrets()
}

func (v Values) secrets() Values {
	secrets := maps.Clone(v)
	maps.DeleteFunc(secrets, func(_ string, value Value) bool { return !value.Secret })
	return secrets
}

// HasMissing reports whether one of the values is a secret that is not at hand.
func (v Values) HasMissing() bool {
	for _, value := range v {
		if value.IsMissing() {
			return true
		}
	}
	return false
}

// unsigned lists the secrets whose true values are not known, so that no HMAC can cover them.
func (v Values) unsigned() []string {
	return slices.DeleteFunc(v.Keys(), func(name string) bool {
		value := v[name]
		isKnown := !value.IsEncrypted() && !value.IsMissing()
		return !value.Secret || isKnown
	})
}

// areKeptUnseen reports whether all the secrets are as the server has them, and some of their values are not known.
func (v Values) areKeptUnseen() bool {
	for _, value := range v {
		if value.Secret && !value.Kept {
			return false
		}
	}
	return len(v.unsigned()) > 0
}

// KeepSignatures takes over the HMACs of the entity's last write, where they still hold and cannot be
// computed again. was must be the mark of a finished write that nobody has overwritten.
func (m *Mark) KeepSignatures(e *Entity, was *Mark) {
	if e.fields().areKeptUnseen() && slices.Equal(m.Secrets.Names, was.Secrets.Names) {
		m.Secrets = was.Secrets
	}
	if e.Feed == nil || len(was.Feeds) != 1 || !e.Feed.Settings().areKeptUnseen() {
		return
	}
	registered := was.Feeds[0]
	sameSecrets := slices.Equal(withPrefix(m.Secrets.Names, FieldFeed), withPrefix(was.Secrets.Names, FieldFeed))
	if sameSecrets && registered.Name == m.Feeds[0].Name && registered.Digest == m.Feeds[0].Digest {
		m.Feeds = []FeedMark{registered}
	}
}

// SecretNames returns the names of the secrets whose field paths have the prefix.
func (m *Mark) SecretNames(prefix string) []string {
	if m == nil {
		return nil
	}
	return withPrefix(m.Secrets.Names, prefix)
}

// withPrefix returns the rest of each field path that has the prefix.
func withPrefix(fields []string, prefix string) []string {
	var names []string
	for _, field := range fields {
		if name, ok := strings.CutPrefix(field, prefix); ok {
			names = append(names, name)
		}
	}
	return names
}
