package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// namesShown is how many entities a message names for each action.
const namesShown = 10

// reportRevision sums up in one event what a deploy did. A deploy that only confirms what was known gets none.
func (c *reconciler) reportRevision(ctx context.Context, results []plan.Result, complete bool) {
	revision := c.workspace.revision
	changes := describeChanges(results)
	switch {
	case complete && changes != "":
		c.r.Event(ctx, corev1.EventTypeNormal, v1alpha1.ReasonDeployed, revision+" is deployed: "+changes)
	case complete && revision != c.project.Status.LastAppliedRevision:
		c.r.Event(ctx, corev1.EventTypeNormal, v1alpha1.ReasonDeployed, revision+" is deployed, with no changes")
	case changes != "":
		c.r.Event(ctx, corev1.EventTypeNormal, "Written", revision+" is written, but not yet deployed in full: "+changes)
	}
}

// describeChanges lists the changes that were made, by action. Repairs of drift are left out, as each has its own event.
func describeChanges(results []plan.Result) string {
	var parts []string
	// A long message is cut at its end, so what cannot be undone comes first.
	for _, action := range []plan.Action{plan.Delete, plan.Replace, plan.Orphan, plan.Adopt, plan.Create, plan.Update} {
		var names []string
		for _, result := range results {
			if result.Status == plan.Done && result.Change.Action == action && result.Change.Drift == "" {
				names = append(names, result.Change.Subject().String())
			}
		}
		if len(names) > 0 {
			parts = append(parts, action.PastTense()+" "+joinSome(names))
		}
	}
	return strings.Join(parts, "; ")
}

// joinSome lists the first of the names in order, and counts the rest.
func joinSome(names []string) string {
	text := strings.Join(first(slices.Sorted(slices.Values(names)), namesShown), ", ")
	if len(names) > namesShown {
		text += fmt.Sprintf(" and %d more", len(names)-namesShown)
	}
	return text
}

// reportFailure makes the error of a reconcile name the revision, if there is an error.
func (c *reconciler) reportFailure(ctx context.Context, err error) error {
	if err == nil || c.revision == "" {
		return err
	}
	err = withPrefix(c.revision+": ", err)
	result := controller.ResultOf(err)
	// The loop records an event when the reason changes, and so would miss one bad revision after another.
	isFailure := result.Condition == v1alpha1.ConditionStalled || result.Err != nil
	if isFailure && controller.ReadyReason(c.project) == result.Reason && c.before.Status.LastAttemptedRevision != c.revision {
		c.r.Event(ctx, corev1.EventTypeWarning, result.Reason, result.Message)
	}
	return err
}

// withPrefix puts words before an error's message, and keeps the condition that it leads to.
func withPrefix(prefix string, err error) error {
	if errors.Is(err, controller.ErrSkip) || apierrors.IsConflict(err) {
		return err
	}
	result := controller.ResultOf(err)
	result.Message = prefix + result.Message
	return &controller.NotReadyError{Result: result}
}
