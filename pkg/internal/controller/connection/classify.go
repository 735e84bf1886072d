package connection

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Classify decides whether an error from the engine is retried with backoff. A
// request that OpenWhisk refuses is stalled, and is tried again at each relist.
func (s *Session) Classify(err error) error {
	switch {
	case errors.Is(err, openwhisk.ErrUnauthorized), errors.Is(err, openwhisk.ErrNotOpenWhisk):
		// A proxy may be refusing just this request, so not every retry causes a relist.
		s.connections.relistIfOlder(controller.ConnectionOf(s.r.Object), controller.MaxBackoff)
		return err
	case isTransient(err), isClassified(err):
		return err
	default:
		return controller.StalledBy(v1alpha1.ReasonRefused, err)
	}
}

func isClassified(err error) bool { return errors.As(err, new(*controller.NotReadyError)) }

// Check returns an error if a plan to deploy must not be applied.
func (s *Session) Check(ctx context.Context, p *engine.Plan) error {
	switch {
	case s.handovers.refusal != nil:
		return s.handovers.refusal
	case errors.Is(p.Err(), engine.ErrDrift):
		return driftError(p.Changes)
	case p.Err() != nil:
		return classifyDiagnostics(p.Diagnostics.Errors())
	default:
		return s.checkTakeovers(ctx, p)
	}
}

// classifyDiagnostics takes its reason from the error that is hardest to get past.
func classifyDiagnostics(errs diag.List) error {
	message := controller.Summarize(errs)
	switch {
	case errs.Has(diag.OwnershipConflict):
		return controller.Stalled(v1alpha1.ReasonOwnershipConflict, "%s", message)
	case OnlyMissing(errs):
		return controller.Waiting("%s", message)
	default:
		return controller.Invalid("%s", message)
	}
}

// OnlyMissing reports whether all of the errors are about something that may yet appear.
func OnlyMissing(errs diag.List) bool {
	return !slices.ContainsFunc(errs, func(d diag.Diagnostic) bool { return d.Code != diag.MissingDependency && d.Code != diag.UnsetVariable })
}

func driftError(changes []*plan.Change) error {
	var lines []string
	for _, change := range changes {
		if change.Drift != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", change.Subject(), change.Drift))
		}
	}
	return controller.Stalled(v1alpha1.ReasonDrifted,
		"driftPolicy is Report, so nothing is written; set it to Repair to undo this. %s", strings.Join(lines, ". "))
}
