package project

import (
	"context"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
)

// NewLookup returns a Lookup for a run that reads no manifests. It finds values in the environment,
// and in the env files in the directory of the first path and in WorkDir.
func NewLookup(o Options) entity.Lookup {
	values := newResolver(o, manifest.NewReader(o.FS, o.WorkDir), projectDirectory(o))
	values.readsNoManifests = true
	return values.newLookup()
}

// newLookup returns a Lookup whose values say where they were found.
func (r *resolver) newLookup() entity.Lookup {
	lookup := convert.NewLookup(r, r.variable)
	return func(ctx context.Context, source entity.Source) (entity.Values, error) {
		values, err := lookup(ctx, source)
		if source.Kind != entity.SourceVariable {
			return values, err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		for _, value := range values {
			value.Source.Place = r.places[source.Name]
		}
		return values, err
	}
}
