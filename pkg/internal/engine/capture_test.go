package engine_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/capture"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/stored"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// componentsCopy is the server's copy of a sequence's components, which it encrypts anew at each write.
var componentsCopy = regexp.MustCompile(`"key":"_actions","value":"[^"]*"`)

func (w *world) stateWithoutCopies() map[string]string {
	state := w.state()
	for path, document := range state {
		state[path] = componentsCopy.ReplaceAllString(document, "")
	}
	return state
}

// captureAll captures the whole namespace, by name. Afterwards w.requests has the requests that followed the listing.
func (w *world) captureAll(handler http.Handler) map[string]capture.Result {
	w.t.Helper()
	deployer, done := w.connect(w)
	state, err := deployer.List(w.t.Context(), map[entity.Kind]int{entity.API: 0}, nil)
	done()
	require.NoError(w.t, err)

	server, dial := serveInMemory(handler)
	defer server.Close()
	client, err := openwhisk.New(openwhisk.Target{Host: server.URL, Key: w.key}, openwhisk.Options{Backoff: time.Microsecond, Dial: dial})
	require.NoError(w.t, err)
	defer client.Close()
	_, err = client.Namespace(w.t.Context())
	require.NoError(w.t, err)
	w.requests = nil

	lives := slices.Collect(maps.Values(state.Entities))
	results, err := capture.Entities(w.t.Context(), client, state, lives)
	require.NoError(w.t, err)
	byName := map[string]capture.Result{}
	for i, live := range lives {
		require.Same(w.t, live, state.Entities[live.Name], "the state stays as it is")
		byName[live.Name.String()] = results[i]
	}
	return byName
}

// withCodeOf returns the captured entities with the bytes of their code, which the originals have.
func withCodeOf(t *testing.T, originals []*entity.Entity, results map[string]capture.Result) []*entity.Entity {
	var captured []*entity.Entity
	for _, original := range originals {
		result := results[original.Name.String()]
		require.NoError(t, result.Problem, original)
		require.NoError(t, result.FeedProblem, original)
		if code := original.Exec.Code; code != nil {
			require.Equal(t, code.Digest, result.Entity.Exec.Code.Digest)
			result.Entity.Exec.Code.Write = code.Write
		}
		captured = append(captured, result.Entity)
	}
	return captured
}

// Deploying what was captured, over anything, brings back the state and the marks.
func TestCapturedEntitiesBringAProjectBack(t *testing.T) {
	for seed := range *seeds / 2 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			random := seeded(seed)
			w := newWorldWith(t, sandbox.Options{EncryptParameters: seed%2 == 0})
			p := newRandomProject(random)
			originals := p.entities()
			w.deploy(shop(originals...))
			before := w.stateWithoutCopies()
			registrations := maps.Clone(w.registrations)

			captured := withCodeOf(t, originals, w.captureAll(w))
			w.settled(shop(captured...))
			for i, e := range captured {
				assertSameSecrets(t, originals[i], e)
				restored, err := stored.NewEntity(e).Restore(nil)
				require.NoError(t, err)
				assert.Equal(t, entity.NewMark(e, entity.Owner{}, "").Digest, entity.NewMark(restored, entity.Owner{}, "").Digest, e)
			}

			for range 3 {
				p.edit(random)
			}
			w.deploy(shop(p.entities()...))
			w.deploy(shop(captured...))
			assert.Equal(t, before, w.stateWithoutCopies())
			assert.Equal(t, registrations, w.registrations)
			w.settled(shop(originals...))
		})
	}
}

func assertSameSecrets(t *testing.T, original, captured *entity.Entity) {
	t.Helper()
	assert.Equal(t, original.Parameters.Keys(), captured.Parameters.Keys(), original)
	for name, value := range original.Parameters {
		assert.Equal(t, value.Secret, captured.Parameters[name].Secret, "%s: %s", original, name)
	}
}

