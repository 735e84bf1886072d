package deployment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// application shows one call of Engine.Apply as it goes.
type application struct {
	*Runner
	out      *console.Output
	plan     *engine.Plan
	progress *view.Progress
	// shown has the diagnostics that have been printed.
	shown diag.List
	// totalsShown says that the totals of the run's own changes have been printed.
	totalsShown bool
}

// Apply carries out the plan, and shows its progress, its checks, its totals, its release and the URLs.
func (r *Runner) Apply(ctx context.Context, out *console.Output, e *engine.Engine, p *engine.Plan) error {
	defer out.Text.URLs(out.Report)
	a := &application{Runner: r, out: out, plan: p, shown: p.Diagnostics}
	a.progress = view.NewProgress(out.Text, out.Errs, len(p.Changes))
	results, err := e.Apply(ctx, p, engine.ApplyOptions{
		OnResult:    func(result plan.Result) { a.progress.Result(result) },
		OnChecks:    a.showChecks,
		Verify:      a.verify(),
		Grace:       console.InterruptGrace,
		LockTimeout: r.lockTimeout,
		OnLocked:    a.showWait,
		OnReplan:    a.reviewFreshPlan,
		OnRollback: func(results []plan.Result) {
			a.showTotals(results)
			out.Text.Heading("Rolling back:")
		},
	})
	a.progress.Pause()
	a.showTotals(results)
	a.showOutcome(p.Outcome())
	if err != nil && !a.totalsShown && out.Report.Verify == "" {
		clear(out.Report.URLs) // Nothing was written.
	}
	return a.failure(ctx, results, err)
}

func (a *application) showChecks(checks []plan.CheckResult) {
	a.progress.Checks(checks)
	a.out.Report.SetChecks(checks)
}

// verify returns the function that runs the environment's verify command and records its result, or nil.
func (a *application) verify() func(context.Context) error {
	run := a.verifyFunc(a.out, a.plan)
	if run == nil {
		return nil
	}
	return func(ctx context.Context) error {
		a.progress.Pause()
		err := run(ctx)
		a.out.Report.Verify = plan.CheckPassed
		if err != nil {
			a.out.Report.Verify = plan.CheckFailed
		}
		return err
	}
}

func (a *application) showWait(holder release.Release) {
	a.progress.Pause()
	a.Notef("waiting up to %s for another run of the project, %s", a.lockTimeout, holder.DescribeRun())
}

// reviewFreshPlan shows the plan that has taken the place of an outdated one, and has
// it confirmed. A plan with the same changes as before needs neither.
func (a *application) reviewFreshPlan(ctx context.Context, p *engine.Plan) error {
	a.progress.Pause()
	report := a.out.Report
	reviewed := report.Changes
	report.ClearPlan()
	diags := slices.DeleteFunc(slices.Clone(p.Diagnostics), func(d diag.Diagnostic) bool {
		return slices.ContainsFunc(a.shown, func(shown diag.Diagnostic) bool { return shown.Summary == d.Summary })
	})
	a.shown = slices.Concat(a.shown, diags)
	if err := a.out.Check(diags); err != nil {
		return err
	}
	report.SetPlan(p.Plan, p.URLs())
	if p.Err() == nil && reflect.DeepEqual(reviewed, report.Changes) {
		return nil
	}
	a.out.Text.Heading("The project has changed in the meantime, so the plan is a new one.")
	a.out.Text.Plan(report)
	if err := p.Err(); err != nil {
		return err
	}
	if err := a.ConfirmPlan(ctx, a.out, p); err != nil {
		return err
	}
	a.progress = view.NewProgress(a.out.Text, a.out.Errs, len(p.Changes))
	return nil
}

// showTotals prints the totals of the run's changes and checks, once, if there were any.
func (a *application) showTotals(results []plan.Result) {
	report := a.out.Report
	if a.totalsShown || len(results)+len(report.Checks) == 0 {
		return
	}
	a.totalsShown = true
	report.AddURLs(a.plan.URLs()) // A new API has a URL only now.
	report.SetResults(results)
	a.out.Text.Outcome(report)
}

// failure returns the error that ends the command, or nil.
func (a *application) failure(ctx context.Context, results []plan.Result, err error) error {
	_, failedCheck := errors.AsType[*engine.CheckError](err)
	_, failedVerify := errors.AsType[*engine.VerifyError](err)
	switch {
	case err == nil && a.out.Report.Succeeded():
		return nil
	case ctx.Err() != nil && a.totalsShown && a.out.Report.Rollback == nil:
		return fmt.Errorf("%w; run the command again to finish", cmp.Or(console.TimedOut(ctx), errors.New("interrupted")))
	case err != nil && !failedCheck && !failedVerify:
		return err
	}
	// The failures have been printed. They are returned so that a watch can tell whether to retry.
	failures := []error{console.ErrReported, err}
	for _, result := range results {
		failures = append(failures, result.Err)
	}
	return errors.Join(failures...)
}
