package project

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// maxSecretSources bounds status.secretSources, unless the present revision alone has more.
const maxSecretSources = 256

// recordSecretSources adds to the status the Secrets and ConfigMaps that the entities take secrets from.
func (c *reconciler) recordSecretSources(desired []*entity.Entity) {
	used := sets.New[string]()
	for _, e := range desired {
		for value := range maps.Values(e.OwnSecrets()) {
			for _, reference := range value.Source.References() {
				if reference.Kind != entity.SourceVariable {
					used.Insert(controller.ReadsKey(reference.Kind, reference.Name))
				}
			}
		}
	}
	status := &c.project.Status
	earlier := slices.DeleteFunc(slices.Clone(status.SecretSources), used.Has)
	status.SecretSources = first(append(sets.List(used), earlier...), max(maxSecretSources, len(used)))
}

// releaseLookup returns the lookup of the secrets that a release refers to. Whoever has the OpenWhisk key can
// edit a release, so it reads only the Project's variables, and what the Project's own files have used.
func (c *reconciler) releaseLookup(ctx context.Context, in *controller.Inputs) (entity.Lookup, error) {
	// A variable that is missing keeps its value on the server, but one that could not be read must not.
	if errs := c.readVariables(ctx, in); in.FailedTransiently() {
		return nil, errors.New(controller.Summarize(errs))
	}
	allowed := sets.New(c.project.Status.SecretSources...)
	lookup := convert.NewLookup(in, c.variables.lookUp)
	return func(ctx context.Context, source entity.Source) (entity.Values, error) {
		if source.Kind != entity.SourceVariable && !allowed.Has(controller.ReadsKey(source.Kind, source.Name)) {
			return nil, fmt.Errorf("no revision of this Project is known to have used %s %q", source.Kind, source.Name)
		}
		return lookup(ctx, source)
	}, nil
}
