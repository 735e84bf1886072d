package engine_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// edition is a function that answers with its edition, and whose check is the world's to pass or fail.
func edition(name, text string) *entity.Entity {
	e := function(name, "")
	e.Exec.Code = entity.NewCode(fmt.Appendf(nil, "function main() { return {edition: %q} }\n", text), false)
	e.Checks = []entity.Check{{Parameters: map[string]entity.JSON{"probe": "true"}, Expect: map[string]entity.JSON{"works": "true"}}}
	return e
}

// release deploys the function f in an edition, with a history of so many releases.
func (w *releaseWorld) release(limit int, text string) {
	w.t.Helper()
	w.run(kept(limit, shop(edition("f", text))).Listed())
}

// failRelease is release with a check that fails.
func (w *releaseWorld) failRelease(limit int, text string) {
	w.t.Helper()
	w.failsProbes = true
	o := w.runThrough(w, kept(limit, shop(edition("f", text))).Listed())
	w.failsProbes = false
	require.ErrorAs(w.t, o.err, new(*engine.CheckError))
}

func (w *releaseWorld) requireEdition(text string) {
	w.t.Helper()
	require.JSONEq(w.t, fmt.Sprintf(`{"edition":%q}`, text), w.invoke("f"))
}

func TestCodeIsSavedOnlyWhenItLeavesItsFunction(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	assert.Equal(t, []string{"release.1"}, w.historyNames())

	w.release(5, "two")
	assert.Len(t, w.historyNames(), 3)
	assert.Equal(t, edition("f", "one").Exec.Code.Text, w.storedBytes(codePath(edition("f", "one"))))

	status, answer := w.call(http.MethodPost, codePath(edition("f", "one"))+"?blocking=true", "{}")
	assert.Equal(t, http.StatusBadGateway, status, "saved code does not run: %s", answer)
	status, _ = w.call(http.MethodGet, "/api/v1/web/guest/default/"+strings.TrimPrefix(codePath(edition("f", "one")), "actions/")+".json", "")
	assert.Equal(t, http.StatusNotFound, status)
}

func TestAnUnchangedDeployOnlyLists(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	w.release(5, "two")

	w.release(5, "two")
	assert.Empty(t, w.writes())
	assert.NotContains(t, strings.Join(w.requests, "\n"), historyPath)
	assert.Equal(t, []string{"1 deployed", "2 deployed"}, w.results())
}

func TestEachRollbackGoesFurtherBack(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	for _, text := range []string{"one", "two", "three"} {
		w.release(10, text)
	}
	w.run(rollbackTo(0, nil))
	w.requireEdition("two")
	w.run(rollbackTo(0, nil))
	w.requireEdition("one")
	assert.Contains(t, w.refuse(rollbackTo(0, nil)), "no good release")
	assert.Equal(t, []string{"1 deployed", "2 rolled back", "3 rolled back", "4 rolled back", "5 deployed"}, w.results())

	w.release(10, "four")
	w.run(rollbackTo(0, nil))
	w.requireEdition("one")
	w.run(rollbackTo(3, nil))
	w.requireEdition("three")
	assert.Contains(t, w.refuse(rollbackTo(99, nil)), "release 99 is not kept")
}

func TestTheLastGoodReleaseIsNeverTrimmed(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(2, "old")
	w.release(2, "good")
	for i := range 3 {
		w.failRelease(2, fmt.Sprint("bad ", i))
	}
	assert.Equal(t, []string{"2 deployed", "4 failed", "5 failed"}, w.results())
	w.run(rollbackTo(0, nil))
	w.requireEdition("good")

	w.release(1, "new")
	assert.Equal(t, []string{"release.7"}, w.historyNames())
}

func TestAttemptsThatFailInARowReplaceOneAnother(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "good")
	w.failsProbes = true
	for i := range 3 {
		request := kept(5, shop(edition("f", fmt.Sprint(i))))
		request.Release.Attempt = "revision"
		w.runThrough(w, request.Listed())
	}
	assert.Equal(t, []string{"1 deployed", "4 failed"}, w.results())
}

func TestADeployThatPassesAfterAFailureIsARelease(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	w.failRelease(5, "two")
	w.failRelease(5, "two")
	assert.Equal(t, []string{"1 deployed", "2 failed"}, w.results())

	w.release(5, "two")
	w.release(5, "three")
	w.run(rollbackTo(0, nil))
	w.requireEdition("two")
}

