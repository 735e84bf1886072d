package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// save saves the plan of a request, and returns the file's path.
func (w *world) save(request engine.Spec) string {
	w.t.Helper()
	path := filepath.Join(w.t.TempDir(), "saved.plan")
	p := w.plan(request)
	require.Empty(w.t, p.Diagnostics.Errors())
	require.NoError(w.t, p.Save(w.t.Context(), path))
	require.Empty(w.t, w.writes())
	return path
}

func (w *world) readSaved(path string, options engine.SavedPlanOptions) *engine.Request {
	w.t.Helper()
	deployer, done := w.connect(w)
	defer done()
	request, err := deployer.ReadSavedPlan(w.t.Context(), path, options)
	require.NoError(w.t, err)
	return request
}

func (w *world) readSavedWith(path string, secrets variables) *engine.Request {
	return w.readSaved(path, engine.SavedPlanOptions{Lookup: secrets.lookup})
}

// One server gets each revision of a random project directly, and another through a saved plan.
func TestASavedPlanDoesWhatADeployDoes(t *testing.T) {
	for seed := range *seeds / 5 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			direct := newReleaseStory(t, seed)
			w := newReleaseStory(t, seed)
			for range 4 {
				request := w.revise()
				if seed%3 == 0 {
					request.Prefix = "pr1-"
					request.Owner.Project = "pr1-shop"
				}
				if len(request.Desired) == 0 {
					continue
				}
				path := w.save(request)
				saved, err := os.ReadFile(path)
				require.NoError(t, err)
				require.NotContains(t, string(saved), "hunter2")

				// Without its secrets, a plan either does the same or nothing.
				if o := w.runThrough(w, w.readSavedWith(path, nil)); !o.succeeded() {
					require.True(t, o.plan.Diagnostics.Has(diag.UnresolvedValue), o.String())
					require.Empty(t, w.writes())
					w.run(w.readSaved(path, engine.SavedPlanOptions{Lookup: lookUpSecret}))
				}
				direct.run(request.Listed())
				require.Equal(t, direct.live(), w.live())
				w.settled(request)
			}
		})
	}
}

func TestASavedPlanNeedsOnlyTheSecretsThatTheServerCannotVouchFor(t *testing.T) {
	withAndWithoutEncryption(t, func(t *testing.T, world *world, encrypts bool) {
		w := &releaseWorld{world: world}
		project := func(v variables, edition string) engine.Spec {
			request := vault(v, edition)
			request.Desired[1].Parameters["second"] = v.secret("SIGN")
			return request
		}
		w.deploy(project(allSecrets(), "1"))
		edit := w.save(project(allSecrets(), "2"))
		assert.Contains(t, w.refuse(w.readSavedWith(edit, variables{"DB": "development"})),
			"the secret parameters.db of package store, from the variable DB, is not the one that the plan was made with")
		w.run(w.readSavedWith(edit, variables{"TOKEN": "first-token"}))
		w.settled(project(allSecrets(), "2"))

		rotated := allSecrets()
		rotated["TOKEN"] = "second-token"
		rotation := w.save(project(rotated, "2"))
		assert.Contains(t, w.refuse(w.readSavedWith(rotation, nil)),
			"the plan needs the secret parameters.token of function store/show, and the variable TOKEN is not set")
		atHand := variables{"TOKEN": "second-token"}
		if encrypts {
			assert.Contains(t, w.refuse(w.readSavedWith(rotation, atHand)), "the plan needs the secret parameters.second")
			atHand["SIGN"] = rotated["SIGN"]
		}
		w.run(w.readSavedWith(rotation, atHand))
		w.settled(project(rotated, "2"))
		assert.JSONEq(t, `{"db":"db-password","REGION":"secret-region","token":"second-token","second":"signing-key","edition":"2"}`,
			w.invoke("store/show"))
	})
}

func TestASavedPlanIsStaleOnceASecretThatItKeepsHasChanged(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		w.deploy(vault(allSecrets(), "1"))
		path := w.save(vault(nil, "2"))
		w.deploy(vault(variables{"DB": "rotated"}, "1"))
		assert.Contains(t, w.refuse(w.readSavedWith(path, allSecrets())), "the secret parameters.db of package store has changed on the server")
	})
}

