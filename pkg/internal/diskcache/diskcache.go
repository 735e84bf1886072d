// Package diskcache keeps directories of files for several tenants, within a limit for each and one for
// all. No tenant sees another's entries. When room is needed, those that were used longest ago are removed.
package diskcache

import (
	"container/list"
	"errors"
	"os"
	"sync"
)

var (
	// ErrTooLarge reports a lease that would by itself hold more than a tenant may.
	ErrTooLarge = errors.New("the files are larger than the cache")
	// ErrFull reports that the room is taken by entries that other leases hold.
	ErrFull = errors.New("the cache is full of files that are in use")
)

// Limits are in bytes on disk.
type Limits struct{ Tenant, Total int64 }

// Cache is safe for concurrent use. Its index is in memory, so it starts empty.
type Cache struct {
	dir    string
	limits Limits

	// mu guards the tenants, and their entries and leases. It is never held during I/O.
	mu      sync.Mutex
	tenants map[string]*tenant
	size    int64
}

type tenant struct {
	entries map[string]*entry
	// idle has the entries that no lease holds, starting with the one that was used longest ago.
	idle list.List
	size int64
}

type entry struct {
	tenant   *tenant
	key, dir string
	size     int64
	// leases counts those that hold the entry. Without any, it is the element idle of its tenant's list.
	leases int
	idle   *list.Element
}

// New returns a cache that makes its entries in a directory. The caller removes that in the end.
func New(dir string, limits Limits) *Cache {
	return &Cache{dir: dir, limits: limits, tenants: map[string]*tenant{}}
}

// Drop removes a tenant's entries. Those that a lease holds go when it is released.
func (c *Cache) Drop(name string) {
	c.update(func() (removed []*entry) {
		t := c.tenants[name]
		if t == nil {
			return nil
		}
		clear(t.entries)
		for t.idle.Len() > 0 {
			removed = append(removed, c.evictOldest(t))
		}
		delete(c.tenants, name)
		return removed
	})
}

// update changes the index under the lock, and then deletes the files of the entries that the change has removed.
func (c *Cache) update(change func() (removed []*entry)) {
	c.mu.Lock()
	removed := change()
	c.mu.Unlock()
	for _, e := range removed {
		_ = os.RemoveAll(e.dir) // What is left goes with the cache's directory.
	}
}

// makeRoom evicts entries until a tenant can have so many more bytes, or no entry is left to evict.
func (c *Cache) makeRoom(t *tenant, bytes int64) (removed []*entry, ok bool) {
	for {
		from := t
		switch {
		case t.size+bytes > c.limits.Tenant:
		case c.size+bytes > c.limits.Total:
			from = c.largestWithIdle()
		default:
			return removed, true
		}
		if from == nil || from.idle.Len() == 0 {
			return removed, false
		}
		removed = append(removed, c.evictOldest(from))
	}
}

// largestWithIdle chooses who gives up room, so that a large tenant cannot push out a small one's entries.
func (c *Cache) largestWithIdle() (largest *tenant) {
	for _, t := range c.tenants {
		if t.idle.Len() > 0 && (largest == nil || t.size > largest.size) {
			largest = t
		}
	}
	return largest
}

func (c *Cache) evictOldest(t *tenant) *entry {
	e := t.idle.Front().Value.(*entry)
	c.remove(e)
	return e
}

// remove takes an entry that no lease holds out of the index.
func (c *Cache) remove(e *entry) {
	if e.idle != nil {
		e.tenant.idle.Remove(e.idle)
	}
	if e.isCurrent() {
		delete(e.tenant.entries, e.key)
	}
	e.tenant.size -= e.size
	c.size -= e.size
}

// isCurrent reports whether the entry's key still leads to it.
func (e *entry) isCurrent() bool { return e.tenant.entries[e.key] == e }
