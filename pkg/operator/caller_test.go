package operator_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

// caller invokes a web function over and over, as a user of it would.
type caller struct {
	n    *tenant
	path string

	mu       sync.Mutex
	calls    int
	failures []string
}

// newBusyTenant has an OpenWhisk namespace whose limit on invocations is high enough for a caller.
func newBusyTenant(t *testing.T, flags ...string) *tenant {
	whisk := newWhiskWith(t, sandbox.Options{InvocationsPerMinute: 10_000})
	return startTenant(&tenant{T: t, namespace: cluster.Namespace(t), whisk: whisk}, flags...)
}

// keepCalling calls shop/checkout until the test ends, and then fails it if any call has failed or
// anything was deleted. It also calls after each write, so that no gap can fall between two calls.
func (n *tenant) keepCalling() {
	c := &caller{n: n, path: "/api/v1/web/guest/shop/checkout.json"}
	c.call()
	n.whisk.reset()
	n.whisk.setFront(func(out http.ResponseWriter, r *http.Request) bool {
		if r.Method == http.MethodGet {
			return false
		}
		n.whisk.box.ServeHTTP(out, r)
		c.call()
		return true
	})
	var calling sync.WaitGroup
	calling.Go(func() {
		for n.Context().Err() == nil {
			c.call()
			time.Sleep(4 * poll)
		}
	})
	n.Cleanup(func() {
		calling.Wait()
		n.whisk.recover()
		c.check(n.T)
	})
}

func (c *caller) call() {
	status, answer := c.n.whisk.call(http.MethodGet, c.path, "")
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls++
	if status != http.StatusOK {
		c.failures = append(c.failures, fmt.Sprint(status, " ", answer))
	}
}

func (c *caller) check(t *testing.T) {
	c.mu.Lock()
	defer c.mu.Unlock()
	assert.Empty(t, c.failures[:min(len(c.failures), 3)], "%d of %d calls failed", len(c.failures), c.calls)
	// A history deletes its own records, and a rollback the function that failed.
	destructive := slices.DeleteFunc(c.n.whisk.seen("^DELETE |deleteApi|^POST .*/alarms/"), func(line string) bool {
		return strings.HasPrefix(line, "DELETE actions/wskctl.") || line == "DELETE actions/failing"
	})
	assert.Empty(t, destructive, "a handover deletes nothing, and calls no feed")
	assert.False(t, c.n.whisk.wasSent("return {echo: p}"), "a handover uploads no code")
}
