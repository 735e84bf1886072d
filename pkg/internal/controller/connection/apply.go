package connection

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Apply carries out a plan, and reports it as events and metrics. The error is
// that of the first change that failed, or else of the first that was skipped.
func (s *Session) Apply(ctx context.Context, p *engine.Plan) ([]plan.Result, error) {
	// A changed Secret or drift leaves the generation as it is, so only this shows that work is under way.
	if len(p.Changes) > 0 && controller.IsReady(s.r.Object) {
		if err := s.r.PatchUpdating(ctx); err != nil {
			return nil, controller.Retrying(err)
		}
	}
	results, err := s.ApplyRevision(ctx, p, engine.ApplyOptions{})
	for _, result := range results {
		if result.Status == plan.Done && result.Change.Drift == "" {
			s.reportChange(ctx, result.Change)
		}
	}
	return results, err
}

// ApplyRevision is Apply for a caller that reports its own progress, and sums the changes up in one event.
func (s *Session) ApplyRevision(ctx context.Context, p *engine.Plan, options engine.ApplyOptions) ([]plan.Result, error) {
	s.r.Wrote = s.r.Wrote || len(p.Changes) > 0
	// A reconcile that finds nothing to do does not repeat its warnings.
	if len(p.Changes) > 0 || !controller.IsReady(s.r.Object) {
		s.reportWarnings(ctx, p.Diagnostics)
	}
	results, err := s.Engine.Apply(ctx, p, options)
	s.enqueueSiblings(results)
	var skipped error
	for _, result := range results {
		subject := result.Change.Subject()
		s.connections.metrics.changes.WithLabelValues(string(subject.Kind), string(result.Change.Action), string(result.Status)).Inc()
		for _, warning := range result.Warnings {
			s.r.Event(ctx, corev1.EventTypeWarning, "Warning", fmt.Sprintf("%s: %s", subject, warning))
		}
		switch {
		case result.Status == plan.Failed && err == nil:
			err = ResultError(result)
		case result.Status == plan.Skipped && skipped == nil:
			skipped = ResultError(result)
		case result.Status == plan.Done:
			s.reportDrift(ctx, result.Change)
			s.enqueueAPIs(result.Change)
		}
	}
	return results, cmp.Or(err, skipped)
}

// ResultError says which change failed or was skipped, and why.
func ResultError(result plan.Result) error {
	return fmt.Errorf("could not %s %s: %w", result.Change.Action, result.Change.Subject(), result.Err)
}

func (s *Session) reportWarnings(ctx context.Context, diags diag.List) {
	for _, diagnostic := range diags.Sorted() {
		if diagnostic.Severity == diag.Warning {
			s.r.Event(ctx, corev1.EventTypeWarning, "Warning", controller.Wording().Line(diagnostic))
		}
	}
}

func (s *Session) reportDrift(ctx context.Context, change *plan.Change) {
	if subject := change.Subject(); change.Drift != "" {
		s.connections.metrics.drift.WithLabelValues(string(subject.Kind)).Inc()
		s.r.Event(ctx, corev1.EventTypeWarning, "DriftRepaired", fmt.Sprintf("repaired %s: %s", subject, change.Drift))
	}
}

func (s *Session) reportChange(ctx context.Context, change *plan.Change) {
	verb := change.Action.PastTense()
	reason := strings.ToUpper(verb[:1]) + verb[1:]
	message := verb + " " + change.Subject().String()
	if controller.IsDeleting(s.r.Object) || s.Cache.eventLimiter.Allow() {
		s.r.Event(ctx, corev1.EventTypeNormal, reason, message)
	} else {
		log.FromContext(ctx).Info(reason, "message", message)
	}
}

// enqueueAPIs enqueues the APIs that route to a function, if a change alters how they must call it.
func (s *Session) enqueueAPIs(change *plan.Change) {
	want := change.Desired
	live := change.Live
	sameAccess := want != nil && live != nil && want.IsWeb() == live.IsWeb() && want.WebPassword() == live.WebPassword()
	if subject := change.Subject(); subject.Kind == entity.Function && !sameAccess {
		s.r.Operator.EnqueueDependents(controller.ConnectionOf(s.r.Object), subject.Name, func(obj controller.Object) bool {
			return controller.KindOf(obj) == string(entity.API)
		})
	}
}

// Destroy plans and applies a request to remove entities. The plan is nil if it could not be made yet.
func (s *Session) Destroy(ctx context.Context, request *engine.Request) (*engine.Plan, []plan.Result, error) {
	p, err := s.planDestroy(ctx, request)
	if err != nil {
		return nil, nil, err
	}
	if p.Err() != nil {
		return p, nil, errors.New(controller.Summarize(p.Diagnostics.Errors()))
	}
	results, err := s.Apply(ctx, p)
	return p, results, err
}
