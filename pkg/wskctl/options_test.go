package wskctl_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/wskctl"
)

func TestKeepSecrets(t *testing.T) {
	f := newFixture(t)
	options := wskctl.PlanOptions{Name: "shop"}
	first := f.plan(f.load(writeProject(t, function("a", usesSecret)), wskctl.LoadOptions{Env: []string{"DB_PASSWORD=hunter2"}}), options)
	assert.Contains(t, first.Changes[0].Fields, wskctl.Field{Path: "parameters.password", Op: "add", New: "(secret)", Source: "the variable DB_PASSWORD"})
	f.apply(first)

	second := f.plan(f.load(writeProject(t, function("a", "parameters: {size: 2}, "+usesSecret)), wskctl.LoadOptions{KeepSecrets: true}), options)
	assert.Equal(t, []wskctl.KeptSecret{{Kind: "Function", Name: "a", Path: "parameters.password"}}, second.KeptSecrets)
	f.apply(second)
	assert.JSONEq(t, `{"name":"Ada","size":2,"password":"hunter2"}`, f.invoke("a"))
}

func TestOnlyNeedsNoSecretsOfOtherEntities(t *testing.T) {
	f := newFixture(t)
	dir := writeProject(t, function("a", ""), function("b", usesSecret))
	project := f.load(dir, wskctl.LoadOptions{Only: []string{"a"}})
	plan := f.plan(project, wskctl.PlanOptions{Name: "shop"})
	require.Len(t, plan.Changes, 1)
	assert.Equal(t, "a", plan.Changes[0].Name)

	_, err := f.client.Plan(t.Context(), project, wskctl.PlanOptions{Name: "shop", Prune: true})
	assert.Equal(t, "unsafe-prune", firstError(t, err).Code)
	_, err = wskctl.Load(t.Context(), dir, wskctl.LoadOptions{Only: []string{}})
	assert.ErrorContains(t, err, "LoadOptions.Only is empty")
}

func TestNoFeeds(t *testing.T) {
	f := newFixture(t)
	project := f.load(writeProject(t, document("Trigger", "t", "feed: {name: /whisk.system/alarms/interval, parameters: {minutes: 5}}")), wskctl.LoadOptions{})
	assert.NotEmpty(t, f.plan(project, wskctl.PlanOptions{}).Changes[0].Fields)
	assert.Empty(t, f.plan(project, wskctl.PlanOptions{NoFeeds: true}).Changes[0].Fields)
}

func TestAllowUnset(t *testing.T) {
	f := newFixture(t)
	dir := t.TempDir()
	writeFile(t, dir, "packages/shop/a.js", "//--kind nodejs:default\n//--param token $TOKEN\nfunction main(p) { return p }\n")
	_, err := wskctl.Load(t.Context(), dir, wskctl.LoadOptions{})
	assert.Contains(t, firstError(t, err).Remedy, "LoadOptions.AllowUnset")
	f.apply(f.plan(f.load(dir, wskctl.LoadOptions{AllowUnset: true}), wskctl.PlanOptions{Name: "shop"}))
	assert.JSONEq(t, `{"name":"Ada","token":""}`, f.invoke("shop/a"))
}

func TestSkipUnsupportedAlsoHoldsForASavedPlan(t *testing.T) {
	f := newFixture(t)
	dir := t.TempDir()
	writeFile(t, dir, "project.yml", "packages:\n  - name: shop\n    functions:\n      - {name: remote, runtime: 'nodejs:default', remoteBuild: true}\n")
	writeFile(t, dir, "packages/shop/remote/package.json", "{}")
	writeFile(t, dir, "packages/shop/local.js", "function main(p) { return p }\n")
	_, err := wskctl.Load(t.Context(), dir, wskctl.LoadOptions{})
	assert.Contains(t, firstError(t, err).Remedy, "LoadOptions.SkipUnsupported")

	path := filepath.Join(t.TempDir(), "shop.plan")
	plan := f.plan(f.load(dir, wskctl.LoadOptions{SkipUnsupported: true}), wskctl.PlanOptions{Name: "shop"})
	require.NoError(t, f.client.SavePlan(t.Context(), plan, path))
	plan, err = f.client.PlanSaved(t.Context(), path, wskctl.SavedPlanOptions{})
	require.NoError(t, err)
	assert.Len(t, plan.Changes, 2)
	f.apply(plan)
	assert.JSONEq(t, `{"name":"Ada"}`, f.invoke("shop/local"))
}
