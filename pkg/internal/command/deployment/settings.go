package deployment

import (
	"cmp"
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
)

// Configure checks the runner's flags, reads the wskctl.config.yaml of the project that the
// arguments name, and selects the environment.
func (r *Runner) Configure(ctx context.Context, args []string) error {
	err := cmp.Or(r.checkReleaseFlags(), r.Input.Configure(r.Console, args, environment.RunCommands))
	if err != nil {
		// A caller that asked for a document gets this failure in one too.
		return r.WithOutput(ctx, r.Format, func(*console.Output) error { return err })
	}
	r.Environment = r.Input.Environment
	r.Target.Environment = r.Environment
	r.Target.Paths = r.Input.Paths(args)
	return nil
}

// gave reports whether the user gave any of the flags.
func (r *Runner) gave(flags ...string) bool {
	return r.flags != nil && slices.ContainsFunc(flags, r.flags.Changed)
}

// Identity fills in what the flags leave open from the project's settings.
func (r *Runner) Identity(flags engine.Identity) engine.Identity {
	flags.Name = cmp.Or(flags.Name, r.Environment.Project)
	if r.Target.OwnSandbox == nil {
		flags.Prefix = cmp.Or(flags.Prefix, r.Environment.Prefix)
	}
	r.prefix = flags.Prefix
	return flags
}

// SetPrefix records the prefix of a run that does not take it from the flags or the settings.
func (r *Runner) SetPrefix(prefix string) { r.prefix = prefix }

// NamedIdentity is Identity for a command that needs no manifests. It reads them only if
// it has no other way to the project's name.
func (r *Runner) NamedIdentity(ctx context.Context, flags engine.Identity) (engine.Identity, error) {
	identity := r.Identity(flags)
	if identity.Name != "" {
		return identity, nil
	}
	loaded, err := r.Input.Load(ctx, r.Console, convert.NamesOnly)
	if err != nil {
		return identity, err
	}
	defer loaded.Close()
	identity.Name = loaded.Name
	// Broken manifests must not stand in the way of going back, unless they may hide the name.
	if diags := engine.CheckLoad(loaded); diags.Has(diag.ProjectName) || identity.Name == "" && diags.HasErrors() {
		diags.Errorf(diag.ProjectName, diag.Position{}, "the project's name cannot be taken from its manifests").Offer("give it", diag.OptionName)
		return identity, diags.Errors().Err()
	}
	identity.Name = cmp.Or(identity.Name, loaded.Directory)
	return identity, nil
}

// Lookup returns the means to find secrets without manifests: in the variables, and in the env file or command.
func (r *Runner) Lookup(ctx context.Context) (entity.Lookup, error) {
	loaded, err := r.Input.LoadSecrets(ctx, r.Console)
	if err != nil {
		return nil, err
	}
	return loaded.Lookup, nil
}

// DeployOptions fills in what the flags of a deploy leave open from the project's settings, and
// has Apply run the environment's verify command.
func (r *Runner) DeployOptions(flags engine.DeployOptions) engine.DeployOptions {
	options := flags
	options.Identity = r.Identity(flags.Identity)
	if r.Target.OwnSandbox != nil {
		// The other settings are about the environment's server.
		options.Release.Unrecorded = true
		return options
	}
	if !r.gave("prune", "managed", "only") {
		options.Prune = flags.Prune || r.Environment.Prune
	}
	if !r.gave("on-drift") {
		options.FailOnDrift = r.Environment.FailOnDrift
	}
	options.Release = r.deployReleaseOptions()
	if options.Prefix != "" && r.gave("history", "message") {
		r.Warnf("a preview is not recorded as a release, so --history and --message have no effect")
	}
	if !flags.Checks.Disabled {
		r.UseVerify()
	}
	return options
}
