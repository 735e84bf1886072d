package controller

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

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

// indexRelations is the function of relationIndex.
func indexRelations(item any) ([]string, error) {
	obj := item.(Object)
	return namespacedKeys(obj, relationKeys(obj)), nil
}

// namespacedKeys rewrites an object's index keys in place, so that they match only within its namespace.
func namespacedKeys(obj Object, keys []string) []string {
	for i, key := range keys {
		keys[i] = namespacedKey(obj.GetNamespace(), key)
	}
	return keys
}

func namespacedKey(namespace, key string) string { return namespace + "/" + key }

// findIn looks a key up in a store's relationIndex.
func findIn(store toolscache.Indexer, namespace, key string) (found []Object) {
	items, _ := store.ByIndex(relationIndex, namespacedKey(namespace, key)) // It fails only if there is no such index.
	for _, item := range items {
		found = append(found, item.(Object))
	}
	return found
}

// Find returns the resources of all kinds that have an index key, tombstones
// included. They are the cache's own copies, and must not be changed.
func (o *Operator) Find(namespace, key string) []Object {
	var all []Object
	for _, l := range o.loops {
		all = append(all, l.find(namespace, key)...)
	}
	return all
}

// FindKind is Find for the resources of one kind.
func (o *Operator) FindKind(kind, namespace, key string) []Object {
	return o.loops[kind].find(namespace, key)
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
	if tombstones := findIn(l.tombstones, key.Namespace, nameKey(key.Name)); len(tombstones) > 0 {
		return tombstones[0], nil
	}
	return nil, client.IgnoreNotFound(err)
}

func (l *loop) find(namespace, key string) []Object {
	return append(findIn(l.cached, namespace, key), findIn(l.tombstones, namespace, key)...)
}

// Exists reads a resource from the API server, and so finds it in any shard.
func (o *Operator) Exists(ctx context.Context, key client.ObjectKey, into client.Object) (bool, error) {
	err := o.APIReader.Get(ctx, key, into)
	if err != nil && !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err) {
		return false, fmt.Errorf("looking for the resource %s: %w", key, err)
	}
	return err == nil, nil
}
