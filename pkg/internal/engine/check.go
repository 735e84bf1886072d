package engine

import (
	"errors"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// checkGateway decides what a failure to list the APIs means. A request that
// declares none can go on without the gateway, unless the failure may pass.
func (r *Request) checkGateway(failure error) error {
	switch {
	case failure == nil:
	case r.declaresAPIs() && errors.Is(failure, openwhisk.ErrNoKey):
		// The planner reports the APIs that need the key.
	case r.declaresAPIs(), errors.Is(failure, openwhisk.ErrTransient):
		return failure
	default:
		r.diags.Warnf(diag.NotChecked, diag.Position{}, "any API that the project owns is left as it is: %v", failure)
	}
	return nil
}

// checkUnread stops a plan that removes an undeclared entity while a file that may declare it could not be read.
func (r *Request) checkUnread(p *Plan) diag.List {
	for _, change := range p.Changes {
		isSubject := func(e *entity.Entity) bool { return e.Name == change.Subject().Name }
		if change.Desired == nil && len(r.unread) > 0 && !slices.ContainsFunc(r.plan.Retired, isSubject) {
			return r.unread
		}
	}
	return nil
}

// reportUnsupported explains what the plan leaves out. That is an error unless the user has allowed it.
func (r *Request) reportUnsupported(p *Plan) (diags diag.List) {
	for _, e := range p.Desired {
		need, indirect := p.MissingNeeds[e.Name]
		switch {
		case e.Unsupported, !slices.Contains(p.Unsupported, e.Name):
			// The loader has reported an entity that no OpenWhisk could run.
		case indirect && r.skipUnsupported:
			diags.Warnf(diag.Unsupported, e.Origin.At(need.Field), "left out %s: it needs %s %s", e, need.Kind.Noun(), need.Name)
		case indirect:
			// The error about the entity that it needs is enough.
		case r.skipUnsupported:
			diags.Warnf(diag.Unsupported, e.Origin.At(""), "left out %s: it needs %s, or the feed %s, which this server lacks",
				e, e.Feed.Replaces, e.Feed.Name)
		default:
			diags.Errorf(diag.MissingDependency, e.Origin.At(""), "%s needs %s, or the feed %s in its place, which this server lacks",
				e, e.Feed.Replaces, e.Feed.Name).
				Advisef("install the feed").
				Advisef("remove the trigger").
				Offer("deploy the rest", diag.OptionSkipUnsupported)
		}
	}
	return diags
}

// markDeleted records as drift the creation of an entity that is known to have been deployed.
func (r *Request) markDeleted(changes []*plan.Change) {
	for _, change := range changes {
		if change.Action == plan.Create && r.options.WasDeployed != nil && r.options.WasDeployed(change.Desired) {
			change.Drift = plan.DriftDeleted
		}
	}
}

// review finds the plans that usually come from a wrong project name or a missing prefix.
func (r *Request) review(p *Plan) diag.List {
	var diags diag.List
	if len(p.Desired)+len(p.Changes)+len(p.Kept) == 0 {
		diags.Notef(diag.EmptyProject, diag.Position{}, "the project %q owns nothing in this namespace", p.Owner.Project)
	}
	if r.defaultName && !r.options.Shared && len(p.Desired) > 0 && p.Plan.Diagnostics.Has(diag.OwnershipConflict) {
		diags.Notef(diag.ProjectName, diag.Position{}, "this run is the project %q, after its directory", p.Owner.Project).
			Offer("if these manifests are part of another, do not adopt, but pass its name", diag.OptionName)
	}
	// Leaving the feeds out is meant for previews. The main deployment must keep its registrations.
	keepFeeds := r.options.NoFeeds && r.options.Prefix == ""
	for _, change := range p.Changes {
		if keepFeeds && change.Desired != nil && len(change.Trigger.StaleFeeds) > 0 {
			diags.Errorf(diag.FeedRegistration, change.Desired.Origin.Position,
				"leaving the feeds out would unregister the feed of %s", change.Desired).
				Offer("make a preview", diag.OptionPrefix).
				Advisef("take the feed out of the manifest")
		}
	}
	return diags
}
