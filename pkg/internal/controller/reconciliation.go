package controller

import (
	"context"
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

const (
	// handlerTimeout ends the handler's work early enough for the failure to be recorded.
	handlerTimeout = 10 * time.Minute
	// apiTimeout bounds a request to Kubernetes that is made outside the handler.
	apiTimeout = time.Minute
)

// Reconciliation is one reconcile of one resource.
type Reconciliation struct {
	Operator *Operator
	// Object is the copy whose status the handler changes, and Saved is what the API server has.
	Object, Saved Object
	// RequeueAfter, if it is set, is how soon to reconcile again when no event comes first.
	RequeueAfter time.Duration
	// Wrote says that something was written to OpenWhisk.
	Wrote bool

	loop *loop
	// ready is what MarkReady has recorded.
	ready Result
}

func (l *loop) newReconciliation(obj Object) *Reconciliation {
	return &Reconciliation{Operator: l.operator, Object: obj, Saved: deepCopy(obj), loop: l}
}

// runHandler reconciles or finalizes the object. If its Connection already has its
// share of the workers, it returns ErrSkip, and the fair queue enqueues it later.
func (r *Reconciliation) runHandler(ctx context.Context) error {
	connection := ConnectionOf(r.Object)
	if !r.loop.workers.acquire(connection, client.ObjectKeyFromObject(r.Object)) {
		return ErrSkip
	}
	defer r.loop.workers.release(connection)

	ctx, cancel := context.WithTimeout(ctx, r.timeLimit())
	defer cancel()
	slow := r.Operator.Options.AnswerTimeout / 2
	timer := time.AfterFunc(slow, func() {
		log.FromContext(ctx).Info("Still waiting for OpenWhisk or for a download", "after", slow.String())
		if r.loop.kind != KindConnection {
			r.Operator.OnSlow(connection)
		}
	})
	defer timer.Stop()

	if IsDeleting(r.Object) {
		return r.finalize(ctx)
	}
	return r.loop.handler.Reconcile(ctx, r)
}

// timeLimit bounds the handler's work. A Project's handler keeps to spec.timeout by itself, for
// each of the attempt, its rollback and the repair of what is deployed, and must not be cut short.
func (r *Reconciliation) timeLimit() time.Duration {
	if project, ok := r.Object.(*v1alpha1.Project); ok && project.Spec.Timeout != nil && !IsDeleting(project) {
		return max(handlerTimeout, 4*min(project.Spec.Timeout.Duration, math.MaxInt64/4))
	}
	return handlerTimeout
}

// SyncRequested reports whether the reconcile annotation has a value that has not been handled yet.
func (r *Reconciliation) SyncRequested() bool {
	requested := r.Object.GetAnnotations()[v1alpha1.ReconcileAnnotation]
	return requested != "" && requested != r.Saved.GetStatus().LastHandledReconcileAt
}

// Event logs a message and records it as an event. During a deletion it only
// logs, because a terminating namespace refuses events.
func (r *Reconciliation) Event(ctx context.Context, eventType, reason, message string) {
	log.FromContext(ctx).Info(reason, "message", message)
	if IsDeleting(r.Object) {
		return
	}
	// The recorder merges events that differ only in their message, and keeps the first. It
	// does compare the related object, so a digest there keeps one warning or revision from hiding another.
	var related runtime.Object
	if eventType == corev1.EventTypeWarning || r.loop.kind == KindProject {
		related = &corev1.ObjectReference{FieldPath: fmt.Sprintf("%x", sha256.Sum256([]byte(message)))}
	}
	r.Operator.events.Eventf(r.Object, related, eventType, reason, "Reconcile", "%s", Truncate(message))
}

// metadata returns the object to patch in place of the resource, so that the response does not repeat its code.
func (r *Reconciliation) metadata() *metav1.PartialObjectMetadata {
	metadata := NewMetadata(v1alpha1.GroupVersion.WithKind(r.loop.kind))
	metadata.ObjectMeta = metav1.ObjectMeta{
		Namespace: r.Saved.GetNamespace(), Name: r.Saved.GetName(),
		ResourceVersion: r.Saved.GetResourceVersion(), Finalizers: slices.Clone(r.Saved.GetFinalizers()),
	}
	return metadata
}
