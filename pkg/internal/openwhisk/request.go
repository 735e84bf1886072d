package openwhisk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

const (
	// maxSmallBody is the largest body that is worth copying into one piece,
	// which net/http sends in one write with the headers.
	maxSmallBody = 4 << 10
	// maxAnswerSize is enough for the largest function and the largest list.
	maxAnswerSize = 256 << 20
)

// request is one HTTP request. Its path is escaped, and relative to /api/v1/.
type request struct {
	// method is empty for GET.
	method string
	path   string
	// fromRoot says that path starts at the server's root instead.
	fromRoot bool
	// body comes in pieces so that code need not be copied.
	body [][]byte
	// code, if set, receives the code of the function in the answer, which then lacks it.
	code io.Writer
	// namespace, if it is set, is named in place of the alias for the credentials' own.
	namespace string
	// invokes says that the request invokes a function or fires a trigger.
	invokes bool
	// runsAction says that the answer waits for an action to finish.
	runsAction bool
	// keepActivation asks a server that discards successful activations to store this one.
	keepActivation bool
	// urgent does not wait for the limiter.
	urgent bool
}

// String leaves out the query, which may hold the gateway's token.
func (r request) String() string {
	path, _, _ := strings.Cut(r.path, "?")
	return cmp.Or(r.method, http.MethodGet) + " " + strings.TrimPrefix(path, "namespaces/"+ownNamespace+"/")
}

func (r request) size() int64 {
	var size int64
	for _, piece := range r.body {
		size += int64(len(piece))
	}
	return size
}

// answer is an HTTP response whose body has been read.
type answer struct {
	status int
	body   []byte
	header http.Header
}

// getJSON reads a path into result, and retries transient failures.
func (c *Client) getJSON(ctx context.Context, path string, result any) error {
	return c.Retry(ctx, func() error { return c.sendAndDecode(ctx, request{path: path}, result) })
}

func (c *Client) sendAndDecode(ctx context.Context, r request, result any) error {
	a, err := c.send(ctx, r)
	if err != nil {
		return err
	}
	return c.decode(a, result)
}

func (c *Client) decode(a answer, result any) error {
	if len(a.body) == 0 {
		return c.errorf(ErrTransient, "the answer from %s was empty", c.describeHost())
	}
	if string(bytes.TrimSpace(a.body)) == "null" || json.Unmarshal(a.body, result) != nil {
		return c.unexpectedAnswer()
	}
	return nil
}

// send makes one attempt. It returns the answer, if one came, even with an error.
func (c *Client) send(ctx context.Context, r request) (a answer, err error) {
	if c.usesDeployService(r) {
		return c.sendToDeployService(ctx, r)
	}
	if !r.urgent {
		release, waitErr := c.limiter.acquire(ctx)
		if waitErr != nil {
			return answer{}, waitErr
		}
		defer func() { release(errors.Is(err, ErrTransient)) }()
	}
	if err := checkGuard(ctx); err != nil {
		return answer{}, err
	}

	prepared, err := c.prepare(r)
	if err != nil {
		return answer{}, err
	}
	watched, w := c.monitor.watch(ctx, r)
	a, err = c.exchange(prepared.WithContext(watched), w)
	stall, stalled := errors.AsType[stallError](context.Cause(watched))
	w.end(err == nil, ctx.Err() == nil && (stalled || isTimeout(err)))
	switch {
	case err == nil:
		return a, c.check(a)
	case ctx.Err() != nil:
		return answer{}, context.Cause(ctx)
	case stalled:
		return answer{}, c.errorf(errStalled, "%s does not answer: %v", c.describeHost(), stall)
	default:
		return answer{}, c.networkError(err)
	}
}

// prepare builds the HTTP request, except for its body.
func (c *Client) prepare(r request) (*http.Request, error) {
	prepared, err := c.library.newRequest(r.method, r.qualifiedPath())
	if err != nil {
		return nil, fmt.Errorf("preparing the request: %w", err)
	}
	if r.fromRoot {
		prepared.URL.Path = c.origin.Path + r.path
		prepared.URL.RawPath = ""
	}
	prepared.Header.Set("Authorization", c.authorization)
	prepared.Header.Set("Accept", "application/json")
	if r.namespace != "" {
		prepared.Header.Set("X-Namespace-Id", r.namespace)
	}
	if r.keepActivation {
		prepared.Header.Set("X-OW-EXTRA-LOGGING", "on")
	}
	return prepared, nil
}

// exchange sends the request and reads the answer, and reports the progress of both to the watchdog.
func (c *Client) exchange(prepared *http.Request, w *watchdog) (answer, error) {
	r := w.request
	if r.body != nil {
		prepared.Header.Set("Content-Type", "application/json")
		prepared.ContentLength = r.size()
		// net/http sends the body again if the connection turns out to be closed.
		prepared.GetBody = func() (io.ReadCloser, error) {
			if r.size() <= maxSmallBody {
				return io.NopCloser(bytes.NewReader(bytes.Join(r.body, nil))), nil
			}
			return progressReader{io.NopCloser(new(net.Buffers(slices.Clone(r.body)))), w, &w.sent}, nil
		}
		prepared.Body, _ = prepared.GetBody()
	}
	response, err := c.library.do(prepared)
	if err != nil {
		return answer{}, err
	}
	defer response.Body.Close()
	c.clock.set(response.Header)
	a := answer{status: response.StatusCode, header: response.Header}
	body := http.MaxBytesReader(nil, progressReader{response.Body, w, &w.received}, maxAnswerSize)
	if r.code == nil {
		a.body, err = io.ReadAll(body)
	} else {
		a.body, err = extractCode(body, response.ContentLength, r.code)
	}
	return a, err
}

func jsonBody(value any) [][]byte { return [][]byte{[]byte(entity.Encode(value))} }
