package deploy

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

type undeployOptions struct {
	runner  deployment.Runner
	request engine.DestroyOptions
}

// NewUndeployCommand returns the command undeploy.
func NewUndeployCommand(c *console.Console) *cobra.Command {
	var o undeployOptions
	o.runner.Console = c
	cmd := &cobra.Command{
		Use:        "undeploy [PATH...]",
		SuggestFor: []string{"destroy", "delete", "remove", "down", "uninstall"},
		Short:      "Remove what the project owns",
		Long: `Undeploy unregisters the project's feeds and deletes its entities, and touches
nothing else. With a stated name (--name, wskctl.config.yaml or the label
wskctl.dev/project) it removes all that the project owns; with only the
directory's name, what is declared too. It needs no code, and no secrets unless
a feed asks for one to unregister a trigger.`,
		Example: `  wskctl undeploy
  wskctl undeploy -e staging --dry-run   # only show the plan
  wskctl undeploy --name shop --yes      # no manifests needed
  wskctl undeploy --prefix pr42-         # a preview, and nothing else`,
		RunE: o.run,
	}
	o.runner.Input.Register(cmd)
	deployment.RegisterIdentity(cmd, &o.request.Identity)
	deployment.RegisterForceFeeds(cmd.Flags(), &o.request.ForceFeeds)
	o.runner.Register(cmd)
	cmd.Flags().BoolVar(&o.runner.PlanOnly, "dry-run", false, "show what would be removed, and write nothing")
	return cmd
}

func (o *undeployOptions) run(cmd *cobra.Command, args []string) error {
	if err := o.runner.Configure(cmd.Context(), args); err != nil {
		return err
	}
	byName := o.runner.Identity(o.request.Identity).Name != "" && len(o.runner.Input.Paths(args)) == 0
	return o.runner.Destroy(cmd.Context(), func(ctx context.Context) (*project.Project, error) {
		if byName {
			return o.runner.Input.LoadSecrets(ctx, o.runner.Console)
		}
		return o.runner.Input.Load(ctx, o.runner.Console, convert.NamesOnly)
	}, o.request, byName)
}
