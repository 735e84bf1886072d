package deployment

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// Apply carries out the plan, and shows its progress, its checks, its totals and the URLs.
func (r *Runner) Apply(ctx context.Context, out *console.Output, e *engine.Engine, p *engine.Plan) error {
	defer out.Text.URLs(out.Report)
	progress := view.NewProgress(out.Text, out.Errs, len(p.Changes))
	results, err := e.Apply(ctx, p, engine.ApplyOptions{
		OnResult: progress.Result,
		OnChecks: func(checks []plan.CheckResult) {
			progress.Checks(checks)
			out.Report.SetChecks(checks)
		},
		Verify:      r.verifyFunc(out, p),
		LockTimeout: r.lockTimeout,
		Grace:       console.InterruptGrace,
	})
	if len(results)+len(out.Report.Checks) == 0 {
		return err
	}
	out.Report.AddURLs(p.URLs()) // A new API has a URL only now.
	out.Report.SetResults(results)
	out.Text.Outcome(out.Report)
	if out.Report.Succeeded() {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("%w; run the command again to finish", cmp.Or(console.TimedOut(ctx), errors.New("interrupted")))
	}
	// The failures have been printed. They are returned so that a watch can tell whether to retry.
	failures := []error{console.ErrReported, err}
	for _, result := range results {
		failures = append(failures, result.Err)
	}
	return errors.Join(failures...)
}
