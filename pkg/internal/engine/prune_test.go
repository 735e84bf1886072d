package engine_test

import (
	"context"
	"maps"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/project"
	"github.com/wskctl/wskctl/pkg/internal/testproject"
)

const (
	declaresKept = `apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: kept, labels: {wskctl.dev/project: shop}}
spec: {runtime: "nodejs:default", code: {inline: "function main() {}"}}
`
	declaresOther = `apiVersion: wskctl.dev/v1alpha1
kind: Function
metadata: {name: other}
spec: {runtime: "nodejs:default", code: {path: other.js}}
`
)

// shopFiles returns a project of two functions, with some of its files replaced or added.
func shopFiles(edits testproject.Files) project.Options {
	files := testproject.Files{"kept.yaml": declaresKept, "other.yaml": declaresOther, "other.js": "function main() {}"}
	maps.Copy(files, edits)
	return testproject.Case{Files: files}.Options()
}

func (w *world) deployProject(p *project.Project, options engine.DeployOptions) {
	w.t.Helper()
	deployer, done := w.connect(w)
	defer done()
	planned, err := deployer.Plan(w.t.Context(), engine.NewDeployRequest(p, options))
	require.NoError(w.t, err)
	w.carryOut(deployer, planned, nil)
}

// force applies a request as the most careless caller could: it ignores Err, and erases every diagnostic within reach.
func (w *world) force(request *engine.Request) {
	w.t.Helper()
	deployer, done := w.connect(w)
	defer done()
	clear(request.Diagnostics())
	p, err := deployer.Plan(w.t.Context(), request)
	require.NoError(w.t, err)
	for range 2 {
		p.Diagnostics = nil
		p.Plan.Diagnostics = nil
		p.Desired = nil
		_, _ = deployer.Apply(w.t.Context(), p, engine.ApplyOptions{})
		p, err = deployer.Build(w.t.Context(), p)
		require.NoError(w.t, err)
	}
}

// badLoads returns loads of the shop that failed or are partial. In none of them is the function "other" loaded in full.
func badLoads(t *testing.T) map[string]*project.Project {
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	selected := shopFiles(nil)
	selected.Select = engine.Selector([]string{"kept"})
	missingPath := shopFiles(nil)
	missingPath.Paths = []string{missingPath.WorkDir + "/kept.yaml", missingPath.WorkDir + "/mistyped.yaml"}
	loads := map[string]*project.Project{
		"a cancelled load":     project.Load(cancelled, shopFiles(nil)),
		"a selection":          project.Load(t.Context(), selected),
		"a missing path":       project.Load(t.Context(), missingPath),
		"a hand-built project": {Name: "shop"},
	}
	for mode, name := range map[convert.Mode]string{
		convert.Full: "Full", convert.Offline: "Offline", convert.NamesOnly: "NamesOnly", convert.ForRender: "ForRender",
	} {
		for cause, edits := range map[string]testproject.Files{
			"a syntax error":   {"other.yaml": declaresOther + "  : ["},
			"an unknown kind":  {"other.yaml": strings.Replace(declaresOther, "Function", "Funktion", 1)},
			"an emptied file":  {"other.yaml": ""},
			"only empty files": {"other.yaml": "", "kept.yaml": ""},
		} {
			options := shopFiles(edits)
			options.Mode = mode
			loads[cause+" at the mode "+name] = project.Load(t.Context(), options)
		}
	}
	return loads
}

func TestNoCallerCanPruneAfterAFailedOrPartialLoad(t *testing.T) {
	w := newWorld(t)
	w.deployProject(project.Load(t.Context(), shopFiles(nil)), engine.DeployOptions{})
	owner := entity.Owner{Project: "shop", Manager: entity.ManagerCLI}
	name := engine.Identity{Name: "shop"}

	for load, p := range badLoads(t) {
		clear(p.Diagnostics())
		clear(p.Unread())
		requests := map[string]*engine.Request{
			"Deploy":                  engine.NewDeployRequest(p, engine.DeployOptions{Prune: true}),
			"Deploy with a name":      engine.NewDeployRequest(p, engine.DeployOptions{Prune: true, Identity: name}),
			"Deploy that shares":      engine.NewDeployRequest(p, engine.DeployOptions{Prune: true, Identity: name, Shared: true}),
			"Deploy of a selection":   engine.NewDeployRequest(p, engine.DeployOptions{Prune: true, Identity: name, Only: []string{"kept"}}),
			"Deploy that skips feeds": engine.NewDeployRequest(p, engine.DeployOptions{Prune: true, NoFeeds: true}),
			"a zero Request":          {},
			"DestroyEntity":           engine.NewDestroyEntityRequest(function("absent", ""), engine.EntityOptions{Owner: owner}),
		}
		for _, e := range p.Entities() {
			requests["DeployEntity of "+e.String()] = engine.NewDeployEntityRequest(e, engine.EntityOptions{Owner: owner})
		}
		if p.Diagnostics().HasErrors() {
			requests["Destroy"] = engine.NewDestroyRequest(p, engine.DestroyOptions{Identity: name})
		}
		requests["DestroyAll without a name"] = engine.NewDestroyAllRequest(engine.DestroyOptions{Identity: engine.Identity{DefaultName: "shop"}}, nil, nil)
		for way, request := range requests {
			w.force(request)
			require.True(t, w.has("actions/other") && w.has("actions/kept"), "%s after %s", way, load)
		}
	}

	// The same careless caller does prune after a sound load, so the checks above could have failed.
	sound := shopFiles(nil)
	sound.Paths = []string{sound.WorkDir + "/kept.yaml"}
	w.force(engine.NewDeployRequest(project.Load(t.Context(), sound), engine.DeployOptions{Prune: true}))
	assert.False(t, w.has("actions/other"))
	assert.True(t, w.has("actions/kept"))
}

func TestNoCallerCanPruneAfterAFailedCheck(t *testing.T) {
	w := newWorld(t)
	w.deployProject(project.Load(t.Context(), shopFiles(nil)), engine.DeployOptions{})
	pruneExpecting := func(n string) *engine.Request {
		options := shopFiles(testproject.Files{
			"kept.yaml": strings.Replace(declaresKept, `{}"}`, `{ return {answer: 1} }"}, checks: [{expect: {answer: `+n+`}}]`, 1),
		})
		options.Paths = []string{options.WorkDir + "/kept.yaml"}
		return engine.NewDeployRequest(project.Load(t.Context(), options), engine.DeployOptions{Prune: true})
	}
	// The second time there is nothing to write.
	for range 2 {
		w.force(pruneExpecting("2"))
		require.True(t, w.has("actions/other"))
	}
	w.force(pruneExpecting("1"))
	assert.False(t, w.has("actions/other"))
}

func TestEntitiesThatAreNotLoadedInFullAreNeverApplied(t *testing.T) {
	w := newWorld(t)
	w.deployProject(project.Load(t.Context(), shopFiles(nil)), engine.DeployOptions{})
	options := shopFiles(nil)
	options.Paths = []string{options.WorkDir + "/kept.yaml"}
	options.Mode = convert.NamesOnly
	w.force(engine.NewDeployRequest(project.Load(t.Context(), options), engine.DeployOptions{Prune: true}))
	assert.Empty(t, w.writes())
}
