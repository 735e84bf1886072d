package wskctl

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/project/local"
)

// LoadOptions says how to read a project. The zero value is ready for use.
type LoadOptions struct {
	// Env has the variables that manifests can use and that build steps get, each
	// in the form "NAME=value". Pass os.Environ() for the process's own.
	Env []string
	// EnvFile is a file of further variables. If it is empty, the file .env in the
	// project's directory is read, if there is one.
	EnvFile string
	// CacheDir is where the git repositories that a project depends on are kept.
	// Only projects with such dependencies need it.
	CacheDir string
	// NamesOnly loads no more than Client.PlanDestroy needs, so missing code and
	// secrets are not errors. Such a project cannot be deployed. Validate ignores it.
	NamesOnly bool
	// Only narrows a deployment to the entities of these names, and what they need. The secrets of the others may be missing.
	Only []string
	// KeepSecrets has a deployment leave a secret whose value is not at hand as the server has it.
	KeepSecrets bool
	// AllowUnset takes unset variables as empty, in other deployers' formats.
	AllowUnset bool
	// SkipUnsupported leaves out, with a warning, what needs another platform's services.
	SkipUnsupported bool
	// RunHooks has Load run an App Builder project's hooks and webpack configuration, and Client.Apply the hooks
	// that follow a deploy. Without it, a project that needs them can be planned, but not applied.
	RunHooks bool
	// Prebuilt takes the zips that aio app build has made, in an App Builder project.
	Prebuilt bool

	// environment is set by the methods of an Environment.
	environment *environment.Selection
}

// Project is a set of manifests that was loaded without errors.
type Project struct {
	loaded      *project.Project
	namesOnly   bool
	only        []string
	environment *environment.Selection
}

// Load reads the project in a directory or a file, in any format that the wskctl
// command reads. It downloads the code that manifests name by URL, and runs no
// build steps. Its warnings and notes are among the Diagnostics of each plan.
//
// Load only projects that you trust. A manifest can name any file or URL that
// the process can read, and Client.Apply runs its build steps.
func Load(ctx context.Context, path string, options LoadOptions) (*Project, error) {
	mode := convert.Full
	if options.NamesOnly {
		mode = convert.NamesOnly
	}
	loaded, err := load(ctx, path, options, mode)
	if err != nil {
		return nil, newError(err)
	}
	if diags := loaded.Diagnostics(); diags.HasErrors() {
		return nil, newError(loaded.Close(), diags...)
	}
	return &Project{loaded: loaded, namesOnly: options.NamesOnly, only: slices.Clone(options.Only), environment: options.environment}, nil
}

// Close removes the project's temporary files. Its plans cannot be applied afterwards.
func (p *Project) Close() error {
	if err := p.loaded.Close(); err != nil {
		return newError(err)
	}
	return nil
}

// checkHooks returns an error for each hook that a deploy needs, and that has not run. The project may be nil.
func (p *Project) checkHooks() diag.List {
	if p == nil {
		return nil
	}
	return p.loaded.CheckHooks()
}

// Validate returns every problem in a project that can be found without a server
// or secrets. If any of them is an error, it also returns an error.
func Validate(ctx context.Context, path string, options LoadOptions) ([]Diagnostic, error) {
	loaded, err := load(ctx, path, options, convert.Offline)
	if err != nil {
		return nil, newError(err)
	}
	diags := engine.Validate(ctx, loaded, entity.Platform{})
	err = loaded.Close()
	if err != nil || diags.HasErrors() {
		err = newError(err, diags...)
	}
	return newDiagnostics(diags), err
}

func load(ctx context.Context, path string, options LoadOptions, mode convert.Mode) (*project.Project, error) {
	if path == "" {
		return nil, errEmptyPath()
	}
	settings, err := options.settings(ctx, mode, path)
	if err != nil {
		return nil, err
	}
	if options.Only != nil && len(options.Only) == 0 {
		return nil, diag.Advise(errors.New("LoadOptions.Only is empty"), "name an entity, or leave it nil for the whole project")
	}
	if options.CacheDir == "" {
		settings.Locate = func(context.Context, string, string) (string, int64, error) {
			return "", 0, diag.Advise(errors.New("there is no cache directory to keep it in"), "set LoadOptions.CacheDir")
		}
	}
	loaded := project.Load(ctx, settings)
	if err := context.Cause(ctx); err != nil {
		return nil, errors.Join(err, loaded.Close())
	}
	return loaded, nil
}

func errEmptyPath() error {
	return diag.Advise(errors.New("the path is empty"), `pass "." for the current directory`)
}

// settings says how to read the paths, and where their variables come from.
func (o LoadOptions) settings(ctx context.Context, mode convert.Mode, paths ...string) (project.Options, error) {
	disk, err := local.Open(local.Environment{LookupEnv: lookupIn(o.Env), Environ: o.Env, CacheDir: o.CacheDir})
	if err != nil {
		return project.Options{}, err
	}
	settings, err := disk.Options(local.Input{Paths: paths, EnvFile: o.EnvFile, Mode: mode})
	settings.SkipWorkDirEnvFile = true
	settings.KeepSecrets = o.KeepSecrets
	settings.AllowUnset = o.AllowUnset
	settings.SkipUnsupported = o.SkipUnsupported
	settings.Prebuilt = o.Prebuilt
	settings.Hooks = project.SkipHooks
	if o.RunHooks {
		settings.Hooks = project.RunHooks
	}
	if mode == convert.Full {
		settings.Select = engine.Selector(o.Only)
	}
	if err == nil && o.environment != nil {
		err = o.environment.PrepareLoad(ctx, disk, &settings)
	}
	return settings, err
}

// newLookup finds secrets for a run that has no project, in the variables and in the env file or else the environment's.
func (c *Client) newLookup(env []string, envFile string) entity.Lookup {
	secrets := LoadOptions{Env: env, EnvFile: envFile}
	if envFile == "" {
		secrets.environment = c.environment
	}
	return entity.LazyLookup(func(ctx context.Context) (entity.Lookup, error) {
		settings, err := secrets.settings(ctx, convert.NamesOnly)
		if err != nil {
			return nil, err
		}
		settings.SkipDefaultEnvFile = true
		return project.NewLookup(settings), nil
	})
}

// lookupIn returns a function like os.LookupEnv. As in os/exec, the last value of a name wins.
func lookupIn(env []string) func(string) (string, bool) {
	values := map[string]string{}
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		values[name] = value
	}
	return func(name string) (string, bool) {
		value, set := values[name]
		return value, set
	}
}
