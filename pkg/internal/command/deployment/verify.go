package deployment

import (
	"context"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
)

// UseVerify has Apply run the environment's verify command, if it has one.
func (r *Runner) UseVerify() { r.verifies = r.Environment.Verify != "" }

// verifyFunc returns engine.ApplyOptions.Verify for a plan. It prints its own failure.
func (r *Runner) verifyFunc(out *console.Output, p *engine.Plan) func(context.Context) error {
	if !r.verifies {
		return nil
	}
	return func(ctx context.Context) error {
		out.Text.Heading("Verifying:")
		err := r.Environment.RunVerify(ctx, p, r.prefix)
		if err != nil {
			_ = out.Check(diag.AllFromError(err)) // The engine gets err itself.
			return err
		}
		out.Text.Linef("  passed")
		return nil
	}
}
