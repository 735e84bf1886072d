package operator_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/wskctl/wskctl/pkg/sandbox"
)

const (
	firstKey  = "first:hunter2-first"
	secondKey = "second:hunter2-second"
	api       = "/api/v1/namespaces/_/"
	// writes matches what changes an entity or calls a feed.
	writes = "^(PUT|POST|DELETE) "
)

// whisk is a sandbox that records its requests, and that a test can stand in front of.
type whisk struct {
	*httptest.Server
	t   *testing.T
	box *sandbox.Server

	mu       sync.Mutex
	requests []request
	front    func(http.ResponseWriter, *http.Request) (answered bool)
}

type request struct{ line, body string }

func newWhisk(t *testing.T) *whisk { return newWhiskWith(t, sandbox.Options{}) }

// newWhiskWith gives the sandbox the options, and the tests' keys.
func newWhiskWith(t *testing.T, options sandbox.Options) *whisk {
	options.Auth = firstKey
	options.ExtraAuth = []string{secondKey}
	box, err := sandbox.New(options)
	require.NoError(t, err)
	w := &whisk{t: t, box: box}
	w.Server = httptest.NewServer(w)
	t.Cleanup(func() {
		assert.NoError(t, box.Close())
		w.Close()
	})
	return w
}

func (w *whisk) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	w.mu.Lock()
	w.requests = append(w.requests, request{r.Method + " " + strings.TrimPrefix(r.URL.Path, api), string(body)})
	front := w.front
	w.mu.Unlock()
	if front == nil || !front(out, r) {
		w.box.ServeHTTP(out, r.WithContext(context.WithoutCancel(r.Context())))
	}
}

func (w *whisk) setFront(front func(http.ResponseWriter, *http.Request) bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.front = front
}

// answer gives every request the same answer.
func (w *whisk) answer(status int, body string) {
	w.setFront(func(out http.ResponseWriter, _ *http.Request) bool {
		out.WriteHeader(status)
		fmt.Fprint(out, body)
		return true
	})
}

func (w *whisk) goDown()  { w.answer(http.StatusServiceUnavailable, "down") }
func (w *whisk) recover() { w.setFront(nil) }

// seen returns the "METHOD path" of the requests since reset that match.
func (w *whisk) seen(pattern string) (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	matcher := regexp.MustCompile(pattern)
	for _, r := range w.requests {
		if matcher.MatchString(r.line) {
			lines = append(lines, r.line)
		}
	}
	return lines
}

// changes returns the "METHOD path" of the writes since reset, without the calls that only ask a feed about a trigger.
func (w *whisk) changes() (lines []string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, r := range w.requests {
		if r.isChange() {
			lines = append(lines, r.line)
		}
	}
	return lines
}

func (r request) isChange() bool {
	return !strings.HasPrefix(r.line, "GET ") && !strings.Contains(r.body, `"lifecycleEvent":"READ"`)
}

func (w *whisk) wasSent(text string) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.ContainsFunc(w.requests, func(r request) bool { return strings.Contains(r.body, text) })
}

func (w *whisk) reset() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.requests = nil
}

// call acts behind the operator's back.
func (w *whisk) call(method, path, body string) (status int, answer string) {
	if !strings.HasPrefix(path, "/") {
		path = api + path
	}
	r := httptest.NewRequestWithContext(context.Background(), method, path, strings.NewReader(body))
	r.Header.Set("Content-Type", "application/json")
	user, password, _ := strings.Cut(firstKey, ":")
	r.SetBasicAuth(user, password)
	recorder := httptest.NewRecorder()
	w.box.ServeHTTP(recorder, r)
	return recorder.Code, recorder.Body.String()
}

func (w *whisk) must(method, path, body string) string {
	w.t.Helper()
	status, answer := w.call(method, path, body)
	require.Less(w.t, status, http.StatusMultipleChoices, "%s %s: %s", method, path, answer)
	return answer
}

// shows returns a check that the entity exists and has the text.
func (w *whisk) shows(path, text string) func() bool {
	return func() bool {
		status, answer := w.call(http.MethodGet, path, "")
		return status == http.StatusOK && strings.Contains(answer, text)
	}
}

// entities lists the paths of all in the namespace.
func (w *whisk) entities() (paths []string) {
	for _, collection := range []string{"packages", "actions", "triggers", "rules"} {
		var rows []struct{ Namespace, Name string }
		require.NoError(w.t, json.Unmarshal([]byte(w.must(http.MethodGet, collection, "")), &rows))
		for _, row := range rows {
			paths = append(paths, collection+strings.TrimPrefix(row.Namespace, "guest")+"/"+row.Name)
		}
	}
	slices.Sort(paths)
	return paths
}

// alarm reports whether the feed accepts an event. Only DELETE finds an alarm whose trigger is gone.
func (w *whisk) alarm(event, trigger, key string) bool {
	status, _ := w.call(http.MethodPost, "/api/v1/namespaces/whisk.system/actions/alarms/alarm?blocking=true&result=true",
		`{"lifecycleEvent":"`+event+`","triggerName":"/guest/`+trigger+`","authKey":"`+key+`"}`)
	return status == http.StatusOK
}

func (w *whisk) assertEmpty() {
	w.t.Helper()
	assert.Empty(w.t, w.entities())
	assert.False(w.t, w.alarm("DELETE", "hourly", firstKey), "the feed was left registered")
}