func TestAProjectWithAHistoryKeepsItWithoutBeingTold(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(0, "none")
	assert.Empty(t, w.historyNames())

	w.release(2, "one")
	w.release(0, "two")
	assert.Equal(t, []string{"2 deployed", "3 deployed"}, w.results())
}

func TestAWatchSavesCodeAndRecordsNothing(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	for _, text := range []string{"draft", "another draft"} {
		watch := shop(edition("f", text))
		watch.Release.Unrecorded = true
		w.run(watch.Listed())
		assert.Contains(t, w.writes(), "PUT "+recordPath(2), "it takes the lock")
	}
	assert.Len(t, w.historyNames(), 2)
	assert.Equal(t, []string{"1 deployed"}, w.results())

	w.run(rollbackTo(1, nil))
	w.requireEdition("one")
}

func TestARollbackFirstUndoesWhatWasNotRecorded(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		w.release(5, "one")
		w.release(5, "two")
		assert.Equal(t, 1, w.history().Default)
		watch := shop(edition("f", "draft"))
		watch.Release.Unrecorded = true
		w.run(watch.Listed())
		assert.Equal(t, 2, w.history().Default)

		w.run(rollbackTo(0, nil))
		w.requireEdition("two")
		w.run(rollbackTo(0, nil))
		w.requireEdition("one")
	})
}

func TestRecordLiveKeepsWhatUnrecordedRunsDeployed(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	unrecorded := shop(edition("f", "two"))
	unrecorded.Release.Unrecorded = true
	w.run(unrecorded.Listed())

	for _, text := range []string{"three", "four"} {
		request := kept(5, shop(edition("f", text)))
		request.Release.RecordLive = true
		w.run(request.Listed())
	}
	assert.Len(t, w.results(), 4)
	w.run(rollbackTo(2, nil))
	w.requireEdition("two")
}

func TestAPreviewRecordsNothing(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.run(kept(5, preview(function("f", "one"))).Listed())
	assert.Len(t, w.rows("actions"), 1)
}

func TestAReleaseHoldsWhatTheRunDidNotDeclare(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		left := with(web(edition("left", "one"), ""), func(e *entity.Entity) { e.Parameters = entity.Values{"plain": {JSON: "1"}} })
		w.run(shop(edition("f", "one"), left, routes("/left", "/x", "left")).Listed())
		before := w.live()

		partial := kept(5, shop(edition("f", "two")))
		partial.SetPrune(false)
		w.run(partial.Listed())
		partly := w.live()
		w.release(5, "three")
		require.False(t, w.has("actions/left"))

		w.run(rollbackTo(2, nil))
		assert.Equal(t, partly, w.live())
		w.run(rollbackTo(1, nil))
		assert.Equal(t, before, w.live(), "the first release saved what was live")
	})
}

func TestARollbackRestoresWhatWasAdoptedAndNeverDeletesIt(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		w.run(kept(5, shop(function("own", ""))).Listed())
		w.must(http.MethodPut, "actions/f", `{"exec":{"kind":"nodejs:default","code":"function main(p) { return {edition: p.token} }"},
			"parameters":[{"key":"token","value":"hunter2"}],"annotations":[{"key":"note","value":"hunter3"}]}`)
		w.must(http.MethodPut, "triggers/hourly", `{"annotations":[{"key":"feed","value":"`+alarmFeed+`"}]}`)
		w.alarm("CREATE", "hourly", `,"cron":"0 * * * *"`)

		f := with(edition("f", "ours"), func(e *entity.Entity) { e.Parameters = entity.Values{"token": {JSON: `"present"`, Secret: true}} })
		adopting := kept(5, shop(function("own", ""), f, fed("hourly", alarmFeed, "cron", "0 * * * *"), function("added", "")))
		adopting.Ownership.Adopt = true
		w.run(adopting.Listed())
		assert.NotContains(t, w.storedBytes(recordPath(2)), "hunter")

		p := w.run(rollbackTo(0, nil))
		w.requireEdition("present")
		assert.False(t, w.has("actions/added"))
		status, _ := w.alarm("READ", "hourly", "")
		assert.Equal(t, http.StatusOK, status)
		assert.Contains(t, fmt.Sprint(p.Diagnostics), `the annotation "note" of function f does not return`)
	})
}

