package connection

import (
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

const (
	eventBurst      = 100
	eventsPerSecond = 1
)

// FeedCheckInterval is long because asking a feed about a trigger counts against the namespace's invocations.
const FeedCheckInterval = time.Hour

// Cache is what the resources of one Connection remember between reconciles, for its
// relists and for one another. Losing it costs reads, but never causes a wrong write.
type Cache struct {
	// KeptPackages maps the name of a package that could not be deleted, as it still held functions, to its entity.Owner.
	KeptPackages sync.Map
	// DeletedTriggers has as its keys the names of triggers that were deleted while rules may have been on them.
	DeletedTriggers sync.Map

	// results maps a resourceID to its LastResult. Only that resource's reconcile writes it.
	results sync.Map
	// outdated has as its keys the resourceIDs of the Projects whose LastResult no longer describes the server.
	outdated sync.Map
	loads    loadStore
	// eventLimiter limits the events that report success. Each is a write to the
	// API server, and the event recorder keeps it in memory for minutes.
	eventLimiter *rate.Limiter
}

type resourceID struct{ kind, name string }

func idOf(obj controller.Object) resourceID { return resourceID{controller.KindOf(obj), obj.GetName()} }

// LastResult is what is remembered of a resource's last reconcile.
type LastResult struct {
	// Package is what a Package has applied, which is what its functions inherit.
	Package *entity.Entity
	// FeedsCheckedAt is when the feeds were last asked about the resource's triggers.
	FeedsCheckedAt time.Time

	// succeeded says that the server matched the resource, and expectations what a listing shows while it still does.
	succeeded    bool
	expectations []plan.Expectation
	// project is set for a Project that has succeeded.
	project *projectResult
	// invalid says that no change on the server can help the resource.
	invalid bool
	// keyFingerprint identifies the key of the last reconcile that succeeded.
	keyFingerprint string
	// host is the server's address in that reconcile.
	host string
}

func newCache() *Cache {
	return &Cache{eventLimiter: rate.NewLimiter(eventsPerSecond, eventBurst)}
}

// LastResult returns the zero value for a resource that has not been reconciled since the operator started.
func (c *Cache) LastResult(obj controller.Object) LastResult {
	found, _ := c.results.Load(idOf(obj))
	last, _ := found.(LastResult)
	return last
}

func (c *Cache) setResult(obj controller.Object, result LastResult) {
	c.results.Store(idOf(obj), result)
}

func (c *Cache) forget(id resourceID) {
	c.results.Delete(id)
	c.outdated.Delete(id)
	c.loads.forget(id)
}

// expectedListing says how many entities of each kind a listing will find, and
// which triggers must be read with it to check their rules.
func (c *Cache) expectedListing(dependents []controller.Object) (map[entity.Kind]int, []plan.Read) {
	counts := map[entity.Kind]int{}
	triggers := sets.New[plan.Read]()
	for _, dependent := range dependents {
		for _, expected := range c.LastResult(dependent).expectations {
			counts[expected.Kind()]++
			if trigger := expected.Trigger(); !trigger.IsZero() {
				triggers.Insert(plan.Read{Kind: entity.Trigger, Name: trigger})
			}
		}
	}
	return counts, triggers.UnsortedList()
}

// recordDeletedTriggers remembers the triggers that a listing lacks although it shows rules on them.
func (c *Cache) recordDeletedTriggers(listing *plan.State) {
	for _, live := range listing.Entities {
		if live.Kind == entity.Rule && listing.Entities[live.Trigger] == nil {
			c.DeletedTriggers.Store(live.Trigger, true)
		}
	}
}
