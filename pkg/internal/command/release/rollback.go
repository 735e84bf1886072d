package release

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

type rollbackOptions struct {
	runner  deployment.Runner
	request engine.RollbackOptions
	onDrift string
}

// NewRollbackCommand returns the command rollback.
func NewRollbackCommand(c *console.Console) *cobra.Command {
	o := rollbackOptions{runner: deployment.Runner{Console: c}}
	cmd := &cobra.Command{
		Use:        "rollback [N]",
		SuggestFor: []string{"revert", "undo", "restore"},
		Short:      "Go back to an earlier release",
		Long: `Rollback plans and applies release N, as a new release. The default is the last
good release before the present one. What was added since is deleted, and what
was pruned returns. It needs no sources and no toolchain.

Secrets keep their present values. One that the server no longer has is looked
up as for a deploy. If a secret or old code cannot be had, nothing is written.`,
		Example: `  wskctl rollback
  wskctl rollback 7 --dry-run            # only show the plan
  wskctl rollback -e prod -m "checkout fails" --yes
  wskctl rollback --name shop            # no manifests needed`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              o.run,
	}
	flags := cmd.Flags()
	input.RegisterName(cmd, &o.request.Name)
	flags.BoolVar(&o.runner.PlanOnly, "dry-run", false, "show the plan, and write nothing")
	o.runner.RegisterMessage(cmd)
	o.runner.Input.RegisterEnvFile(cmd)
	flags.BoolVar(&o.request.Checks.Disabled, "no-checks", false, "do not run the checks that the release had")
	flags.BoolVar(&o.request.Adopt, "adopt", false, "take over the release's entities that nobody manages")
	flagtype.Choice(cmd, &o.onDrift, "on-drift", "", "what to do about changes made outside wskctl", "repair", "fail")
	deployment.RegisterForceFeeds(flags, &o.request.ForceFeeds)
	o.runner.Register(cmd)
	return cmd
}

func (o *rollbackOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	r := &o.runner
	if err := r.Configure(ctx, nil); err != nil {
		return err
	}
	options := o.request
	options.FailOnDrift = o.onDrift == "fail" || !cmd.Flags().Changed("on-drift") && r.Environment.FailOnDrift
	options.Explicit = r.Target.Explicit()
	options.Release = r.ReleaseOptions()
	return r.Run(ctx, func(ctx context.Context, _ *engine.Engine) (*engine.Request, error) {
		var err error
		options.Number, err = parseNumber(args)
		if err != nil {
			return nil, err
		}
		if err := checkEnvFile(cmd); err != nil {
			return nil, err
		}
		options.Identity, err = r.NamedIdentity(ctx, options.Identity)
		if err != nil {
			return nil, err
		}
		options.Lookup = entity.LazyLookup(r.Lookup)
		return engine.NewRollbackRequest(options), nil
	})
}

// checkEnvFile reports a misspelt --env-file, although the file is read only if a secret is needed.
func checkEnvFile(cmd *cobra.Command) error {
	file := cmd.Flags().Lookup("env-file")
	if !file.Changed {
		return nil
	}
	if _, err := os.Stat(file.Value.String()); err != nil {
		return diag.Wrap(fmt.Errorf("the env file cannot be read: %w", err), diag.MissingFile, diag.Alternative{Text: "check its path"})
	}
	return nil
}
