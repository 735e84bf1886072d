package wskctl_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/wskctl"
)

const builtFunction = "code: {path: out.js, build: {run: cp echo.js out.js, inputs: [echo.js]}}, "

func TestASavedPlanIsAppliedWithoutItsSources(t *testing.T) {
	f := newFixture(t)
	env := []string{"DB_PASSWORD=hunter2", "PATH=" + os.Getenv("PATH")}
	dir := writeProject(t, document("Function", "a", builtFunction+usesSecret))
	plan := f.plan(f.load(dir, wskctl.LoadOptions{Env: env}), wskctl.PlanOptions{Name: "shop", Commit: "0123abc"})
	path := filepath.Join(t.TempDir(), "shop.plan")
	require.NoError(t, f.client.SavePlan(t.Context(), plan, path))
	assert.NotContains(t, plan.Changes[0].Fields[0].New, "known once built")
	require.NoError(t, os.RemoveAll(dir))

	_, err := f.client.PlanSaved(t.Context(), path, wskctl.SavedPlanOptions{Env: []string{"DB_PASSWORD=other"}})
	assert.Equal(t, "stale-plan", firstError(t, err).Code)
	assert.Zero(t, f.writes.Load())

	options := wskctl.SavedPlanOptions{Env: env, History: 3}
	plan, err = f.client.PlanSaved(t.Context(), path, options)
	require.NoError(t, err)
	result, err := f.client.Apply(t.Context(), plan, wskctl.ApplyOptions{})
	require.NoError(t, err)
	assert.Equal(t, "0123abc", result.Release.Commit)
	assert.JSONEq(t, `{"name":"Ada","password":"hunter2"}`, f.invoke("a"))

	_, err = f.client.PlanSaved(t.Context(), path, options)
	assert.Equal(t, "stale-plan", firstError(t, err).Code)
}

func TestAPlanThatWasSavedCanStillBeApplied(t *testing.T) {
	f := newFixture(t)
	project := f.load(writeProject(t, document("Function", "a", builtFunction)), wskctl.LoadOptions{Env: []string{"PATH=" + os.Getenv("PATH")}})
	plan := f.plan(project, wskctl.PlanOptions{Name: "shop"})
	require.NoError(t, f.client.SavePlan(t.Context(), plan, filepath.Join(t.TempDir(), "shop.plan")))
	f.apply(plan)
	assert.Empty(t, f.plan(project, wskctl.PlanOptions{Name: "shop", Refresh: true}).Changes)
}

func TestWhatCannotBeSaved(t *testing.T) {
	f := newFixture(t)
	path := filepath.Join(t.TempDir(), "shop.plan")
	removal, err := f.client.PlanDestroy(t.Context(), nil, wskctl.DestroyOptions{Name: "shop"})
	require.NoError(t, err)
	assert.Equal(t, "unsupported", firstError(t, f.client.SavePlan(t.Context(), removal, path)).Code)

	keyless, err := wskctl.NewClient(wskctl.Config{APIHost: f.config.APIHost, Token: token})
	require.NoError(t, err)
	defer keyless.Close()
	plan, err := keyless.Plan(t.Context(), f.load(writeProject(t, function("a", "")), wskctl.LoadOptions{}), wskctl.PlanOptions{})
	require.NoError(t, err)
	assert.Equal(t, "missing-key", firstError(t, keyless.SavePlan(t.Context(), plan, path)).Code)
	_, err = keyless.PlanSaved(t.Context(), path, wskctl.SavedPlanOptions{})
	assert.Equal(t, "missing-key", firstError(t, err).Code)
}
