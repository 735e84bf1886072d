package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// Random deploys and rollbacks meet failing requests, kills and each other. Whatever came of them, a
// rollback reaches the state that its release had, and leaves a history that has all it needs and no more.
// Every second server encrypts parameters. The time is simulated, so a void lock costs no wait.
func TestRollbackReachesItsRelease(t *testing.T) {
	for seed := range *seeds / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				s := newReleaseStory(t, seed)
				for range 3 {
					for range 1 + s.random.IntN(3) {
						s.runBadly()
						s.checkInvariants()
					}
					s.rollBackCleanly()
				}
				s.undeploy()
			})
		})
	}
}

// releaseStory is one random sequence of runs, and what each release was like.
type releaseStory struct {
	*releaseWorld
	random  *rand.Rand
	project randomProject
	limit   int
	others  map[string]string
	// wasDeployed says that the project was live before it had a history, which then cannot know where each secret came from.
	wasDeployed bool

	mu sync.Mutex
	// states has what was live when each release recorded its result.
	states map[int]map[string]string
	// writers has the run that made each write to the project.
	writers []int
}

func newReleaseStory(t *testing.T, seed uint64) *releaseStory {
	random := seeded(seed)
	s := &releaseStory{
		releaseWorld: newReleaseWorld(t, seed%2 == 1), random: random, project: newRandomProject(random),
		limit: pick(random, []int{1, 2, 3, 10}), states: map[int]map[string]string{},
	}
	s.addOthers()
	s.deploy(projectNamed("providers", pkg("north"), function("north/feed", "north"), pkg("south"), function("south/feed", "south")))
	s.others = s.documents()
	s.wasDeployed = random.IntN(3) == 0
	if s.wasDeployed {
		s.run(s.revise().Listed())
	}
	return s
}

// revise edits the project. No two functions share code, so none can be restored from another.
func (s *releaseStory) revise() engine.Spec {
	request := s.project.revise(s.random)
	for _, e := range withProbes(request.Desired) {
		if e.Exec.Code != nil {
			source := fmt.Sprintf("function main() {} // %s %d\n", e.Name, s.project[e.Name.String()].shape)
			e.Exec.Code = entity.NewCode([]byte(source), e.Exec.Main != "")
		}
		if e.Feed != nil && e.Feed.Name.IsForeign() {
			// An alarm that fired would start a process, which stops the simulated clock.
			e.Feed.Parameters["startDate"] = entity.Value{JSON: `"2090-01-01T00:00:00Z"`}
		}
		for _, values := range []entity.Values{e.Parameters, e.Annotations} {
			for name, value := range values {
				if value.Secret {
					values[name] = secretOf(e.Name.String()+" "+name, value)
				}
			}
		}
	}
	request.Lookup = lookUpSecret
	return request
}

// secretOf gives a secret a value that follows from its variable's name, so that states can be compared with their secrets.
func secretOf(variable string, value entity.Value) entity.Value {
	value.JSON = entity.String(fmt.Sprintf("hunter2-%x", hash(variable)))
	value.Source = &entity.ValueSource{Kind: entity.SourceVariable, Name: variable}
	return value
}

func lookUpSecret(_ context.Context, source entity.Source) (entity.Values, error) {
	return entity.Values{source.As: secretOf(source.Name, entity.Value{Secret: true})}, nil
}

func (s *releaseStory) randomRequest() *engine.Request {
	if releases := s.history().Releases; len(releases) > 0 && s.random.IntN(4) == 0 {
		return rollbackTo(pick(s.random, []int{0, pick(s.random, releases).Number}), lookUpSecret)
	}
	request := kept(s.limit, s.revise())
	request.SetPrune(s.random.IntN(4) > 0)
	request.Release.RollbackOnFailure = s.random.IntN(3) == 0
	// Without a history a watch takes no lock, and would run into the other run.
	request.Release.Unrecorded = s.random.IntN(8) == 0 && len(s.history().Releases) > 0
	return request.Listed()
}

// runBadly makes one run, or two at once.
func (s *releaseStory) runBadly() {
	s.writers = nil
	s.failsProbes = s.random.IntN(5) == 0
	var runs []func()
	for id := range 1 + s.random.IntN(2) {
		request := s.randomRequest()
		late := pick(s.random, []time.Duration{0, 0, 50 * time.Millisecond, 300 * time.Millisecond})
		ctx, kill := context.WithCancel(s.t.Context())
		deployer, done := s.connect(s.hostile(id, seeded(s.random.Uint64()), kill))
		runs = append(runs, func() {
			defer done()
			time.Sleep(late)
			runWith(ctx, deployer, request, engine.ApplyOptions{LockTimeout: engine.DefaultLockTimeout})
		})
	}
	var running sync.WaitGroup
	for _, run := range runs {
		running.Go(run)
	}
	running.Wait()
	s.failsProbes = false
	require.LessOrEqual(s.t, len(slices.Compact(s.writers)), len(runs), "the runs took turns")
}

