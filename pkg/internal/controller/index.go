package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// relationIndex finds resources by what they are to others. Its keys follow.
const relationIndex = "wskctl.relation"

func storeKey(kind, name string) string { return kind + "/" + name }
func userKey(connection string) string  { return "uses/" + connection }

// The keys of entities leave the namespace out, as only the Connection knows
// which is its own.
func claimKey(connection string, name entity.Name) string {
	return "is/" + connection + "/" + name.In(name.Namespace).String()
}

func needKey(connection string, name entity.Name) string {
	return "needs/" + connection + "/" + name.In(name.Namespace).String()
}

func relationKeys(obj client.Object) []string {
	o := outlineOf(obj)
	keys := o.stores
	if o.connection != "" {
		keys = append(keys, userKey(o.connection))
	}
	if !o.name.IsZero() {
		keys = append(keys, claimKey(o.connection, o.name))
	}
	for _, name := range o.needs() {
		keys = append(keys, needKey(o.connection, name))
	}
	return keys
}

// find returns this loop's resources and remnants that have the key. They are
// the cache's own: read them, and change nothing.
func (l *loop) find(ctx context.Context, namespace, key string) ([]object, error) {
	list := l.kind.newList()
	err := l.client.List(ctx, list, client.InNamespace(namespace), client.MatchingFields{relationIndex: key}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, fmt.Errorf("looking up %s resources: %w", l.kind.name, err)
	}
	var found []object
	err = meta.EachListItem(list, func(item runtime.Object) error {
		found = append(found, item.(object))
		return nil
	})
	return append(found, l.remnants.find(namespace, key)...), err
}

// related is find over every kind.
func (o *operator) related(ctx context.Context, namespace, key string) ([]object, error) {
	var all []object
	for _, l := range o.loops {
		found, err := l.find(ctx, namespace, key)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// wakeRelated wakes the resources that have the key and that want picks. The
// next relist makes up for a failed look-up.
func (o *operator) wakeRelated(ctx context.Context, namespace, key string, want func(object) bool) {
	found, err := o.related(ctx, namespace, key)
	if err != nil && ctx.Err() == nil {
		log.FromContext(ctx).Error(err, "Could not wake related resources")
	}
	for _, obj := range found {
		if want(obj) {
			o.wake(obj)
		}
	}
}

func (o *operator) wake(obj object) {
	o.loops[outlineOf(obj).kind].enqueue(client.ObjectKeyFromObject(obj))
}

func anyResource(object) bool { return true }
