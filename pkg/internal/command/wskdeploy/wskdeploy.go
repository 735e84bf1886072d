// Package wskdeploy has the command wskdeploy, which takes the commands and flags of that program.
package wskdeploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/target"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
)

// Name is the name of the command, and of the program that it stands in for.
const Name = "wskdeploy"

// options are wskdeploy's flags. Each of its commands takes all of them.
type options struct {
	runner     deployment.Runner
	request    engine.DeployOptions
	parameters orderedParameters

	directory, manifest, deploymentFile string
}

// NewCommand returns the command wskdeploy. Its arguments must go through JoinParameterPairs.
func NewCommand(c *console.Console) *cobra.Command {
	o := options{
		runner:  deployment.Runner{Console: c, Target: target.Flags{Wskdeploy: true}, Format: console.Text},
		request: engine.DeployOptions{Shared: true},
	}
	command := func(use, short string, run func(context.Context) error) *cobra.Command {
		return &cobra.Command{Use: use, Short: short, Args: refuseArguments, RunE: func(cmd *cobra.Command, _ []string) error {
			c.Errs.Wording = console.WskdeployWording()
			if err := o.configure(cmd); err != nil {
				return err
			}
			return run(cmd.Context())
		}}
	}
	cmd := command(Name, "Take wskdeploy's own commands and flags", o.deploy)
	cmd.Long = `This is wskctl with the commands and flags of wskdeploy, so that scripts written
for that run unchanged. With no command, it deploys. It asks a question only
before it changes a protected environment. A copy of wskctl, or a link to it,
that is called wskdeploy does the same.`
	cmd.Example = `  wskctl wskdeploy                       # manifest.yaml, with deployment.yaml
  wskctl wskdeploy -m app.yaml -d prod.yaml --param region eu
  wskctl wskdeploy sync --projectname shop --preview
  wskctl wskdeploy undeploy --projectname shop
  wskctl wskdeploy export --projectname shop -m backup/manifest.yaml`
	cmd.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		return flagtype.RefuseEmpty(cmd, "apihost", "auth", "token", "config", "manifest", "projectname", "env")
	}
	o.register(cmd.PersistentFlags())
	cmd.AddCommand(
		command("sync", "Deploy, and delete what the project no longer declares", o.sync),
		command("undeploy", "Delete what the manifest names, or all that --projectname owns", o.undeploy),
		command("report", "Print the inputs as they are resolved, with secrets masked", o.report),
		command("export", "Write the project --projectname as the manifest -m, with its sources", o.export),
	)
	return cmd
}

func (o *options) register(flags *pflag.FlagSet) {
	flags.StringVarP(&o.directory, "project", "p", ".", "the `DIR` with manifest.yaml and deployment.yaml")
	flags.StringVarP(&o.manifest, "manifest", "m", "", "the manifest, a `FILE` or a URL")
	flags.StringVarP(&o.deploymentFile, "deployment", "d", "", "the deployment `FILE`")
	flags.StringVar(&o.request.Name, "projectname", "", "the `PROJECT`'s name (default project.name)")
	flags.BoolVar(&o.request.Prune, "managed", false, "delete what the project no longer declares, as sync does")
	flags.BoolVar(&o.runner.PlanOnly, "preview", false, "show what would change, and write nothing")
	flags.BoolVarP(&o.runner.Input.Strict, "strict", "s", false, "send runtimes as written, and refuse an API on an action without web")
	o.parameters.register(flags)
	flags.BoolVar(&o.runner.Input.AllowUnset, "allow-unset", false, "take unset variables as empty")
	deployment.RegisterOptions(flags, &o.request)
	o.runner.RegisterTarget(flags)
	flags.BoolVarP(&o.runner.Yes, "yes", "y", false, "do not ask before changing a protected environment")
	flags.String("apiversion", "", "has no effect: the `VERSION` is always v1")

	flags.BoolVarP(&o.runner.Verbose, "verbose", "v", false, "also name the files read, and list each archive's contents")
	flags.BoolVarP(&o.runner.Verbose, "trace", "t", false, "")
	_ = flags.MarkHidden("trace") // This fails only for an unknown flag.
}

// refuseArguments does not quote the argument, which may be the stray half of a secret --param.
func refuseArguments(cmd *cobra.Command, args []string) error {
	switch {
	case len(args) == 0:
		return nil
	case args[0] == "deploy" && cmd.HasSubCommands():
		return errors.New("wskdeploy has no command deploy; leave the word out")
	}
	var commands []string
	for _, command := range cmd.Commands() {
		commands = append(commands, command.Name())
	}
	return fmt.Errorf("an argument is neither a command nor a flag's value%s; name a manifest with -m, and see %s --help",
		diag.Suggest(args[0], slices.Values(commands)), cmd.CommandPath())
}
