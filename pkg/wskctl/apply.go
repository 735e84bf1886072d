package wskctl

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// ApplyOptions says how to apply a plan. The zero value is ready for use.
type ApplyOptions struct {
	// OnChange, if it is set, is called as each change ends. The calls may come
	// from several goroutines, but never overlap.
	OnChange func(ChangeResult)
	// Confirmed allows changes to a protected Environment.
	Confirmed bool

	// LockTimeout is how long to wait for another run of a project that has a history.
	// Zero means five minutes. If it is negative or has passed, the error has the code "locked".
	LockTimeout time.Duration
	// OnLocked, if it is set, is called with the other run's release as the wait begins.
	OnLocked func(Release)
	// OnReplan, if it is set, is called when another run has made the plan out of date. Apply goes
	// on with the new plan, which is only for reading, unless OnReplan returns an error.
	OnReplan func(*Plan) error
}

// Result is the outcome of applying a plan.
type Result struct {
	// Changes has the outcome of each change, in the plan's order.
	Changes []ChangeResult
	// Checks has the outcome of each of the functions' checks.
	Checks []CheckResult
	// URLs has the URL of each web function and API, by its name.
	URLs map[string]string
	// Diagnostics has the plan's warnings and notes, and any from the build steps.
	Diagnostics []Diagnostic
	// Release is nil unless the run was recorded in the project's history.
	Release *Release
	// Rollback is nil unless the run failed and PlanOptions.RollbackOnFailure took effect.
	Rollback *Rollback
}

// Status is the outcome of one change or check. A check that passed is StatusDone.
type Status string

// These are the statuses.
const (
	StatusDone   Status = "done"
	StatusFailed Status = "failed"
	// StatusSkipped means that a change that this one needs has failed, or that the context ended.
	StatusSkipped Status = "skipped"
	// StatusKept means that an entity had to stay, such as a package that holds
	// another project's functions. It is not a failure.
	StatusKept Status = "kept"
)

// ChangeResult is a change and its outcome.
type ChangeResult struct {
	Change
	Status Status
	// Err says why the change failed or was skipped.
	Err      error
	Warnings []string
}

// CheckResult is the outcome of one of a function's checks. It never holds a secret.
type CheckResult struct {
	// Function is the name in the namespace, such as "shop/checkout".
	Function string
	// Name is empty if the check has none. A function's results are in the order of its checks.
	Name   string
	Status Status
	// Err says why the check failed or was skipped.
	Err error
	// Expected, Got and Log are set for a check that failed. The first two are JSON,
	// and Got is empty if the call had no result. Log has the last lines that the function printed.
	Expected, Got string
	Log           []string
}

// Apply runs the build steps that a plan needs, and then makes its changes. The
// plan must come from this client, and can be applied only once.
//
// The functions' checks run after the writes, even if the plan has no changes. If
// one fails, nothing is pruned, and the error has the code "check-failed".
//
// OpenWhisk has no transactions. If a change fails, those that do not depend on
// it are still made, and Apply returns both the result and an error. A new plan
// has whatever is left to do. If the result is nil, nothing was written.
func (c *Client) Apply(ctx context.Context, p *Plan, options ApplyOptions) (*Result, error) {
	if p == nil || p.client != c {
		return nil, newError(diag.Advise(errors.New("the plan was not made by this client"),
			"call its Plan, PlanSaved, PlanRollback or PlanDestroy"))
	}
	if err := c.checkApply(p, options); err != nil {
		return nil, newError(err)
	}
	if diags := p.project.checkHooks(); diags.HasErrors() {
		return nil, newError(nil, diags...)
	}
	if p.applied.Swap(true) {
		return nil, newError(diag.Advise(errors.New("the plan has been applied already"), "make a new plan"))
	}
	built, err := c.engine.Build(ctx, p.planned)
	if err != nil {
		return nil, newError(err)
	}
	if built.Err() != nil {
		return nil, newError(nil, built.Diagnostics...)
	}
	var checks []plan.CheckResult
	results, err := c.engine.Apply(ctx, built, engine.ApplyOptions{
		OnResult: func(result plan.Result) {
			if options.OnChange != nil {
				options.OnChange(newChangeResult(result))
			}
		},
		Verify:      c.verifyFunc(p),
		OnChecks:    func(ended []plan.CheckResult) { checks = ended },
		LockTimeout: max(cmp.Or(options.LockTimeout, engine.DefaultLockTimeout), 0),
		OnLocked: func(holder release.Release) {
			if options.OnLocked != nil {
				options.OnLocked(*newRelease(&holder))
			}
		},
		OnReplan: func(_ context.Context, fresh *engine.Plan) error {
			if err := fresh.Err(); err != nil || options.OnReplan == nil {
				return err
			}
			shown := c.newPlan(fresh, p.prefix)
			shown.applied.Store(true)
			return options.OnReplan(shown)
		},
	})
	switch {
	case built.Err() != nil: // A plan with errors has taken its place.
		return nil, newError(nil, built.Diagnostics...)
	case err != nil && checks == nil && results == nil:
		return nil, newError(err)
	}
	if failed, ok := errors.AsType[*engine.VerifyError](err); ok {
		return newResult(built, results, checks), newError(failed.Err)
	}
	failure := applyError(ctx, results, checks)
	if failure == nil && err != nil {
		failure = newError(err)
	}
	result := newResult(built, results, checks)
	if failure != nil || p.project == nil {
		return result, failure
	}
	diags := p.project.loaded.RunHooksAfterDeploy(ctx)
	result.Diagnostics = append(result.Diagnostics, newDiagnostics(diags)...)
	if diags.HasErrors() {
		return result, newError(nil, diags...)
	}
	return result, nil
}

