package engine_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

// historyPath starts the path of every entity of the project shop's history.
const historyPath = "actions/wskctl.shop."

// releaseWorld is a world that learns what each ciphertext stands for, so that two states can be compared.
type releaseWorld struct {
	*world
	plainValues sync.Map
}

func newReleaseWorld(t *testing.T, encrypts bool) *releaseWorld {
	return &releaseWorld{world: newWorldWith(t, sandbox.Options{EncryptParameters: encrypts})}
}

// inBothWorlds runs a test on a server that encrypts parameters, and on one that does not.
func inBothWorlds(t *testing.T, test func(t *testing.T, w *releaseWorld)) {
	withAndWithoutEncryption(t, func(t *testing.T, w *world, _ bool) { test(t, &releaseWorld{world: w}) })
}

type parameterList struct {
	Parameters []struct {
		Key, Encryption string
		Value           entity.JSON
	}
}

func (w *releaseWorld) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	w.world.ServeHTTP(out, r)
	var sent, stored parameterList
	if r.Method != http.MethodPut || json.Unmarshal(body, &sent) != nil || len(sent.Parameters) == 0 {
		return
	}
	_, answer := w.call(http.MethodGet, r.URL.Path, "")
	_ = json.Unmarshal([]byte(answer), &stored)
	for _, plain := range sent.Parameters {
		for _, encrypted := range stored.Parameters {
			if plain.Key == encrypted.Key && plain.Encryption == "" && encrypted.Encryption != "" {
				w.plainValues.LoadOrStore(string(encrypted.Value), string(plain.Value))
			}
		}
	}
}

var (
	ciphertext = regexp.MustCompile(`"AAAAg[^"]+"`)
	// signature is how a mark vouches for its secrets, which it cannot do for ciphertext that was kept.
	signature = regexp.MustCompile(`"secrets":\{[^}]*\}`)
)

