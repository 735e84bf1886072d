package wskctl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/wskctl"
)

func TestHooksRunOnlyWhenAllowed(t *testing.T) {
	f := newFixture(t)
	dir := t.TempDir()
	writeFile(t, dir, "package.json", `{"name": "app", "scripts": {"pre-app-build": "cp f.txt f.js", "post-app-deploy": "echo > after"}}`)
	writeFile(t, dir, "app.config.yaml", `application: {runtimeManifest: {packages: {p: {actions: {f: {function: f.js, runtime: "nodejs:20"}}}}}}`)
	writeFile(t, dir, "f.txt", "exports.main = () => ({new: true})")
	writeFile(t, dir, "f.js", "exports.main = () => ({stale: true})")
	options := wskctl.LoadOptions{Env: os.Environ()}

	plan := f.plan(f.load(dir, options), wskctl.PlanOptions{})
	_, err := f.client.Apply(t.Context(), plan, wskctl.ApplyOptions{})
	require.ErrorContains(t, err, "LoadOptions.RunHooks")
	require.ErrorContains(t, f.client.SavePlan(t.Context(), plan, filepath.Join(dir, "plan")), "LoadOptions.RunHooks")
	assert.Zero(t, f.writes.Load())

	options.RunHooks = true
	plan = f.plan(f.load(dir, options), wskctl.PlanOptions{})
	assert.NoFileExists(t, filepath.Join(dir, "after"))
	f.apply(plan)
	assert.FileExists(t, filepath.Join(dir, "after"))
	assert.JSONEq(t, `{"new": true}`, f.invoke("p/f"))
}
