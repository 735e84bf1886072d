package project

import (
	"bytes"
	"context"
	"io"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/manifest"
	"github.com/wskctl/wskctl/pkg/internal/manifest/resource"
	"github.com/wskctl/wskctl/pkg/internal/redact"
)

// HookRunner runs hooks, as a *hook.Runner does.
type HookRunner interface {
	RunHook(ctx context.Context, h resource.Hook, variables map[string]string) (result entity.JSON, output string, err error)
	// IsCaller reports whether this process was started by one of the hooks that run in a directory.
	IsCaller(dir string) bool
}

// HookPolicy says which hooks a load runs. One that is Offline or NamesOnly runs none.
type HookPolicy int

const (
	// RefuseHooks runs none, and reports those that a deploy cannot do without as errors.
	RefuseHooks HookPolicy = iota
	// SkipHooks runs none, and says so in notes. It suits a project that is only planned.
	SkipHooks
	// RunBuildHooks runs those that make the code, and leaves out those that are about a deploy.
	RunBuildHooks
	// RunHooks runs all that come before the writes, and leaves the others to RunHooksAfterDeploy.
	RunHooks
)

// hookRun takes one load through its hooks.
type hookRun struct {
	options Options
	// stdin keeps what the first reading has taken from the standard input, for the next.
	stdin   bytes.Buffer
	results map[string]entity.JSON
	// waiting has the hooks that the last reading declared, and dirs the directories of those that have run.
	waiting []resource.Hook
	dirs    []string
	diags   diag.List
}

func newHookRun(o Options) *hookRun {
	if o.Mode == convert.Offline || o.Mode == convert.NamesOnly {
		o.Hooks = SkipHooks
	}
	return &hookRun{options: o, results: map[string]entity.JSON{}}
}

func (h *hookRun) isAllowed() bool { return h.options.Hooks >= RunBuildHooks && !h.diags.HasErrors() }

// read reads the manifests, as often as hooks run that may change what they declare.
func (h *hookRun) read(ctx context.Context, o Options) reading {
	for {
		if o.Stdin != nil {
			o.Stdin = io.MultiReader(bytes.NewReader(h.stdin.Bytes()), io.TeeReader(h.options.Stdin, &h.stdin))
		}
		o.HookResults = h.results
		r := read(ctx, o)
		h.waiting = r.set.Hooks
		if r.set.Diagnostics.HasErrors() || !h.run(ctx, resource.BeforeBuild) && !h.run(ctx, resource.ConfigureBuild) {
			return r
		}
	}
}

// finish runs the hooks that come between the build and the writes, and reports whether they changed an env file.
func (h *hookRun) finish(ctx context.Context) (changed bool) {
	if len(h.waiting) == 0 || !h.isAllowed() {
		return false
	}
	hooks := h.waiting
	variables := func() (all []map[string]string) {
		for _, hook := range hooks {
			all = append(all, h.variables(hook))
		}
		return all
	}
	before := variables()
	h.run(ctx, resource.AfterBuild)
	if h.options.Hooks == RunHooks {
		h.run(ctx, resource.BeforeDeploy)
	}
	return !h.diags.HasErrors() && !slices.EqualFunc(before, variables(), maps.Equal)
}

// run runs the hooks of a stage until one fails, and reports whether any succeeded.
func (h *hookRun) run(ctx context.Context, stage resource.Stage) (ran bool) {
	for _, hook := range h.waiting {
		if hook.Stage == stage && h.isAllowed() && ctx.Err() == nil {
			ran = h.runOne(ctx, hook) || ran
		}
	}
	return ran
}

