package controller

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wskctl/wskctl/pkg/internal/deploy"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// apply carries out a plan and reports it as events. It returns the first failure.
func (v *visit) apply(ctx context.Context, link *link, p *deploy.Plan) ([]deploy.Result, error) {
	results, err := link.session.Apply(ctx, p, deploy.Options{})
	if err != nil {
		return nil, err
	}
	var failed, skipped error
	for _, result := range results {
		change, subject := result.Change, result.Change.Subject()
		v.loop.metrics.changes.WithLabelValues(string(subject.Kind), string(change.Action), string(result.Status)).Inc()
		for _, warning := range result.Warnings {
			v.event(ctx, corev1.EventTypeWarning, "Warning", fmt.Sprintf("%s: %s", subject, warning))
		}
		switch err := fmt.Errorf("could not %s %s: %w", change.Action, subject, result.Err); {
		case result.Status == deploy.Failed && failed == nil:
			failed = err
		case result.Status == deploy.Skipped && skipped == nil:
			skipped = err
		case result.Status == deploy.Done:
			v.reportDone(ctx, change)
		}
	}
	if failed != nil {
		return results, failed
	}
	return results, skipped
}

func (v *visit) reportDone(ctx context.Context, change *plan.Change) {
	subject := change.Subject()
	if change.Drift != "" {
		v.loop.metrics.drift.WithLabelValues(string(subject.Kind)).Inc()
		v.event(ctx, corev1.EventTypeWarning, "DriftRepaired", fmt.Sprintf("repaired %s: %s", subject, change.Drift))
		return
	}
	reason := map[plan.Action]string{
		plan.Create: "Created", plan.Update: "Updated", plan.Adopt: "Adopted", plan.Replace: "Replaced", plan.Delete: "Deleted", plan.Orphan: "Orphaned",
	}[change.Action]
	v.event(ctx, corev1.EventTypeNormal, reason, strings.ToLower(reason)+" "+subject.String())
}

func (v *visit) reportWarnings(ctx context.Context, problems entity.Problems) {
	for _, problem := range problems.Sorted() {
		if problem.Severity == entity.Warning {
			v.event(ctx, corev1.EventTypeWarning, "Warning", problem.String())
		}
	}
}

// failure is the outcome of an error from OpenWhisk. What it refuses outright
// is tried again at each relist.
func (o *operator) failure(link *link, err error) outcome {
	switch {
	case errors.Is(err, openwhisk.ErrUnauthorized), errors.Is(err, openwhisk.ErrNotOpenWhisk):
		if link.trouble == "" {
			o.loops[kindConnection].enqueue(link.key)
		}
		return retrying(err)
	case errors.Is(err, openwhisk.ErrTransient), errors.Is(err, context.DeadlineExceeded):
		return retrying(err)
	default:
		return stalled(reasonRefused, "%v", err)
	}
}

// blocked is the outcome of a plan's errors. The one that is hardest to get past decides.
func blocked(errs entity.Problems) outcome {
	has := func(cause entity.Cause) bool {
		return slices.ContainsFunc(errs, func(problem entity.Problem) bool { return problem.Cause == cause })
	}
	switch {
	case has(entity.Conflict):
		return stalled(reasonConflict, "%s", summarize(errs))
	case has(entity.Invalid):
		return stalled(reasonInvalid, "%s", summarize(errs))
	default:
		return waiting("%s", summarize(errs))
	}
}

func summarize(errs entity.Problems) string {
	var lines []string
	for _, problem := range errs.Sorted() {
		lines = append(lines, problem.String())
	}
	return strings.Join(lines, ". ")
}

// drifted is the outcome of drift that is only to be reported.
func drifted(changes []*plan.Change) outcome {
	var lines []string
	for _, change := range changes {
		if change.Drift != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", change.Subject(), change.Drift))
		}
	}
	return stalled(reasonDrifted, "driftPolicy is Report, so nothing is written; set it to Repair to undo this. %s", strings.Join(lines, ". "))
}
