// Package deploy has the commands deploy, plan and undeploy.
package deploy

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/deployment"
	"github.com/wskctl/wskctl/pkg/internal/command/devloop"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

// deployOptions are the flags of deploy and of plan, which is deploy without the writes.
type deployOptions struct {
	runner   deployment.Runner
	request  engine.DeployOptions
	onDrift  string
	refresh  bool
	watch    bool
	runHooks bool
	// savedPlan is the file to apply in place of manifests, if any.
	savedPlan string
}

// NewDeployCommand returns the command deploy.
func NewDeployCommand(c *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "deploy [PATH...]",
		SuggestFor: []string{"apply", "up", "sync", "push", "install"},
		Short:      "Make the server match the manifests",
		Long: `Deploy shows the plan, carries it out, and prints the URLs of web functions and APIs.
A PATH is a manifest or a directory of them; the default is the path in
wskctl.config.yaml, else the current directory.

Everything that can be checked is checked before the first write. The functions'
checks run after the writes, and nothing is pruned unless they pass. A run that
fails or is stopped is finished by the next.`,
		Example: `  wskctl deploy
  wskctl deploy shop --apihost openwhisk.example.com --auth "$KEY"
  wskctl deploy -e prod -m "new prices"  # an environment of wskctl.config.yaml
  wskctl deploy -e prod --plan prod.plan # what plan --out saved, or nothing
  wskctl deploy --prune --yes            # also delete what is no longer declared
  wskctl deploy --only shop/checkout     # one function and what it needs
  wskctl deploy --watch                  # again on every save, with the logs
  wskctl deploy --prefix pr42- --no-feeds # a preview beside the main deployment
  wskctl deploy --adopt                  # take over what wsk created
  cat app.yaml | wskctl deploy -f - --name shop`,
	}
	var o deployOptions
	o.runner.Console = c
	o.register(cmd)
	deployment.RegisterNoChecks(cmd.Flags(), &o.request.Checks)
	cmd.Flags().BoolVarP(&o.watch, "watch", "w", false, "deploy again on every save, and show the functions' logs")
	registerPlanFile(cmd, &o.savedPlan, "plan", "apply the plan saved in this `FILE`, and read no manifests")
	o.runner.RegisterRelease(cmd)
	o.runner.Register(cmd)
	return cmd
}

// NewPlanCommand returns the command plan.
func NewPlanCommand(c *console.Console) *cobra.Command {
	cmd := &cobra.Command{
		Use:        "plan [PATH...]",
		SuggestFor: []string{"diff", "preview", "status"},
		Short:      "Show what deploy would change",
		Long: `Plan compares the manifests with the server and shows the differences field by
field, with changes made behind wskctl's back in a section of their own.
It writes nothing to the server.

With --out it also runs the builds, and saves the plan with its code. deploy --plan
then makes exactly those changes, or none.`,
		Example: `  wskctl plan
  wskctl plan --prune                    # with what pruning would delete
  wskctl plan --refresh --exit-code      # in CI: 2 if anything differs
  wskctl plan -e prod --out prod.plan    # for deploy --plan, after a review
  wskctl plan -o json | jq .summary`,
	}
	o := deployOptions{runner: deployment.Runner{Console: c, PlanOnly: true}}
	o.register(cmd)
	registerPlanFile(cmd, &o.runner.SavePath, "out", "build, and save the plan in this `FILE` for deploy --plan")
	cmd.Flags().BoolVar(&o.runHooks, "run-hooks", false, "run an App Builder project's hooks and webpack configuration, as deploy does")
	cmd.Flags().BoolVarP(&o.runner.Verbose, "verbose", "v", false, "also list each archive's files and sizes")
	o.runner.Register(cmd)
	return cmd
}

