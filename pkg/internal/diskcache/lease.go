package diskcache

import (
	"fmt"
	"os"
)

// entryOverhead is charged for each entry, so that the limits bound the index in memory too.
const entryOverhead = 16 << 10

// Lease is one user's access to a tenant's entries. What it gets or puts stays on disk until it is
// released. It is safe for concurrent use.
type Lease struct {
	cache  *Cache
	name   string
	tenant *tenant
	held   map[*entry]bool
	size   int64
}

// Lease returns a lease that holds nothing yet.
func (c *Cache) Lease(tenantName string) *Lease {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.tenants[tenantName] == nil {
		c.tenants[tenantName] = &tenant{entries: map[string]*entry{}}
	}
	return &Lease{cache: c, name: tenantName, tenant: c.tenants[tenantName], held: map[*entry]bool{}}
}

// Get returns the directory of an entry.
func (l *Lease) Get(key string) (dir string, found bool) {
	l.cache.mu.Lock()
	defer l.cache.mu.Unlock()
	e := l.tenant.entries[key]
	if e == nil {
		return "", false
	}
	l.hold(e)
	return e.dir, true
}

// Put makes an entry of the files that fill writes, and returns its directory. Nothing is kept if fill
// fails. The entry replaces any other with its key, and nobody waits for it while it is being filled.
func (l *Lease) Put(key string, fill func(*Writer) error) (dir string, err error) {
	dir, err = os.MkdirTemp(l.cache.dir, "wskctl-cache-")
	if err != nil {
		return "", fmt.Errorf("making a temporary directory: %w", err)
	}
	e := &entry{tenant: l.tenant, key: key, dir: dir}
	l.cache.mu.Lock()
	l.hold(e)
	l.cache.mu.Unlock()

	err = l.grow(e, entryOverhead)
	if err == nil {
		err = fill(&Writer{dir: dir, grow: func(bytes int64) error { return l.grow(e, bytes) }})
	}
	l.cache.update(func() []*entry {
		if err != nil {
			return l.drop(e)
		}
		return l.publish(e)
	})
	return dir, err
}

// Release lets the entries be evicted.
func (l *Lease) Release() {
	l.cache.update(func() (removed []*entry) {
		for e := range l.held {
			removed = append(removed, l.drop(e)...)
		}
		return removed
	})
}

// grow takes room for an entry that is being filled.
func (l *Lease) grow(e *entry, bytes int64) (err error) {
	c := l.cache
	c.update(func() []*entry {
		if bytes > c.limits.Tenant-l.size {
			err = ErrTooLarge
			return nil
		}
		removed, ok := c.makeRoom(l.tenant, bytes)
		if !ok {
			err = ErrFull
			return removed
		}
		e.size += bytes
		l.size += bytes
		l.tenant.size += bytes
		c.size += bytes
		return removed
	})
	return err
}

// publish makes an entry's key lead to it, unless the tenant has been dropped meanwhile.
func (l *Lease) publish(e *entry) (removed []*entry) {
	if l.cache.tenants[l.name] != l.tenant {
		return nil
	}
	old := l.tenant.entries[e.key]
	l.tenant.entries[e.key] = e
	switch {
	case old == nil:
		return nil
	case old.leases > 0:
		return nil // The last lease that holds it removes it.
	}
	l.cache.remove(old)
	return []*entry{old}
}

func (l *Lease) hold(e *entry) {
	if l.held[e] {
		return
	}
	if e.idle != nil {
		l.tenant.idle.Remove(e.idle)
		e.idle = nil
	}
	e.leases++
	l.held[e] = true
	l.size += e.size
}

// drop is the reverse of hold. It removes an entry that nobody can get any more.
func (l *Lease) drop(e *entry) (removed []*entry) {
	e.leases--
	delete(l.held, e)
	l.size -= e.size
	switch {
	case e.leases > 0:
		return nil
	case e.isCurrent():
		e.idle = l.tenant.idle.PushBack(e)
		return nil
	}
	l.cache.remove(e)
	return []*entry{e}
}
