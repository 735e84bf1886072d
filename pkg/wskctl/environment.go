package wskctl

import (
	"context"
	"errors"

	"github.com/wskctl/wskctl/pkg/internal/config"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/environment"
)

// EnvironmentOptions says which of a project's environments to use, and what it may take from this machine.
type EnvironmentOptions struct {
	// Name is the environment's name in wskctl.config.yaml. If it is empty, only the
	// file's defaults apply, and writes to any environment's namespace are refused.
	Name string
	// Env is LoadOptions.Env. Its WHISK_AUTH is used only if its WHISK_APIHOST is the environment's server.
	Env []string
	// Home is the directory that ~ stands for, and that may hold .wskprops. If it is empty, nothing is read from there.
	Home string
	// CacheDir is LoadOptions.CacheDir.
	CacheDir string
	// RunCommands lets the environment's envCommand and verify run. Without it, whatever
	// needs one of them fails with the code "command-not-allowed". It also sets LoadOptions.RunHooks.
	RunCommands bool
}

// Environment is a project, and one of the places that its wskctl.config.yaml deploys it to. Its
// fields are for reading: changing them does not change what its methods do.
type Environment struct {
	Name string
	// APIHost and Namespace are empty unless the file declares them.
	APIHost, Namespace string
	// Protected says that Client.Apply needs ApplyOptions.Confirmed.
	Protected bool

	path     string
	options  EnvironmentOptions
	selected *environment.Selection
}

// OpenEnvironment reads the wskctl.config.yaml in a project's directory. It runs no command, and sends no request.
func OpenEnvironment(dir string, options EnvironmentOptions) (*Environment, error) {
	if dir == "" {
		return nil, newError(errEmptyPath())
	}
	selected, err := options.selectIn(dir, options.commands())
	if err != nil {
		return nil, newError(err)
	}
	return &Environment{
		Name: selected.Name, APIHost: selected.APIHost, Namespace: selected.Namespace, Protected: selected.Protected,
		path: dir, options: options, selected: selected,
	}, nil
}

func (o EnvironmentOptions) commands() environment.Commands {
	if o.RunCommands {
		return environment.RunCommands
	}
	return environment.RefuseCommands
}

func (o EnvironmentOptions) selectIn(dir string, commands environment.Commands) (*environment.Selection, error) {
	return environment.Select(environment.Options{
		Name: o.Name, Paths: []string{dir}, Commands: commands, Environ: o.Env, Home: o.Home,
	})
}

// Load is the function Load for the environment's path, with the variables of its env file or command.
func (e *Environment) Load(ctx context.Context) (*Project, error) {
	return Load(ctx, e.selected.Paths[0], e.loadOptions(e.selected))
}

// LoadNames is Load with LoadOptions.NamesOnly.
func (e *Environment) LoadNames(ctx context.Context) (*Project, error) {
	options := e.loadOptions(e.selected)
	options.NamesOnly = true
	return Load(ctx, e.selected.Paths[0], options)
}

// Validate is the function Validate for the environment's path. It runs no command.
func (e *Environment) Validate(ctx context.Context) ([]Diagnostic, error) {
	offline, err := e.options.selectIn(e.path, environment.SkipCommands)
	if err != nil {
		return nil, newError(err)
	}
	return Validate(ctx, offline.Paths[0], e.loadOptions(offline))
}

func (e *Environment) loadOptions(selected *environment.Selection) LoadOptions {
	return LoadOptions{Env: e.options.Env, CacheDir: e.options.CacheDir, RunHooks: e.options.RunCommands, environment: selected}
}

// PlanOptions returns the options that the file sets. The caller may change them, as flags would.
func (e *Environment) PlanOptions() PlanOptions {
	s := e.selected
	return PlanOptions{
		Name: s.Project, Prefix: s.Prefix, Prune: s.Prune, FailOnDrift: s.FailOnDrift,
		History: s.History, Unrecorded: s.History == 0 && s.Source("history") != "", RollbackOnFailure: s.RollbackOnFailure,
	}
}

// SavedPlanOptions is PlanOptions for Client.PlanSaved.
func (e *Environment) SavedPlanOptions() SavedPlanOptions {
	o := e.PlanOptions()
	return SavedPlanOptions{
		Env: e.options.Env, FailOnDrift: o.FailOnDrift, History: o.History, Unrecorded: o.Unrecorded, RollbackOnFailure: o.RollbackOnFailure,
	}
}

// RollbackOptions is PlanOptions for Client.PlanRollback.
func (e *Environment) RollbackOptions() RollbackOptions {
	s := e.selected
	return RollbackOptions{Name: s.Project, Env: e.options.Env, FailOnDrift: s.FailOnDrift, prefix: s.Prefix}
}

// DestroyOptions is PlanOptions for Client.PlanDestroy.
func (e *Environment) DestroyOptions() DestroyOptions {
	return DestroyOptions{Name: e.selected.Project, Prefix: e.selected.Prefix}
}

// NewClient returns a client of the environment's server. What the configuration leaves empty comes
// from the environment's env file or command, its properties, EnvironmentOptions.Env and Home, in
// that order. A key from any of the last three goes only to the server that is named beside it, or
// by Config.APIHost.
//
// The client plans only in the environment's namespace, and its Apply runs the environment's verify.
func (e *Environment) NewClient(ctx context.Context, configured Config) (*Client, error) {
	target := configured.target()
	if e.selected.Name != "" {
		lookup := lookupIn(e.options.Env)
		getenv := func(name string) string {
			value, _ := lookup(name)
			return value
		}
		machine := config.Environment{Getenv: getenv, ReadFile: config.ReadFile, Home: e.options.Home}
		var err error
		target, err = config.CompleteTarget(ctx, target, machine, e.selected)
		if err != nil {
			return nil, newError(err)
		}
	}
	return newClient(target, e.selected)
}

// checkProject refuses a project that has other secrets than those of the client's environment.
func (c *Client) checkProject(project *Project) error {
	if c.environment.Name != "" && project.environment != c.environment {
		return newError(diag.Advise(errors.New("the project was not loaded for the client's environment"), "load it with Environment.Load"))
	}
	return nil
}

// checkNamespace refuses a plan for another namespace than the environment's.
func (c *Client) checkNamespace(planned *engine.Plan) error {
	return c.environment.CheckNamespace(planned.Namespace, c.client.Target().CredentialSource())
}

// checkApply returns an error if the client's environment does not allow the plan's writes.
func (c *Client) checkApply(p *Plan, options ApplyOptions) error {
	if err := c.environment.CheckWrite(p.planned.Host, p.planned.Namespace); err != nil {
		return err
	}
	if !options.Confirmed {
		if err := c.environment.CheckUnprotected(); err != nil {
			return err
		}
	}
	if p.verifies {
		return c.environment.CheckVerify()
	}
	return nil
}

// verifyFunc returns engine.ApplyOptions.Verify for a plan.
func (c *Client) verifyFunc(p *Plan) func(context.Context) error {
	if !p.verifies {
		return nil
	}
	return func(ctx context.Context) error {
		return c.environment.RunVerify(ctx, p.planned, p.prefix)
	}
}
