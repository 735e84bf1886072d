// Package isolate bundles the code of repositories that are not trusted, for several tenants at once.
//
// A few kilobytes of JavaScript can make a parser take any amount of memory, or overflow its stack, and
// either would end the whole process. So each job that parses code, a package.json or a lock file runs in
// a child process, which is this same program. The child opens no file and no connection: it asks its
// parent for what it reads, so it sees exactly the files that the load does.
//
// Start reading at Session, which is one load's use of the Pool.
package isolate

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/wskctl/wskctl/pkg/internal/diskcache"
	"github.com/wskctl/wskctl/pkg/internal/npm"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// Limits bound what the tenants can use.
type Limits struct {
	// Processes is how many child processes run at once. A tenant has at most one of them.
	Processes int
	// Memory, in bytes, and Time bound each process.
	Memory int64
	Time   time.Duration
	// Cache bounds the packages, the bundles and the results of earlier jobs.
	Cache diskcache.Limits
}

// DefaultLimits returns the limits that the shipped Deployment has room for.
func DefaultLimits() Limits {
	return Limits{Processes: 2, Memory: 512 << 20, Time: time.Minute, Cache: diskcache.Limits{Tenant: 1 << 30, Total: 4 << 30}}
}

// Options configures a Pool.
type Options struct {
	Limits
	// Registry has the public packages.
	Registry *npm.Registry
}

// Pool shares processes and a cache among tenants. It is safe for concurrent use.
type Pool struct {
	options   Options
	fetcher   *source.Fetcher
	cache     *diskcache.Cache
	processes *semaphore.Weighted

	mu      sync.Mutex
	tenants map[string]*tenant
}

type tenant struct {
	// turn is taken before a process is, so that a tenant's further jobs wait outside the others' queue.
	turn *semaphore.Weighted
	// projects has the names of those that have used the pool, as its keys.
	projects map[string]bool
}

// NewPool returns a pool that keeps its cache in tempDir. The program must call RunChild when it is
// started with ChildArgument.
func NewPool(options Options, fetcher *source.Fetcher, tempDir string) *Pool {
	return &Pool{
		options:   options,
		fetcher:   fetcher,
		cache:     diskcache.New(tempDir, options.Cache),
		processes: semaphore.NewWeighted(int64(options.Processes)),
		tenants:   map[string]*tenant{},
	}
}

// join records that a project uses the pool, and returns its tenant.
func (p *Pool) join(tenantName, project string) (*tenant, *diskcache.Lease) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t := p.tenants[tenantName]
	if t == nil {
		t = &tenant{turn: semaphore.NewWeighted(1), projects: map[string]bool{}}
		p.tenants[tenantName] = t
	}
	t.projects[project] = true
	return t, p.cache.Lease(tenantName)
}

// Forget records that a project is gone. A tenant's cache is emptied once its last project is.
func (p *Pool) Forget(tenantName, project string) {
	p.mu.Lock()
	t := p.tenants[tenantName]
	wasLast := t != nil && t.projects[project] && len(t.projects) == 1
	if wasLast {
		delete(p.tenants, tenantName)
	} else if t != nil {
		delete(t.projects, project)
	}
	p.mu.Unlock()
	if wasLast {
		p.cache.Drop(tenantName)
	}
}

// acquire waits until a tenant may start a process.
func (p *Pool) acquire(ctx context.Context, t *tenant) (release func(), err error) {
	if t.turn.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	if p.processes.Acquire(ctx, 1) != nil {
		t.turn.Release(1)
		return nil, context.Cause(ctx)
	}
	return func() {
		p.processes.Release(1)
		t.turn.Release(1)
	}, nil
}