func TestARollbackKeepsThePresentSecrets(t *testing.T) {
	inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
		secrets := allSecrets()
		w.run(kept(5, vault(secrets, "one")).Listed())
		secrets["TOKEN"] = "second-token"
		w.run(kept(5, vault(secrets, "two")).Listed())

		p := w.run(rollbackTo(1, nil))
		assert.JSONEq(t, `{"REGION":"secret-region","db":"db-password","edition":"one","token":"second-token"}`, w.invoke("store/show"))
		assert.NotEmpty(t, p.KeptSecrets)
		for _, name := range w.historyNames() {
			number := strings.TrimPrefix(name, "release.")
			path := strings.TrimSuffix(recordPath(1), "1") + number
			for _, secret := range []string{"first-token", "second-token", "db-password", "secret-region", "web-password", "signing-key"} {
				assert.NotContains(t, w.must(http.MethodGet, path, "")+w.storedBytes(path), secret)
			}
		}
	})
}

func TestASecretThatIsGoneIsLookedUpOrTheRollbackRefuses(t *testing.T) {
	for name, replace := range map[string]func(entity.Values){
		"removed":    func(values entity.Values) { delete(values, "token") },
		"made plain": func(values entity.Values) { values["token"] = entity.Value{JSON: `"placeholder"`} },
	} {
		t.Run(name, func(t *testing.T) {
			inBothWorlds(t, func(t *testing.T, w *releaseWorld) {
				w.run(kept(5, vault(allSecrets(), "one")).Listed())
				second := kept(5, vault(allSecrets(), "two"))
				replace(second.Desired[1].Parameters)
				w.run(second.Listed())

				assert.Contains(t, w.refuse(rollbackTo(1, variables{}.lookup)), "the variable TOKEN is not set")
				w.run(rollbackTo(1, variables{"TOKEN": "rotated"}.lookup))
				assert.Contains(t, w.invoke("store/show"), `"token":"rotated"`)
			})
		})
	}
}

func TestCodeThatAnotherWriterReplacedIsLost(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	w.must(http.MethodPut, "actions/f?overwrite=true", `{"parameters":[{"key":"by","value":"hand"}]}`)
	assert.Empty(t, w.history().Releases[0].LostCode, "the code is still there")

	w.must(http.MethodPut, "actions/f?overwrite=true", `{"exec":{"kind":"nodejs:default","code":"// by hand"}}`)
	assert.Equal(t, []string{"f"}, w.history().Releases[0].LostCode)
	assert.Contains(t, w.refuse(rollbackTo(1, nil)), "the code that function f has in release 1 is neither on the server nor in the history")
	w.release(5, "two")
	assert.Equal(t, []string{"f"}, w.history().Releases[1].LostCode)
}

func TestCodeThatTheServerWithholdsIsSavedAtOnce(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	withholding := w.unless(func(out http.ResponseWriter, r *http.Request, _ string) bool {
		if r.Method != http.MethodGet || !strings.HasSuffix(r.URL.Path, "/actions/f") {
			return false
		}
		_, answer := w.call(http.MethodGet, "actions/f?code=false", "")
		fmt.Fprint(out, answer)
		return true
	})
	for _, request := range []*engine.Request{withheld("one"), withheld("two"), rollbackTo(1, nil)} {
		o := w.runThrough(withholding, request)
		require.True(t, o.succeeded(), o.String())
	}
	w.requireEdition("one")
}

func withheld(text string) *engine.Request {
	e := edition("f", text)
	e.Annotations[entity.AnnotationNoDownload] = entity.Value{JSON: "true"}
	return kept(5, shop(e)).Listed()
}

func TestLargeCodeIsSavedInParts(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	large := function("f", "")
	large.Exec.Code = entity.NewCode(bytes.Repeat([]byte{0, 1, 2, 250, 251}, 17<<20/5), true)
	w.run(kept(5, shop(large)).Listed())
	before := w.must(http.MethodGet, "actions/f", "")
	w.release(5, "small")
	assert.Len(t, w.historyNames(), 4)

	w.run(rollbackTo(1, nil))
	code := func(document string) string {
		_, encoded, _ := strings.Cut(document, `"code":"AAEC`)
		return encoded[:22<<20]
	}
	assert.Equal(t, hash(code(before)), hash(code(w.must(http.MethodGet, "actions/f", ""))))
}

