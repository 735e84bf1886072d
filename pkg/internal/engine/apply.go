package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/apply"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// ApplyOptions tunes Apply.
type ApplyOptions struct {
	// OnStart is called as work on an entity starts, with words such as "the update of function a".
	// The function that it returns is called when that work ends. Both may be called concurrently.
	OnStart func(work string) (end func())
	// OnResult is called as each change ends, never for two at once.
	OnResult func(plan.Result)
	// OnChecks is called once the checks have ended, before any delete. It is not called if there are none.
	OnChecks func([]plan.CheckResult)
	// Verify is called once every write and every check has succeeded, before any delete, and even if
	// there are no changes. If it fails, nothing is pruned, and Apply returns a VerifyError.
	Verify func(context.Context) error
	// Grace is how long the changes under way may go on after the context ends.
	Grace time.Duration

	// LockTimeout is how long to wait for another run that holds the project's lock.
	LockTimeout time.Duration
	// OnLocked is called when the wait for such a run begins.
	OnLocked func(holder release.Release)
	// OnReplan is called when another run has made the plan out of date, and a new one has taken
	// its place. That plan may have errors. If OnReplan fails, so does Apply, and nothing is written.
	OnReplan func(context.Context, *Plan) error
	// OnRollback is called before RollbackOnFailure undoes the run, with the run's results.
	OnRollback func([]plan.Result)
}

// Apply carries out a plan, and returns a result for each change, in the plan's
// order. Whatever is left undone, the next plan takes up. It writes nothing if the
// plan's Err is not nil, if builds are still to run, or if an entity was not loaded in full.
//
// The functions' checks run after the writes and before the deletes, even if there are
// no changes. If one fails, nothing is pruned, and the results come with a CheckError.
func (e *Engine) Apply(ctx context.Context, p *Plan, options ApplyOptions) ([]plan.Result, error) {
	if p.err != nil {
		return nil, p.err
	}
	isIncomplete := func(e *entity.Entity) bool { return e.Incomplete && !slices.Contains(p.Unsupported, e.Name) }
	if len(p.Builds()) > 0 || slices.ContainsFunc(p.request.plan.Desired, isIncomplete) {
		return nil, ErrInvalid
	}
	p.verified = p.newVerification()
	if len(p.Changes)+len(p.verified.due) == 0 {
		return []plan.Result{}, nil
	}
	results, checks := e.applier.Apply(ctx, apply.Work{
		Options: apply.Options{OnStart: options.OnStart, OnResult: options.OnResult, OnChecks: options.OnChecks, Grace: options.Grace},
		Plan:    p.Plan, Request: p.request.plan, Catalog: p.state.Catalog, Observed: p.observed,
		Checked: p.verified.due, Redactor: p.redactor(), Lookup: p.request.lookup, ForceFeeds: p.request.options.ForceFeeds,
		Replan: func(ctx context.Context, want *entity.Entity) (*plan.Change, error) { return e.replan(ctx, p, want) },
	})
	for _, result := range results {
		p.apiURLs[result.Change.Subject().Name] = result.URL
	}
	p.verified.record(checks)
	return results, checksError(checks, context.Cause(ctx))
}

// replan reads one of a plan's entities afresh, and returns its change, or nil if it needs none.
func (e *Engine) replan(ctx context.Context, p *Plan, want *entity.Entity) (*plan.Change, error) {
	// The rules of ownership stay as they are. Only the scope narrows, and nothing may be deleted.
	r := p.request
	r.singleEntityCatalog = &p.state.Catalog
	r.plan.Desired = []*entity.Entity{want}
	r.plan.Retired = nil
	r.plan.Scope = plan.DeclaredOnly
	r.plan.Deletion = plan.DeleteUnwanted

	state := plan.NewState()
	for _, live := range p.state.Entities {
		// These say who owns a package or trigger whose mark was erased.
		if live.Mark != nil && live.Mark.Parent.Name == want.Name {
			state.Entities[live.Name] = live
		}
	}
	again, err := e.planAlone(ctx, r, state)
	if err != nil {
		return nil, err
	}
	if diags := again.Diagnostics.Errors(); len(diags) > 0 {
		return nil, diag.Wrap(errors.New(diags[0].Summary), diags[0].Code, diags[0].Remedy...)
	}
	if len(again.Changes) == 0 {
		return nil, nil
	}
	return again.Changes[0], nil
}
