package devloop

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/command/console"
	"github.com/wskctl/wskctl/pkg/internal/command/logstream"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/project"
)

// pruneDelay is how long the files must stay unchanged before a watch deletes from
// a real server. In the middle of a save or a checkout, files only seem to be gone.
const pruneDelay = time.Second

// errStalePlan means that the files have changed since the plan was made.
var errStalePlan = errors.New("the files changed")

// newRequest returns the request, and the diagnostics of the checks that compare this load with earlier ones.
func (l *Loop) newRequest(ctx context.Context, loaded *project.Project) (*engine.Request, diag.List) {
	options := l.options
	options.Release.Unrecorded = true
	options.Release.Commit = l.runner.Commit(ctx)
	var diags diag.List
	owner, _ := options.Owner(loaded)
	renamed := l.project != "" && owner.Project != l.project
	if renamed && l.ownSandbox {
		options.AdoptFrom = l.project
	} else if renamed && len(loaded.Entities()) > 0 && !loaded.Diagnostics().HasErrors() {
		diags.Errorf(diag.ProjectName, diag.Position{}, "the project's name changed from %q to %q", l.project, owner.Project).
			Advisef("change it back, or start wskctl again")
	}
	for _, e := range loaded.Entities() {
		l.manifests[e.Origin.File] = true
	}
	for file := range l.manifests {
		if options.Prune && isEmptyFile(file) {
			options.Prune = false
			diags.Warnf(diag.UnsafePrune, diag.Position{File: file}, "the file is empty, so nothing is pruned").
				Advisef("delete it to remove what it declared")
		}
	}
	return l.runner.NewDeployRequest(loaded, options), diags
}

// isEmptyFile reports whether a file exists and is empty, as it is after a save that was cut short.
func isEmptyFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular() && info.Size() == 0
}

// newFingerprint returns the same text for two loads that would deploy and print the same.
func (l *Loop) newFingerprint(request *engine.Request, diags diag.List) string {
	var text strings.Builder
	fmt.Fprintln(&text, diags, request.Diagnostics().Sorted())
	for _, e := range request.Desired() {
		fmt.Fprintln(&text, entity.NewMark(e, request.Owner(), l.client.Key()).JSON(), entity.Encode(e.Checks))
	}
	return text.String()
}

// deploy plans and applies the request. The first plan is shown in full, and the later ones in brief.
func (l *Loop) deploy(ctx context.Context, request *engine.Request, diags diag.List, start time.Time) error {
	out := l.runner.NewOutput(l.project != "")
	if all := slices.Concat(diags, request.Diagnostics()); all.HasErrors() {
		return out.Check(all)
	}
	out.Errs.Diagnostics(diags)
	p, err := l.runner.Plan(ctx, out, l.engine, request)
	if err != nil {
		return err
	}
	l.project = p.Owner.Project
	l.updateLogStream(p)
	if err := l.approve(ctx, out, p); err != nil {
		return err
	}
	err = l.runner.Apply(ctx, out, l.engine, p)
	l.options.Checks.Passed = p.PassedChecks()
	if out.Quiet {
		out.Out.Redeploy(out.Report, l.shownURLs, start, time.Now())
	}
	maps.Copy(l.shownURLs, out.Report.URLs)
	return err
}

// updateLogStream records which functions are the project's, and their old and new secrets.
func (l *Loop) updateLogStream(p *engine.Plan) {
	for _, e := range p.Desired {
		l.logs.Secrets.Add(e)
		if e.Kind == entity.Function || e.IsBinding() {
			l.declared.Store(e.Name, true)
		}
	}
	for _, change := range p.Changes {
		if change.Live != nil {
			l.logs.Secrets.Add(change.Live.Secrets())
		}
	}
}

// approve asks for confirmation, and lets a plan remove entities only while the files stay unchanged.
func (l *Loop) approve(ctx context.Context, out *console.Output, p *engine.Plan) error {
	orphans := slices.ContainsFunc(p.Changes, func(c *plan.Change) bool { return c.Action == plan.Orphan })
	removes := !l.ownSandbox && (p.Deletes() || orphans)
	if removes && !l.awaitStableFiles(ctx) {
		return errStalePlan
	}
	if err := l.runner.ConfirmPlan(ctx, out, p); err != nil {
		return err
	}
	if removes && l.files.Changed() {
		return errStalePlan
	}
	return nil
}

// awaitStableFiles waits, and reports whether the files stayed unchanged. Where
// they cannot be watched, it also needs two loads in a row to give the same result.
func (l *Loop) awaitStableFiles(ctx context.Context) bool {
	if l.files.Err() != nil && l.unconfirmed != l.fingerprint {
		l.unconfirmed = l.fingerprint
		return false
	}
	return logstream.Sleep(ctx, pruneDelay) && !l.files.Changed()
}
