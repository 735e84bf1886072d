package controller

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// cacheLag is how soon to reconcile again when the cache is behind the API server.
const cacheLag = 20 * time.Millisecond

// loop reconciles the resources of one kind.
type loop struct {
	operator *Operator
	kind     string
	// empty is an object of the kind with nothing set.
	empty      Object
	handler    Handler
	controller controller.Controller
	queue      atomic.Pointer[queue]
	workers    *fairQueue
	// cached is the informer's store.
	cached     toolscache.Indexer
	tombstones toolscache.Indexer
	writes     writeTracker
	// watchedKinds has the kinds that WatchKind has added.
	watchedKinds sync.Map
}

// Reconcile gets a resource, has the handler reconcile or finalize it, and then
// patches its status or removes its finalizer.
func (l *loop) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	obj := deepCopy(l.empty)
	err := l.operator.Client.Get(ctx, request.NamespacedName, obj)
	if apierrors.IsNotFound(err) {
		l.writes.byKey.Delete(request.NamespacedName)
		l.handler.Forget(l.kind, request.NamespacedName)
	}
	if err != nil {
		return requeue(0, err)
	}
	if l.writes.isStale(obj) {
		return requeue(cacheLag, nil)
	}
	// Without the finalizer, either nothing was written to OpenWhisk or a user has removed the finalizer.
	if IsDeleting(obj) && !HasFinalizer(obj) {
		return requeue(0, nil)
	}

	r := l.newReconciliation(obj)
	err = r.runHandler(ctx)
	switch {
	case ctx.Err() != nil:
		// The operator is shutting down, which says nothing about the resource.
		return requeue(0, nil)
	case IsDeleting(obj) && err == nil:
		return requeue(0, r.removeFinalizer(ctx))
	default:
		return requeue(r.RequeueAfter, r.saveResult(ctx, err))
	}
}

// requeue tells controller-runtime when to reconcile again. An error makes it back
// off, and otherwise a delay of zero waits for the next event.
func requeue(after time.Duration, err error) (reconcile.Result, error) {
	switch {
	case apierrors.IsConflict(err):
		return reconcile.Result{RequeueAfter: cacheLag}, nil
	case err != nil:
		return reconcile.Result{}, client.IgnoreNotFound(err)
	default:
		return reconcile.Result{RequeueAfter: after}, nil
	}
}
