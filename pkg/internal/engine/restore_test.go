package engine_test

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

func undoing(request engine.Spec) engine.Spec {
	request.Release.RollbackOnFailure = true
	return request
}

// store has an entity of every kind. Its second version changes each, and adds, prunes, replaces, adopts and orphans others.
func store(version int) engine.Spec {
	text := fmt.Sprint(version)
	values := entity.Values{"plain": {JSON: entity.JSON(text)}, "token": {JSON: entity.String("secret " + text), Secret: true}}
	withValues := func(e *entity.Entity) { e.Parameters = values }
	limited := func(e *entity.Entity) { e.Limits = entity.Limits{entity.LimitMemory: 128 * version} }
	entities := []*entity.Entity{
		with(pkg("p"), withValues), with(web(edition("p/a", text), entity.String("password "+text)), limited), with(edition("b", "same"), withValues),
		fed("alarm", alarmFeed, "cron", text+" 0 1 feb *"), fed("fed", "theirs/feed", "topic", text),
		with(rule("r", "alarm", "p/a"), func(e *entity.Entity) { e.Disabled = version == 2 }), routes("/shop", "/v"+text, "p/a"),
	}
	if version == 1 {
		return shop(append(entities,
			sequence("s", "p/a", "b"), function("pruned", ""), fed("pruned-t", alarmFeed, "cron", "0 0 1 feb *"), function("replaced", ""),
			with(function("orphaned", ""), orphan))...)
	}
	request := shop(append(entities,
		sequence("s", "b", "added"), edition("added", text), with(trigger("added-t"), orphan), pkg("replaced"),
		edition("unmanaged", text), edition("taken", text))...)
	request.Ownership.Adopt = true
	request.Ownership.AdoptFrom = "neighbour"
	return request
}

func newStoreWorld(t *testing.T, encrypts bool, limit int) *releaseWorld {
	w := newReleaseWorld(t, encrypts)
	w.addOthers()
	w.run(projectNamed("neighbour", function("taken", "theirs")).Listed())
	w.must(http.MethodPut, "actions/unmanaged", `{"exec":{"kind":"nodejs:20","code":"// by hand"},"limits":{"timeout":5000},
		"parameters":[{"key":"k","value":"v"}],"annotations":[{"key":"note","value":"mine"}]}`)
	w.run(kept(limit, store(1)).Listed())
	return w
}

// eachWriteAndCheck calls refuses with a name for each write and check, which is the same in every run, and refuses it if told to.
func (w *releaseWorld) eachWriteAndCheck(refuses func(name string) bool) http.Handler {
	var mu sync.Mutex
	counts := map[string]int{}
	return w.unless(func(out http.ResponseWriter, r *http.Request, body string) bool {
		if !changesProject(r, body) && body != `{"probe":true}` {
			return false
		}
		mu.Lock()
		defer mu.Unlock()
		name := r.Method + " " + r.URL.Path + triggerInCall.FindString(body)
		counts[name]++
		if !refuses(fmt.Sprint(name, " #", counts[name])) {
			return false
		}
		// No step tolerates this answer, and none tries again.
		answerWith(http.StatusUnauthorized, `{"error":"refused"}`)(w, out, r)
		return true
	})
}

var triggerInCall = regexp.MustCompile(`"triggerName":"[^"]+"`)

func TestRollbackOnFailureAtEachWriteAndCheck(t *testing.T) {
	t.Parallel()
	var requests []string
	w := newStoreWorld(t, false, 0)
	o := w.runThrough(w.eachWriteAndCheck(func(name string) bool {
		requests = append(requests, name)
		return false
	}), store(2).Listed())
	require.True(t, o.succeeded(), o.String())
	require.Greater(t, len(requests), 30)

	for _, c := range []struct {
		encrypts bool
		limit    int
	}{{false, 0}, {true, 0}, {false, 3}, {true, 3}} {
		t.Run(fmt.Sprintf("encrypts=%t,history=%d", c.encrypts, c.limit), func(t *testing.T) {
			t.Parallel()
			w := newStoreWorld(t, c.encrypts, c.limit)
			before := w.live()
			for _, failing := range requests {
				o := w.runThrough(w.eachWriteAndCheck(func(name string) bool { return name == failing }), undoing(store(2)).Listed())
				outcome := o.plan.Outcome()
				require.NotNil(t, outcome.Rollback, "%s: %s", failing, o)
				require.NoError(t, outcome.Rollback.Err, failing)
				require.Equal(t, before, w.live(), "%s: %s", failing, o)
				if c.limit > 0 {
					require.Equal(t, release.RolledBack, outcome.Release.Result)
				}
			}
			assert.Empty(t, w.plan(store(1)).Changes)
			assert.Empty(t, w.plan(projectNamed("neighbour", function("taken", "theirs"))).Changes)
		})
	}
}