func newResult(applied *engine.Plan, results []plan.Result, checks []plan.CheckResult) *Result {
	outcome := applied.Outcome()
	diags := slices.Clone(applied.Diagnostics)
	for _, warning := range outcome.Warnings {
		diags.Warnf(diag.History, diag.Position{}, "%s", warning)
	}
	r := &Result{
		URLs: map[string]string{}, Diagnostics: newDiagnostics(diags),
		Release: newRelease(outcome.Release), Rollback: newRollback(outcome.Rollback),
	}
	if r.Rollback == nil {
		for _, url := range applied.URLs() {
			r.URLs[url.Name.String()] = url.URL
		}
	}
	for _, result := range results {
		change := newChangeResult(result)
		if change.Err != nil {
			delete(r.URLs, change.Name)
		}
		r.Changes = append(r.Changes, change)
	}
	for _, check := range checks {
		r.Checks = append(r.Checks, newCheckResult(check))
	}
	return r
}

func newCheckResult(check plan.CheckResult) CheckResult {
	converted := CheckResult{
		Function: check.Function.Name.String(), Name: check.Check.Name,
		Expected: string(check.Expected), Got: string(check.Got), Log: check.Log,
	}
	switch check.Status {
	case plan.CheckPassed:
		converted.Status = StatusDone
	case plan.CheckFailed:
		converted.Status = StatusFailed
		converted.Err = newError(nil, check.Diagnostic())
	case plan.CheckSkipped:
		converted.Status = StatusSkipped
		converted.Err = newError(check.Err)
	}
	return converted
}

func newChangeResult(result plan.Result) ChangeResult {
	converted := ChangeResult{Change: newChange(result.Change), Status: Status(result.Status), Warnings: result.Warnings}
	if result.Err != nil {
		converted.Err = newError(result.Err)
	}
	return converted
}

// applyError reports the changes and the checks that failed. It is nil if none failed or was skipped.
func applyError(ctx context.Context, results []plan.Result, checks []plan.CheckResult) error {
	var failures diag.List
	skipped := 0
	for _, result := range results {
		switch result.Status {
		case plan.Failed:
			subject := result.Change.Subject()
			failures.Errorf(diag.FromError(result.Err).Code, subject.Origin.Position, "%s: %v", subject, result.Err)
		case plan.Skipped:
			skipped++
		case plan.Done, plan.Kept:
		}
	}
	for _, check := range checks {
		switch check.Status {
		case plan.CheckFailed:
			failures = append(failures, check.Diagnostic())
		case plan.CheckSkipped:
			skipped++
		case plan.CheckPassed:
		}
	}
	switch {
	case len(failures)+skipped == 0:
		return nil
	case len(failures) == 0 && ctx.Err() == nil:
		return newError(fmt.Errorf("%d changes were skipped", skipped))
	default:
		return newError(context.Cause(ctx), failures...)
	}
}
