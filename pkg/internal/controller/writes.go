package controller

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/resourceversion"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// writeTracker remembers our last write to each resource until the cache has it.
// A status that is compared with an older copy could seem right when it is not.
type writeTracker struct{ byKey sync.Map }

type write struct {
	uid             types.UID
	resourceVersion string
	// finalized says that the write removed the finalizer. If that ends the resource, it gets no new version.
	finalized bool
}

func (t *writeTracker) record(obj Object) {
	t.byKey.Store(client.ObjectKeyFromObject(obj), write{obj.GetUID(), obj.GetResourceVersion(), IsDeleting(obj) && !HasFinalizer(obj)})
}

// isStale reports whether a cached object lacks our last write.
func (t *writeTracker) isStale(obj Object) bool {
	key := client.ObjectKeyFromObject(obj)
	found, _ := t.byKey.Load(key)
	if last, ok := found.(write); ok && last.uid == obj.GetUID() {
		order, err := resourceversion.CompareResourceVersion(obj.GetResourceVersion(), last.resourceVersion)
		if err == nil && order < 0 || last.finalized && HasFinalizer(obj) {
			return true
		}
	}
	t.byKey.Delete(key)
	return false
}

// awaitCache waits a moment for the cache to have the version of obj that was last written. The API
// server's own cache then has it too. If a write finds that one behind, the server does all its work twice.
func (l *loop) awaitCache(ctx context.Context, obj Object) {
	const timeout = time.Second
	_ = wait.PollUntilContextTimeout(ctx, cacheLag, timeout, true, func(context.Context) (bool, error) {
		cached, exists, err := l.cached.Get(obj)
		if !exists {
			return true, err
		}
		return !l.writes.isStale(cached.(Object)), nil
	})
}
