package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// planningFlags lists the flags that decide a plan's changes, and so cannot be given when a saved plan is applied.
func planningFlags() []string {
	return []string{
		"filename", "base-dir", "allow-unset", "skip-unsupported", "prebuilt", "no-feeds", "runtime-fallback",
		"prune", "adopt", "adopt-from", "refresh", "only", "watch",
	}
}

// registerPlanFile adds a flag that names a saved plan.
func registerPlanFile(cmd *cobra.Command, path *string, name, usage string) {
	cmd.Flags().Func(name, usage, func(value string) error {
		switch value {
		case "":
			// An unset shell variable must not turn a reviewed deploy into an ordinary one.
			return flagtype.ErrEmpty
		case input.Stdin:
			return errors.New("a saved plan must be a file")
		}
		*path = value
		return nil
	})
}

// runSaved applies the saved plan. The options are those of an ordinary deploy with the same flags and environment.
func (o *deployOptions) runSaved(cmd *cobra.Command, options engine.DeployOptions) error {
	return o.runner.Run(cmd.Context(), func(ctx context.Context, e *engine.Engine) (*engine.Request, error) {
		for _, name := range planningFlags() {
			if cmd.Flags().Changed(name) {
				return nil, fmt.Errorf("--%s cannot change a saved plan; leave it out, or pass it to plan --out", name)
			}
		}
		request, err := e.ReadSavedPlan(ctx, o.savedPlan, engine.SavedPlanOptions{
			Name: o.request.Name, Prefix: options.Prefix, FailOnDrift: options.FailOnDrift, ForceFeeds: options.ForceFeeds,
			Checks: options.Checks, Release: options.Release, Lookup: entity.LazyLookup(o.runner.Lookup),
		})
		if err == nil {
			o.runner.SetPrefix(request.Prefix())
		}
		return request, err
	})
}
