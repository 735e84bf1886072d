package engine_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/sandbox"
)

const (
	mainKey  = "main:0123456789abcdef"
	otherKey = "other:fedcba9876543210"
	api      = "/api/v1/namespaces/_/"
)

// world is a sandbox, and a provider behind every function called "feed" that
// registers a trigger again each time that it is told to, as most feeds do.
type world struct {
	t   *testing.T
	box *sandbox.Server
	key entity.Key

	mu sync.Mutex
	// registrations has the parameters of each, by "feed action, trigger".
	registrations map[string][]string
	// refusal, if set, is the provider's error for every event.
	refusal string
	// failsProbes makes every check that passes the parameter "probe" fail.
	failsProbes bool
	// requests has "METHOD path" of the last run, without the prefix that most share.
	requests []string
}

func newWorld(t *testing.T) *world { return newPagedWorld(t, 200) }

// newPagedWorld is a world whose lists have at most pageCap rows to a page.
func newPagedWorld(t *testing.T, pageCap int) *world {
	return newWorldWith(t, sandbox.Options{MaxListLimit: pageCap})
}

func newWorldWith(t *testing.T, options sandbox.Options) *world {
	options.Auth = mainKey
	options.ExtraAuth = []string{otherKey}
	options.InvocationsPerMinute = 100_000
	box, err := sandbox.New(options)
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, box.Close()) })
	return &world{t: t, box: box, key: mainKey, registrations: map[string][]string{}}
}

func (w *world) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	// A real server carries on when its client hangs up.
	r = r.WithContext(context.WithoutCancel(r.Context()))
	if isProbe(r) {
		w.answerProbe(out, r)
		return
	}
	w.mu.Lock()
	w.requests = append(w.requests, r.Method+" "+strings.TrimPrefix(r.URL.Path, api))
	w.mu.Unlock()
	if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/feed") {
		w.provideFeed(out, r)
	} else {
		w.box.ServeHTTP(out, r)
	}
}

func isProbe(r *http.Request) bool {
	if r.Method != http.MethodPost {
		return false
	}
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body) == `{"probe":true}`
}

