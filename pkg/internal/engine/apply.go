package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/apply"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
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
//
// If the project has a history, Apply holds its lock while it writes. If another run
// was first, Apply waits for it, and then replaces the plan by a new one.
func (e *Engine) Apply(ctx context.Context, p *Plan, options ApplyOptions) ([]plan.Result, error) {
	w := waiter{engine: e, options: options, deadline: time.Now().Add(options.LockTimeout)}
	for {
		if err := p.checkFit(); err != nil {
			return nil, err
		}
		if _, isLocked := w.holder(p); !isLocked {
			results, err := e.applyOnce(ctx, p, options)
			if !errors.Is(err, errOutOfDate) {
				return results, err
			}
		}
		if err := w.planAfresh(ctx, p); err != nil {
			return nil, err
		}
	}
}

// checkFit returns an error if the plan must not be applied.
func (p *Plan) checkFit() error {
	if p.err != nil {
		return p.err
	}
	isIncomplete := func(e *entity.Entity) bool { return e.Incomplete && !slices.Contains(p.Unsupported, e.Name) }
	if len(p.Builds()) > 0 || slices.ContainsFunc(p.request.plan.Desired, isIncomplete) {
		return ErrInvalid
	}
	return nil
}

// applyOnce returns errOutOfDate, before it has changed any entity, if another run has come in between.
func (e *Engine) applyOnce(ctx context.Context, p *Plan, options ApplyOptions) ([]plan.Result, error) {
	r := &p.request
	switch {
	case r.history == nil:
		return e.carryOut(ctx, p, options)
	case len(p.Changes) > 0 || p.removesHistory():
		return e.applyChanges(ctx, p, options)
	}
	results, err := e.carryOut(ctx, p, options)
	if err != nil || !r.recordsWithoutChanges() {
		return results, err
	}
	return e.runLocked(ctx, p, newCapturer(e.client, p.state, nil), func(context.Context) ([]plan.Result, error) { return results, nil })
}

// recordsWithoutChanges reports whether a run that finds nothing to change is a release all the same: one
// that shows an interrupted or failed release to be good, or a rollback to another release that is alike.
func (r *Request) recordsWithoutChanges() bool {
	isWhole := r.plan.Scope != plan.DeclaredOnly
	return r.records() && isWhole && (r.history.IsUnsettled() || r.rollback != nil && !r.history.IsLive(r.rollback.Number))
}

// applyChanges gathers all that the run may need, which is the last point at which it can refuse, and then writes.
func (e *Engine) applyChanges(ctx context.Context, p *Plan, options ApplyOptions) ([]plan.Result, error) {
	r := &p.request
	defer r.spool.Clear()
	c := newCapturer(e.client, p.state, p.changesByName())
	before, err := e.gather(ctx, p, c)
	isRefusal := errors.Is(err, history.ErrNoCode) || errors.Is(err, errCannotUndo)
	if isRefusal && r.locks() && errors.Is(e.checkPlanHolds(ctx, p), errOutOfDate) {
		// Another run may have moved what was looked for.
		return nil, errOutOfDate
	}
	if err != nil {
		return nil, err
	}
	write := func(ctx context.Context) ([]plan.Result, error) { return e.carryOutOrUndo(ctx, p, before, options) }
	if !r.locks() {
		return write(ctx)
	}
	return e.runLocked(ctx, p, c, write)
}

// gather fetches the old code that a rollback sends, and the backup that RollbackOnFailure needs.
func (e *Engine) gather(ctx context.Context, p *Plan, c *capturer) (*backup, error) {
	r := &p.request
	if r.rollback != nil {
		if err := p.fetchCode(ctx, r.spool, p.uploads()); errors.Is(err, history.ErrNoCode) {
			return nil, cannotRollBack(err, "choose another release")
		} else if err != nil {
			return nil, err
		}
	}
	if !r.options.Release.RollbackOnFailure {
		return nil, nil
	}
	return e.backUp(ctx, p, c, r.spool)
}

// carryOutOrUndo is carryOut, followed after a failure by a rollback to the backup, unless that is nil.
func (e *Engine) carryOutOrUndo(ctx context.Context, p *Plan, before *backup, options ApplyOptions) ([]plan.Result, error) {
	results, err := e.carryOut(ctx, p, options)
	if before == nil || ctx.Err() != nil || err == nil && firstFailure(results) == nil {
		return results, err
	}
	if options.OnRollback != nil {
		options.OnRollback(results)
	}
	p.outcome.Rollback = before.restore(ctx, results, options)
	// What the checks showed is no longer on the server.
	p.verified = nil
	return results, err
}

// carryOut makes the plan's changes and runs its checks, whatever the history says.
func (e *Engine) carryOut(ctx context.Context, p *Plan, options ApplyOptions) ([]plan.Result, error) {
	p.verified = p.newVerification()
	if len(p.Changes)+len(p.verified.due) == 0 && options.Verify == nil {
		return []plan.Result{}, nil
	}
	var verifyErr error
	verify := func(written []plan.Result) bool {
		p.recordURLs(written)
		if options.Verify == nil {
			return true
		}
		if err := options.Verify(ctx); err != nil {
			verifyErr = &VerifyError{err}
		}
		return verifyErr == nil
	}
	results, checks := e.applier.Apply(ctx, apply.Work{
		Options: apply.Options{OnStart: options.OnStart, OnResult: options.OnResult, OnChecks: options.OnChecks, Grace: options.Grace},
		Verify:  verify, Plan: p.Plan, Request: p.request.plan, Catalog: p.state.Catalog, Observed: p.observed,
		Checked: p.verified.due, Redactor: p.redactor(), Lookup: p.request.lookup, ForceFeeds: p.request.options.ForceFeeds,
		Replan: func(ctx context.Context, want *entity.Entity) (*plan.Change, error) { return e.replan(ctx, p, want) },
	})
	p.recordURLs(results)
	p.verified.record(checks)
	return results, cmp.Or(checksError(checks, context.Cause(ctx)), verifyErr)
}

func (p *Plan) recordURLs(results []plan.Result) {
	for _, result := range results {
		p.apiURLs[result.Change.Subject().Name] = result.URL
	}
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
