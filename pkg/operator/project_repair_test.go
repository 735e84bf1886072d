package operator_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

// versioned declares a function that answers with its version and the Secret db. Its check fails for the version "bad".
func versioned(name, version string) string {
	return manifest("Function/"+name, fmt.Sprintf(`runtime: "nodejs:default", parametersFrom: [{secretRef: {name: db}}], `+
		`code: {inline: "function main(p) { return {ok: %t, says: '%s ' + p.password} }"}, checks: [{expect: {ok: true}}]`,
		!strings.HasPrefix(version, "bad"), version))
}

func (n *tenant) setPassword(password string) {
	n.apply("Secret/db", "stringData: {password: "+password+"}")
}

// says calls a versioned function.
func (n *tenant) says(function, version, password string) bool {
	_, answer := n.whisk.call(http.MethodPost, "actions/"+function+"?blocking=true&result=true", "{}")
	return strings.Contains(answer, `"`+version+" "+password+`"`)
}

func (n *tenant) awaitSays(function, version, password string) {
	n.Helper()
	n.eventually(fmt.Sprint(function, " says ", version, " ", password), func() bool {
		// Reading is cheaper than a call, and leaves the throttle alone.
		return n.whisk.shows("actions/"+function, "'"+version+" '")() && n.whisk.shows("actions/"+function, password)() &&
			n.says(function, version, password)
	})
}

// newVersionedProject is a tenant whose Project has deployed the functions a and b as "v1".
func newVersionedProject(t *testing.T, fields string) (n *tenant, repo *testgit.Repository, revision string) {
	n = newTenant(t)
	repo = testgit.New(t)
	commit := repo.Push(map[string]string{"app/a.yaml": versioned("a", "v1"), "app/b.yaml": versioned("b", "v1")})
	n.setPassword("hunter2-1")
	n.connect("1h")
	n.follow(repo, fields)
	n.await(theProject, "Deployed", commit)
	n.whisk.reset()
	return n, repo, "main@sha1:" + commit
}

func TestDeployedRevisionIsLookedAfterBehindACommitThatDoesNotLoad(t *testing.T) {
	t.Parallel()
	n, repo, deployed := newVersionedProject(t, "prune: true")
	bad := repo.Push(map[string]string{"app/a.yaml": versioned("a", "v2"), "app/b.yaml": manifest("Function/b", echo+", misspelt: true")})
	n.await(theProject, "InvalidSpec", bad+": app/b.yaml")
	// From here on, only the Secret's watch and the Connection wake the Project.
	n.patch(theProject, `{"spec":{"interval":"1h"}}`)
	n.await(theProject, "InvalidSpec", bad)
	n.setPassword("hunter2-2")
	n.awaitSays("a", "v1", "hunter2-2")
	n.awaitSays("b", "v1", "hunter2-2")
	n.awaitEvents("SecretsRotated: " + deployed + " has its new secrets: updated function a, function b")

	n.kill()
	n.setPassword("hunter2-3")
	n.start()
	n.awaitSays("b", "v1", "hunter2-3")
	n.setPassword("hunter2-4")
	n.awaitSays("b", "v1", "hunter2-4")
	n.whisk.must(http.MethodDelete, "actions/b", "")
	n.sync("Connection/default")
	n.awaitSays("b", "v1", "hunter2-4")
	n.await(theProject, "InvalidSpec", bad)
	assert.Len(t, n.project().Errors, 1)
	assert.Equal(t, deployed, n.project().LastAppliedRevision)

	// A commit that is gone from the repository cannot be loaded after a restart, and the status says so.
	n.kill()
	repo.Git("checkout", "--quiet", "--orphan", "rewritten")
	repo.Push(nil)
	repo.Git("branch", "-M", "main")
	n.start()
	n.eventually("the status says so", func() bool { return len(n.project().Errors) == 2 })
	assert.Contains(t, n.project().Errors[1], "rotated Secrets: "+deployed+": the source no longer serves it")

	repo.Git("reset", "--hard", bad)
	n.sync(theProject)
	n.await(theProject, "InvalidSpec", bad)
	n.setPassword("hunter2-5")
	n.awaitSays("b", "v1", "hunter2-5")
}

func TestEachFunctionKeepsItsVersionAndGetsARotatedSecretAfterAFailedUpload(t *testing.T) {
	t.Parallel()
	n, repo, _ := newVersionedProject(t, "")
	n.whisk.setFront(func(out http.ResponseWriter, r *http.Request) bool {
		refused := r.Method == http.MethodPut && r.ContentLength > 5000
		if refused {
			http.Error(out, "too large", http.StatusRequestEntityTooLarge)
		}
		return refused
	})
	half := repo.Push(map[string]string{"app/a.yaml": versioned("a", "v2"), "app/b.yaml": versioned("b", strings.Repeat("v2", 5000))})
	n.await(theProject, "Refused", half)
	n.setPassword("hunter2-2")
	n.awaitSays("a", "v2", "hunter2-2")
	n.awaitSays("b", "v1", "hunter2-2")

	n.await(theProject, "InvalidSpec", repo.Push(map[string]string{"app/b.yaml": manifest("Function/b", echo+", misspelt: true")}))
	n.setPassword("hunter2-3")
	n.awaitSays("a", "v2", "hunter2-3")
	n.awaitSays("b", "v1", "hunter2-3")
	require.Len(t, n.whisk.seen("^PUT actions/a"), 3, "the two revisions must not overwrite each other")
}