func (w *releaseWorld) overwriteStored(path string, data []byte) {
	code := base64.StdEncoding.EncodeToString(invert(data))
	w.must(http.MethodPut, path+"?overwrite=true", `{"exec":{"kind":"nodejs:default","code":"`+code+`"}}`)
}

func TestADamagedHistoryRefusesARollbackAndStopsNoDeploy(t *testing.T) {
	whole := func(w *releaseWorld, number int) []byte {
		_, rest, _ := strings.Cut(w.must(http.MethodGet, recordPath(number), ""), `"code":"`)
		encoded, _, _ := strings.Cut(rest, `"`)
		data, err := base64.StdEncoding.DecodeString(encoded)
		require.NoError(t, err)
		return invert(data)
	}
	for name, c := range map[string]struct {
		damage func(*releaseWorld)
		cause  string
	}{
		"no record":      {func(w *releaseWorld) { w.overwriteStored(recordPath(1), []byte("garbage!")) }, "the record of release 1 is damaged"},
		"cut off":        {func(w *releaseWorld) { w.overwriteStored(recordPath(1), whole(w, 1)[:90]) }, "the record of release 1 is damaged"},
		"another record": {func(w *releaseWorld) { w.overwriteStored(recordPath(1), whole(w, 2)) }, "it has the contents of another"},
		"other code":     {func(w *releaseWorld) { w.overwriteStored(codePath(edition("f", "one")), []byte("evil()")) }, "function f: the code is neither"},
		"no code":        {func(w *releaseWorld) { w.must(http.MethodDelete, codePath(edition("f", "one")), "") }, "neither on the server nor in the history"},
		"no header": {func(w *releaseWorld) {
			w.must(http.MethodPut, recordPath(1)+"?overwrite=true", `{"annotations":[{"key":"wskctl-release","value":7}]}`)
		}, "release 1 is not kept"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newReleaseWorld(t, false)
			w.release(5, "one")
			w.release(5, "two")
			c.damage(w)
			assert.Contains(t, w.refuse(rollbackTo(1, nil)), c.cause)

			w.release(5, "three")
			w.run(rollbackTo(2, nil))
			w.requireEdition("two")
		})
	}
}

func TestAHistoryOfANewerFormatIsLeftAlone(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.release(5, "one")
	w.must(http.MethodPut, recordPath(1)+"?overwrite=true", `{"annotations":[{"key":"wskctl-release","value":{"format":2,"number":"one"}}]}`)

	destroy := engine.NewDestroyAllRequest(engine.DestroyOptions{Identity: engine.Identity{Name: "shop"}}, nil, nil)
	for _, request := range []*engine.Request{shop(edition("f", "two")).Listed(), rollbackTo(1, nil), destroy} {
		assert.Contains(t, w.refuse(request), "was written by a newer wskctl (release format 2; this one reads 1)")
	}
	deployer, done := w.connect(w)
	defer done()
	_, err := deployer.History(t.Context(), shop().Owner)
	assert.ErrorIs(t, err, release.ErrNewerFormat)
}

func TestAnEntityWithARecordsNameIsNotOverwritten(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	before := w.must(http.MethodPut, recordPath(1), `{"exec":{"kind":"nodejs:default","code":"// mine"}}`)
	o := w.runThrough(w, kept(5, shop(edition("f", "one"))).Listed())
	require.ErrorContains(t, o.err, "has a name that the history needs")
	assert.JSONEq(t, before, w.must(http.MethodGet, recordPath(1), ""))
	assert.False(t, w.has("actions/f"))
}

func TestUndeployRemovesOnlyItsOwnHistory(t *testing.T) {
	t.Parallel()
	w := newReleaseWorld(t, false)
	w.run(kept(5, projectNamed("shop.", function("theirs", ""))).Listed())
	others := w.documents()
	w.release(5, "one")
	w.release(5, "two")
	// A wskctl that knows nothing of releases leaves only them.
	w.must(http.MethodDelete, "actions/f", "")

	p := w.run(engine.NewDestroyAllRequest(engine.DestroyOptions{Identity: engine.Identity{Name: "shop"}}, nil, nil))
	assert.Equal(t, others, w.documents())
	assert.Contains(t, fmt.Sprint(p.Diagnostics), "history is removed too")
	assert.False(t, slices.ContainsFunc(w.writes(), func(write string) bool { return strings.HasPrefix(write, "PUT") && strings.Contains(write, ".code.") }))
}