func (o *deployOptions) register(cmd *cobra.Command) {
	cmd.RunE = o.run
	o.runner.Input.Register(cmd)
	deployment.RegisterIdentity(cmd, &o.request.Identity)
	flags := cmd.Flags()
	flags.BoolVar(&o.request.NoFeeds, "no-feeds", false, "leave the triggers' feeds unregistered")
	deployment.RegisterOptions(flags, &o.request)
	flags.BoolVar(&o.request.Prune, "prune", false, "delete what the project owns and no longer declares")
	flags.BoolVar(&o.request.Adopt, "adopt", false, "take over declared entities that nobody manages")
	flags.StringVar(&o.request.AdoptFrom, "adopt-from", "",
		"take over declared entities of this `OWNER`: a project, or a manager as list shows it")
	flags.BoolVar(&o.runner.Input.KeepSecrets, "keep-secrets", false, "leave a secret whose value is not at hand as the server has it")
	flags.BoolVar(&o.refresh, "refresh", false, "compare everything, code and feeds included")
	flagtype.Choice(cmd, &o.onDrift, "on-drift", "", "what to do about changes made outside wskctl", "repair", "fail")
	flags.StringSliceVar(&o.request.Only, "only", nil, "only the entities with these `NAMES`, and what they need")
	_ = cmd.RegisterFlagCompletionFunc("only", flagtype.Completion(o.completeOnly)) // This fails only for an unknown flag.
}

func (o *deployOptions) run(cmd *cobra.Command, args []string) error {
	ctx := cmd.Context()
	if err := o.runner.Configure(ctx, args); err != nil {
		return err
	}
	options := o.request
	options.FailOnDrift = o.onDrift == "fail"
	if o.refresh {
		options.Refresh = plan.CompareAll
	}
	options = o.runner.DeployOptions(options)
	if o.savedPlan != "" {
		return o.runSaved(cmd, options)
	}
	o.runner.Input.Select = engine.Selector(options.Only)
	o.runner.Input.Hooks = o.hookPolicy()
	if o.watch {
		return o.runWatch(cmd, args, options)
	}
	return o.runner.Deploy(ctx, func(ctx context.Context) (*project.Project, error) {
		return o.runner.Input.Load(ctx, o.runner.Console, convert.Full)
	}, options)
}

func (o *deployOptions) hookPolicy() project.HookPolicy {
	switch {
	case !o.runner.PlanOnly || o.runHooks:
		return project.RunHooks
	case o.runner.SavePath != "":
		// A saved plan holds the code, and applying it runs no hook.
		return project.RefuseHooks
	default:
		return project.SkipHooks
	}
}

func (o *deployOptions) runWatch(cmd *cobra.Command, args []string, options engine.DeployOptions) error {
	ctx := cmd.Context()
	switch {
	case o.runner.Format != console.Text:
		return errors.New("--watch has no end at which to print a document; leave out --output")
	case o.runner.Input.ReadsStdin(args):
		return errors.New("--watch cannot watch stdin; name files or directories")
	case options.Prune && options.Only != nil:
		return errors.New("--prune would delete all that --only leaves out; pass one of the two")
	case cmd.Flags().Changed("history") || cmd.Flags().Changed("message"):
		o.runner.Warnf("a watch records no releases, so --history and --message have no effect")
	}
	loader, err := o.runner.Input.NewLoader(ctx, o.runner.Console, convert.Full)
	if err != nil {
		return err
	}
	loop, err := devloop.Start(ctx, &o.runner, loader, options)
	if err != nil {
		return err
	}
	defer loop.Close()
	o.runner.Out.Linef("Watching for changes. Press Ctrl-C to stop.")
	return loop.Run(ctx)
}

// completeOnly offers the declared names for the last item of a comma-separated list.
func (o *deployOptions) completeOnly(ctx context.Context, args []string, typed string) []string {
	if o.runner.Input.ReadsStdin(args) {
		return nil
	}
	loaded, err := o.runner.Input.LoadOffline(ctx, o.runner.Console, args, convert.NamesOnly)
	if err != nil {
		return nil
	}
	defer loaded.Close()
	earlier := typed[:strings.LastIndex(typed, ",")+1]
	var lists []string
	for _, e := range loaded.Entities() {
		lists = append(lists, earlier+e.Name.String())
	}
	return lists
}
