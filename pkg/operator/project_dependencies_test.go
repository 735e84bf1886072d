package operator_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
)

func TestProjectWaitsForThoseThatItDependsOn(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	push := func(answer string) string {
		files := map[string]string{}
		for _, name := range []string{"base", "api", "web"} {
			files[name+"/f.yaml"] = manifest("Function/"+name, echo+", parameters: {answer: "+answer+"}")
		}
		return repo.Push(files)
	}
	// With these intervals, only a watch can wake a Project.
	declare := func(name, dependsOn string) {
		n.apply("Project/"+name, fmt.Sprintf("spec: {source: {git: {url: %q}}, path: %s, interval: 1h, dependsOn: [%s]}", repo.URL, name, dependsOn))
	}
	push("first")
	n.connect("1h")
	declare("web", "{name: api}")
	n.await("Project/web", waits, "Project api, which does not exist")
	declare("api", "{name: base}")
	n.await("Project/web", waits, "Project api, which is not ready")
	declare("base", "")
	n.awaitReady("Project/base", "Project/api", "Project/web")
	inOrder := []string{"PUT actions/base", "PUT actions/api", "PUT actions/web"}
	assert.Equal(t, inOrder, n.whisk.seen(writes))

	// The others are still ready, for the commit before, when the last one sees this one.
	n.whisk.reset()
	commit := push("second")
	n.sync("Project/web")
	n.await("Project/web", "Deployed", commit)
	assert.Equal(t, inOrder, n.whisk.seen("^PUT "))

	declare("base", "{name: web}")
	n.await("Project/base", "DependencyCycle", "base -> web -> api -> base")
	n.await("Project/web", "DependencyCycle", "web -> api -> base -> web")
	declare("base", "{name: base}")
	n.await("Project/base", "DependencyCycle", "base -> base")
	n.awaitReady("Project/api", "Project/web")
	declare("base", "")
	n.awaitReady("Project/base", "Project/api", "Project/web")

	// What is deployed stays ready, and is repaired, while a dependency is not ready.
	n.patch("Project/base", `{"spec":{"suspend":true}}`)
	n.await("Project/base", "Suspended", "")
	n.whisk.must(http.MethodDelete, "actions/api", "")
	n.sync("Project/api")
	n.awaitReady("Project/api")
	assert.True(t, n.whisk.shows("actions/api", "second")())
}

func TestEveryDependencyOnTheSameSourceIsAskedToLoadACommit(t *testing.T) {
	t.Parallel()
	n := newTenant(t)
	repo := testgit.New(t)
	for _, name := range []string{"api", "store", "web"} {
		repo.Push(map[string]string{name + "/package.yaml": manifest("Package/"+name, "")})
	}
	n.connect("1h")
	n.apply("Project/api", projectSpec(repo, "api", ""))
	n.apply("Project/store", projectSpec(repo, "store", ""))
	n.apply("Project/web", projectSpec(repo, "web", "dependsOn: [{name: api}, {name: store}]"))
	n.awaitReady("Project/api", "Project/store", "Project/web")

	commit := repo.Push(nil)
	n.poke("Project/web")
	n.await("Project/web", "Deployed", commit)
}
