package controller

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// relationIndex is the cache index that finds resources by how they relate to others.
// The functions that end in Key make its keys. Those of entities leave the OpenWhisk
// namespace out, because only the Connection knows which one is its own.
const relationIndex = "wskctl.relation"

// ReadsKey finds the resources that read a Secret, a ConfigMap or a Flux source, or depend on a Project.
func ReadsKey(kind, name string) string { return kind + "/" + name }

// UsesKey finds the resources that deploy through a Connection.
func UsesKey(connection string) string { return "uses/" + connection }

// DeclaresKey finds the resources that declare an entity.
func DeclaresKey(connection string, name entity.Name) string {
	return "is/" + connection + "/" + name.In(name.Namespace).String()
}

// NeedsKey finds the resources that refer to an entity.
func NeedsKey(connection string, name entity.Name) string {
	return "needs/" + DeclaresKey(connection, name)
}

func (r Relations) entityKey() string { return DeclaresKey(r.Connection, r.Name) }

func relationKeys(obj client.Object) []string {
	r := RelationsOf(obj)
	keys := r.reads
	if r.Connection != "" {
		keys = append(keys, UsesKey(r.Connection))
	}
	if !r.Name.IsZero() {
		keys = append(keys, r.entityKey())
	}
	for _, name := range r.Needs() {
		keys = append(keys, NeedsKey(r.Connection, name))
	}
	return keys
}

// Find returns the resources of all kinds that have an index key, tombstones
// included. They are the cache's own copies, and must not be changed.
func (o *Operator) Find(ctx context.Context, namespace, key string) ([]Object, error) {
	var all []Object
	for _, l := range o.loops {
		found, err := l.find(ctx, namespace, key)
		if err != nil {
			return nil, fmt.Errorf("looking up %s resources: %w", l.kind, err)
		}
		all = append(all, found...)
	}
	return all, nil
}

// FindKind is Find for the resources of one kind.
func (o *Operator) FindKind(ctx context.Context, kind, namespace, key string) ([]Object, error) {
	found, err := o.loops[kind].find(ctx, namespace, key)
	if err != nil {
		return nil, fmt.Errorf("looking up %s resources: %w", kind, err)
	}
	return found, nil
}

// Get returns a resource of this shard or its tombstone, or else nil. It must not be changed.
func (o *Operator) Get(ctx context.Context, kind string, key client.ObjectKey) (Object, error) {
	l := o.loops[kind]
	if l == nil {
		return nil, nil
	}
	obj := deepCopy(l.empty)
	err := o.Client.Get(ctx, key, obj, client.UnsafeDisableDeepCopy)
	if err == nil {
		return obj, nil
	}
	if tombstones := l.findTombstones(key.Namespace, nameKey(key.Name)); len(tombstones) > 0 {
		return tombstones[0], nil
	}
	return nil, client.IgnoreNotFound(err)
}

func (l *loop) find(ctx context.Context, namespace, key string) ([]Object, error) {
	found, err := l.list(ctx, client.InNamespace(namespace), client.MatchingFields{relationIndex: key})
	return append(found, l.findTombstones(namespace, key)...), err
}

// list returns the cache's own copies, which must not be changed.
func (l *loop) list(ctx context.Context, options ...client.ListOption) ([]Object, error) {
	cache := l.operator.Client
	list, err := cache.Scheme().New(v1alpha1.GroupVersion.WithKind(l.kind + "List"))
	if err != nil {
		return nil, err
	}
	if err := cache.List(ctx, list.(client.ObjectList), append(options, client.UnsafeDisableDeepCopy)...); err != nil {
		return nil, err
	}
	var found []Object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		found = append(found, item.(Object))
		return nil
	})
	return found, err
}

// Exists reads a resource from the API server, and so finds it in any shard.
func (o *Operator) Exists(ctx context.Context, key client.ObjectKey, into client.Object) (bool, error) {
	err := o.APIReader.Get(ctx, key, into)
	if err != nil && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
		return false, fmt.Errorf("looking for the resource %s: %w", key, err)
	}
	return err == nil, nil
}
