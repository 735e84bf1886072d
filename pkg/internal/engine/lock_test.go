package engine_test

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// inSimulatedTime runs a test on a project that has the release 1.
func inSimulatedTime(t *testing.T, test func(t *testing.T, w *releaseWorld)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := newReleaseWorld(t, false)
		w.release(5, "one")
		test(t, w)
	})
}

func by(author, text string) *engine.Request {
	request := kept(5, shop(edition("f", text)))
	request.Release.Author = author
	return request.Listed()
}

// startSlowRun starts a run whose Verify takes so long, and returns once it holds the lock.
func (w *releaseWorld) startSlowRun(handler http.Handler, request *engine.Request, verifying time.Duration) (wait func() outcome) {
	deployer, done := w.connect(handler)
	ended := make(chan outcome)
	go func() {
		o := runWith(w.t.Context(), deployer, request, engine.ApplyOptions{Verify: func(ctx context.Context) error {
			select {
			case <-ctx.Done():
			case <-time.After(verifying):
			}
			return context.Cause(ctx)
		}})
		done()
		ended <- o
	}()
	time.Sleep(time.Second)
	return func() outcome { return <-ended }
}

func (w *releaseWorld) requireCode(text string) {
	w.t.Helper()
	require.Contains(w.t, w.must(http.MethodGet, "actions/f", ""), `edition: \"`+text+`\"`)
}

func TestASecondRunWaitsAndPlansAfresh(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		// The first run outlasts several locks, so it must renew its own.
		first := w.startSlowRun(w, by("first", "two"), 4*release.LockDuration)
		assert.Equal(t, []string{"1 deployed", "2 running"}, w.results())

		deployer, done := w.connect(w)
		defer done()
		o := runWith(t.Context(), deployer, by("impatient", "three"), engine.ApplyOptions{LockTimeout: time.Minute})
		require.ErrorAs(t, o.err, new(*engine.LockedError))
		require.ErrorContains(t, o.err, `by "first"`)
		w.requireCode("two")

		var events []string
		o = runWith(t.Context(), deployer, by("second", "three"), engine.ApplyOptions{
			LockTimeout: engine.DefaultLockTimeout,
			OnLocked:    func(holder release.Release) { events = append(events, "waiting for "+holder.Author) },
			OnReplan: func(context.Context, *engine.Plan) error {
				events = append(events, "planned afresh")
				return nil
			},
		})
		require.True(t, o.succeeded(), o.String())
		assert.True(t, first().succeeded())
		assert.Equal(t, []string{"waiting for first", "planned afresh"}, events)
		assert.Equal(t, []string{"1 deployed", "2 deployed", "3 deployed"}, w.results())
		w.requireCode("three")
	})
}

func TestAPlanThatAnotherRunHasOvertakenIsNotApplied(t *testing.T) {
	for name, other := range map[string]func(*releaseWorld){
		"a release": func(w *releaseWorld) { w.run(kept(5, shop(edition("f", "two"), function("g", ""))).Listed()) },
		// These two leave the next number free.
		"a watch": func(w *releaseWorld) {
			watch := shop(edition("f", "two"), function("g", ""))
			watch.Release.Unrecorded = true
			w.run(watch.Listed())
		},
		"releases that were trimmed": func(w *releaseWorld) {
			w.release(1, "two")
			w.run(kept(1, shop(edition("f", "two"), function("g", ""))).Listed())
		},
	} {
		t.Run(name, func(t *testing.T) {
			inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
				deployer, done := w.connect(w)
				defer done()
				p, err := deployer.Plan(t.Context(), by("", "three"))
				require.NoError(t, err)
				other(w)

				before := withoutTimesOfSavedCode(w.documents())
				_, err = deployer.Apply(t.Context(), p, engine.ApplyOptions{OnReplan: func(context.Context, *engine.Plan) error { return assert.AnError }})
				require.ErrorIs(t, err, assert.AnError)
				assert.Subset(t, withoutTimesOfSavedCode(w.documents()), before)
				assert.True(t, p.Deletes())

				_, err = deployer.Apply(t.Context(), p, engine.ApplyOptions{})
				require.NoError(t, err)
				assert.False(t, w.has("actions/g"))
			})
		})
	}
}

// withoutTimesOfSavedCode allows for a run that saves the same code again while it finds out that it was overtaken.
func withoutTimesOfSavedCode(documents map[string]string) map[string]string {
	updated := regexp.MustCompile(`"updated":\d+`)
	for path, document := range documents {
		if strings.Contains(path, ".code.") {
			documents[path] = updated.ReplaceAllString(document, "")
		}
	}
	return documents
}

