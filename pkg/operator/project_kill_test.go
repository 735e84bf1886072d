package operator_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// cutter stands between the operator and both OpenWhisk and Kubernetes, and cuts it off at a chosen write.
// Reads change nothing, so a cut before each write in turn leaves every state that a kill can.
type cutter struct {
	mu sync.Mutex
	// left counts the writes that may still pass. It is negative if all may.
	left   int
	isCut  bool
	passed []string
	// skipped is how far OpenWhisk's clock has been put forward, so that no test waits for a lock to become void.
	skipped time.Duration
}

// blocks reports whether a request must get no further.
func (c *cutter) blocks(r *http.Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Events are written in the background, and nothing reads them.
	if r.Method == http.MethodGet || strings.Contains(r.URL.Path, "/events") {
		return false
	}
	if c.left == 0 {
		c.isCut = true
		return true
	}
	c.left--
	c.passed = append(c.passed, r.Method+" "+strings.TrimPrefix(r.URL.Path, api))
	return false
}

func (c *cutter) with(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}

// newCutTenant is a tenant whose operator reaches both of its servers through a cutter.
func newCutTenant(t *testing.T) (n *tenant, c *cutter, restart func()) {
	n = startTenant(&tenant{T: t, namespace: cluster.Namespace(t), whisk: newWhiskWith(t, sandbox.Options{NoThrottle: true})})
	n.kill()
	c = &cutter{left: -1}
	n.whisk.setFront(func(out http.ResponseWriter, r *http.Request) bool {
		c.with(func() { out.Header().Set("Date", time.Now().Add(c.skipped).UTC().Format(http.TimeFormat)) })
		blocked := c.blocks(r)
		if blocked {
			n.hang(r)
		}
		return blocked
	})

	throughProxy := n.proxyKubernetes(func(out http.ResponseWriter, r *http.Request, kubernetes http.Handler) {
		if c.blocks(r) {
			n.hang(r)
			return
		}
		kubernetes.ServeHTTP(out, r)
	})

	restart = func() {
		n.kill()
		c.with(func() {
			c.left = -1
			c.skipped += 2 * release.LockDuration
		})
		n.start(throughProxy)
	}
	restart()
	return n, c, restart
}

func TestOperatorMayBeKilledAtAnyPointOfARollbackAndItsHealing(t *testing.T) {
	t.Parallel()
	const shards = 2
	for shard := range shards {
		t.Run(fmt.Sprint(shard), func(t *testing.T) {
			t.Parallel()
			killAtEachWrite(t, shard, shards)
		})
	}
}

func killAtEachWrite(t *testing.T, firstPoint, step int) {
	n, c, restart := newCutTenant(t)
	repo := testgit.New(t)
	n.setPassword("hunter2")
	n.connect("1h")
	good := repo.Push(map[string]string{"app/a.yaml": versioned("a", "first"), "app/other.yaml": versioned("first", "first")})
	n.apply(theProject, fmt.Sprintf(
		"spec: {source: {git: {url: %q, ref: {branch: main}}}, path: app, interval: 1h, rollbackOnFailure: true, history: 2, prune: true}", repo.URL))
	n.await(theProject, "Deployed", good)

	// push lets so many writes pass, kills the operator at the next, and waits until its successor has ended with the reason.
	push := func(version string, point int, reason string) (commit string, wasCut bool) {
		c.with(func() {
			c.left = point
			c.isCut = false
			c.passed = nil
		})
		commit = repo.Push(map[string]string{"app/a.yaml": versioned("a", version), "app/other.yaml": versioned(version, version)})
		// A touch of its Secret wakes the Project sooner than any interval.
		n.patch("Secret/db", fmt.Sprintf(`{"metadata":{"annotations":{"touched":%q}}}`, version))
		n.eventually("the operator is cut off, or done", func() bool {
			c.with(func() { wasCut = c.isCut })
			ready := n.status(theProject).Conditions[0]
			return wasCut || ready.Reason == reason && strings.Contains(ready.Message, commit)
		})
		c.with(func() {
			wasCut = c.isCut
			if !wasCut {
				c.left = -1
			}
		})
		if wasCut {
			restart()
		}
		n.await(theProject, reason, commit)
		return commit, wasCut
	}
	assertRuns := func(version, commit string, uploads int) {
		t.Helper()
		assert.True(t, n.says("a", version, "hunter2"), version)
		assert.True(t, n.says(version, version, "hunter2"), version)
		status := n.project()
		assert.Equal(t, "main@sha1:"+commit, status.LastAppliedRevision)
		assert.Equal(t, []string{"function a", "function " + version}, status.Inventory.Entities)
		assert.Equal(t, "deployed", status.History[0].Result)
		var functions []string
		for _, path := range n.whisk.entities() {
			if !strings.HasPrefix(path, "actions/wskctl.") {
				functions = append(functions, path)
			}
		}
		assert.Equal(t, []string{"actions/a", "actions/" + version}, functions)
		c.with(func() {
			assert.Equal(t, uploads, strings.Count(strings.Join(c.passed, "\n")+"\n", "PUT actions/a\n"), "%s: %q", version, c.passed)
		})
	}

	version := "first"
	point := firstPoint
	for wasCut := true; wasCut && !t.Failed(); point += step {
		_, wasCut = push(fmt.Sprint("bad", point), point, "RolledBack")
		// The bad code is written once, and so is the good code over it.
		assertRuns(version, good, 2)

		version = fmt.Sprint("good", point)
		var healingWasCut bool
		good, healingWasCut = push(version, point, "Deployed")
		assertRuns(version, good, 1)
		wasCut = wasCut || healingWasCut
	}
	left, err := filepath.Glob(filepath.Join(n.pod.Root, "tmp", "wskctl-code-*"))
	require.NoError(t, err)
	assert.Empty(t, left, "no later operator would remove these files")
	t.Logf("no write was left to cut at point %d", point-step)
	assert.Greater(t, point, 10, "a failure and its rollback take more writes than that")
}
