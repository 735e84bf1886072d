// Package redact removes secrets from text that others wrote, such as a server's
// errors and a build's output.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/lazyregexp"
)

// minDistinctive is the fewest characters that do not appear in other text by chance.
const minDistinctive = 8

// jsonScalar matches each string, number and word of valid JSON.
var jsonScalar = lazyregexp.New(`"(?:[^"\\]|\\.)*"|[-+.\w]+`)

// IsDistinctive reports whether a value is long enough to be recognised inside other text.
func IsDistinctive(value entity.JSON) bool {
	text, isString := value.Text()
	if !isString {
		text = string(value)
	}
	return utf8.RuneCountInString(strings.TrimSpace(text)) >= minDistinctive
}

// Redactor replaces secrets in the encodings that they are likely to come back in.
type Redactor struct {
	// replacer is made at its first use, since most runs have nothing to redact.
	replacer func() *strings.Replacer
}

// New returns a redactor of the entities' secret values. Code that has a client
// uses the client's Redactor method instead, which adds its credentials.
func New(entities ...*entity.Entity) Redactor { return NewWithKey("", entities...) }

// NewWithKey is New, and also redacts an OpenWhisk key.
func NewWithKey(key entity.Key, entities ...*entity.Entity) Redactor {
	var values []entity.JSON
	for _, e := range entities {
		values = slices.AppendSeq(values, maps.Values(e.SecretValues()))
	}
	return Redactor{sync.OnceValue(func() *strings.Replacer { return newReplacer(key, values) })}
}

// OfValues returns a redactor of secrets that belong to no entity.
func OfValues(values ...entity.JSON) Redactor {
	return Redactor{sync.OnceValue(func() *strings.Replacer { return newReplacer("", values) })}
}

func newReplacer(key entity.Key, values []entity.JSON) *strings.Replacer {
	_, password, _ := strings.Cut(string(key), ":")
	secrets := encodings(string(key))
	// A short key's second half would match ordinary words.
	if len(password) >= minDistinctive {
		secrets = append(secrets, password)
	}
	for _, value := range values {
		secrets = append(secrets, secretTexts(value)...)
	}
	// The longest must come first, or a secret that starts with another would be left half shown.
	slices.SortFunc(secrets, func(a, b string) int { return len(b) - len(a) })
	var pairs []string
	for _, secret := range secrets {
		if strings.TrimSpace(secret) != "" {
			pairs = append(pairs, secret, entity.Redacted)
		}
	}
	return strings.NewReplacer(pairs...)
}

// Redact returns text without the secrets.
func (r Redactor) Redact(text string) string { return r.replacer().Replace(text) }

// RedactJSON returns valid JSON without the secrets. It stays valid, also where a secret is a number.
func (r Redactor) RedactJSON(document string) string {
	return jsonScalar().ReplaceAllStringFunc(document, func(scalar string) string {
		text, isString := entity.JSON(scalar).Text()
		if !isString {
			text = scalar
		}
		if shown := r.Redact(text); shown != text {
			return string(entity.String(shown))
		}
		return scalar
	})
}

// RedactDetails returns the diagnostics without secrets in their Detail, which is other programs'
// output.
func (r Redactor) RedactDetails(diags diag.List) diag.List {
	diags = slices.Clone(diags)
	for i := range diags {
		diags[i].Detail = r.Redact(diags[i].Detail)
	}
	return diags
}

// secretTexts lists the texts to redact for a value, which are the whole value and each distinctive
// part of it.
func secretTexts(value entity.JSON) []string {
	if text, ok := value.Text(); ok {
		return encodings(text)
	}
	texts := []string{string(value)}
	var list []entity.JSON
	var object map[string]entity.JSON
	if json.Unmarshal([]byte(value), &list) != nil && json.Unmarshal([]byte(value), &object) == nil {
		list = slices.Collect(maps.Values(object))
	}
	for _, item := range list {
		if IsDistinctive(item) {
			texts = append(texts, secretTexts(item)...)
		}
	}
	return texts
}

func encodings(secret string) []string {
	escaped := url.QueryEscape(secret)
	quoted := string(entity.String(secret))
	return []string{
		secret,
		strings.TrimSpace(secret),
		quoted[1 : len(quoted)-1],
		escaped,
		url.PathEscape(secret),
		// These are the forms that Python's quote and JavaScript's encodeURIComponent write.
		strings.NewReplacer("+", "%20", "%2F", "/").Replace(escaped),
		strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(escaped),
		base64.StdEncoding.EncodeToString([]byte(secret)),
	}
}
