package operator_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
)

func answerWith(status int) http.HandlerFunc {
	return func(out http.ResponseWriter, _ *http.Request) { out.WriteHeader(status) }
}

func TestDeployedRevisionIsFetchedAgainOnceTheServerTakesTheCredentials(t *testing.T) {
	t.Parallel()
	n, repo, _ := newVersionedProject(t, "")
	bad := repo.Push(map[string]string{"app/b.yaml": manifest("Function/b", echo+", misspelt: true")})
	n.await(theProject, "InvalidSpec", bad)
	n.kill()
	repo.GoDown(answerWith(http.StatusUnauthorized))
	n.start()
	n.await(theProject, "SourceRefused", "wants other credentials")
	assert.NotContains(t, fmt.Sprint(n.project().Errors), "no longer serves")

	repo.Recover()
	n.await(theProject, "InvalidSpec", bad)
	n.setPassword("hunter2-2")
	n.awaitSays("a", "v1", "hunter2-2")
}

func TestProjectIsReadyAfterAnOutageOfItsSourceThoughADependencyIsNot(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	base := testgit.New(t)
	base.Push(map[string]string{"base.yaml": manifest("Package/base", "")})
	repo := testgit.New(t)
	commit := repo.Push(map[string]string{"app/a.yaml": versioned("a", "v1")})
	n.setPassword("hunter2-1")
	n.connect("1h")
	n.apply("Project/base", projectSpec(base, ".", ""))
	n.follow(repo, "dependsOn: [{name: base}]")
	n.await(theProject, "Deployed", commit)
	n.patch("Project/base", `{"spec":{"suspend":true}}`)
	n.await("Project/base", "Suspended", "")

	repo.GoDown(answerWith(http.StatusServiceUnavailable))
	n.await(theProject, "Retrying", "503")
	n.setPassword("hunter2-2")
	n.awaitSays("a", "v1", "hunter2-2")
	repo.Recover()
	n.await(theProject, "Deployed", commit)

	n.await(theProject, waits, repo.Push(map[string]string{"app/a.yaml": versioned("a", "v2")}))
	assert.True(t, n.says("a", "v1", "hunter2-2"))
}

func TestStatusNamesASourceOrARegistryThatHangs(t *testing.T) {
	t.Parallel()
	registry := testnpm.New(t)
	repo := testgit.New(t)
	first := repo.Push(greeter("", publishGreeting(registry)))
	n := newTenant(t, "--npm-registry", registry.URL)
	// hangUntil makes a server slow: a request goes on once the channel is closed.
	hangUntil := func(back chan struct{}, r *http.Request) {
		select {
		case <-back:
		case <-r.Context().Done():
		}
	}
	gitIsBack := make(chan struct{})
	repo.GoDown(func(out http.ResponseWriter, r *http.Request) {
		hangUntil(gitIsBack, r)
		out.WriteHeader(http.StatusGatewayTimeout)
	})
	registryIsBack := make(chan struct{})
	registry.SetFront(func(_ http.ResponseWriter, r *http.Request) bool {
		hangUntil(registryIsBack, r)
		return false
	})
	n.connect("1h")
	n.follow(repo, "")
	n.await(theProject, "Updating", "waiting for the source")

	repo.Recover()
	close(gitIsBack)
	n.await(theProject, "Updating", first+": waiting for the packages")
	close(registryIsBack)
	n.await(theProject, "Deployed", first)
	assert.JSONEq(t, `{"word": "hello"}`, n.result("greet", "{}"))
}

func TestSecretIsRotatedWhileDriftWaitsForARegistry(t *testing.T) {
	t.Parallel()
	registry := testnpm.New(t)
	repo := testgit.New(t)
	commit := repo.Push(merged(greeter("", publishGreeting(registry)), map[string]string{"app/a.yaml": versioned("a", "v1")}))
	n := newTenant(t, "--npm-registry", registry.URL)
	n.setPassword("hunter2-1")
	n.connect("1h")
	n.follow(repo, "")
	n.await(theProject, "Deployed", commit)

	// The next operator starts with an empty cache.
	n.kill()
	registry.SetFront(func(out http.ResponseWriter, _ *http.Request) bool {
		out.Header().Set("Content-Length", "500")
		fmt.Fprint(out, "cut short")
		return true
	})
	n.whisk.must(http.MethodDelete, "actions/greet", "")
	n.setPassword("hunter2-2")
	n.start("--npm-registry", registry.URL)
	n.await(theProject, "Retrying", "greeting@1.0.0 cannot be installed")
	n.awaitSays("a", "v1", "hunter2-2")

	registry.SetFront(nil)
	n.await(theProject, "Deployed", commit)
	assert.JSONEq(t, `{"word": "hello"}`, n.result("greet", "{}"))
}

func TestSecretIsRotatedByTheReleaseWhileTheSourceHangs(t *testing.T) {
	t.Parallel()
	n, repo, _ := newVersionedProject(t, "history: 3")
	n.kill()
	repo.GoDown(func(_ http.ResponseWriter, r *http.Request) { n.hang(r) })
	n.follow(repo, "history: 3, timeout: 4s")
	n.setPassword("hunter2-2")
	n.start()
	n.awaitSays("a", "v1", "hunter2-2")
	n.await(theProject, "Retrying", "while waiting for the source")
}
