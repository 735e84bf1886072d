package convert

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const feedParameterPrefix = "spec." + entity.FieldFeed

// feedSources lists the references among a feed's parameters, in the order in which they apply.
func (c *conversion) feedSources(feed *v1alpha1.Feed) []entity.Source {
	var sources []entity.Source
	for _, from := range feed.ParametersFrom {
		source := entity.Source{Key: from.Key, As: from.As, JSON: from.JSON}
		switch {
		case from.SecretRef != nil:
			source.Kind = Secret
			source.Name = from.SecretRef.Name
		case from.ConfigMapRef != nil:
			source.Kind = ConfigMap
			source.Name = from.ConfigMapRef.Name
		default:
			continue
		}
		sources = append(sources, source)
	}
	for _, path := range slices.Sorted(maps.Keys(c.resource.Interpolated)) {
		value := c.resource.Interpolated[path]
		name, ok := strings.CutPrefix(path, feedParameterPrefix)
		if ok && value.Variable != "" {
			sources = append(sources, entity.Source{Kind: entity.SourceVariable, Name: value.Variable, As: name, JSON: value.Parsed})
		}
	}
	return sources
}

// literalFeedValues returns those of the feed's parameters that are not references. It reports no
// errors, because they must not stop an undeploy.
func (c *conversion) literalFeedValues(feed *v1alpha1.Feed) entity.Values {
	values := entity.Values{}
	for name, raw := range feed.Parameters {
		if value, err := entity.ParseJSON(raw); err == nil {
			values[name] = entity.Value{JSON: value}
		}
	}
	for path, value := range c.resource.Interpolated {
		if name, ok := strings.CutPrefix(path, feedParameterPrefix); ok {
			values[name] = entity.Value{JSON: value.JSON, Secret: true}
		}
	}
	return values
}

// NewLookup returns a Lookup for the references that are stored in marks. If variable is nil, no
// variable is set.
func NewLookup(resolver Resolver, variable func(name string) (string, bool)) entity.Lookup {
	return func(ctx context.Context, source entity.Source) (entity.Values, error) {
		data, err := readSource(ctx, resolver, variable, source)
		if err != nil {
			return nil, err
		}
		values := entity.Values{}
		origin := &entity.ValueSource{Kind: source.Kind, Name: source.Name, Key: source.Key, Place: data.Place}
		for key, raw := range data.Values {
			value := entity.String(string(raw))
			if source.JSON {
				value, err = entity.ParseJSON(raw)
			}
			if err != nil {
				return nil, diag.Advise(fmt.Errorf("%s %q is %w", source.Kind, source.Name, err), "correct it")
			}
			values[cmp.Or(source.As, key)] = entity.Value{JSON: value, Secret: data.Secret, Source: origin}
		}
		return values, nil
	}
}

func readSource(ctx context.Context, resolver Resolver, variable func(string) (string, bool), source entity.Source) (Data, error) {
	ref := Reference{Kind: source.Kind, Name: source.Name, Key: source.Key}
	switch {
	case source.Kind == entity.SourceVariable:
		text := ""
		if variable != nil {
			text, _ = variable(source.Name)
		}
		if text == "" {
			return Data{}, diag.Advise(fmt.Errorf("the variable %s is not set", source.Name), "set it")
		}
		return Data{Values: map[string][]byte{source.Name: []byte(text)}, Secret: true}, nil
	case source.Kind != Secret && source.Kind != ConfigMap, strings.ContainsAny(source.Name, `/\`):
		// The source comes from the server, so it is not trusted, and its name becomes part of a
		// file's name.
		return Data{}, fmt.Errorf("%s is no valid reference", ref)
	}
	data, err := resolve(ctx, resolver, ref)
	if errors.Is(err, ErrReported) {
		return Data{}, diag.Advise(fmt.Errorf("%s comes from a file that has errors", ref), "correct it")
	}
	return data, err
}
