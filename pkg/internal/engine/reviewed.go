package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/savedplan"
)

// maxDifferences bounds the errors about the changes of a saved plan that is out of date.
const maxDifferences = 20

// SavedPlanOptions says how to apply a saved plan. What decides the changes comes from the file.
type SavedPlanOptions struct {
	// Name and Prefix, where they are set, must be those that the plan was made with.
	Name, Prefix string
	// FailOnDrift and ForceFeeds mean the same as in Policy.
	FailOnDrift, ForceFeeds bool
	Checks                  CheckOptions
	// Release gets its commit from the file.
	Release ReleaseOptions
	// Lookup finds the plan's secrets.
	Lookup entity.Lookup
}

// ReadSavedPlan returns the request to apply a plan that Plan.Save has written. It sends nothing. Every plan
// of that request has errors unless its target, its secrets and its changes are those that were saved.
func (e *Engine) ReadSavedPlan(ctx context.Context, path string, options SavedPlanOptions) (*Request, error) {
	if e.client.Key() == "" {
		return nil, errNoKeyForSavedPlan()
	}
	saved, err := savedplan.ReadFile(ctx, path, e.client.Key())
	if err != nil {
		return nil, err
	}
	switch {
	case !openwhisk.SameHost(saved.Host, e.client.Host()):
		return nil, otherTarget("the server", saved.Host, e.client.Host())
	case options.Prefix != "" && options.Prefix != saved.Prefix:
		return nil, otherTarget("the prefix", saved.Prefix, options.Prefix)
	case options.Name != "" && saved.Prefix+options.Name != saved.Project:
		return nil, otherTarget("the project", saved.Project, saved.Prefix+options.Name)
	}
	return newSavedPlanRequest(saved, options), nil
}

func otherTarget(what, saved, chosen string) error {
	return diag.Wrap(fmt.Errorf("the saved plan is for %s %q, and not for %q", what, saved, chosen), diag.WrongTarget,
		diag.Alternative{Text: "apply it where it was made"}, diag.Alternative{Text: "make a new plan"})
}

func newSavedPlanRequest(saved *savedplan.File, options SavedPlanOptions) *Request {
	policy := Policy{
		Adopt: saved.Options.Adopt, AdoptFrom: saved.Options.AdoptFrom,
		FailOnDrift: options.FailOnDrift, ForceFeeds: options.ForceFeeds || saved.Options.ForceFeeds,
	}
	if saved.Options.Refresh {
		policy.Refresh = plan.CompareAll
	}
	r := newRequest(entity.Owner{Project: saved.Project, Manager: entity.ManagerCLI}, DeployOptions{
		Identity: Identity{Prefix: saved.Prefix}, Policy: policy, Checks: options.Checks,
		Release: options.Release.fromCommit(saved.Commit, saved.Dirty), KeepSecrets: true,
	}, options.Lookup)
	r.reviewed = &saved.Document
	r.lookUpFirst = true
	r.skipUnsupported = saved.Options.SkipUnsupported
	switch {
	case saved.Options.Partial:
	case saved.Options.Prune:
		r.plan.Scope = plan.PruneLeftovers
		r.plan.Deletion = plan.DeleteAndReplace
	default:
		r.plan.Scope = plan.ReportLeftovers
	}
	for _, predecessor := range saved.Options.Predecessors {
		r.plan.Ownership.Predecessors = append(r.plan.Ownership.Predecessors, entity.Predecessor(predecessor))
	}
	r.plan.Signatures = map[entity.Name]entity.SecretsMark{}
	for i, want := range saved.Desired {
		reviewed := saved.Entities[i]
		r.plan.Signatures[want.Name] = entity.SecretsMark{HMAC: reviewed.SecretsHMAC, Unsigned: reviewed.Unsigned}
		r.plan.Desired = append(r.plan.Desired, want.WithValues(func(field, _ string, value entity.Value) entity.Value {
			value.Kept = reviewed.Secrets[field].Kept
			return value
		}))
	}
	return r
}

