package deployment

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/view"
)

// Plan plans the request, runs the builds that a deploy needs, and shows the plan.
// It returns an error if the plan cannot be applied.
func (r *Runner) Plan(ctx context.Context, out *console.Output, e *engine.Engine, request *engine.Request) (*engine.Plan, error) {
	p, err := e.Plan(ctx, request)
	if err == nil {
		err = r.CheckTarget(p.Host, p.Namespace)
	}
	if err != nil {
		return nil, failWithoutPlan(out, request, err)
	}
	out.Report.Project = p.Owner.Project
	out.Report.Host = p.Host
	out.Report.Namespace = p.Namespace
	if restores := p.Restores(); restores != nil {
		out.Report.Restores = new(view.NewRelease(*restores))
	}
	out.Text.Target(out.Report)
	r.Target.NoteSignIn(r.Console)
	needsCode := !r.PlanOnly || r.SavePath != ""
	if needsCode && p.Err() == nil {
		out.Errs.Builds("Building:", view.NewBuilds(p.Builds()))
		p, err = e.Build(ctx, p)
		if err != nil {
			return nil, err
		}
	}
	if r.PlanOnly {
		if err := e.CompareArchives(ctx, p); err != nil {
			return nil, err
		}
	}
	if err := out.Check(slices.Concat(p.Diagnostics, r.bypassWarning(p))); err != nil {
		return nil, err
	}
	out.Report.SetPlan(p.Plan, p.URLs())
	out.Report.Builds = view.NewBuilds(p.Builds())
	if r.Verbose {
		out.Report.Archives, err = listArchives(p.Desired)
		if err != nil {
			return nil, err
		}
	}
	out.Text.Plan(out.Report)
	if restores := p.Restores(); restores != nil && len(p.Changes) == 0 && p.Err() == nil {
		r.Notef("what is live matches release %d already; to go elsewhere, name a release that wskctl history lists", restores.Number)
	}
	return p, p.Err()
}