// answerProbe answers for a function that exists, in place of the code that random projects lack.
func (w *world) answerProbe(out http.ResponseWriter, r *http.Request) {
	if status, body := w.call(http.MethodGet, r.URL.Path, ""); status != http.StatusOK {
		out.WriteHeader(status)
		fmt.Fprint(out, body)
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	fmt.Fprintf(out, `{"activationId":"1","response":{"success":true,"result":{"works":%t}}}`, !w.failsProbes)
}

func (w *world) provideFeed(out http.ResponseWriter, r *http.Request) {
	var action struct{ Namespace string }
	if status, body := w.call(http.MethodGet, r.URL.Path, ""); status != http.StatusOK || json.Unmarshal([]byte(body), &action) != nil {
		out.WriteHeader(status)
		fmt.Fprint(out, body)
		return
	}
	var parameters map[string]entity.JSON
	if json.NewDecoder(r.Body).Decode(&parameters) != nil {
		out.WriteHeader(http.StatusRequestTimeout)
		return
	}
	event := parameters["lifecycleEvent"]
	id := action.Namespace + ", " + string(parameters["triggerName"])
	for _, name := range []string{"lifecycleEvent", "triggerName", "authKey"} {
		delete(parameters, name)
	}
	config, _ := json.Marshal(parameters)

	w.mu.Lock()
	defer w.mu.Unlock()
	switch registered := w.registrations[id]; {
	case w.refusal != "":
		out.WriteHeader(http.StatusBadGateway)
		fmt.Fprint(out, `{"error":`+string(entity.String(w.refusal))+`}`)
	case event == `"CREATE"`:
		w.registrations[id] = append(registered, string(config))
		fmt.Fprint(out, "{}")
	case len(registered) == 0:
		out.WriteHeader(http.StatusBadGateway)
		fmt.Fprint(out, `{"error":"no such trigger"}`)
	case event == `"READ"`:
		fmt.Fprint(out, `{"status":{"active":true},"config":`+registered[0]+`}`)
	default:
		w.registrations[id] = registered[1:]
		if len(registered) == 1 {
			delete(w.registrations, id)
		}
		fmt.Fprint(out, "{}")
	}
}

// call acts behind the deployer's back.
func (w *world) call(method, path, body string) (status int, answer string) {
	if !strings.HasPrefix(path, "/") {
		path = api + path
	}
	r := httptest.NewRequestWithContext(context.Background(), method, path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	user, password, _ := strings.Cut(string(w.key), ":")
	r.SetBasicAuth(user, password)
	recorder := httptest.NewRecorder()
	w.box.ServeHTTP(recorder, r)
	return recorder.Code, recorder.Body.String()
}

func (w *world) must(method, path, body string) string {
	w.t.Helper()
	status, answer := w.call(method, path, body)
	require.Equal(w.t, http.StatusOK, status, "%s %s: %s", method, path, answer)
	return answer
}

// gateway manages APIs as wsk does.
func (w *world) gateway(method, action, query, body string) string {
	w.t.Helper()
	uuid, _, _ := strings.Cut(string(w.key), ":")
	return w.must(method, "/api/v1/web/whisk.system/apimgmt/"+action+".http?accesstoken=any&spaceguid="+uuid+query, body)
}

// addRoute does what wsk api create does.
func (w *world) addRoute(basePath, path, function string) {
	w.t.Helper()
	w.gateway(http.MethodPost, "createApi", "", fmt.Sprintf(`{"apidoc":{"namespace":"_","gatewayBasePath":%q,"gatewayPath":%q,"gatewayMethod":"GET","action":
		{"name":%q,"namespace":"_","backendMethod":"GET","backendUrl":"https://whisk.invalid/api/v1/web/_/default/f.http","authkey":"any"}}}`, basePath, path, function))
}

func (w *world) has(path string) bool {
	status, _ := w.call(http.MethodGet, path, "")
	return status == http.StatusOK
}

func (w *world) alarm(event, trigger, parameters string) (status int, answer string) {
	return w.call(http.MethodPost, "/api/v1/namespaces/whisk.system/actions/alarms/alarm?blocking=true&result=true",
		`{"lifecycleEvent":"`+event+`","triggerName":"/guest/`+trigger+`","authKey":"`+string(w.key)+`"`+parameters+`}`)
}

// writes lists the requests of the last run that were no GET.
func (w *world) writes() []string {
	var writes []string
	for _, request := range w.requests {
		if !strings.HasPrefix(request, http.MethodGet) {
			writes = append(writes, request)
		}
	}
	return writes
}

// connect serves handler until done, which returns once no request is under way.
func (w *world) connect(handler http.Handler) (deployer *engine.Engine, done func()) {
	w.mu.Lock()
	w.requests = nil
	w.mu.Unlock()
	server, dial := serveInMemory(handler)
	options := openwhisk.Options{Backoff: 100 * time.Microsecond, Dial: dial, TempDir: w.t.TempDir()}
	client, err := openwhisk.New(openwhisk.Target{Host: server.URL, Key: w.key}, options)
	require.NoError(w.t, err)
	return engine.New(client), func() {
		client.Close()
		server.Close()
		left, err := os.ReadDir(options.TempDir)
		require.NoError(w.t, err)
		assert.Empty(w.t, left, "the run has left temporary files")
	}
}

func (w *world) plan(request engine.Spec) *engine.Plan {
	w.t.Helper()
	deployer, done := w.connect(w)
	defer done()
	p, err := deployer.Plan(w.t.Context(), request.Listed())
	require.NoError(w.t, err)
	return p
}

// try plans and applies through handler. meanwhile, if given, runs between the two.
func (w *world) try(handler http.Handler, request engine.Spec, meanwhile func(*engine.Plan)) (*engine.Plan, []plan.Result) {
	w.t.Helper()
	deployer, done := w.connect(handler)
	defer done()
	p, err := deployer.Plan(w.t.Context(), request.Listed())
	require.NoError(w.t, err)
	return p, w.carryOut(deployer, p, meanwhile)
}

func (w *world) carryOut(deployer *engine.Engine, p *engine.Plan, meanwhile func(*engine.Plan)) []plan.Result {
	w.t.Helper()
	require.Empty(w.t, p.Diagnostics.Errors())
	if meanwhile != nil {
		meanwhile(p)
	}
	results, err := deployer.Apply(w.t.Context(), p, engine.ApplyOptions{})
	require.NoError(w.t, err)
	return results
}

func (w *world) deploy(request engine.Spec) *engine.Plan {
	w.t.Helper()
	p, results := w.try(w, request, nil)
	for _, result := range results {
		require.Equal(w.t, plan.Done, result.Status, "%s %s: %v", result.Change.Action, result.Change.Subject(), result.Err)
	}
	return p
}

// settled checks that another run has nothing to do.
func (w *world) settled(request engine.Spec) {
	w.t.Helper()
	require.Empty(w.t, w.deploy(request).Changes)
	require.Empty(w.t, w.writes())
}

type row struct{ Namespace, Name string }

// rows lists a collection. A limit of zero asks for the server's largest page.
func (w *world) rows(collection string) []row {
	var all []row
	for {
		var page []row
		require.NoError(w.t, json.Unmarshal([]byte(w.must(http.MethodGet, fmt.Sprintf("%s?limit=0&skip=%d", collection, len(all)), "")), &page))
		if len(page) == 0 {
			return all
		}
		all = append(all, page...)
	}
}

// documents returns every entity as the server shows it, by path.
func (w *world) documents() map[string]string {
	all := map[string]string{}
	for _, collection := range []string{"packages", "actions", "triggers", "rules"} {
		for _, row := range w.rows(collection) {
			path := collection + strings.TrimPrefix(row.Namespace, "guest") + "/" + row.Name
			status, document := w.call(http.MethodGet, path, "")
			if status != http.StatusOK {
				// The server lists a binding whose target is gone, and does not show it.
				document = fmt.Sprintf(`{"status":%d}`, status)
			}
			all[path] = document
		}
	}
	var listing struct {
		APIs []struct{ Value struct{ APIDoc entity.JSON } }
	}
	require.NoError(w.t, json.Unmarshal([]byte(w.gateway(http.MethodGet, "getApi", "", "")), &listing))
	for _, row := range listing.APIs {
		var document struct{ BasePath string }
		require.NoError(w.t, json.Unmarshal([]byte(row.Value.APIDoc), &document))
		all["apis"+document.BasePath] = string(row.Value.APIDoc)
	}
	return all
}

// intercept lets decide answer a request in the world's place.
func (w *world) intercept(decide func(out http.ResponseWriter, r *http.Request, body string) (answered bool)) http.Handler {
	return http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if err == nil && !decide(out, r, string(body)) {
			w.ServeHTTP(out, r)
		}
	})
}