// fromCommit returns the options for a release whose sources are not those of the machine that applies it.
func (o ReleaseOptions) fromCommit(commit string, dirty bool) ReleaseOptions {
	o.Commit = commit
	o.Dirty = dirty
	if complete := o.Complete; complete != nil {
		o.Complete = func(ctx context.Context, info *release.Info) {
			complete(ctx, info)
			info.Dirty = dirty
		}
	}
	return o
}

// Prefix returns the prefix of a preview's names, or an empty string.
func (r *Request) Prefix() string { return r.options.Prefix }

// checkReviewed reports how a plan that was made from a saved one differs from that.
func (p *Plan) checkReviewed(ctx context.Context) diag.List {
	r := &p.request
	if r.reviewed == nil || r.singleEntityCatalog != nil {
		return nil
	}
	if p.Namespace != r.reviewed.Namespace {
		return diag.List{diag.FromError(otherTarget("the namespace", r.reviewed.Namespace, p.Namespace))}
	}
	// With the wrong secrets, the changes would differ for that reason alone.
	if diags := p.checkReviewedSecrets(ctx); len(diags) > 0 || r.diags.HasErrors() {
		return diags
	}
	return compareChanges(r.reviewed.Changes, p.savedChanges())
}

func (p *Plan) checkReviewedSecrets(ctx context.Context) (diags diag.List) {
	for i, want := range p.request.plan.Desired {
		reviewed := p.request.reviewed.Entities[i]
		live := p.state.Entities[want.Name]
		markVouches := live != nil && live.IsIntact() && live.Mark.Secrets.HMAC == reviewed.SecretsHMAC
		secrets := want.OwnSecrets()
		for _, field := range secrets.Keys() {
			secret := secrets[field]
			isUnseen := secret.IsEncrypted() || secret.IsMissing()
			switch {
			case secret.IsMissing() && !secret.Kept: // It has been reported.
			case p.client.Key().SignValue(want.Name, field, secret.JSON) == reviewed.Secrets[field].HMAC, isUnseen && markVouches:
			case !secret.Kept:
				diags.Errorf(diag.StalePlan, diag.Position{}, "the secret %s of %s, from %s, is not the one that the plan was made with",
					field, want, secret.Source).
					Offer("supply that one", diag.OptionVariables).
					Advisef("make a new plan")
			case secret.Source == nil || reviewed.Secrets[field].Kept:
				diags.Errorf(diag.StalePlan, diag.Position{}, "the secret %s of %s has changed on the server since the plan was made", field, want).
					Advisef("make a new plan")
			default:
				_, cause := p.request.lookUp(ctx, secret)
				diags.Errorf(diag.UnresolvedValue, diag.Position{}, "the plan needs the secret %s of %s, and %v", field, want, cause)
			}
		}
	}
	return diags
}

// compareChanges reports each entity whose change is not the reviewed one.
func compareChanges(reviewed, now []savedplan.Change) (diags diag.List) {
	stale := func(format string, args ...any) {
		diags.Errorf(diag.StalePlan, diag.Position{}, "the saved plan is out of date: "+format, args...).Advisef("make a new plan")
	}
	if len(now) == 0 && len(reviewed) > 0 {
		stale("its changes have been made already")
		return diags
	}
	expected := map[string]savedplan.Change{}
	for _, change := range reviewed {
		expected[change.Name] = change
	}
	for _, change := range now {
		was, isReviewed := expected[change.Name]
		delete(expected, change.Name)
		if !isReviewed {
			stale("it does not %s, which is now needed", describeChange(change))
		} else if was.Action != change.Action || was.HMAC != change.HMAC {
			stale("%s %s has changed on the server", entity.Kind(change.Kind).Noun(), change.Name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(expected)) {
		stale("there is no longer a need to %s", describeChange(expected[name]))
	}
	if others := len(diags) - maxDifferences; others > 0 {
		diags = diags[:maxDifferences]
		stale("%d more changes differ", others)
	}
	return diags
}

func describeChange(change savedplan.Change) string {
	return fmt.Sprintf("%s %s %s", change.Action, entity.Kind(change.Kind).Noun(), change.Name)
}
