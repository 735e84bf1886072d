package operator_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/testgit"
	"github.com/wskctl/wskctl/pkg/internal/testnpm"
)

// hideSandbox has the server describe itself as a real one does. For a sandbox, the command line
// points source maps to its own directory.
func (w *whisk) hideSandbox() {
	w.setFront(func(out http.ResponseWriter, r *http.Request) bool {
		if r.URL.Path != "/" && strings.TrimSuffix(r.URL.Path, "/") != "/api/v1" {
			return false
		}
		recorder := httptest.NewRecorder()
		w.box.ServeHTTP(recorder, r)
		out.Header().Set("Content-Type", "application/json")
		fmt.Fprint(out, strings.Replace(recorder.Body.String(), `"sandbox":true`, `"sandbox":false`, 1))
		return true
	})
}

func (n *tenant) result(function, parameters string) string {
	n.Helper()
	return n.whisk.must(http.MethodPost, "actions/"+function+"?blocking=true&result=true", parameters)
}

func (n *tenant) cacheEntries() []string {
	entries, err := filepath.Glob(filepath.Join(n.pod.Root, "tmp/*/files/wskctl-cache-*"))
	require.NoError(n, err)
	return entries
}

// awaitRevision waits until a commit has been tried, and has ended as given.
func (n *tenant) awaitRevision(commit, reason, says string) {
	n.Helper()
	n.eventually("the commit is tried", func() bool { return n.project().LastAttemptedRevision == "main@sha1:"+commit })
	n.await(theProject, reason, says)
}

func TestAProjectBuildsWhatTheCommandLineDoes(t *testing.T) {
	t.Parallel()
	const example = "../../examples/invoices"
	registry := testnpm.New(t)
	registry.Mirror(example + "/package-lock.json")
	repo := testgit.New(t)
	require.NoError(t, os.CopyFS(filepath.Join(repo.Dir, "app"), os.DirFS(example)))
	settings := fmt.Sprintf("registry=%s\ncache=%s\n", registry.URL, t.TempDir())
	first := repo.Push(map[string]string{"app/.npmrc": settings})

	n := newTenant(t, "--npm-registry", registry.URL)
	n.whisk.hideSandbox()
	n.connect("1h")
	n.follow(repo, "prune: true")
	n.awaitRevision(first, "Deployed", "")
	assert.Len(t, registry.Requests(), 2)
	require.NotEmpty(t, n.cacheEntries())
	const invoice = `{"date": "2030-05-01", "lines": [{"price": "19.99", "quantity": 3}]}`
	const issued = `{"net": "59.97", "gross": "71.36", "due": "2030-06-01"}`
	assert.JSONEq(t, issued, n.result("invoices/issue", invoice))
	fromProject := n.whisk.state()
	require.Len(t, fromProject, 3)
	require.Contains(t, fromProject["actions/invoices/issue"], `"bundle:`)

	// A repair needs the bundle again, and finds it and its packages in the cache.
	n.whisk.must(http.MethodDelete, "actions/invoices/remind", "")
	n.sync(theProject)
	n.awaitReady(theProject)
	assert.JSONEq(t, `{"daysLate": 1}`, n.result("invoices/remind", `{"date": "2030-05-01", "today": "2030-06-02"}`))
	assert.Empty(t, registry.Requests())

	n.delete(theProject)
	n.awaitGone(theProject)
	n.whisk.assertEmpty()
	n.eventually("the cache is removed", func() bool { return len(n.cacheEntries()) == 0 })
	output, exitCode := n.laptop("deploy", filepath.Join(repo.Dir, "app"))
	require.Zero(t, exitCode, output)
	assert.Equal(t, fromProject, n.whisk.state())

	n.whisk.reset()
	registry.Requests()
	n.follow(repo, "prune: true")
	n.awaitRevision(first, "Deployed", "")
	assert.NotEmpty(t, n.whisk.seen("^PUT "), "the marks name the Project")
	assert.False(t, n.whisk.wasSent(`"exec"`), "the handover uploads nothing")
	assert.Empty(t, registry.Requests())
	assert.JSONEq(t, issued, n.result("invoices/issue", invoice))

	n.whisk.reset()
	source, err := os.ReadFile(example + "/src/remind.ts")
	require.NoError(t, err)
	second := repo.Push(map[string]string{"app/src/remind.ts": strings.Replace(string(source), "return {", "return { polite: true,", 1)})
	n.awaitRevision(second, "Deployed", "")
	assert.Equal(t, []string{"PUT actions/invoices/remind"}, n.whisk.seen("^PUT "))
	assert.Contains(t, n.result("invoices/remind", `{"date": "2030-05-01"}`), `"polite":true`)
}

