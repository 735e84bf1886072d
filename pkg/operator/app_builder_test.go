package operator_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

func TestProjectTakesOverFromAio(t *testing.T) {
	t.Parallel()
	n := startTenant(&tenant{T: t, namespace: cluster.Namespace(t), whisk: newWhiskWith(t, sandbox.Options{Platform: sandbox.Adobe})})
	const mark = `"annotations":[{"key":"whisk-managed","value":{"projectName":"desk","projectHash":"cebacfcf599ec2a36448f0bc8fd1273d472a93a6"}}]`
	n.whisk.must(http.MethodPut, "packages/desk", "{"+mark+"}")
	for _, name := range []string{"ticket", "leftover"} {
		n.whisk.must(http.MethodPut, "actions/desk/"+name, `{"exec":{"kind":"nodejs:22","code":"// aio's"},`+mark+"}")
	}
	repo := testgit.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(repo.Dir, "app"), os.DirFS("../../examples/app-builder")))
	commit := repo.Push(nil)
	n.connect("1h")
	n.apply("Secret/desk", "stringData: {TICKET_SIGNING_KEY: hunter2}")
	n.follow(repo, "variablesFrom: [{secretRef: {name: desk}}]")
	n.awaitRevision(commit, "Deployed", "")

	assert.JSONEq(t, `{"body": {"team": "Help desk", "opens": 9, "closes": 17}}`, n.result("desk/hours", "{}"))
	assert.True(t, n.whisk.shows("actions/desk/ticket", "/adobeio/shared-validators-v1/headless-v2")())
	assert.True(t, n.whisk.shows("actions/desk/__secured_ticket", "hunter2")())
	assert.Contains(t, n.whisk.entities(), "actions/desk/leftover")

	n.follow(repo, "variablesFrom: [{secretRef: {name: desk}}], prune: true")
	n.eventually("the leftover is pruned", func() bool { return len(n.whisk.seen("^DELETE actions/desk/leftover")) > 0 })
}

func TestProjectBuildsAnAppBuilderProjectAndRunsNoneOfItsPrograms(t *testing.T) {
	t.Parallel()
	registry := testnpm.New(t)
	const config = `application:
  runtimeManifest: {packages: {desk: {actions: {greet: {function: greet.js, runtime: "nodejs:20"}}}}}
`
	good := merged(greeter("", publishGreeting(registry)), map[string]string{
		"app/app.config.yaml":   config,
		"app/greet.js":          `exports.main = () => ({word: require("word")})`,
		"app/webpack-config.js": `module.exports = {resolve: {alias: {word: "greeting"}}}`,
	})
	delete(good, "app/function.yaml")
	repo := testgit.New(t)
	n := newTenant(t, "--npm-registry", registry.URL)
	n.connect("1h")
	n.follow(repo, "prune: true")
	n.await(theProject, "Deployed", repo.Push(good))
	assert.JSONEq(t, `{"word": "hello"}`, n.result("desk/greet", "{}"))
	n.whisk.reset()

	changed := merged(good, map[string]string{"app/greet.js": `exports.main = () => ({word: "changed"})`})
	for _, c := range []struct{ file, text, says string }{
		{"app/app.config.yaml", config + "  hooks: {pre-app-build: node generate.js}\n", "pre-app-build"},
		{"app/app.config.yaml", config + "  hooks: {build-actions: node build.js}\n", "build-actions"},
		{"app/package.json", `{"dependencies": {"greeting": "^1.0.0"}, "scripts": {"pre-app-deploy": "node check.js"}}`, "pre-app-deploy"},
		{"app/webpack-config.js", `module.exports = () => ({mode: process.env.MODE})`, "the webpack configuration"},
	} {
		commit := repo.Push(merged(changed, map[string]string{c.file: c.text}))
		n.awaitRevision(commit, "InvalidSpec", c.says+", which does not run here; commit what wskctl render --artifacts prints")
		assert.Contains(t, n.project().Errors[0], c.file)
	}
	assert.Empty(t, n.whisk.seen(writes))

	commit := repo.Push(merged(changed, map[string]string{"app/app.config.yaml": config + "  hooks: {post-app-deploy: node tell.js}\n"}))
	n.awaitRevision(commit, "Deployed", "")
	assert.JSONEq(t, `{"word": "changed"}`, n.result("desk/greet", "{}"))
}
