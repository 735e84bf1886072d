package wskctl_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/wskctl"
)

// planVersion plans the project shop, whose function echo returns the version.
func (f *fixture) planVersion(version int, options wskctl.PlanOptions, further ...string) *wskctl.Plan {
	f.t.Helper()
	dir := writeProject(f.t, append(further, function("echo", fmt.Sprintf("parameters: {version: %d}", version)))...)
	options.Name = "shop"
	return f.plan(f.load(dir, wskctl.LoadOptions{Env: []string{"DB_PASSWORD=hunter2"}}), options)
}

func TestHistoryAndRollback(t *testing.T) {
	f := newFixture(t)
	f.apply(f.planVersion(1, wskctl.PlanOptions{History: 5, Author: "Ada", Commit: "abc", Message: "first"}, function("db", usesSecret)))
	f.apply(f.planVersion(2, wskctl.PlanOptions{Prune: true}))

	releases, err := f.client.History(t.Context(), "shop")
	require.NoError(t, err)
	require.Len(t, releases, 2)
	first := releases[1].Release
	assert.Equal(t, wskctl.Release{Number: 1, Time: first.Time, Result: wskctl.ReleaseDeployed, Author: "Ada", Commit: "abc", Message: "first"}, first)
	assert.Contains(t, releases[0].Changes, wskctl.ChangeResult{
		Change: wskctl.Change{Action: wskctl.ActionDelete, Kind: "Function", Name: "db"}, Status: wskctl.StatusDone,
	})

	t.Setenv("DB_PASSWORD", "from the process")
	_, err = f.client.PlanRollback(t.Context(), wskctl.RollbackOptions{Name: "shop"})
	require.ErrorContains(t, err, "DB_PASSWORD")

	plan, err := f.client.PlanRollback(t.Context(), wskctl.RollbackOptions{Name: "shop", Env: []string{"DB_PASSWORD=hunter2-new"}})
	require.NoError(t, err)
	assert.Equal(t, &first, plan.Restores)
	result, err := f.client.Apply(t.Context(), plan, wskctl.ApplyOptions{})
	require.NoError(t, err)
	assert.Equal(t, []any{3, 1, "abc"}, []any{result.Release.Number, result.Release.Restores, result.Release.Commit})
	assert.Contains(t, f.invoke("echo"), `"version":1`)
	assert.Contains(t, f.invoke("db"), "hunter2-new")
}

func TestReleaseOptionsAreChecked(t *testing.T) {
	f := newFixture(t)
	_, err := f.client.Plan(t.Context(), f.load(writeProject(t, function("echo", "")), wskctl.LoadOptions{}), wskctl.PlanOptions{History: 101})
	require.ErrorContains(t, err, "choose a number from 0 to 100")
	_, err = f.client.History(t.Context(), "")
	assert.Equal(t, "project-name", firstError(t, err).Code)
	_, err = f.client.PlanRollback(t.Context(), wskctl.RollbackOptions{})
	assert.Equal(t, "project-name", firstError(t, err).Code)
	_, err = f.client.PlanRollback(t.Context(), wskctl.RollbackOptions{Name: "shop", Number: -1})
	require.ErrorContains(t, err, "not the number of a release")
	_, err = f.client.PlanRollback(t.Context(), wskctl.RollbackOptions{Name: "shop"})
	require.ErrorContains(t, err, "has no history")
}

func TestRollbackOnFailure(t *testing.T) {
	f := newFixture(t)
	f.apply(f.planVersion(1, wskctl.PlanOptions{}))

	plan := f.planVersion(2, wskctl.PlanOptions{RollbackOnFailure: true}, function("refused", ""))
	result, err := f.client.Apply(t.Context(), plan, wskctl.ApplyOptions{})
	require.ErrorContains(t, err, "not today")
	require.NotNil(t, result.Rollback)
	require.NoError(t, result.Rollback.Err)
	assert.Len(t, result.Rollback.Changes, 1)
	assert.Nil(t, result.Release)
	assert.Contains(t, f.invoke("echo"), `"version":1`)
}

func TestASecondRunWaitsAndPlansAfresh(t *testing.T) {
	f := newFixture(t)
	f.apply(f.planVersion(1, wskctl.PlanOptions{History: 5}))

	// The first run holds the lock for as long as its OnChange has not returned.
	holding := make(chan struct{})
	release := make(chan struct{})
	ended := make(chan error)
	first := f.planVersion(2, wskctl.PlanOptions{Author: "Ada"})
	go func() {
		_, err := f.client.Apply(t.Context(), first, wskctl.ApplyOptions{OnChange: func(wskctl.ChangeResult) {
			close(holding)
			<-release
		}})
		ended <- err
	}()
	<-holding

	result, err := f.client.Apply(t.Context(), f.planVersion(3, wskctl.PlanOptions{}), wskctl.ApplyOptions{LockTimeout: -1})
	assert.Nil(t, result)
	assert.Equal(t, "locked", firstError(t, err).Code)
	assert.Contains(t, firstError(t, err).Remedy, "ApplyOptions.LockTimeout")

	outdated := f.planVersion(4, wskctl.PlanOptions{})
	var holder wskctl.Release
	result, err = f.client.Apply(t.Context(), f.planVersion(3, wskctl.PlanOptions{}), wskctl.ApplyOptions{OnLocked: func(r wskctl.Release) {
		holder = r
		close(release)
	}})
	require.NoError(t, err)
	require.NoError(t, <-ended)
	assert.Equal(t, "Ada", holder.Author)
	assert.Equal(t, 3, result.Release.Number)

	unreviewed := errors.New("not the reviewed plan")
	result, err = f.client.Apply(t.Context(), outdated, wskctl.ApplyOptions{OnReplan: func(fresh *wskctl.Plan) error {
		assert.Equal(t, "3", fresh.Changes[0].Fields[0].Old)
		return unreviewed
	}})
	assert.Nil(t, result)
	require.ErrorIs(t, err, unreviewed)
	assert.Contains(t, f.invoke("echo"), `"version":3`)
}
