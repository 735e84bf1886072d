package project

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// locateVariables records in the sources of the resources' secrets where each variable was found.
func (r *resolver) locateVariables(resources []resource.Resource) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, declared := range resources {
		for _, value := range declared.Interpolated {
			for _, variable := range value.Source.References() {
				variable.Place = r.places[variable.Name]
			}
		}
	}
}

// withoutKeptVariables returns the unset variables other than those that only leave a secret missing.
// An optional one stays, since it is taken as empty where the server has nothing to keep.
func withoutKeptVariables(set resource.Set) []resource.Unset {
	inSecrets := map[string]bool{}
	for _, declared := range set.Resources {
		for _, value := range declared.Interpolated {
			for _, variable := range value.Source.References() {
				inSecrets[variable.Name] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(set.Unset), func(u resource.Unset) bool {
		return u.Use == resource.InValue && inSecrets[u.Name] && !u.Optional
	})
}