// live returns all that is on the server apart from histories, with the feeds' registrations.
func (w *releaseWorld) live() map[string]string {
	state := w.stateWithoutCopies()
	maps.DeleteFunc(state, func(path, _ string) bool { return strings.HasPrefix(path, historyPath) })
	for path, document := range state {
		if ciphertext.MatchString(document) || strings.Contains(document, "package.env.") {
			document = signature.ReplaceAllString(document, "")
		}
		state[path] = ciphertext.ReplaceAllStringFunc(document, func(text string) string {
			plain, _ := w.plainValues.LoadOrStore(text, text)
			return fmt.Sprint(plain)
		})
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	for id, registrations := range w.registrations {
		state["feed "+id] = strings.Join(registrations, " ")
	}
	return state
}

// historyNames returns the names of the history's entities, without the start that they share.
func (w *world) historyNames() []string {
	var names []string
	for _, row := range w.rows("actions") {
		if rest, found := strings.CutPrefix("actions/"+row.Name, historyPath); found {
			_, name, _ := strings.Cut(rest, ".")
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func recordPath(number int) string {
	return "actions/" + release.NamesOf(shop().Owner).Record(number).String()
}

func codePath(e *entity.Entity) string {
	return "actions/" + release.NamesOf(shop().Owner).CodePart(e.Exec.Code.Digest, 1).String()
}

// kept is the request with a history of so many releases.
func kept(limit int, request engine.Spec) engine.Spec {
	request.Release.History = limit
	return request
}

func rollbackTo(number int, lookup entity.Lookup) *engine.Request {
	return engine.NewRollbackRequest(engine.RollbackOptions{Identity: engine.Identity{Name: "shop"}, Number: number, Lookup: lookup})
}

// outcome is how one run ended. Its plan is nil if none could be made.
type outcome struct {
	plan    *engine.Plan
	results []plan.Result
	err     error
}

func (o outcome) succeeded() bool {
	return o.err == nil && !slices.ContainsFunc(o.results, func(r plan.Result) bool { return r.Status == plan.Failed || r.Status == plan.Skipped })
}

func (o outcome) String() string {
	text := fmt.Sprint(o.err)
	for _, result := range o.results {
		if result.Err != nil {
			text += fmt.Sprintf("\n%s: %v", result.Change.Subject(), result.Err)
		}
	}
	if o.plan != nil {
		for _, d := range o.plan.Diagnostics.Errors() {
			text += "\n" + d.Message()
		}
	}
	return text
}

func runWith(ctx context.Context, deployer *engine.Engine, request *engine.Request, options engine.ApplyOptions) outcome {
	p, err := deployer.Plan(ctx, request)
	if err != nil {
		return outcome{err: err}
	}
	results, err := deployer.Apply(ctx, p, options)
	return outcome{p, results, err}
}

// runThrough plans and applies a request through the handler, and waits for any lock.
func (w *releaseWorld) runThrough(handler http.Handler, request *engine.Request) outcome {
	deployer, done := w.connect(handler)
	defer done()
	return runWith(w.t.Context(), deployer, request, engine.ApplyOptions{LockTimeout: engine.DefaultLockTimeout})
}

// run requires the request to succeed.
func (w *releaseWorld) run(request *engine.Request) *engine.Plan {
	w.t.Helper()
	o := w.runThrough(w, request)
	require.True(w.t, o.succeeded(), o.String())
	require.Empty(w.t, o.plan.Outcome().Warnings)
	return o.plan
}

// refuse requires the request to fail before any write, and returns why.
func (w *releaseWorld) refuse(request *engine.Request) string {
	w.t.Helper()
	o := w.runThrough(w, request)
	require.Error(w.t, o.err)
	require.Empty(w.t, slices.DeleteFunc(w.writes(), isFeedCall))
	return o.String()
}

// isFeedCall reports whether a request invokes a feed, which may be just to read it.
func isFeedCall(request string) bool {
	return strings.HasPrefix(request, http.MethodPost) && (strings.HasSuffix(request, "/feed") || strings.Contains(request, "/alarms/"))
}

func (w *releaseWorld) history() *engine.History {
	w.t.Helper()
	deployer, done := w.connect(w)
	defer done()
	found, err := deployer.History(w.t.Context(), shop().Owner)
	require.NoError(w.t, err)
	return found
}

// results returns "number result" for each release, oldest first.
func (w *releaseWorld) results() []string {
	w.t.Helper()
	var results []string
	for _, found := range slices.Backward(w.history().Releases) {
		results = append(results, fmt.Sprintf("%d %s", found.Number, found.Result))
	}
	return results
}

// unless lets decide answer a request in the world's place.
func (w *releaseWorld) unless(decide func(out http.ResponseWriter, r *http.Request, body string) (answered bool)) http.Handler {
	return w.intercept(func(out http.ResponseWriter, r *http.Request, body string) bool {
		if !decide(out, r, body) {
			w.ServeHTTP(out, r)
		}
		return true
	})
}

// changesProject reports whether a request may change something other than the history.
func changesProject(r *http.Request, body string) bool {
	isRead := r.Method == http.MethodGet || strings.Contains(body, `"lifecycleEvent":"READ"`) || body == `{"probe":true}`
	return !isRead && !strings.Contains(r.URL.Path, historyPath)
}

var digestInHeader = regexp.MustCompile(`sha256:[0-9a-f]{64}`)

// storedBytes reads an entity of the history as docs/reference/releases.md says.
func (w *world) storedBytes(path string) string {
	w.t.Helper()
	var document struct{ Exec struct{ Code []byte } }
	require.NoError(w.t, json.Unmarshal([]byte(w.must(http.MethodGet, path, "")), &document))
	data := invert(document.Exec.Code)
	if !strings.Contains(path, ".release.") {
		return string(data)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	require.NoError(w.t, err)
	data, err = io.ReadAll(unzipped)
	require.NoError(w.t, err)
	return string(data)
}

func invert(data []byte) []byte {
	inverted := make([]byte, len(data))
	for i, b := range data {
		inverted[i] = ^b
	}
	return inverted
}
