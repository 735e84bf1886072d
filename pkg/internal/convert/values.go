package convert

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// parametersAndEnv returns the parameters and the environment variables in one list, which is how the
// server keeps them.
func (c *conversion) parametersAndEnv(ctx context.Context, parameters v1alpha1.ParameterSpec, env v1alpha1.EnvSpec) entity.Values {
	const field = "spec.env"
	values, _ := c.parameters(ctx, "spec.parameters", parameters)
	for i, source := range env.EnvFrom {
		if source.JSON {
			c.failf(diag.InvalidValue, indexed(field+"From", i)+".json", "environment variables are strings").
				Advisef("remove json, or use parametersFrom")
		}
	}
	literals := make(v1alpha1.Values, len(env.Env))
	for key, text := range env.Env {
		literals[key] = []byte(entity.String(text))
	}
	variables, _ := c.parameters(ctx, field, v1alpha1.ParameterSpec{Parameters: literals, ParametersFrom: env.EnvFrom})
	for _, key := range variables.Keys() {
		if _, taken := values[key]; taken {
			c.failf(diag.InvalidValue, field+"."+key, "%q is both a parameter and an environment variable, which OpenWhisk keeps in one list", key).
				Advisef("rename one")
			continue
		}
		value := variables[key]
		value.Env = true
		values[key] = value
	}
	return values
}

// parameters returns the values of a field such as spec.parameters. Later references override earlier
// ones, and literals override references. It also reports whether every value is known.
func (c *conversion) parameters(ctx context.Context, field string, spec v1alpha1.ParameterSpec) (values entity.Values, complete bool) {
	values = entity.Values{}
	complete = true
	declaredBy := map[string]string{}
	firstUnread := len(c.entity.UnreadSources)
	for i, source := range spec.ParametersFrom {
		sourceField := indexed(field+"From", i)
		found := entity.Values{}
		unread := len(c.entity.UnreadSources)
		complete = c.addSource(ctx, sourceField, source, found) && complete
		letOverride(c.entity.UnreadSources[unread:], values, spec.Parameters)
		for key, value := range found {
			stopOverriding(c.entity.UnreadSources[firstUnread:], key)
			values[key] = value
			declaredBy[key] = sourceField
		}
	}
	for key, sourceField := range declaredBy {
		c.inheritLine(field+"."+key, sourceField)
	}
	c.addLiterals(field, spec.Parameters, values)
	if c.keepsSecrets() {
		c.addDefaulted(field)
	}
	return values, c.addInterpolated(field, values) && complete
}

func (c *conversion) addLiterals(field string, literals v1alpha1.Values, values entity.Values) {
	for _, key := range slices.Sorted(maps.Keys(literals)) {
		if value, ok := c.literal(field+"."+key, literals[key]); ok && c.checkKey(field+"."+key, key) {
			values[key] = entity.Value{JSON: value}
		}
	}
}

// literal returns the value of a field in canonical form, and reports whether it is valid.
func (c *conversion) literal(field string, raw []byte) (entity.JSON, bool) {
	if len(raw) == 0 {
		raw = []byte("null")
	}
	value, err := entity.ParseJSON(raw)
	if err != nil {
		c.failf(diag.InvalidValue, field, "%s is %v", field, err).
			Advisef("correct it")
	}
	return value, err == nil
}

// addSource adds the values of one reference, and reports whether it was resolved.
func (c *conversion) addSource(ctx context.Context, field string, source v1alpha1.ValueSource, values entity.Values) bool {
	ref, ok := c.reference(field, source.SecretRef, source.ConfigMapRef)
	if source.As != "" && source.Key == "" {
		c.failf(diag.InvalidValue, field+".key", "%s has as but no key", field).
			Advisef("set key, or remove as to take every key")
		return false
	}
	if !ok || c.invalid.overlaps(field) || source.As != "" && !c.checkKey(field+".as", source.As) {
		return false
	}
	ref.Key = source.Key
	if c.Mode != Full {
		c.entity.Incomplete = true
		if ref.Key != "" {
			values[cmp.Or(source.As, ref.Key)] = entity.Value{Secret: ref.Kind == Secret}
		}
		return false
	}
	data, err := resolve(ctx, c.Resolver, ref)
	switch {
	case err == nil:
		return c.addData(field, source, ref, data, values)
	case isNotFound(err) && c.keepsSecrets():
		c.addUnresolved(field, source, ref, values)
		return false
	case isNotFound(err) && source.Optional:
		return true
	default:
		c.failReference(field, err)
		return false
	}
}

// addData adds the values that a reference resolved to, and reports whether all of them are valid.
func (c *conversion) addData(field string, source v1alpha1.ValueSource, ref Reference, data Data, values entity.Values) bool {
	for _, key := range slices.Sorted(maps.Keys(data.Values)) {
		raw := data.Values[key]
		if !utf8.Valid(raw) {
			c.failf(diag.InvalidValue, field, "the key %q of %s is not UTF-8 text", key, ref).
				Advisef("store it in base64, and decode it in the function")
			continue
		}
		value := entity.String(string(raw))
		var err error
		parsed := source.JSON || c.resource.DecodeValues && IsDecoded(raw, ref.Kind)
		if parsed {
			value, err = entity.ParseJSON(raw)
		}
		if err != nil {
			c.failf(diag.InvalidValue, field, "the key %q of %s is %v", key, ref, err).
				Advisef("correct it, or remove json")
			continue
		}
		name := cmp.Or(source.As, key)
		if !c.checkKey(field, name) {
			continue
		}
		found := entity.Value{JSON: value, Secret: data.Secret}
		if data.Secret {
			found.Source = &entity.ValueSource{Kind: ref.Kind, Name: ref.Name, Key: key, JSON: parsed, Place: data.Place}
		}
		values[name] = found
	}
	return len(values) == len(data.Values)
}

// checkKey refuses a name that the server would refuse or trim.
func (c *conversion) checkKey(field, key string) bool {
	ok := key != "" && key == strings.TrimSpace(key)
	if !ok {
		c.failf(diag.MissingField, field, "the name %q is empty, or has white space around it", key).
			Advisef("correct it")
	}
	return ok
}

// inheritLine gives a value that has no line of its own the line of the field that it came from, so that
// diagnostics about it have a position.
func (c *conversion) inheritLine(value, field string) {
	lines := c.entity.Origin.Lines
	if line, ok := lines[field]; ok && lines[value] == 0 {
		lines[value] = line
	}
}
