package project

import (
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// This file decides when a release runs in place of the source's revision, which status.rollback
// then records. The rollback itself is in rollback.go.

// errHeldBack ends an attempt whose revision is not to be deployed, because status.rollback is in force.
var errHeldBack = errors.New("the revision is held back")

// noteRollbackRequest makes status.rollback agree with the annotation, and reports whether that has a new request.
func (c *reconciler) noteRollbackRequest() bool {
	status := &c.project.Status
	request := controller.Truncate(c.project.Annotations[v1alpha1.RollbackAnnotation])
	switch {
	case c.project.Spec.PlanOnly, request == "" && c.isHeldOnRequest():
		status.Rollback = nil
		return false
	case request == "", c.isHeldOnRequest() && status.Rollback.Request == request:
		return false
	default:
		status.Rollback = &v1alpha1.Rollback{Request: request, Revision: status.LastAttemptedRevision}
		return true
	}
}

func (c *reconciler) isHeldOnRequest() bool {
	rollback := c.project.Status.Rollback
	return rollback != nil && rollback.Request != ""
}

// isRolledBack reports whether status.rollback has been carried out.
func (c *reconciler) isRolledBack() bool {
	rollback := c.project.Status.Rollback
	return rollback != nil && rollback.Release != 0
}

// endOutdatedRollback ends a rollback if the source has a new revision.
func (c *reconciler) endOutdatedRollback(ctx context.Context) error {
	status := &c.project.Status
	switch rollback := status.Rollback; {
	case rollback == nil, rollback.Revision == c.revision:
		return nil
	case rollback.Revision == "":
		// The request came before the first fetch.
		rollback.Revision = c.revision
		return nil
	case rollback.Request == "":
		status.Rollback = nil
		return nil
	}
	// The annotation goes first, or a restart would take it for a new request.
	if err := c.r.RemoveAnnotation(ctx, v1alpha1.RollbackAnnotation); err != nil {
		return err
	}
	status.Rollback = nil
	return c.r.PatchProgress(ctx, "deploying "+c.revision)
}

// digestAttempt identifies all that could make a revision that has failed succeed: the revision,
// the spec, a sync request, and what the files have taken from Secrets and ConfigMaps.
func (c *reconciler) digestAttempt(desired []*entity.Entity) string {
	const length = 24
	key := c.session.Client.Key()
	parts := []string{
		c.workspace.revision, string(c.project.UID), fmt.Sprint(c.project.Generation), c.project.Annotations[v1alpha1.ReconcileAnnotation],
	}
	for _, e := range desired {
		mark := entity.NewMark(e, entity.Owner{}, key)
		parts = append(parts, e.String()+" "+mark.Digest+" "+mark.Secrets.HMAC)
	}
	slices.Sort(parts)
	return key.SignValue(entity.Name{}, "attempt", entity.Encode(parts))[:length]
}

// skipIfRolledBack returns errHeldBack if the status says that this very attempt has failed.
func (c *reconciler) skipIfRolledBack() error {
	status := &c.project.Status
	if status.Rollback != nil && status.Rollback.Attempt == c.attemptDigest {
		return errHeldBack
	}
	status.Rollback = nil
	return nil
}

// skipIfFailedBefore returns errHeldBack if the history says that this very attempt
// has failed. The status does not say so if the operator was killed just then.
func (c *reconciler) skipIfFailedBefore(p *engine.Plan) error {
	if !c.canRollBack() || c.before.Status.LastAttemptedRevision != c.workspace.revision {
		return nil
	}
	for _, r := range p.Releases() {
		switch {
		case r.Restores != 0:
			// A rollback leaves the failure before it standing.
		case r.Attempt == c.attemptDigest && r.Result == release.Failed:
			c.holdBack(fmt.Sprintf("release %d failed", r.Number))
			return errHeldBack
		default:
			return nil
		}
	}
	return nil
}

func (c *reconciler) canRollBack() bool {
	spec := c.project.Spec
	return spec.RollbackOnFailure && !spec.PlanOnly && c.keptReleases() > 0 && c.lastGood() != nil
}

func (c *reconciler) holdBack(cause string) {
	c.project.Status.Rollback = &v1alpha1.Rollback{Revision: c.workspace.revision, Attempt: c.attemptDigest, Cause: controller.Truncate(cause)}
}

// afterFailure rolls back if that is called for, and returns the error that the reconcile then ends with.
func (c *reconciler) afterFailure(ctx context.Context, err error) error {
	live := c.project.Status.LiveRevisions
	rollback := c.project.Status.Rollback
	switch {
	case c.releaseFailure != nil && c.canRollBack():
		result := controller.ResultOf(c.releaseFailure)
		if errors.Is(err, errTimeout) {
			result = controller.ResultOf(err)
		}
		c.r.Event(ctx, corev1.EventTypeWarning, result.Reason, c.workspace.revision+": "+result.Message)
		c.holdBack(result.Message)
		return c.enforceRollback(ctx)
	case rollback != nil && (rollback.Release == 0 || errors.Is(err, errHeldBack)):
		return c.enforceRollback(ctx)
	case len(live) > 1 && c.revision != "" && live[0].Revision != c.revision && c.canRollBack():
		// One revision was left half deployed, and the next cannot take its place.
		if err := c.withTimeout(ctx, c.restoreLastGood); err != nil {
			c.addError("could not roll back from " + live[0].Revision + ": " + controller.ResultOf(err).Message)
		}
	}
	return err
}

// enforceRollback finishes status.rollback if that is still to do, and returns the error that reports it.
func (c *reconciler) enforceRollback(ctx context.Context) error {
	status := &c.project.Status
	rollback := status.Rollback
	if len(status.Errors) == 0 && rollback.Cause != "" {
		status.Errors = []string{rollback.Cause}
	}
	if rollback.Release == 0 {
		if err := c.withTimeout(ctx, c.rollBack); err != nil {
			return withPrefix("could not roll back: ", err)
		}
	}
	running := fmt.Sprintf("rolled back to release %d", rollback.Release)
	if status.LastAppliedRevision != "" {
		running += " (" + status.LastAppliedRevision + ")"
	}
	if rollback.Request != "" {
		return controller.Stalled(v1alpha1.ReasonRolledBack,
			"%s on request, until the source has a new revision or the annotation %s is removed", running, v1alpha1.RollbackAnnotation)
	}
	return controller.Stalled(v1alpha1.ReasonRolledBack,
		"%s; push a fix, or run kubectl wsk sync to try again. Cause: %s", running, rollback.Cause)
}
