package openwhisk

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// activationTimeout is how long an activation is polled for. It allows for a sequence of several
// functions, each with OpenWhisk's longest default timeout.
const activationTimeout = 30 * time.Minute

// FailureError is the ErrActionFailed of an invocation.
type FailureError struct {
	// Activation is the ID of the activation, or empty if the server did not name it.
	Activation string
	// Reason is as an Activation's Error, and may hold secrets.
	Reason string
	err    error
}

func newFailureError(err error, activation string, result json.RawMessage) error {
	return &FailureError{Activation: activation, Reason: failureText(result), err: err}
}

func (e *FailureError) Error() string { return e.err.Error() }
func (e *FailureError) Unwrap() error { return e.err }

// Invoke runs a function once and waits for its result. With ErrActionFailed,
// the result says why. After ErrTransient, the function may or may not have run.
func (c *Client) Invoke(ctx context.Context, name entity.Name, parameters map[string]entity.JSON) (json.RawMessage, error) {
	return c.invoke(ctx, name, parameters, true)
}

// invoke runs a function. keepActivation makes sure that the logs can be read afterwards. It also
// raises the server's own logging, so it is not for calls that carry the key.
func (c *Client) invoke(
	ctx context.Context, name entity.Name, parameters map[string]entity.JSON, keepActivation bool,
) (json.RawMessage, error) {
	path := entityPath(entity.Function, name) + "?blocking=true&result=true"
	a, err := c.postOnce(ctx, request{path: path, runsAction: true, keepActivation: keepActivation}, parameters)
	switch {
	case errors.Is(err, ErrActionFailed):
		return a.body, newFailureError(err, a.header.Get("X-Openwhisk-Activation-Id"), a.body)
	case err != nil:
		return nil, err
	case a.status == http.StatusAccepted:
		return c.await(ctx, a)
	}
	var result json.RawMessage
	err = c.decode(a, &result)
	return result, err
}

// postOnce posts the parameters, and retries only while it is certain that the server has not acted on them.
func (c *Client) postOnce(ctx context.Context, r request, parameters map[string]entity.JSON) (a answer, err error) {
	if parameters == nil {
		parameters = map[string]entity.JSON{}
	}
	r.method = http.MethodPost
	r.invokes = true
	r.body = jsonBody(parameters)
	err = c.retryRefused(ctx, func() error {
		a, err = c.send(ctx, r)
		return err
	})
	return a, err
}

func (c *Client) actionFailed(result []byte) error {
	return c.errorf(ErrActionFailed, "%s", errorText(result))
}

// await polls for the result of the activation that a 202 answer names. The server does not find it
// until it has finished.
func (c *Client) await(ctx context.Context, accepted answer) (json.RawMessage, error) {
	var activation struct {
		ID string `json:"activationId"`
	}
	if err := c.decode(accepted, &activation); err != nil {
		return nil, err
	}
	var response struct {
		Success bool            `json:"success"`
		Result  json.RawMessage `json:"result"`
	}
	path := activationsPath + "/" + escape(activation.ID, "result")
	start := time.Now()
	lastSeen := start
	err := c.retry(ctx,
		func() error { return c.getJSON(ctx, path, &response) },
		func(err error, _ int) bool {
			if errors.Is(err, ErrNotFound) {
				lastSeen = time.Now()
			} else if !errors.Is(err, ErrTransient) || time.Since(lastSeen) >= longIdleTimeout {
				return false
			}
			c.monitor.notice(start, "activation "+activation.ID+" to finish")
			return time.Since(start) < activationTimeout
		},
	)
	switch {
	case errors.Is(err, ErrNotFound):
		return nil, c.errorf(nil, "activation %s has no result after %s", activation.ID, activationTimeout)
	case errors.Is(err, ErrTransient):
		return nil, c.errorf(nil, "activation %s was started, but its result could not be read: %v", activation.ID, err)
	case err != nil:
		return nil, err
	case !response.Success:
		return response.Result, newFailureError(c.actionFailed(response.Result), activation.ID, response.Result)
	}
	return response.Result, nil
}
