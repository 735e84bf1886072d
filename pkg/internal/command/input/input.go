// Package input has the flags that name a command's input, which is manifests
// or the parameters of a call, and reads that input.
package input

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/envflag"
	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/project/local"
)

// Stdin is the path that stands for the standard input.
const Stdin = "-"

// Flags say where the manifests are and how to read them.
type Flags struct {
	resource.Settings
	SkipUnsupported bool
	KeepSecrets     bool
	// Hooks says which of the project's hooks a load runs.
	Hooks project.HookPolicy
	// Select, if it is set, picks the entities whose secrets and code are needed.
	Select project.Selector
	// Environment is set by Configure.
	Environment *environment.Selection

	files local.Input
	env   envflag.Flag
	stdin bool
}

// Register adds the flags to a command.
func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVarP(&f.files.Paths, "filename", "f", nil, "another `PATH` to read; - is stdin")
	flags.StringVar(&f.files.BaseDir, "base-dir", ".", "the `DIR` that paths in stdin are relative to")
	f.RegisterEnvFile(cmd)
	flags.BoolVar(&f.AllowUnset, "allow-unset", false, "take unset variables as empty, in other deployers' formats")
	if cmd.Name() != "undeploy" { // It reads only names, so nothing is unsupported to it.
		flags.BoolVar(&f.SkipUnsupported, "skip-unsupported", false, "leave out, and list, what needs another platform's services")
		flags.BoolVar(&f.Prebuilt, "prebuilt", false, "take the zips that aio app build has made, in an App Builder project")
	}
}

// RegisterEnvFile adds only the flags that say where the secrets are.
func (f *Flags) RegisterEnvFile(cmd *cobra.Command) {
	f.RegisterEnv(cmd.Flags())
	cmd.Flags().StringVar(&f.files.EnvFile, "env-file", "", "read variables from this `FILE` (default the environment's, else .env)")
}

// RegisterEnv adds only the flag --env.
func (f *Flags) RegisterEnv(flags *pflag.FlagSet) { f.env = envflag.Register(flags) }

// EnvFlag returns the flag --env.
func (f *Flags) EnvFlag() envflag.Flag { return f.env }

// RegisterName adds the flag --name.
func RegisterName(cmd *cobra.Command, name *string) {
	const usage = "the `PROJECT`'s name (default that in wskctl.config.yaml or the manifests, else the directory's)"
	cmd.Flags().StringVar(name, "name", "", usage)
}

// Paths returns the paths that the arguments and the flags give.
func (f *Flags) Paths(args []string) []string { return slices.Concat(args, f.files.Paths) }

// ReadsStdin reports whether the standard input is among the paths.
func (f *Flags) ReadsStdin(args []string) bool { return slices.Contains(f.Paths(args), Stdin) }

// Configure reads the wskctl.config.yaml of the project at the Paths, and selects the environment.
// It must come before a load.
func (f *Flags) Configure(c *console.Console, args []string, commands environment.Commands) (err error) {
	if slices.Contains(f.Paths(args), "") {
		return errors.New("a PATH is empty; write . for the current directory")
	}
	f.stdin = f.ReadsStdin(args)
	f.Environment, err = f.env.Select(environment.Options{
		Paths:     slices.DeleteFunc(f.Paths(args), func(path string) bool { return path == Stdin }),
		Stdin:     f.stdin,
		EnvFile:   f.files.EnvFile,
		Commands:  commands,
		OnCommand: c.Waits.Begin,
	})
	return err
}

// Loader loads one project, as often as it is asked to. A command may adjust its options first.
type Loader struct {
	project.Options
	Disk *local.Disk
	// OnLoad, if it is set, is given the result of each load.
	OnLoad func(*project.Project)
}

// NewLoader returns a loader of the paths that Configure has found.
func (f *Flags) NewLoader(ctx context.Context, c *console.Console, mode convert.Mode) (*Loader, error) {
	files := f.files
	files.Mode = mode
	files.Paths = f.Environment.Paths

	cache, _ := config.CacheDir() // Whatever needs it reports its absence.
	disk, err := local.Open(local.Environment{LookupEnv: os.LookupEnv, Environ: os.Environ(), CacheDir: cache})
	if err != nil {
		return nil, err
	}
	options, err := disk.Options(files)
	if err != nil {
		return nil, err
	}
	notifying := notifier{options, &c.Waits}
	options.Fetcher = notifying
	options.Builder = notifying
	options.Installer = notifying
	options.HookRunner = notifying
	options.Hooks = f.Hooks
	options.Progress = bundleProgress(c)
	options.Locate = notifying.Locate
	options.Settings = f.Settings
	options.AioSetting = config.AioSettings()
	options.Select = f.Select
	options.SkipUnsupported = f.SkipUnsupported
	options.KeepSecrets = f.KeepSecrets
	if f.stdin {
		options.Stdin = c.Stdin(ctx)
	}
	if err := f.Environment.PrepareLoad(ctx, disk, &options); err != nil {
		return nil, err
	}
	return &Loader{Options: options, Disk: disk}, nil
}

// Load reads the project, which the caller closes. It fails only if ctx ends,
// as everything else is among the project's diagnostics.
func (l *Loader) Load(ctx context.Context) (*project.Project, error) {
	loaded := project.Load(ctx, l.Options)
	if err := context.Cause(ctx); err != nil {
		return nil, errors.Join(err, loaded.Close())
	}
	if l.OnLoad != nil {
		l.OnLoad(loaded)
	}
	return loaded, nil
}

// Load is NewLoader followed by Loader.Load.
func (f *Flags) Load(ctx context.Context, c *console.Console, mode convert.Mode) (*project.Project, error) {
	loader, err := f.NewLoader(ctx, c, mode)
	if err != nil {
		return nil, err
	}
	return loader.Load(ctx)
}

// LoadOffline is Configure followed by Load, for a run that must not start the environment's commands.
func (f *Flags) LoadOffline(ctx context.Context, c *console.Console, args []string, mode convert.Mode) (*project.Project, error) {
	if err := f.Configure(c, args, environment.SkipCommands); err != nil {
		return nil, err
	}
	return f.Load(ctx, c, mode)
}

// LoadSecrets reads no manifests. It returns a project that can only look up the environment and the env file.
func (f *Flags) LoadSecrets(ctx context.Context, c *console.Console) (*project.Project, error) {
	loader, err := f.NewLoader(ctx, c, convert.NamesOnly)
	if err != nil {
		return nil, err
	}
	return &project.Project{Lookup: project.NewLookup(loader.Options)}, nil
}
