package operator_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

// hang holds a request until its client or the test gives up.
func (n *tenant) hang(r *http.Request) {
	select {
	case <-r.Context().Done():
	case <-n.Context().Done():
	}
}

func TestSilentServerEndsAConnectionsReadiness(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		relistInterval string
		busy           bool
	}{{"1s", true}, {"1h", true}, {"1h", false}} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			n := newTenant(t, "--answer-timeout", "2s")
			n.connect(c.relistInterval)
			n.await("Connection/default", "Connected", "")
			n.whisk.setFront(func(_ http.ResponseWriter, r *http.Request) bool {
				n.hang(r)
				return true
			})
			if c.busy {
				n.apply("Trigger/t", "")
			}
			n.await("Connection/default", "Retrying", n.whisk.URL+" has not answered for 2s")
			n.whisk.recover()
			n.await("Connection/default", "Connected", "")
		})
	}
}

func TestSlowListingGoesOnWhileTheServerAnswers(t *testing.T) {
	t.Parallel()
	n := newTenant(t, "--answer-timeout", "2s")
	proceed := make(chan struct{})
	n.whisk.setFront(func(_ http.ResponseWriter, r *http.Request) bool {
		if strings.HasSuffix(r.URL.Path, "/rules") {
			select {
			case <-proceed:
			case <-r.Context().Done():
			}
		}
		return false
	})
	n.connect("1h")
	n.eventually("the listing outlasts the timeout", func() bool { return len(n.whisk.seen("GET triggers/wskctl-probe")) >= 4 })
	close(proceed)
	n.await("Connection/default", "Connected", "")
	assert.Len(t, n.whisk.seen("GET rules$"), 1)
}

func TestHangingDownloadsDoNotHoldUpAnotherProject(t *testing.T) {
	t.Parallel()
	const each = 3
	n := newTenant(t)
	stuck := testgit.New(t)
	healthy := testgit.New(t)
	var hanging atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		hanging.Add(1)
		n.hang(r)
	}))
	t.Cleanup(server.Close)
	stuck.Push(map[string]string{
		"a.yaml": manifest("Function/a", codeAt(server.URL, "a")),
		"b.yaml": manifest("Function/b", codeAt(server.URL, "b")),
	})
	healthy.Push(map[string]string{"app/f.yaml": manifest("Function/f", serveCode(t, answering("healthy")))})
	n.connect("1h")
	for i := range each {
		n.apply(fmt.Sprint("Project/code", i), fmt.Sprintf("spec: {source: {git: {url: %q}}}", stuck.URL))
		n.apply(fmt.Sprint("Project/git", i), fmt.Sprintf("spec: {source: {git: {url: %q}}}", server.URL+"/repo"))
	}
	n.eventually("every Project waits for the server", func() bool { return hanging.Load() >= 2*each })
	n.await("Project/code0", "Updating", "waiting for the files to load")

	n.follow(healthy, "")
	n.awaitReady(theProject)
	n.assertAnswers("f", "healthy")
}