// The plan hides the values of a drifted entity, so its fields look the same after a second change.
func TestASavedPlanDoesNotUndoDriftThatItHasNotSeen(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		w.deploy(shop(pkg("p")))
		w.must(http.MethodPut, "packages/p?overwrite=true", `{"parameters":[{"key":"k","value":1}]}`)
		path := w.save(shop(pkg("p")))
		assert.Contains(t, w.refuse(w.readSaved(path, engine.SavedPlanOptions{FailOnDrift: true})), "drifted")
		w.must(http.MethodPut, "packages/p?overwrite=true", `{"parameters":[{"key":"k","value":2}]}`)
		assert.Contains(t, w.refuse(w.readSavedWith(path, nil)), "package p has changed on the server")
	})
}

func TestASavedPlanPrunesOnlyWhatWasReviewed(t *testing.T) {
	w := newReleaseWorld(t, false)
	w.deploy(shop(pkg("stays"), pkg("old")))
	path := w.save(shop(pkg("stays")))
	w.deploy(shop(pkg("stays"), pkg("old"), pkg("newer")))
	assert.Contains(t, w.refuse(w.readSavedWith(path, nil)), "it does not delete package newer, which is now needed")
	w.deploy(shop(pkg("stays"), pkg("newer")))
	assert.Contains(t, w.refuse(w.readSavedWith(path, nil)), "there is no longer a need to delete package old")
}

func TestASavedPlanIsForOneNamespace(t *testing.T) {
	w := newReleaseWorld(t, false)
	request := w.readSavedWith(w.save(shop(pkg("p"))), nil)
	o := w.runThrough(w.intercept(func(out http.ResponseWriter, r *http.Request, _ string) bool {
		asksForNamespace := strings.HasSuffix(r.URL.Path, "/namespaces")
		if asksForNamespace {
			fmt.Fprint(out, `["other"]`)
		}
		return asksForNamespace
	}), request)
	assert.Contains(t, o.String(), `the saved plan is for the namespace "guest", and not for "other"`)
	assert.Empty(t, w.writes())
}

func TestASavedPlanIsCheckedAgainAfterTheLock(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		request := w.readSavedWith(w.save(shop(edition("f", "reviewed"))), nil)
		deployer, done := w.connect(w)
		defer done()
		p, err := deployer.Plan(t.Context(), request)
		require.NoError(t, err)
		require.NoError(t, p.Err())

		other := w.startSlowRun(w, by("other", "two"), time.Minute)
		_, err = deployer.Apply(t.Context(), p, engine.ApplyOptions{LockTimeout: engine.DefaultLockTimeout})
		require.ErrorIs(t, err, engine.ErrInvalid)
		assert.True(t, p.Diagnostics.Has(diag.StalePlan))
		assert.True(t, other().succeeded())
		assert.Equal(t, []string{"1 deployed", "2 deployed"}, w.results())
		w.requireCode("two")
	})
}

func TestAReleaseFromASavedPlanHasThatPlansCommit(t *testing.T) {
	w := newReleaseWorld(t, false)
	request := shop(edition("f", "one"))
	request.Release.Info = release.Info{Commit: "reviewed", Dirty: true}
	p := w.run(w.readSaved(w.save(request), engine.SavedPlanOptions{Release: engine.ReleaseOptions{
		History: 5, Info: release.Info{Commit: "other", Message: "merged"},
		Complete: func(_ context.Context, info *release.Info) {
			*info = release.Info{Author: "ci", Commit: info.Commit, Message: info.Message}
		},
	}}))
	assert.Equal(t, release.Info{Author: "ci", Commit: "reviewed", Dirty: true, Message: "merged"}, p.Outcome().Release.Info)
	assert.Contains(t, w.must(http.MethodGet, "actions/f", ""), `"commit":"reviewed"`)
}

func TestOnlyAPlanThatCouldBeAppliedIsSaved(t *testing.T) {
	w := newWorld(t)
	path := filepath.Join(t.TempDir(), "saved.plan")
	require.ErrorIs(t, w.plan(shop(rule("r", "absent", "absent-too"))).Save(t.Context(), path), engine.ErrInvalid)
	require.ErrorContains(t, w.plan(shop(web(function("f", ""), entity.String("password")))).Save(t.Context(), path), "has no name to be looked up by")
	assert.NoFileExists(t, path)
}