func TestRollbackOnFailureAfterVerifyBringsTheOldSecretsBack(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		secrets := allSecrets()
		w.run(vault(secrets, "one").Listed())
		before := w.invoke("store/show")
		secrets["TOKEN"] = "wrong-token"
		secrets["REGION"] = "wrong-region"

		deployer, done := w.connect(w)
		defer done()
		o := runWith(t.Context(), deployer, undoing(vault(secrets, "two")).Listed(), engine.ApplyOptions{Verify: func(context.Context) error {
			assert.Contains(t, w.invoke("store/show"), "wrong-region")
			return assert.AnError
		}})
		require.ErrorAs(t, o.err, new(*engine.VerifyError))
		require.NoError(t, o.plan.Outcome().Rollback.Err)
		assert.JSONEq(t, before, w.invoke("store/show"))
		assert.Empty(t, w.historyNames())
	})
}

func TestARollbackThatFailsSaysWhatIsLive(t *testing.T) {
	for name, c := range map[string]struct {
		isRefused func(*http.Request) bool
		want      []engine.Unrestored
	}{
		"one write": {
			func(r *http.Request) bool { return r.Method == http.MethodPut && strings.HasSuffix(r.URL.Path, "/f") },
			[]engine.Unrestored{{Entity: "function added", State: engine.StateNew}, {Entity: "function f", State: engine.StateNew}},
		},
		"every request to the project": {
			func(r *http.Request) bool { return !strings.Contains(r.URL.Path, historyPath) },
			[]engine.Unrestored{
				{Entity: "function added", State: engine.StateNew}, {Entity: "function f", State: engine.StateNew}, {Entity: "function g", State: engine.StateNew},
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newReleaseWorld(t, false)
			w.run(kept(5, shop(edition("f", "one"), edition("g", "one"), function("pruned", ""))).Listed())
			before := w.live()

			var hasFailed atomic.Bool
			deployer, done := w.connect(w.unless(func(out http.ResponseWriter, r *http.Request, _ string) bool {
				if !hasFailed.Load() || !c.isRefused(r) {
					return false
				}
				answerWith(http.StatusBadRequest, `{"error":"refused"}`)(w, out, r)
				return true
			}))
			defer done()
			request := undoing(shop(edition("f", "two"), edition("g", "two"), function("added", "")))
			o := runWith(t.Context(), deployer, request.Listed(), engine.ApplyOptions{Verify: func(context.Context) error {
				hasFailed.Store(true)
				return assert.AnError
			}})
			rollback := o.plan.Outcome().Rollback
			require.ErrorContains(t, rollback.Err, "refused")
			assert.Equal(t, c.want, rollback.Unrestored)
			assert.Equal(t, []string{"1 deployed", "2 failed"}, w.results())

			w.run(rollbackTo(rollback.LastGood, nil))
			assert.Equal(t, before, w.live())
		})
	}
}

func TestRollbackOnFailureRefusesWhatItCouldNotUndo(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.addOthers()
	project := func(topic, text string) engine.Spec {
		signed := fed("t", "theirs/feed", "topic", topic)
		signed.Feed.Parameters["token"] = entity.Value{JSON: `"hunter2"`, Secret: true}
		signed.Parameters = entity.Values{"edition": {JSON: entity.String(text)}}
		return undoing(shop(signed))
	}
	w.run(project("orders", "one").Listed())
	w.refusal = "unsupported lifecycleEvent"

	cause := w.refuse(project("refunds", "one").Listed())
	assert.Contains(t, cause, "nothing was written, because a failure could not be rolled back: trigger t: ")
	assert.NotContains(t, cause, "hunter2")
	// This change leaves the registration alone.
	w.run(project("orders", "two").Listed())
}
