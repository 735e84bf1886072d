package engine

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/preflight"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

// DeployOptions says how to deploy a project.
type DeployOptions struct {
	Identity
	Policy
	Explicit Explicit
	Checks   CheckOptions
	Release  ReleaseOptions
	// Only narrows the request to the entities of these names, and what they need.
	Only []string
	// Prune deletes what the project owns and no longer declares.
	Prune bool
	// Shared lets several manifests name the same packages and APIs, as wskdeploy's may.
	Shared bool
	// NoFeeds leaves the triggers' feeds unregistered.
	NoFeeds bool
	// RuntimeFallback takes the family's default for a runtime that the server lacks.
	RuntimeFallback bool
	// KeepSecrets takes each secret whose value is missing from the server. One that the server lacks too, or
	// that a feed needs, is looked up by its source, and is an error if it cannot be found.
	KeepSecrets bool
	// WasDeployed, if it is set, reports whether an earlier run deployed an entity.
	// A deleted entity takes its mark with it, so only this tells it from a new one.
	WasDeployed func(*entity.Entity) bool
}

// NewDeployRequest returns the request to make the server match a project.
func NewDeployRequest(p *project.Project, options DeployOptions) *Request {
	r := newProjectRequest(p, options)
	r.unread = p.Unread()
	r.options.KeepSecrets = options.KeepSecrets || p.KeepSecrets
	r.feedsNeedSecrets = true
	r.plan.Desired = p.Entities()
	if options.NoFeeds {
		r.plan.Desired = withoutFeeds(r.plan.Desired)
	}

	partial := options.Only != nil || p.IsPartial()
	r.diags = append(r.diags, checkEmpty(p, options.Prune)...)
	switch {
	case len(r.plan.Desired) == 0:
		// The reason has been reported.
	case !r.hasOwner():
		r.adviseName(r.diags.Errorf(diag.ProjectName, diag.Position{},
			"the project has no name, and stdin has no directory to take one from"))
	case options.Prune && partial:
		r.diags.Errorf(diag.UnsafePrune, diag.Position{}, "pruning would delete all that the selection leaves out").
			Advisef("prune, or select entities, but not both")
	case options.Prune && r.defaultName && !r.diags.HasErrors():
		// A file with errors may be the one that states the name.
		r.adviseName(r.diags.Errorf(diag.UnsafePrune, diag.Position{},
			"pruning needs a stated project name, as another project's directory may be called %q too", r.Owner().Project))
	}
	if options.Only != nil {
		r.plan.Desired = selectEntities(r.plan.Desired, options.Only, &r.diags)
	}

	switch {
	case partial, r.diags.HasErrors():
		// With part of the input unread, much would only seem to be left over.
	case options.Prune:
		r.plan.Scope = plan.PruneLeftovers
	case !options.Shared:
		r.plan.Scope = plan.ReportLeftovers
	}
	if options.Prune {
		r.plan.Deletion = plan.DeleteAndReplace
	}
	return r
}

func withoutFeeds(entities []*entity.Entity) []*entity.Entity {
	for i, e := range entities {
		entities[i] = new(*e)
		entities[i].Feed = nil
	}
	return entities
}

// checkEmpty refuses a project that declares nothing, unless its load has said why.
func checkEmpty(p *project.Project, prune bool) diag.List {
	if len(p.Entities()) > 0 || p.Diagnostics().HasErrors() {
		return nil
	}
	// A damaged file is the likelier cause, and advice to remove the project would be dangerous.
	if unread := p.Unread(); len(unread) > 0 {
		return unread
	}
	var diags diag.List
	d := diags.Errorf(diag.EmptyProject, diag.Position{}, "there is no Package, Function, Trigger, Rule or API in %s", p.Source).
		Advisef("correct the path")
	if prune {
		d.Offer("as pruning refuses empty input, remove the whole project", diag.OptionDestroy)
	} else {
		d.Offer("start a project", diag.OptionInit)
	}
	return diags
}

// CheckLoad returns the diagnostics of a project's load, with an error if the
// project declares nothing. It is for callers that show a project and do not deploy it.
func CheckLoad(p *project.Project) diag.List {
	return append(p.Diagnostics(), checkEmpty(p, false)...)
}

// Validate returns all that is wrong with a project that can be known without a
// server. The platform gives the limit on the size of code.
func Validate(ctx context.Context, p *project.Project, platform entity.Platform) diag.List {
	entities := p.Entities()
	return slices.Concat(CheckLoad(p), plan.Validate(entities), CheckCodeSizes(ctx, platform, entities), preflight.CheckOffline(ctx, entities))
}

// EntityOptions says how to deploy or destroy one entity on its own, as the operator does.
type EntityOptions struct {
	Owner entity.Owner
	Policy
	Checks CheckOptions
	// Catalog is what the server accepts, from an earlier listing.
	Catalog entity.Catalog
	// PreviouslyOwned says that the caller has a record of owning the entity, which stands in for an erased mark.
	PreviouslyOwned bool
	// Lookup finds the secrets that a feed needs to unregister a trigger.
	Lookup entity.Lookup
}

func newEntityRequest(options EntityOptions) *Request {
	r := newRequest(options.Owner, DeployOptions{Policy: options.Policy, Checks: options.Checks}, options.Lookup)
	r.singleEntityCatalog = &options.Catalog
	r.plan.Ownership.PreviouslyOwned = options.PreviouslyOwned
	return r
}

// NewDeployEntityRequest returns the request to make the server match one entity. It may
// replace a package with a binding, and never prunes.
func NewDeployEntityRequest(want *entity.Entity, options EntityOptions) *Request {
	r := newEntityRequest(options)
	r.plan.Desired = []*entity.Entity{want}
	r.plan.Deletion = plan.DeleteAndReplace
	return r
}
