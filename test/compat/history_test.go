package main

import (
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// lastWithoutHistory is the last release that knows nothing of a project's history.
const lastWithoutHistory = "2c875d7"

// buildRelease builds the wskctl of a commit.
func buildRelease(t *testing.T, commit string) version {
	t.Helper()
	built := version{source: t.TempDir(), bin: t.TempDir()}
	archive := filepath.Join(t.TempDir(), "source.tar")
	_, err := workingTree.inSource(t.Context(), "git", "archive", "--output", archive, commit)
	require.NoError(t, err, "this test needs the repository's whole history")
	_, err = built.inSource(t.Context(), "tar", "-xf", archive)
	require.NoError(t, err)
	_, err = built.inSource(t.Context(), "go", "build", "-tags", "kustomize_disable_go_plugin_support", "-o", built.bin, "./cmd/wskctl")
	require.NoError(t, err)
	return built
}

func TestAReleaseWithoutHistoryLeavesItAlone(t *testing.T) {
	t.Parallel()
	old := buildRelease(t, lastWithoutHistory)
	w, err := newFixture(workingTree, &txtar.Archive{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, w.close()) })

	declare := func(functions ...string) {
		var manifest string
		for _, function := range functions {
			name, edition, _ := strings.Cut(function, " ")
			manifest += "---\napiVersion: wskctl.dev/v1alpha1\nkind: Function\nmetadata: {name: " + name + "}\n" +
				"spec: {runtime: 'nodejs:default', code: {inline: 'function main() { return {edition: " + edition + "} }'}}\n"
		}
		require.NoError(t, os.WriteFile(filepath.Join(w.dir, "app.yaml"), []byte(manifest), 0o644))
	}
	run := func(v version, args ...string) string {
		w.version = v
		stdout, requests, err := w.wskctl(t.Context(), append(args, "--name", "shop")...)
		require.NoError(t, err, stdout)
		for _, r := range requests {
			isHistory := strings.Contains(r.path, "/wskctl.shop.")
			assert.False(t, v == old && isHistory && r.method != http.MethodGet, "%s sent %s %s", args, r.method, r.path)
		}
		return stdout
	}
	declare("f 1", "g 1")
	run(workingTree, "deploy", "--history", "5")
	declare("f 2", "g 2")
	run(workingTree, "deploy")

	assert.Contains(t, run(old, "deploy", "--prune"), "No changes")
	declare("f 3")
	assert.Contains(t, run(old, "deploy", "--prune"), "deleted")
	assert.Contains(t, run(old, "undeploy"), "deleted")
	require.Error(t, w.send(t.Context(), request{method: http.MethodGet, path: "/api/v1/namespaces/_/actions/f"}))

	var history struct {
		Releases []struct{ LostCode []string }
	}
	require.NoError(t, json.Unmarshal([]byte(run(workingTree, "history", "-o", "json")), &history))
	require.Len(t, history.Releases, 2)
	assert.Equal(t, []string{"f", "g"}, history.Releases[0].LostCode, "the old release saves no code")

	run(workingTree, "rollback", "1")
	answer, _, err := w.wskctl(t.Context(), "invoke", "g")
	require.NoError(t, err)
	assert.JSONEq(t, `{"edition": 1}`, answer)
}
