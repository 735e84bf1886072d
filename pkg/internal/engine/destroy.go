package engine

import (
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// DestroyOptions says how to remove a project.
type DestroyOptions struct {
	Identity
	Explicit Explicit
	// Author names the run to those that wait for its lock.
	Author string
	// Shared is for a project that was deployed with DeployOptions.Shared.
	Shared bool
	// Orphan only takes the marks off, and leaves the entities on the server.
	Orphan bool
	// ForceFeeds deletes a trigger even if its feed refuses to unregister it.
	ForceFeeds bool
}

// NewDestroyRequest returns the request to remove a project. If the project's name is
// stated and it is not shared, that is all that it owns. Otherwise it is only
// what the project declares. The project needs no more than the mode NamesOnly.
func NewDestroyRequest(p *project.Project, options DestroyOptions) *Request {
	r := startDestroyRequest(p, options)
	r.plan.Retired = p.Entities()
	if !r.defaultName && !options.Shared {
		r.plan.Scope = plan.PruneLeftovers
	}
	if options.Name == "" {
		r.diags = append(r.diags, checkEmpty(p, false)...)
	}
	if !r.hasOwner() {
		r.adviseName(r.diags.Errorf(diag.ProjectName, diag.Position{}, "the project has no name"))
	}
	return r
}

// NewDestroyAllRequest returns the request to remove all that an owner has, going by the
// marks alone. The lookup finds the secrets that feeds need, and destinations,
// which may be nil, are where any manifests say that the project was deployed.
func NewDestroyAllRequest(options DestroyOptions, lookup entity.Lookup, destinations []entity.Destination) *Request {
	r := startDestroyRequest(&project.Project{Lookup: lookup, Destinations: destinations}, options)
	r.plan.Scope = plan.PruneLeftovers
	if options.Shared {
		r.plan.Ownership.Predecessors = entity.WskdeployAnnotations()
	}
	if r.defaultName {
		r.diags.Errorf(diag.ProjectName, diag.Position{}, "the project has no name").Offer("name it", diag.OptionName)
	}
	return r
}

func startDestroyRequest(p *project.Project, options DestroyOptions) *Request {
	r := newProjectRequest(p, DeployOptions{
		Identity: options.Identity, Explicit: options.Explicit, Shared: options.Shared, Policy: Policy{ForceFeeds: options.ForceFeeds},
		Release: ReleaseOptions{Info: release.Info{Author: options.Author}, Unrecorded: true},
	})
	r.destroys = true
	r.disownAliases()
	r.plan.Deletion = plan.DeleteAndReplace
	if options.Orphan {
		r.plan.Deletion = plan.OrphanUnwanted
	}
	return r
}

// NewDestroyEntityRequest returns the request to delete one entity, or to orphan it if that is its deletion policy.
func NewDestroyEntityRequest(retired *entity.Entity, options EntityOptions) *Request {
	r := newEntityRequest(options)
	r.plan.Retired = []*entity.Entity{retired}
	return r
}
