package controller

import (
	"context"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	eventsource "sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/convert"
)

// A transient failure is retried for ever, with a delay that doubles from minBackoff to MaxBackoff.
const (
	minBackoff = 250 * time.Millisecond
	MaxBackoff = 30 * time.Second
)

type queue = workqueue.TypedRateLimitingInterface[reconcile.Request]

// ReaderFinder is a Handler whose resources read Secrets and ConfigMaps that their specs do not name.
type ReaderFinder interface {
	// FindReaders returns the resources that have read the object with a ReadsKey.
	FindReaders(namespace, key string) []reconcile.Request
}

// watch builds the kind's controller, with the watches that enqueue its resources.
func (l *loop) watch(ctx context.Context) (err error) {
	o := l.operator
	// The manager fills the informers that exist at its start before it starts any controller.
	if _, err := o.Manager.GetCache().GetInformer(ctx, l.empty); err != nil {
		return err
	}
	l.cached = o.informers.store(l.kind)
	changed := builder.WithPredicates(predicate.ResourceVersionChangedPredicate{})
	l.controller, err = builder.ControllerManagedBy(o.Manager).
		For(l.empty, builder.WithPredicates(predicate.Funcs{UpdateFunc: needsReconcile})).
		Watches(l.empty, handler.Funcs{
			UpdateFunc: o.onUpdate,
			DeleteFunc: func(ctx context.Context, e event.DeleteEvent, _ queue) {
				l.addTombstone(e)
				o.onGone(ctx, e.Object.(Object))
			},
		}).
		WatchesMetadata(&corev1.Secret{}, l.enqueueReaders(convert.Secret), changed).
		WatchesMetadata(&corev1.ConfigMap{}, l.enqueueReaders(convert.ConfigMap), changed).
		WatchesRawSource(eventsource.Func(func(_ context.Context, q queue) error {
			l.queue.Store(&q)
			return nil
		})).
		WithOptions(controller.Options{
			MaxConcurrentReconciles: o.Options.Workers,
			RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](minBackoff, MaxBackoff),
		}).
		Build(reconcile.Func(l.reconcileWithTombstones))
	return err
}

// WatchKind has resources reconciled when an object of the kind that they read
// changes. It is for kinds that may not be installed at the start, such as Flux's.
func (r *Reconciliation) WatchKind(kind schema.GroupVersionKind) error {
	l := r.loop
	_, watched := l.watchedKinds.LoadOrStore(kind, true)
	if watched {
		return nil
	}
	err := l.controller.Watch(eventsource.Kind[client.Object](r.Operator.Manager.GetCache(), NewMetadata(kind), l.enqueueReaders(kind.Kind)))
	if err != nil {
		l.watchedKinds.Delete(kind)
	}
	return err
}

// needsReconcile is false for our own writes to the status and the finalizer.
func needsReconcile(e event.UpdateEvent) bool {
	old := e.ObjectOld
	updated := e.ObjectNew
	return old.GetUID() != updated.GetUID() || old.GetGeneration() != updated.GetGeneration() ||
		IsDeleting(old) != IsDeleting(updated) || ForcesFeeds(old) != ForcesFeeds(updated) ||
		old.GetAnnotations()[v1alpha1.RollbackAnnotation] != updated.GetAnnotations()[v1alpha1.RollbackAnnotation] ||
		old.GetLabels()[v1alpha1.ProjectLabel] != updated.GetLabels()[v1alpha1.ProjectLabel] ||
		old.GetAnnotations()[v1alpha1.NewServerAnnotation] != updated.GetAnnotations()[v1alpha1.NewServerAnnotation] ||
		old.GetAnnotations()[v1alpha1.ReconcileAnnotation] != updated.GetAnnotations()[v1alpha1.ReconcileAnnotation]
}

// enqueueReaders returns the event handler for a kind that resources read, such as Secret.
func (l *loop) enqueueReaders(kind string) handler.EventHandler {
	return handler.EnqueueRequestsFromMapFunc(func(_ context.Context, changed client.Object) (requests []reconcile.Request) {
		key := ReadsKey(kind, changed.GetName())
		for _, reader := range l.find(changed.GetNamespace(), key) {
			requests = append(requests, reconcile.Request{NamespacedName: client.ObjectKeyFromObject(reader)})
		}
		if finder, ok := l.handler.(ReaderFinder); ok {
			requests = append(requests, finder.FindReaders(changed.GetNamespace(), key)...)
		}
		return requests
	})
}
