package convert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
)

// ErrReported is returned by a Resolver that has reported the failure itself, at a better position
// than the reference's.
var ErrReported = errors.New("already reported")

// The kinds of object that a Reference names.
const (
	Secret    = "Secret"
	ConfigMap = "ConfigMap"
)

// Reference asks for the values of a Secret or a ConfigMap.
type Reference struct {
	Kind, Name string
	// Key is the one key that is wanted, or empty for all.
	Key string
}

// String names the object in a sentence.
func (r Reference) String() string { return fmt.Sprintf("%s %q", r.Kind, r.Name) }

// Data holds the values that a Reference resolves to. It may have more keys than were asked for.
type Data struct {
	Values map[string][]byte
	// Secret marks the values as secret even if the reference names a ConfigMap.
	Secret bool
	// Place says where the values were found, such as "TOKEN at .env:3". It may be empty.
	Place string
}

// Resolver reads Secrets and ConfigMaps. It must be safe for concurrent use.
type Resolver interface {
	// Resolve returns a *NotFoundError if the object is missing, which an optional reference
	// tolerates. Its errors carry a remedy, and never hold a value.
	Resolve(ctx context.Context, ref Reference) (Data, error)
}

// NotFoundError says that an object or a key is missing or empty.
type NotFoundError struct {
	// Message gives the cause. A Resolver adds the remedy with diag.Advise.
	Message string
}

func (e *NotFoundError) Error() string { return e.Message }

// NotFoundf returns a *NotFoundError.
func NotFoundf(format string, args ...any) error { return &NotFoundError{fmt.Sprintf(format, args...)} }

func isNotFound(err error) bool {
	_, ok := errors.AsType[*NotFoundError](err)
	return ok
}

// reference checks the pair of fields that name a Secret or a ConfigMap.
func (c *conversion) reference(field string, secret, configMap *v1alpha1.LocalReference) (Reference, bool) {
	var ref Reference
	switch {
	case (secret == nil) == (configMap == nil):
		c.failf(diag.InvalidValue, field, "%s must name one object", field).
			Advisef("set either secretRef or configMapRef")
		return ref, false
	case secret != nil:
		field += ".secretRef"
		ref = Reference{Kind: Secret, Name: secret.Name}
	default:
		field += ".configMapRef"
		ref = Reference{Kind: ConfigMap, Name: configMap.Name}
	}
	if ref.Name == "" || strings.ContainsAny(ref.Name, `/\`) {
		c.failf(diag.InvalidName, field, "%s has no valid name", field).
			Advisef("set name to the %s's metadata.name", ref.Kind)
		return ref, false
	}
	return ref, true
}

// resolve returns only the values that a reference asks for.
func resolve(ctx context.Context, resolver Resolver, ref Reference) (Data, error) {
	if resolver == nil {
		return Data{}, diag.Advise(fmt.Errorf("%s cannot be read here", ref), "write the value in the resource")
	}
	data, err := resolver.Resolve(ctx, ref)
	if err != nil {
		return Data{}, err
	}
	data.Secret = data.Secret || ref.Kind == Secret
	if ref.Key == "" {
		return data, nil
	}
	value, ok := data.Values[ref.Key]
	if !ok {
		return Data{}, diag.Advise(NotFoundf("%s has no key %q%s", ref, ref.Key, diag.Suggest(ref.Key, maps.Keys(data.Values))), "add it there")
	}
	data.Values = map[string][]byte{ref.Key: value}
	return data, nil
}

// failReference reports a reference that could not be resolved, unless the Resolver has reported it.
func (c *conversion) failReference(field string, err error) *diag.Diagnostic {
	if errors.Is(err, ErrReported) {
		c.entity.Incomplete = true
		return &diag.Diagnostic{}
	}
	return c.failf(diag.UnresolvedValue, field, "%s: %v", field, err)
}