func TestCaptureReadsEachEntityOnceAndNoMarkedCode(t *testing.T) {
	w := newWorld(t)
	built := function("p/built", "one")
	built.Exec.Code.Build = &entity.Build{Digest: "build:1"}
	lone := function("p/lone", "two")
	lone.Origin.Code = "src/lone.js"
	w.deploy(shop(pkg("p"), built, lone))

	results := w.captureAll(w.intercept(func(_ http.ResponseWriter, r *http.Request, _ string) bool {
		assert.True(t, !strings.Contains(r.URL.Path, "/actions/") || r.URL.Query().Get("code") == "false", r.URL)
		return false
	}))
	assert.ElementsMatch(t, []string{"GET packages/p", "GET actions/p/built", "GET actions/p/lone"}, w.requests)
	assert.Equal(t, "build:1", results["p/built"].Entity.Exec.Code.Build.Digest)
	assert.Equal(t, "lone.js", entity.NewMark(results["p/lone"].Entity, entity.Owner{}, "").File)
}

func TestCaptureTrustsNoValueWithoutAnIntactMark(t *testing.T) {
	w := newWorld(t)
	const values = `"parameters":[{"key":"token","value":"hunter2"},{"key":"MODE","value":"a","init":true}],
		"annotations":[{"key":"note","value":"hunter2"},{"key":"final","value":true}],"limits":{"memory":384}`
	w.deploy(shop(function("drifted", "one")))
	for _, name := range []string{"drifted", "unmarked"} {
		w.must(http.MethodPut, "actions/"+name+"?overwrite=true", `{"exec":{"kind":"nodejs:default","code":"// by hand"},`+values+`}`)
	}
	w.must(http.MethodPut, "triggers/hourly", `{"annotations":[{"key":"feed","value":"`+alarmFeed+`"}]}`)
	w.alarm("CREATE", "hourly", `,"cron":"0 * * * *"`)

	results := w.captureAll(w)
	for _, name := range []string{"drifted", "unmarked"} {
		e := results[name].Entity
		require.NoError(t, results[name].Problem)
		assert.Nil(t, e.Recorded)
		assert.Equal(t, entity.Values{"token": {JSON: `"hunter2"`, Secret: true}, "MODE": {JSON: `"a"`, Env: true, Secret: true}}, e.Parameters)
		assert.Equal(t, entity.Value{JSON: "true"}, e.Annotations["final"])
		assert.Equal(t, entity.Limits{entity.LimitMemory: 384}, e.Limits)
		assert.Equal(t, entity.NewCode([]byte("// by hand"), false).Digest, e.Exec.Code.Digest)
		text, err := json.Marshal(stored.NewEntity(e))
		require.NoError(t, err)
		assert.NotContains(t, string(text), "hunter2")
	}
	require.NoError(t, results["hourly"].FeedProblem)
	assert.Equal(t, entity.Value{JSON: `"0 * * * *"`, Secret: true}, results["hourly"].Entity.Feed.Parameters["cron"])
}

func TestCaptureKeepsALimitThatTheManifestLeftAlone(t *testing.T) {
	w := newWorld(t)
	w.must(http.MethodPut, "actions/f", `{"exec":{"kind":"nodejs:default","code":""},"limits":{"memory":384}}`)
	original := with(function("f", "one"), func(e *entity.Entity) { e.Adopt = true })
	w.deploy(shop(original))
	before := w.stateWithoutCopies()
	captured := withCodeOf(t, []*entity.Entity{original}, w.captureAll(w))

	w.deploy(shop(with(function("f", "two"), func(e *entity.Entity) { e.Limits = entity.Limits{entity.LimitMemory: 512} })))
	w.deploy(shop(captured...))
	assert.Equal(t, before, w.stateWithoutCopies())
	w.settled(shop(original))
}