func (h *hookRun) runOne(ctx context.Context, hook resource.Hook) bool {
	runner := h.options.HookRunner
	if hook.Stage != resource.ConfigureBuild && runner.IsCaller(hook.Dir) {
		h.diags.Notef(diag.Hook, hook.Position, "%s does not run, since a hook of the project has started this run", hook.Name)
		h.results[hook.ID] = "true"
		return true
	}
	result, output, err := runner.RunHook(ctx, hook, h.variables(hook))
	if hook.Stage != resource.ConfigureBuild && !slices.Contains(h.dirs, hook.Dir) {
		h.dirs = append(h.dirs, hook.Dir)
	}
	switch {
	case err != nil && hook.Stage == resource.AfterBuild:
		h.diags.Warnf(diag.Hook, hook.Position, "%s failed: %v", hook.Name, err).Detail = output
	case err != nil:
		failure := h.diags.Errorf(diag.Hook, hook.Position, "%s failed: %v", hook.Name, err)
		failure.Detail = output
		if hook.Stage == resource.AfterDeploy {
			failure.Advisef("correct it and deploy again, as all else has been deployed")
		}
		return false
	case hook.Stage != resource.ConfigureBuild:
		h.diags.Notef(diag.Hook, hook.Position, "ran %s", hook.Name).Detail = output
	}
	h.results[hook.ID] = result
	return true
}

// variables reads a hook's env files anew, since the hook before may have written them.
func (h *hookRun) variables(hook resource.Hook) map[string]string {
	o := h.options
	r := newResolver(o, manifest.NewReader(o.FS, o.WorkDir), projectDirectory(o))
	files := []*manifest.EnvFile{r.sharedEnvFile(hook.EnvSyntax)}
	if r.readsDefaultEnvFile() {
		files = append(files, r.envFileAt(hook.EnvFile, hook.EnvSyntax))
	}
	variables := map[string]string{}
	for _, file := range files {
		if file == nil {
			continue
		}
		for name, variable := range file.Variables {
			variables[name] = variable.Value
		}
	}
	return variables
}

// report returns what the hooks that ran have said, and what the policy has to say about the others.
func (h *hookRun) report(entities []*entity.Entity) diag.List {
	diags := redact.New(entities...).RedactDetails(h.diags)
	if h.options.Mode == convert.NamesOnly {
		return diags
	}
	for _, hook := range h.waiting {
		switch {
		case h.options.Hooks == RefuseHooks && isNeeded(hook):
			diags = append(diags, h.refuse(hook))
		case h.options.Hooks == RefuseHooks:
			diags.Warnf(diag.Hook, hook.Position, "%s does not run here", hook.Name)
		case h.options.Hooks == SkipHooks && hook.Stage <= resource.ConfigureBuild:
			diags.Notef(diag.Hook, hook.Position, "%s has not run, so a deploy may find other code", hook.Name)
		}
	}
	return diags
}

// isNeeded reports whether a deploy without the hook could send the wrong code, or pass a guard.
func isNeeded(hook resource.Hook) bool {
	return hook.Stage != resource.AfterBuild && hook.Stage != resource.AfterDeploy
}

func (h *hookRun) refuse(hook resource.Hook) diag.Diagnostic {
	var diags diag.List
	d := diags.Errorf(diag.Hook, hook.Position, "a deploy needs %s, which does not run here", hook.Name).
		Offer("run it", diag.OptionRunHooks)
	if !h.options.Trusted {
		d.Advisef("commit what wskctl render --artifacts prints, as a repository's commands are not trusted")
	}
	return *d
}

// CheckHooks returns an error for each hook that a deploy needs, and that the load has skipped.
func (p *Project) CheckHooks() (diags diag.List) {
	if p.hooks == nil || p.hooks.options.Hooks != SkipHooks {
		return nil
	}
	for _, hook := range p.hooks.waiting {
		if isNeeded(hook) {
			diags = append(diags, p.hooks.refuse(hook))
		}
	}
	return diags
}

// HookDirectories returns the directories in which hooks have run. A hook may have read any file there.
func (p *Project) HookDirectories() []string { return p.hooks.dirs }

// RunHooksAfterDeploy runs the hooks that follow a successful deploy, if the project was loaded with RunHooks.
func (p *Project) RunHooksAfterDeploy(ctx context.Context) diag.List {
	if p.hooks == nil || p.hooks.options.Hooks != RunHooks {
		return nil
	}
	// The project may be deployed again, and to several servers at once.
	after := newHookRun(p.hooks.options)
	after.waiting = p.hooks.waiting
	after.run(ctx, resource.AfterDeploy)
	return redact.New(p.entities...).RedactDetails(after.diags)
}
