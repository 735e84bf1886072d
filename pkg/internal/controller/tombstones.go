package controller

import (
	"context"
	"errors"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

// A tombstone is a copy of a resource that was deleted in spite of our finalizer.
// The API server looks for finalizers as a DELETE begins, and ignores one that is
// saved before it ends, although it tells us that it was saved. A tombstone counts
// as a resource that is being deleted, until its entity is gone.

// newTombstoneStore returns a store whose methods cannot fail, since its key and index functions do not.
func newTombstoneStore() toolscache.Indexer {
	uid := func(item any) (string, error) { return string(item.(Object).GetUID()), nil }
	keys := func(item any) ([]string, error) {
		obj := item.(Object)
		return namespacedKeys(obj, append(relationKeys(obj), nameKey(obj.GetName()))), nil
	}
	return toolscache.NewIndexer(uid, toolscache.Indexers{relationIndex: keys})
}

func nameKey(name string) string { return "named/" + name }

// addTombstone trusts only a deletion that the watch saw. After a gap in the watch,
// the resource may have been released on purpose, or lost with a restored etcd.
func (l *loop) addTombstone(e event.DeleteEvent) {
	if e.DeleteStateUnknown || IsDeleting(e.Object) || !HasFinalizer(e.Object) || l.kind == KindConnection {
		return
	}
	tombstone := deepCopy(e.Object.(Object))
	tombstone.SetDeletionTimestamp(new(metav1.Now()))
	tombstone.GetStatus().Conditions = nil
	_ = l.tombstones.Add(tombstone)
	l.operator.Enqueue(tombstone)
}

// reconcileWithTombstones wraps Reconcile, to finalize any tombstones of the same name first.
func (l *loop) reconcileWithTombstones(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	defer l.enqueueDue()
	var failures error
	for _, tombstone := range findIn(l.tombstones, request.Namespace, nameKey(request.Name)) {
		failures = errors.Join(failures, l.finalizeTombstone(ctx, request, tombstone))
	}
	result, err := l.Reconcile(ctx, request)
	return requeue(result.RequeueAfter, errors.Join(failures, err))
}

// finalizeTombstone has no status to write, so it logs what it waits for.
func (l *loop) finalizeTombstone(ctx context.Context, request reconcile.Request, tombstone Object) error {
	r := l.newReconciliation(deepCopy(tombstone))
	owned, err := l.isStillOwned(ctx, tombstone)
	if err == nil && !owned {
		err = r.runHandler(ctx)
	}
	if err == nil {
		_ = l.tombstones.Delete(tombstone)
		l.operator.onGone(ctx, tombstone)
		return nil
	}
	if r.RequeueAfter > 0 {
		(*l.queue.Load()).AddAfter(request, r.RequeueAfter)
	}
	if errors.Is(err, ErrSkip) {
		return nil
	}
	result := ResultOf(err)
	if result.Err == nil {
		log.FromContext(ctx).Info("The resource is gone, and its entity not yet", "message", result.Message)
	}
	return result.Err
}

// isStillOwned reports whether a resource still owns the tombstone's entity. That is
// the same resource if it has only left this shard, or a successor that has taken over.
func (l *loop) isStillOwned(ctx context.Context, tombstone Object) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	current := deepCopy(l.empty)
	exists, err := l.operator.Exists(ctx, client.ObjectKeyFromObject(tombstone), current)
	sameEntity := RelationsOf(current).entityKey() == RelationsOf(tombstone).entityKey()
	return exists && (current.GetUID() == tombstone.GetUID() || HasFinalizer(current) && sameEntity), err
}