// greeter is a repository whose function imports the package greeting.
func greeter(resolved, integrity string) map[string]string {
	entry, _ := json.Marshal(map[string]string{"version": "1.0.0", "resolved": resolved, "integrity": integrity})
	return map[string]string{
		"app/function.yaml":     manifest("Function/greet", "code: {path: greet.ts, install: true}"),
		"app/greet.ts":          `import word from "greeting"; export const main = () => ({word})`,
		"app/package.json":      `{"dependencies": {"greeting": "^1.0.0"}}`,
		"app/package-lock.json": `{"lockfileVersion": 3, "packages": {"": {}, "node_modules/greeting": ` + string(entry) + `}}`,
	}
}

func publishGreeting(registry *testnpm.Registry) (integrity string) {
	return registry.Publish(`{"name": "greeting", "version": "1.0.0"}`, map[string]string{"index.js": `module.exports = "hello"`})
}

func TestAProjectInstallsFromAPrivateRegistry(t *testing.T) {
	t.Parallel()
	public := testnpm.New(t)
	private := testnpm.New(t)
	storage := testnpm.New(t)
	integrity := publishGreeting(storage)
	private.SetFront(func(w http.ResponseWriter, r *http.Request) bool {
		if authorization := r.Header.Get("Authorization"); authorization != "Bearer hunter2-right" {
			http.Error(w, "not for "+authorization, http.StatusUnauthorized)
		} else {
			http.Redirect(w, r, storage.URL+r.URL.Path, http.StatusFound)
		}
		return true
	})
	repo := testgit.New(t)
	commit := repo.Push(greeter(private.URL+"/greeting/-/greeting-1.0.0.tgz", integrity))
	n := newTenant(t, "--npm-registry", public.URL, "--log-level", "debug")
	n.connect("1h")
	useToken := func(token string) {
		n.apply("Secret/npm", fmt.Sprintf("stringData: {registry: %q, token: %q}", private.URL+"/\n", token+"\n"))
	}

	n.follow(repo, "")
	n.awaitRevision(commit, "Retrying", "401 Unauthorized; check the lock file, or name the registry and a token with npmSecretRef")
	n.follow(repo, "npmSecretRef: {name: npm}")
	n.patch(theProject, `{"spec":{"interval":"1h"}}`)
	n.await(theProject, "DependencyNotReady", `app/package-lock.json: npmSecretRef: Secret "npm" does not exist`)
	useToken("hunter2-wrong")
	n.await(theProject, "Retrying", "the token in npmSecretRef")
	assert.Empty(t, n.whisk.seen(writes))
	useToken("hunter2-right")
	n.awaitReady(theProject)

	assert.JSONEq(t, `{"word": "hello"}`, n.result("greet", "{}"))
	assert.Equal(t, []testnpm.Request{{Path: "/greeting/-/greeting-1.0.0.tgz"}}, storage.Requests())
	assert.Empty(t, public.Requests())
	assert.False(t, n.whisk.wasSent("hunter2"))
	n.awaitEvents("is deployed")
	assert.NotContains(t, n.kubectl("get", "events", "-o", "yaml"), "hunter2")
}

func TestARevisionThatCannotBeBuiltWritesNothing(t *testing.T) {
	t.Parallel()
	registry := testnpm.New(t)
	integrity := publishGreeting(registry)
	good := greeter("", integrity)
	repo := testgit.New(t)
	n := newTenant(t, "--npm-registry", registry.URL, "--build-memory", "128Mi")
	n.connect("1h")
	commit := repo.Push(good)
	n.follow(repo, "")
	n.awaitRevision(commit, "Deployed", "")
	n.whisk.reset()

	for says, files := range map[string]map[string]string{
		"greeting@1.0.0 cannot be installed: its tarball does not match its integrity": greeter("", testnpm.Integrity(nil)),
		"app/greet.ts:1:18: \"greting\" names no package":                              {"app/greet.ts": `import word from "greting"; word()`},
		"nested too deeply": {"app/greet.ts": "export const main = " + strings.Repeat("[", 500_000)},
		"more than 128 MiB of memory": {
			"app/greet.ts": "export const main = [" + strings.Repeat("{},", 3_000_000) + "]",
		},
		"not installed here, since pip may run their code; commit what wskctl render --artifacts prints": {
			"app/function.yaml": manifest("Function/greet", "code: {path: greet.py, install: true}"), "app/greet.py": "def main(p): pass",
		},
	} {
		n.awaitRevision(repo.Push(merged(good, files)), "InvalidSpec", says)
	}
	assert.Empty(t, n.whisk.seen(writes))

	// What is deployed is still repaired, from its own revision.
	n.whisk.must(http.MethodDelete, "actions/greet", "")
	n.eventually("the function is back", n.whisk.shows("actions/greet", "bundle:"))
	assert.JSONEq(t, `{"word": "hello"}`, n.result("greet", "{}"))
}

func merged(base, changes map[string]string) map[string]string {
	all := maps.Clone(base)
	maps.Copy(all, changes)
	return all
}
