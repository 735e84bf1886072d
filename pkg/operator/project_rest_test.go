package operator_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

func TestProjectsAtRestShareTheListing(t *testing.T) {
	t.Parallel()
	const projects = 5
	n := newTenant(t)
	repo := testgit.New(t)
	files := map[string]string{}
	for i := range projects {
		files[fmt.Sprintf("p%d/f.yaml", i)] = manifest(fmt.Sprint("Function/f", i), echo+", parametersFrom: [{configMapRef: {name: settings}}]")
	}
	files["p0/unused.yaml"] = manifest("Trigger/unused", "")
	files["p1/sequence.yaml"] = manifest("Function/sequence", "sequence: [outside]")
	repo.Push(files)
	n.whisk.must(http.MethodPut, "actions/outside", `{"exec":{"kind":"nodejs:default","code":""}}`)
	n.apply("ConfigMap/settings", "data: {colour: red}")
	n.connect("1h")
	for i := range projects {
		n.apply(fmt.Sprint("Project/p", i), fmt.Sprintf("spec: {source: {git: {url: %q}}, path: p%d, interval: 1s}", repo.URL, i))
	}
	repo.Git("rm", "p0/unused.yaml")
	n.awaitReady("Project/p0")
	commit := repo.Push(nil)
	for i := range projects {
		n.await(fmt.Sprint("Project/p", i), "Deployed", commit)
	}

	// Only a relist asks for the system's packages, so any further listing is a Project's own.
	n.eventually("each Project looks at its source twice, and none lists the namespace", func() bool {
		n.whisk.reset()
		polls := repo.Polls.Load()
		n.eventually("they poll", func() bool { return repo.Polls.Load() >= polls+3*projects })
		relists := len(n.whisk.seen("^GET /api/v1/namespaces/whisk.system/packages"))
		return len(n.whisk.seen("^GET rules$")) <= relists+1
	})
	assert.Empty(t, n.whisk.seen("^GET actions/"))
	assert.Empty(t, n.whisk.seen(writes))

	t.Log("Whatever a plan would have noticed still ends the rest.")
	n.whisk.must(http.MethodDelete, "actions/f2", "")
	n.eventually("drift is repaired", n.whisk.shows("actions/f2", "red"))
	n.whisk.must(http.MethodDelete, "actions/outside", "")
	n.await("Project/p1", waits, "needs function outside")
	assert.Contains(t, n.kubectl("get", "project", "p0", "-o", "jsonpath={.status.inventory.leftovers}"), "unused")
	n.whisk.must(http.MethodDelete, "triggers/unused", "")
	n.eventually("the leftover is forgotten", func() bool {
		return n.kubectl("get", "project", "p0", "-o", "jsonpath={.status.inventory.leftovers}") == ""
	})
	n.apply("ConfigMap/settings", "data: {colour: green}")
	n.eventually("the ConfigMap is deployed", n.whisk.shows("actions/f4", "green"))
}
