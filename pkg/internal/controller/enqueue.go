package controller

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// Enqueue asks for a resource to be reconciled.
func (o *Operator) Enqueue(obj Object) {
	o.loops[KindOf(obj)].enqueue(client.ObjectKeyFromObject(obj))
}

// EnqueueConnection asks for a Connection to be reconciled, which relists its namespace.
func (o *Operator) EnqueueConnection(key client.ObjectKey) { o.loops[KindConnection].enqueue(key) }

// enqueue does nothing before the loop has started, since it then reconciles every resource.
func (l *loop) enqueue(key client.ObjectKey) {
	if q := l.queue.Load(); q != nil {
		(*q).Add(reconcile.Request{NamespacedName: key})
	}
}

// EnqueueMatching enqueues the resources that have an index key and pass the filter, which may be nil.
func (o *Operator) EnqueueMatching(namespace, key string, filter func(Object) bool) {
	for _, obj := range o.Find(namespace, key) {
		if filter == nil || filter(obj) {
			o.Enqueue(obj)
		}
	}
}

// EnqueueDependents enqueues the resources that refer to an entity on a Connection
// and pass the filter, also if they name a function through a binding of its package.
func (o *Operator) EnqueueDependents(connection client.ObjectKey, name entity.Name, filter func(Object) bool) {
	if name.IsZero() {
		return
	}
	o.EnqueueMatching(connection.Namespace, NeedsKey(connection.Name, name), filter)
	if name.Package == "" {
		return
	}
	for _, binding := range o.FindKind(string(entity.Package), connection.Namespace, NeedsKey(connection.Name, name.Parent())) {
		o.EnqueueMatching(connection.Namespace, NeedsKey(connection.Name, RelationsOf(binding).Name.Child(name.Base)), filter)
	}
}

// onUpdate enqueues the resources that may be waiting for one whose state has changed.
func (o *Operator) onUpdate(ctx context.Context, e event.UpdateEvent, _ queue) {
	old := e.ObjectOld.(Object)
	updated := e.ObjectNew.(Object)
	if IsReady(old) != IsReady(updated) || old.GetStatus().ObservedGeneration != updated.GetStatus().ObservedGeneration {
		o.EnqueueDependents(ConnectionOf(updated), RelationsOf(updated).Name, func(obj Object) bool { return !IsReady(obj) })
	}
	if project, ok := updated.(*v1alpha1.Project); ok {
		o.enqueueDependentProjects(old.(*v1alpha1.Project), project)
	}
	if IsDeleting(updated) && (!IsDeleting(old) || HasFinalizer(old) != HasFinalizer(updated)) {
		o.enqueueDeletions(ctx, updated)
	}
}

// enqueueDependentProjects enqueues the Projects whose dependsOn names one that has changed its
// state. That includes those that the cache shows as ready, which may be about to say that they wait.
func (o *Operator) enqueueDependentProjects(old, updated *v1alpha1.Project) {
	if ReadyReason(old) == ReadyReason(updated) && old.Status.ObservedGeneration == updated.Status.ObservedGeneration &&
		old.Status.LastAttemptedRevision == updated.Status.LastAttemptedRevision {
		return
	}
	o.EnqueueMatching(updated.Namespace, ReadsKey(KindProject, updated.Name), nil)
}

// onGone enqueues the resources that needed one that is gone, waited for its deletion, or want its name.
func (o *Operator) onGone(ctx context.Context, gone Object) {
	relations := RelationsOf(gone)
	o.EnqueueDependents(ConnectionOf(gone), relations.Name, nil)
	o.enqueueDeletions(ctx, gone)
	key := relations.entityKey()
	switch KindOf(gone) {
	case KindConnection:
		key = UsesKey(gone.GetName())
	case KindProject:
		key = ReadsKey(KindProject, gone.GetName())
	}
	o.EnqueueMatching(gone.GetNamespace(), key, nil)
}

// enqueueDeletions enqueues the resources whose deletion may be waiting for that of obj.
func (o *Operator) enqueueDeletions(ctx context.Context, obj Object) {
	relations := RelationsOf(obj)
	for _, name := range relations.Needs() {
		o.EnqueueMatching(obj.GetNamespace(), DeclaresKey(relations.Connection, name), func(other Object) bool { return IsDeleting(other) })
	}
	var connection v1alpha1.Connection
	if relations.Connection != "" && o.Client.Get(ctx, ConnectionOf(obj), &connection) == nil && IsDeleting(&connection) {
		o.Enqueue(&connection)
	}
}
