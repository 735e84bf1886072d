package convert

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

const fieldObjects = "spec.objects"

// IsDecoded reports whether a resource with DecodeValues reads a value of a Secret or a ConfigMap as
// JSON. A number in a Secret stays text, as it may be a password.
func IsDecoded(value []byte, kind string) bool {
	if !json.Valid(value) {
		return false
	}
	first := bytes.TrimSpace(value)[0]
	return kind != Secret || first != '-' && (first < '0' || first > '9')
}

// objectFields returns the fields of the JSON objects that the resource's ObjectsFrom refer to.
func (c *conversion) objectFields(ctx context.Context) entity.Values {
	values := entity.Values{}
	for i, from := range c.resource.ObjectsFrom {
		field := indexed(fieldObjects+"From", i)
		found := entity.Values{}
		if !c.addSource(ctx, field, from, found) {
			continue
		}
		var fields map[string]entity.JSON
		object := found[from.Key]
		if json.Unmarshal([]byte(object.JSON), &fields) != nil {
			c.failf(diag.InvalidValue, field, "the key %q holds no JSON object", from.Key).
				Advisef("correct it")
		}
		for name, value := range fields {
			if c.checkKey(field, name) {
				values[name] = entity.Value{JSON: value, Secret: object.Secret, Source: object.Source.Select(name)}
			}
		}
	}
	return values
}

// findToken sets a download's token from the first of the resource's TokenSecrets that has one.
func (c *conversion) findToken(ctx context.Context, download *source.Request) {
	const key = "token"
	for _, name := range c.resource.CodeOptions.TokenSecrets {
		if data, err := resolve(ctx, c.Resolver, Reference{Kind: Secret, Name: name, Key: key}); err == nil {
			download.Token = strings.TrimSpace(string(data.Values[key]))
			return
		}
	}
}