func TestTwoRollbacksAtOnceGoBackOneRelease(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		w.release(5, "two")
		w.release(5, "three")
		var running sync.WaitGroup
		for seed := range uint64(2) {
			deployer, done := w.connect(w.jittered(seed))
			running.Go(func() {
				defer done()
				o := runWith(t.Context(), deployer, rollbackTo(0, nil), engine.ApplyOptions{LockTimeout: time.Minute})
				assert.True(t, o.succeeded(), o.String())
			})
		}
		running.Wait()
		w.requireCode("two")
		assert.Len(t, w.results(), 4)
	})
}

func TestTheLockOfARunThatIsCutOffBecomesVoid(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		var isCutOff atomic.Bool
		var lastRequest atomic.Int64
		first := w.startSlowRun(w.unless(func(http.ResponseWriter, *http.Request, string) bool {
			lastRequest.Store(time.Now().UnixNano())
			if isCutOff.Load() {
				panic(http.ErrAbortHandler)
			}
			return false
		}), kept(5, shop(function("g", ""))).Listed(), time.Hour)
		isCutOff.Store(true)
		start := time.Now()

		w.run(by("", "two"))
		assert.InDelta(t, release.LockDuration.Seconds(), time.Since(start).Seconds(), 2)
		require.ErrorContains(t, first().err, "the project's lock could not be renewed")
		assert.Less(t, time.Unix(0, lastRequest.Load()).Sub(start), release.LockDuration*2/3, "it stopped well before")
		assert.Equal(t, []string{"1 deployed", "2 interrupted", "3 deployed"}, w.results())
	})
}

func TestARunThatIsStoppedFreesTheLock(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		deployer, done := w.connect(w)
		defer done()
		request := kept(5, shop(function("g", "")))
		request.Release.RollbackOnFailure = true
		o := runWith(ctx, deployer, request.Listed(), engine.ApplyOptions{Verify: func(ctx context.Context) error {
			stop()
			return ctx.Err()
		}})
		require.ErrorIs(t, o.err, context.Canceled)
		assert.Equal(t, []string{"1 deployed", "2 interrupted"}, w.results())

		start := time.Now()
		w.run(by("", "two"))
		assert.Less(t, time.Since(start), time.Second)
		w.run(rollbackTo(2, nil))
		assert.True(t, w.has("actions/f") && w.has("actions/g"), "the release has what the run left, and not what it planned")
	})
}

func TestACreateWhoseAnswerIsLostKnowsItsOwnLock(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		var once sync.Once
		start := time.Now()
		o := w.runThrough(w.unless(func(out http.ResponseWriter, r *http.Request, _ string) bool {
			if r.Method == http.MethodPut {
				once.Do(func() { dropAfter(w, out, r) })
			}
			return false
		}), by("", "two"))
		require.True(t, o.succeeded(), o.String())
		assert.Less(t, time.Since(start), time.Second)
		assert.Equal(t, []string{"1 deployed", "2 deployed"}, w.results())
	})
}

func TestADeleteWhoseAnswerIsLostSparesTheNextLock(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		watch := shop(edition("f", "draft"))
		watch.Release.Unrecorded = true
		var next func() outcome
		o := w.runThrough(w.unless(func(_ http.ResponseWriter, r *http.Request, _ string) bool {
			if r.Method == http.MethodDelete && next == nil {
				w.must(http.MethodDelete, r.URL.Path, "")
				next = w.startSlowRun(w, by("next", "two"), time.Minute)
				panic(http.ErrAbortHandler)
			}
			return false
		}), watch.Listed())
		require.True(t, o.succeeded(), o.String())
		assert.Equal(t, []string{"1 deployed", "2 running"}, w.results())
		assert.True(t, next().succeeded())
	})
}

func TestNothingIsWrittenUnlessTheOldCodeIsSaved(t *testing.T) {
	inSimulatedTime(t, func(t *testing.T, w *releaseWorld) {
		o := w.runThrough(w.unless(func(out http.ResponseWriter, r *http.Request, _ string) bool {
			if !strings.Contains(r.URL.Path, ".code.") {
				return false
			}
			answerWith(http.StatusRequestEntityTooLarge, "<html>413</html>")(w, out, r)
			return true
		}), by("", "two"))
		require.ErrorContains(t, o.err, "saving code in the history")
		assert.False(t, slices.Contains(w.writes(), "PUT actions/f"))
		assert.Equal(t, []string{"release.1"}, w.historyNames())
	})
}
