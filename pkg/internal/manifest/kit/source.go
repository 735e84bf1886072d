package kit

import (
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// SourceBuilder puts together the source of a value that is made of text and of other values.
// Only text that is written in a manifest gets into the source.
type SourceBuilder struct {
	parts []entity.ValueSource
	// text has been added since the last of the parts.
	text strings.Builder
	// unknown says that one of the values is a secret without a source.
	unknown bool
}

// AddText adds text that is written in the manifest.
func (b *SourceBuilder) AddText(text string) { b.text.WriteString(text) }

// Add adds a value's Text.
func (b *SourceBuilder) Add(v Value) {
	if !b.addSource(v, false) {
		b.AddText(v.Text())
	}
}

// AddEscaped adds a string as it stands between the quotes in JSON.
func (b *SourceBuilder) AddEscaped(v Value) {
	if !b.addSource(v, true) {
		b.AddText(string(v.JSON[1 : len(v.JSON)-1]))
	}
}

// AddJSON adds a value's JSON.
func (b *SourceBuilder) AddJSON(v Value) {
	if v.isString() {
		b.AddText(`"`)
		b.AddEscaped(v)
		b.AddText(`"`)
	} else {
		b.Add(v)
	}
}

// addSource adds a value by its source, and reports false for one that is only text.
func (b *SourceBuilder) addSource(v Value, escaped bool) bool {
	if v.Source == nil {
		b.unknown = b.unknown || v.Secret
		return v.Secret
	}
	b.endText()
	part := *v.Source
	part.Escaped = escaped
	b.parts = append(b.parts, part)
	return true
}

func (b *SourceBuilder) endText() {
	if b.text.Len() > 0 {
		b.parts = append(b.parts, entity.ValueSource{Kind: entity.SourceText, Text: b.text.String()})
		b.text.Reset()
	}
}

// Source returns the source of all that was added, as a string. It is nil if
// that is only text, or if some of it could not be looked up again.
func (b *SourceBuilder) Source() *entity.ValueSource {
	if b.unknown || len(b.parts) == 0 {
		return nil
	}
	b.endText()
	if lone := b.parts[0]; len(b.parts) == 1 && !lone.JSON && !lone.Escaped {
		return &lone
	}
	return &entity.ValueSource{Kind: entity.SourceJoin, Parts: b.parts}
}

// AsDefaultOf returns the value with a source which says that it stands in for an unset variable.
func (v Value) AsDefaultOf(variable string) Value {
	fallback := v.Source
	if fallback == nil && v.Secret {
		return v
	}
	if fallback == nil {
		fallback = &entity.ValueSource{Kind: entity.SourceText, Text: string(v.JSON), JSON: true}
	}
	v.Source = &entity.ValueSource{Kind: entity.SourceVariable, Name: variable, Default: fallback, JSON: !v.isString()}
	return v
}

func (v Value) isString() bool { return strings.HasPrefix(string(v.JSON), `"`) }
