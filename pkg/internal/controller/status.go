package controller

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// SetReady records the Ready condition that the resource gets if the handler returns nil.
func (r *Reconciliation) SetReady(reason, format string, args ...any) {
	r.ready = Result{v1alpha1.ConditionReady, reason, fmt.Sprintf(format, args...), nil}
}

// PatchUpdating saves the status at once, to say that a write to OpenWhisk is under way.
func (r *Reconciliation) PatchUpdating(ctx context.Context) error {
	return r.PatchProgress(ctx, "writing to OpenWhisk")
}

// PatchProgress is PatchUpdating with a message that says more.
func (r *Reconciliation) PatchProgress(ctx context.Context, message string) error {
	return r.patchStatus(ctx, Result{v1alpha1.ConditionReconciling, v1alpha1.ReasonUpdating, message, nil})
}

// saveResult patches the status with what the handler returned. It returns the error to back off on, if there is one.
func (r *Reconciliation) saveResult(ctx context.Context, err error) error {
	result := r.ready
	switch {
	case errors.Is(err, ErrSkip):
		return nil
	case apierrors.IsConflict(err):
		// The resource has changed meanwhile, so the result is out of date.
		return err
	case err != nil:
		result = ResultOf(err)
	}
	patchErr := r.patchStatus(ctx, result)
	// Backing off could outlast a short interval, so the interval paces the retries instead.
	if r.RequeueAfter > 0 && r.RequeueAfter < MaxBackoff {
		return patchErr
	}
	return errors.Join(patchErr, result.Err)
}

func (r *Reconciliation) patchStatus(ctx context.Context, result Result) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	result.Message = Truncate(result.Message)
	// A failure gets one event, when it begins.
	if ReadyReason(r.Object) != result.Reason && (result.Condition == v1alpha1.ConditionStalled || result.Err != nil) {
		r.Event(ctx, corev1.EventTypeWarning, result.Reason, result.Message)
	}
	r.setStatus(result)
	if equality.Semantic.DeepEqual(r.Saved, r.Object) {
		return nil
	}
	r.loop.awaitCache(ctx, r.Saved)
	if err := r.Operator.statuses.update(ctx, r.Object); err != nil {
		return fmt.Errorf("writing the status: %w", err)
	}
	r.Saved = deepCopy(r.Object)
	r.loop.writes.record(r.Object)
	return nil
}

// setStatus keeps the rules of kstatus: Ready is always present, and Reconciling
// and Stalled are present only while they are true, and never together.
func (r *Reconciliation) setStatus(result Result) {
	status := r.Object.GetStatus()
	status.ObservedGeneration = r.Object.GetGeneration()
	status.LastOperation = r.lastOperation(result)
	for _, name := range []string{v1alpha1.ConditionReady, v1alpha1.ConditionReconciling, v1alpha1.ConditionStalled} {
		condition := metav1.Condition{
			Type: name, Status: metav1.ConditionFalse,
			Reason: result.Reason, Message: result.Message, ObservedGeneration: status.ObservedGeneration,
		}
		if name == result.Condition {
			condition.Status = metav1.ConditionTrue
		} else if name != v1alpha1.ConditionReady {
			meta.RemoveStatusCondition(&status.Conditions, name)
			continue
		}
		meta.SetStatusCondition(&status.Conditions, condition)
	}
	// A sync request stays open until the reconcile has come to an end. A failed check is such
	// an end, or else each of its retries would compare all the code and run every check.
	if result.Condition != v1alpha1.ConditionReconciling || result.Reason == v1alpha1.ReasonCheckFailed {
		status.LastHandledReconcileAt = r.Object.GetAnnotations()[v1alpha1.ReconcileAnnotation]
	}
}

func (r *Reconciliation) lastOperation(result Result) *v1alpha1.LastOperation {
	operation := &v1alpha1.LastOperation{Type: v1alpha1.OperationUpdate, State: v1alpha1.OperationInProgress, Description: result.Message}
	switch result.Condition {
	case v1alpha1.ConditionReady:
		operation.State = v1alpha1.OperationSucceeded
	case v1alpha1.ConditionStalled:
		operation.State = v1alpha1.OperationFailed
	}
	switch last := r.Saved.GetStatus().LastOperation; {
	case IsDeleting(r.Object):
		operation.Type = v1alpha1.OperationDeprovision
	case last == nil, last.Type == v1alpha1.OperationProvision && last.State != v1alpha1.OperationSucceeded:
		operation.Type = v1alpha1.OperationProvision
	case IsReady(r.Saved) && result.Condition == v1alpha1.ConditionReady && !r.Wrote:
		// A reconcile that finds nothing to do is not a new operation.
		operation.Type = last.Type
	}
	return operation
}
