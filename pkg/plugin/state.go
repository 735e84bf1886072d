package plugin

import (
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

type resource interface {
	client.Object
	GetStatus() *v1alpha1.Status
}

type entityResource interface {
	resource
	GetEntitySpec() *v1alpha1.EntitySpec
	GetEntityStatus() *v1alpha1.EntityStatus
}

// state sums up a resource in one word.
type state string

const (
	stateReady     state = "Ready"
	stateSuspended state = "Suspended"
	statePending   state = "Pending"
	stateWaiting   state = "Waiting"
	stateNotReady  state = "NotReady"
	stateStalled   state = "Stalled"
	stateDeleting  state = "Deleting"
	// These two are for a dependency that no resource declares. A Connection or a Project
	// is then missing, while an entity may well exist in OpenWhisk.
	stateMissing  state = "Missing"
	stateExternal state = "External"
)

// stateOf ignores conditions that are older than the latest spec or sync request.
func stateOf(object resource) (s state, message string) {
	status := object.GetStatus()
	ready := meta.FindStatusCondition(status.Conditions, v1alpha1.ConditionReady)
	if ready != nil && ready.Status != metav1.ConditionTrue {
		message = ready.Message
	}
	requested := object.GetAnnotations()[v1alpha1.ReconcileAnnotation]
	switch {
	case object.GetDeletionTimestamp() != nil:
		return stateDeleting, message
	case isSuspended(object):
		return stateSuspended, ""
	case ready == nil || status.ObservedGeneration < object.GetGeneration():
		return statePending, "the operator has not handled this spec yet"
	case requested != "" && requested != status.LastHandledReconcileAt &&
		!meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionReconciling):
		return statePending, "the operator has not handled the sync yet"
	case hasUnseenRollback(object):
		return statePending, "the operator has not handled the rollback annotation yet"
	case meta.IsStatusConditionTrue(status.Conditions, v1alpha1.ConditionStalled):
		return stateStalled, message
	case ready.Status == metav1.ConditionTrue:
		return stateReady, ""
	case ready.Reason == v1alpha1.ReasonDependencyNotReady:
		return stateWaiting, message
	default:
		return stateNotReady, message
	}
}

// hasUnseenRollback reports whether a Project's rollback annotation was set, changed or removed after its status was written.
func hasUnseenRollback(object resource) bool {
	project, ok := object.(*v1alpha1.Project)
	if !ok || project.Spec.PlanOnly || meta.IsStatusConditionTrue(project.Status.Conditions, v1alpha1.ConditionReconciling) {
		return false
	}
	seen := ""
	if project.Status.Rollback != nil {
		seen = project.Status.Rollback.Request
	}
	return project.Annotations[v1alpha1.RollbackAnnotation] != seen
}

func isSuspended(object resource) bool {
	if project, ok := object.(*v1alpha1.Project); ok {
		return project.Spec.Suspend
	}
	entity, ok := object.(entityResource)
	return ok && entity.GetEntitySpec().Suspend
}
