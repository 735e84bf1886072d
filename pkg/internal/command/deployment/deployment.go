// Package deployment takes an engine request through the steps that the user sees: it reads the
// project's settings, connects, shows the plan, asks for confirmation, and shows the plan's
// progress. Every command that plans or writes uses it.
package deployment

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/input"
	"github.com/wskctl/wskctl/pkg/internal/command/target"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/environment"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

// Runner plans and applies requests on the command line. A command registers its flags, and then
// calls Configure before any other method.
type Runner struct {
	*console.Console
	Input  input.Flags
	Target target.Flags
	// Environment is set by Configure.
	Environment *environment.Selection
	// Format is the value of --output.
	Format string
	// PlanOnly stops after the plan is shown, and ExitCode then makes changes an error.
	PlanOnly, ExitCode bool
	// SavePath, if it is set, is the file that a plan is saved in, once its builds have run.
	SavePath string
	// Verbose lists the files of each archive.
	Verbose bool
	// Yes skips the confirmation.
	Yes bool

	// flags tells which settings the user gave, and which are therefore not the environment's to choose.
	flags       *pflag.FlagSet
	release     engine.ReleaseOptions
	lockTimeout time.Duration
	verifies    bool
	// prefix is that of the project's names, for the verify command.
	prefix string
}

// LoadFunc reads the project that a run is about.
type LoadFunc func(context.Context) (*project.Project, error)

// RequestFunc makes the request of a run that loads no manifests. It may read the server through the engine.
type RequestFunc func(context.Context, *engine.Engine) (*engine.Request, error)

// Deploy makes the server match the project. The options come from DeployOptions.
func (r *Runner) Deploy(ctx context.Context, load LoadFunc, options engine.DeployOptions) error {
	// git runs while the files load.
	commit := make(chan string, 1)
	go func() { commit <- r.Commit(ctx) }()
	return r.loadAndRun(ctx, load, func(loaded *project.Project) *engine.Request {
		options.Release.Commit = <-commit
		return r.NewDeployRequest(loaded, options)
	})
}

// NewDeployRequest is engine.NewDeployRequest for the runner's target.
func (r *Runner) NewDeployRequest(loaded *project.Project, options engine.DeployOptions) *engine.Request {
	options.Explicit = r.Target.Explicit()
	if r.Target.OwnSandbox != nil {
		// No other project is in this sandbox, so the directory's name is certain enough to prune by.
		owner, _ := options.Owner(loaded)
		options.Name = owner.Project
		// An empty project is one that has not been started, and not one to remove.
		options.Prune = options.Prune && len(loaded.Entities()) > 0
	}
	return engine.NewDeployRequest(loaded, options)
}

// Destroy removes the project from the server. With byName it goes by the marks
// alone, and the loaded project supplies only its secrets and its destinations.
func (r *Runner) Destroy(ctx context.Context, load LoadFunc, options engine.DestroyOptions, byName bool) error {
	options.Identity = r.Identity(options.Identity)
	options.Explicit = r.Target.Explicit()
	return r.loadAndRun(ctx, load, func(loaded *project.Project) *engine.Request {
		if byName {
			return engine.NewDestroyAllRequest(options, loaded.Lookup, loaded.Destinations)
		}
		return engine.NewDestroyRequest(loaded, options)
	})
}

// Run connects, and takes a request that needs no manifests through the steps.
func (r *Runner) Run(ctx context.Context, newRequest RequestFunc) error {
	return r.WithOutput(ctx, r.Format, func(out *console.Output) error {
		client, err := r.Target.Connect(ctx, r.Console, nil)
		if err != nil {
			return err
		}
		defer client.Close()
		e := engine.New(client)
		request, err := newRequest(ctx, e)
		if err != nil {
			return err
		}
		out.Report.Project = request.Owner().Project
		if !request.NeedsServer() {
			return out.Check(request.Diagnostics())
		}
		return r.planAndApply(ctx, out, e, request)
	})
}

func (r *Runner) loadAndRun(ctx context.Context, load LoadFunc, newRequest func(*project.Project) *engine.Request) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	return r.WithOutput(ctx, r.Format, func(out *console.Output) error {
		// Unless a manifest may choose the server, the server is read while the files load.
		var e *engine.Engine
		if !r.Target.Wskdeploy {
			// A failure is reported by the second attempt below, after what is wrong with the files.
			if client, err := r.Target.Connect(ctx, r.Console, nil); err == nil {
				defer client.Close()
				e = engine.New(client)
				e.Prefetch(ctx)
			}
		}

		loaded, err := load(ctx)
		if err != nil {
			return err
		}
		defer loaded.Close()
		request := newRequest(loaded)
		out.Report.Project = request.Owner().Project
		if !request.NeedsServer() {
			return out.Check(request.Diagnostics())
		}
		if e == nil {
			client, err := r.Target.Connect(ctx, r.Console, loaded.Destinations)
			if err != nil {
				return failWithoutPlan(out, request, err)
			}
			defer client.Close()
			e = engine.New(client)
		}
		if err := r.planAndApply(ctx, out, e, request); err != nil || r.PlanOnly {
			return err
		}
		return out.Check(loaded.RunHooksAfterDeploy(ctx))
	})
}

// failWithoutPlan prints what is wrong with the request whatever the server holds, and returns err.
func failWithoutPlan(out *console.Output, request *engine.Request, err error) error {
	_ = out.Check(request.Diagnostics()) // The run fails with err in any case.
	return err
}

func (r *Runner) planAndApply(ctx context.Context, out *console.Output, e *engine.Engine, request *engine.Request) error {
	p, err := r.Plan(ctx, out, e, request)
	if err != nil {
		return err
	}
	if r.SavePath != "" {
		if err := p.Save(ctx, r.SavePath); err != nil {
			return err
		}
		out.Text.Heading("Saved as %s, for deploy --plan.", r.SavePath)
	}
	if r.ExitCode && len(p.Changes) > 0 {
		return console.ErrChanges
	}
	if r.PlanOnly {
		return nil
	}
	if err := r.ConfirmPlan(ctx, out, p); err != nil {
		return err
	}
	return r.Apply(ctx, out, e, p)
}
