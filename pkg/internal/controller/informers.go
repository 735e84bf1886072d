package controller

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	toolscache "k8s.io/client-go/tools/cache"
)

// Informers makes the informers of the manager's cache, and keeps the store of each of our kinds.
// Every reconcile looks up relations several times in each kind, and a List through the client
// spends far longer on its reflection than on the index. The cache must have one informer for a kind.
type Informers struct {
	// stores maps a kind's name to its toolscache.Indexer.
	stores sync.Map
}

// New is the cache's NewInformer.
func (i *Informers) New(
	source toolscache.ListerWatcher, empty runtime.Object, resync time.Duration, indexers toolscache.Indexers,
) toolscache.SharedIndexInformer {
	obj, isOurs := empty.(Object)
	if !isOurs {
		return toolscache.NewSharedIndexInformer(source, empty, resync, indexers)
	}
	indexers[relationIndex] = indexRelations
	informer := toolscache.NewSharedIndexInformer(source, empty, resync, indexers)
	i.stores.Store(KindOf(obj), informer.GetIndexer())
	return informer
}

// store returns the store of a kind whose informer the cache has made.
func (i *Informers) store(kind string) toolscache.Indexer {
	store, _ := i.stores.Load(kind)
	return store.(toolscache.Indexer)
}