// hostile fails a fifth of a run's requests, and in half of the runs kills it at one, after which none gets through.
func (s *releaseStory) hostile(id int, random *rand.Rand, kill func()) http.Handler {
	var mu sync.Mutex
	untilKill := random.IntN(250)
	refusesWrites := random.IntN(5) == 0
	return s.intercept(func(out http.ResponseWriter, r *http.Request, body string) bool {
		mu.Lock()
		untilKill--
		left := untilKill
		fault := random.IntN(5 * len(faults))
		travel := time.Duration(random.Int64N(int64(25 * time.Millisecond)))
		mu.Unlock()
		server := s.observed(id, body)
		if left >= 0 {
			time.Sleep(time.Millisecond + travel)
		}
		switch {
		case left <= 0:
			kill()
			if left == 0 && fault%2 == 0 {
				dropAfter(server, out, r)
			}
			panic(http.ErrAbortHandler)
		case refusesWrites && r.Method == http.MethodPut && fault >= 9*len(faults)/2:
			answerWith(http.StatusRequestEntityTooLarge, "<html>413</html>")(server, out, r)
		case fault < len(faults):
			faults[fault](server, out, r)
		default:
			server.ServeHTTP(out, r)
		}
		return true
	})
}

// observed serves a request that has the body. It notes who writes, and what is live when a release gets its result.
func (s *releaseStory) observed(id int, body string) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		s.ServeHTTP(answer, r)
		if changesProject(r, body) {
			s.mu.Lock()
			s.writers = append(s.writers, id)
			s.mu.Unlock()
		}
		if header := recordIn(body); answer.Code == http.StatusOK && header.Result != "" {
			state := s.live()
			s.mu.Lock()
			s.states[header.Number] = state
			s.mu.Unlock()
		}
		maps.Copy(out.Header(), answer.Header())
		out.WriteHeader(answer.Code)
		fmt.Fprint(out, answer.Body)
	})
}

// recordIn returns the header in the body of a write, or zero if it is not that of a record.
func recordIn(body string) (header release.Header) {
	var put struct {
		Annotations []struct {
			Key   string
			Value json.RawMessage
		}
	}
	_ = json.Unmarshal([]byte(body), &put)
	for _, annotation := range put.Annotations {
		if annotation.Key == release.AnnotationRecord {
			_ = json.Unmarshal(annotation.Value, &header)
		}
	}
	return header
}

func (s *releaseStory) checkInvariants() {
	require.Subset(s.t, s.documents(), s.others, "what others own stays as it was")
	for _, found := range s.history().Releases {
		require.NoError(s.t, found.Err)
		// Of a run that was stopped, the history has what it set out to deploy.
		if found.Result != release.Running && found.Result != release.Interrupted {
			require.Empty(s.t, found.LostCode, "release %d (%s)", found.Number, found.Result)
		}
	}
}

// rollBackCleanly goes back to a random release that ended well, with no unlocking by hand.
func (s *releaseStory) rollBackCleanly() {
	isSound := func(found engine.ReleaseDetails) bool {
		return found.Result == release.Deployed || found.Result == release.RolledBack
	}
	targets := slices.DeleteFunc(s.history().Releases, func(found engine.ReleaseDetails) bool { return !isSound(found) })
	// A run that was undone went back to what an earlier one left half done.
	targets = slices.DeleteFunc(targets, func(found engine.ReleaseDetails) bool {
		return strings.Contains(fmt.Sprint(s.states[found.Number]), `"pending":true`)
	})
	request := kept(s.limit, s.revise()).Listed()
	var want map[string]string
	if len(targets) > 0 {
		number := pick(s.random, targets).Number
		request = rollbackTo(number, lookUpSecret)
		want = s.states[number]
		require.NotNil(s.t, want)
	}
	o := s.runThrough(s.intercept(func(out http.ResponseWriter, r *http.Request, body string) bool {
		s.observed(0, body).ServeHTTP(out, r)
		return true
	}), request)
	if s.wasDeployed && strings.Contains(o.String(), "cannot be looked up by a name") {
		require.Empty(s.t, slices.DeleteFunc(s.writes(), isFeedCall), "a rollback that lacks a secret writes nothing")
		return
	}
	require.True(s.t, o.succeeded(), o.String())
	if want != nil {
		require.Equal(s.t, want, s.live(), "the state of release %d", o.plan.Restores().Number)
	}
	s.checkInvariants()
	if o.plan.Outcome().Release != nil {
		s.checkNothingIsLeftBehind()
	}
}

// checkNothingIsLeftBehind finds, in what the releases were like, a use for each entity of the history.
func (s *releaseStory) checkNothingIsLeftBehind() {
	releases := s.history().Releases
	require.LessOrEqual(s.t, len(releases), s.limit)
	var needed []string
	for _, found := range releases {
		needed = append(needed, s.storedBytes(recordPath(found.Number)))
	}
	for path, document := range s.documents() {
		if !strings.HasPrefix(path, historyPath) {
			continue
		}
		assert.NotContains(s.t, document+s.storedBytes(path), "hunter2")
		isKept := slices.ContainsFunc(releases, func(found engine.ReleaseDetails) bool { return path == recordPath(found.Number) })
		digest := digestInHeader.FindString(document)
		require.True(s.t, isKept || digest != "" && strings.Contains(strings.Join(needed, ""), digest), "%s is left behind", path)
	}
}

func (s *releaseStory) undeploy() {
	s.run(engine.NewDestroyAllRequest(engine.DestroyOptions{Identity: engine.Identity{Name: "shop"}}, lookUpSecret, nil))
	require.Equal(s.t, s.others, s.documents())
}
