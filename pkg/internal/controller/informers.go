package controller

import (
	"context"
	"sync"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
)

// Informers makes the informers of the manager's cache, and keeps the store of each of our kinds.
// Every reconcile looks up relations several times in each kind, and a List through the client
// spends far longer on its reflection than on the index. The cache must have one informer for a kind.
type Informers struct {
	// Namespace and Shard select the resources to list and watch. An empty Namespace means all.
	Namespace string
	Shard     labels.Selector

	// rest is filled in when the Operator is made. It needs the manager, which cannot be made without the Informers.
	rest *rest.RESTClient
	// stores maps a kind's name to its toolscache.Indexer.
	stores sync.Map
}

// New makes one informer. It has the signature of cache.Options.NewInformer.
func (i *Informers) New(
	source toolscache.ListerWatcher, empty runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	obj, isOurs := empty.(Object)
	if !isOurs {
		return toolscache.NewSharedIndexInformer(source, empty, resync, indexers)
	}
	indexers[relationIndex] = indexRelations
	source = &toolscache.ListWatch{
		ListWithContextFunc: toolscache.ToListerWithContext(source).ListWithContext,
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			return i.startWatch(ctx, obj, options)
		},
	}
	informer := toolscache.NewSharedIndexInformer(source, empty, resync, indexers)
	i.stores.Store(KindOf(obj), informer.GetIndexer())
	return informer
}

// store returns the store of a kind whose informer the cache has made.
func (i *Informers) store(kind string) toolscache.Indexer {
	store, _ := i.stores.Load(kind)
	return store.(toolscache.Indexer)
}