func TestCaptureOfAnAlarmBehindABinding(t *testing.T) {
	withAndWithoutEncryption(t, func(t *testing.T, w *world, _ bool) {
		project := func(cron string) []*entity.Entity {
			clock := binding("clock", "/whisk.system/alarms")
			clock.Parameters = entity.Values{"cron": {JSON: entity.String(cron)}, "trigger_payload": {JSON: `{"key":"hunter2"}`, Secret: true}}
			return []*entity.Entity{clock, fed("hourly", "clock/alarm", "timezone", "Europe/Paris")}
		}
		originals := project("0 * * * *")
		w.deploy(shop(originals...))
		before := w.stateWithoutCopies()
		captured := withCodeOf(t, originals, w.captureAll(w))
		text, err := json.Marshal(stored.NewEntity(captured[1]))
		require.NoError(t, err)
		assert.NotContains(t, string(text), "hunter2")

		w.deploy(shop(project("30 * * * *")...))
		w.deploy(shop(captured...))
		assert.Equal(t, before, w.stateWithoutCopies())
		w.settled(shop(originals...))
	})
}

func TestCaptureSaysWhatCannotBeBroughtBack(t *testing.T) {
	w := newWorld(t)
	withSecret := fed("secret", "p/feed", "topic", "orders")
	withSecret.Feed.Parameters["token"] = entity.Value{
		JSON: `"hunter2"`, Secret: true, Source: &entity.ValueSource{Kind: "Secret", Name: "broker", Key: "token"},
	}
	withSecret.Feed.Sources = []entity.Source{{Kind: "Secret", Name: "broker", Key: "token"}}
	counted := fed("counted", alarmFeed, "cron", "0 * * * *")
	counted.Feed.Parameters["maxTriggers"] = entity.Value{JSON: "3"}
	withheld := function("withheld", "one")
	withheld.Annotations[entity.AnnotationNoDownload] = entity.Value{JSON: "true"}
	inAnHour := time.Now().Add(time.Hour).UTC().Format(time.RFC3339)
	w.deploy(shop(
		pkg("p"), function("p/feed", "feed"), fed("plain", "p/feed", "topic", "orders"), withSecret, counted, withheld,
		fed("once", "/whisk.system/alarms/once", "date", inAnHour), function("gone", "one"), pkg("target"), binding("broken", "target"),
	))
	w.must(http.MethodPut, "triggers/unmarked", `{"annotations":[{"key":"feed","value":"/guest/p/feed"}]}`)
	w.must(http.MethodDelete, "packages/target", "")

	results := w.captureAll(w)
	require.NoError(t, results["withheld"].Problem, "this server ignores the annotation")
	require.NoError(t, results["once"].FeedProblem)
	require.NoError(t, results["secret"].FeedProblem)
	assert.Equal(t, withSecret.Feed.Parameters, results["secret"].Entity.Feed.Parameters)

	w.refusal = "unknown event"
	results = w.captureAll(w.intercept(func(out http.ResponseWriter, r *http.Request, _ string) bool {
		out.Header().Set("Date", time.Now().Add(2*time.Hour).UTC().Format(http.TimeFormat))
		switch {
		case r.URL.Path == api+"actions/gone":
			answerWith(http.StatusNotFound, `{"error":"The requested resource does not exist.","code":"1"}`)(w, out, r)
		case r.URL.Path == api+"actions/withheld" && r.URL.RawQuery == "":
			w.ServeHTTP(out, withoutCode(r))
		default:
			return false
		}
		return true
	}))
	require.NoError(t, results["plain"].FeedProblem, "the mark has its parameters")
	require.ErrorContains(t, results["secret"].FeedProblem, "does not show the value of token")
	assert.True(t, results["secret"].Entity.Feed.Parameters["token"].IsMissing())
	require.ErrorContains(t, results["unmarked"].FeedProblem, "does not answer READ")
	require.ErrorContains(t, results["counted"].FeedProblem, "a setting that READ does not show")
	require.ErrorContains(t, results["once"].FeedProblem, "has passed")
	require.ErrorIs(t, results["withheld"].Problem, capture.ErrCodeWithheld)
	require.ErrorContains(t, results["broken"].Problem, "does not show it")
	assert.Equal(t, capture.Result{}, results["gone"])
}

func withoutCode(r *http.Request) *http.Request {
	r = r.Clone(context.Background())
	r.URL.RawQuery = "code=false"
	return r
}
