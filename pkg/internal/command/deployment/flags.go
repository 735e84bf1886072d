package deployment

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/flagtype"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// Register adds the flags that say where a plan is applied and how it is shown.
func (r *Runner) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&r.Target.Parallel, "parallel", openwhisk.DefaultParallel, "at most `N` requests in flight")
	if r.PlanOnly {
		flagtype.Output(cmd, &r.Format, console.Text, console.JSON, console.Markdown)
		flags.BoolVar(&r.ExitCode, "exit-code", false, "exit with 2 when there are changes")
	} else {
		flagtype.Output(cmd, &r.Format, console.Text, console.JSON)
		flags.BoolVarP(&r.Yes, "yes", "y", false, "do not ask before deleting, overwriting drift or secrets, or changing a protected environment")
		flags.DurationVar(&r.lockTimeout, "lock-timeout", engine.DefaultLockTimeout, "wait this `DURATION` for another run of the project")
	}
	r.RegisterTarget(flags)
}

// RegisterTarget adds only the flags that choose the server and the environment.
func (r *Runner) RegisterTarget(flags *pflag.FlagSet) {
	r.flags = flags
	r.lockTimeout = engine.DefaultLockTimeout
	r.Input.RegisterEnv(flags)
	r.Target.Register(flags)
}

// RegisterIdentity adds the flags that say which project a run is about.
func RegisterIdentity(cmd *cobra.Command, identity *engine.Identity) {
	input.RegisterName(cmd, &identity.Name)
	const usage = "make it a preview: put `TEXT` before the names of the project and its top-level entities"
	cmd.Flags().Func("prefix", usage, func(prefix string) error {
		if prefix == "" {
			// An unset shell variable must not aim a preview's undeploy at the main deployment.
			return flagtype.ErrEmpty
		}
		identity.Prefix = prefix
		return entity.CheckSegment(prefix + "x")
	})
}

// RegisterOptions adds the flags that every command that deploys has.
func RegisterOptions(flags *pflag.FlagSet, options *engine.DeployOptions) {
	flags.BoolVar(&options.RuntimeFallback, "runtime-fallback", false, "take the family's default for a runtime that the server lacks")
	RegisterForceFeeds(flags, &options.ForceFeeds)
}

// RegisterNoChecks adds the flag --no-checks.
func RegisterNoChecks(flags *pflag.FlagSet, options *engine.CheckOptions) {
	flags.BoolVar(&options.Disabled, "no-checks", false, "do not run the functions' checks, nor the environment's verify")
}

// RegisterForceFeeds adds the flag --force-feeds.
func RegisterForceFeeds(flags *pflag.FlagSet, force *bool) {
	flags.BoolVar(force, "force-feeds", false, "delete or change a trigger even if its feed refuses to unregister it")
}
