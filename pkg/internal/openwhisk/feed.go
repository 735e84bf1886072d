package openwhisk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// ErrNoFeed says that the feed's action is gone, or out of this key's reach.
var ErrNoFeed = errors.New("the feed action does not exist")

// RegisterFeed sends CREATE, once: after ErrTransient the feed may be
// registered, and most feeds would register it again.
func (c *Client) RegisterFeed(ctx context.Context, trigger entity.Name, feed *entity.Feed) error {
	_, err := c.lifecycle(ctx, "CREATE", trigger, feed)
	return err
}

// UnregisterFeed sends DELETE. A registration that is not there counts as removed.
func (c *Client) UnregisterFeed(ctx context.Context, trigger, feed entity.Name) error {
	return c.Retry(ctx, func() error {
		result, err := c.lifecycle(ctx, "DELETE", trigger, &entity.Feed{Name: feed})
		if errors.Is(err, ErrActionFailed) && saysNotRegistered(result) {
			return nil
		}
		return err
	})
}

// ReadFeed sends READ, which a feed need not support.
func (c *Client) ReadFeed(ctx context.Context, trigger, feed entity.Name) (entity.FeedStatus, error) {
	var result json.RawMessage
	err := c.Retry(ctx, func() (err error) {
		result, err = c.lifecycle(ctx, "READ", trigger, &entity.Feed{Name: feed})
		return err
	})
	switch {
	case errors.Is(err, ErrActionFailed) && saysNotRegistered(result):
		return entity.FeedStatus{Missing: true}, nil
	case errors.Is(err, ErrActionFailed), errors.Is(err, ErrNoFeed):
		return entity.FeedStatus{Unknown: true}, nil
	case err != nil:
		return entity.FeedStatus{}, fmt.Errorf("reading the feed of trigger %s: %w", trigger, err)
	}
	return parseFeedStatus(result), nil
}

func parseFeedStatus(result []byte) entity.FeedStatus {
	var registration struct {
		Config map[string]entity.JSON `json:"config"`
		Status struct {
			Active *bool `json:"active"`
		} `json:"status"`
	}
	// A part in another shape stays zero, and the rest still counts.
	_ = json.Unmarshal(result, &registration)
	active := registration.Status.Active
	return entity.FeedStatus{
		Unknown:  active == nil && registration.Config == nil,
		Inactive: active != nil && !*active,
		Config:   registration.Config,
	}
}

func (c *Client) lifecycle(ctx context.Context, event string, trigger entity.Name, feed *entity.Feed) (json.RawMessage, error) {
	namespace, err := c.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	parameters := map[string]entity.JSON{}
	for name, value := range feed.Parameters {
		parameters[name] = value.JSON
	}
	parameters["lifecycleEvent"] = entity.String(event)
	parameters["triggerName"] = entity.String(trigger.Qualified(namespace))
	parameters["authKey"] = entity.String(string(c.target.Key))
	var result json.RawMessage
	err = c.retryRefused(ctx, func() (err error) {
		result, err = c.Invoke(ctx, feed.Name, parameters)
		// The alarms feed calls a web action, which has a throttle of its own.
		if errors.Is(err, ErrActionFailed) && (strings.Contains(err.Error(), "Too many requests in") || strings.Contains(err.Error(), "Too many concurrent requests")) {
			return c.errorf(errThrottled, "%v", err)
		}
		if errors.Is(err, ErrTransient) {
			// Invoke has waited already.
			return c.errorf(ErrTransient, "%v", err)
		}
		return err
	})
	if errors.Is(err, ErrNotFound) || errors.Is(err, ErrForbidden) || errors.Is(err, ErrOtherKind) {
		return nil, ErrNoFeed
	}
	return result, err
}

// saysNotRegistered goes by the wording, as feeds share no error codes.
func saysNotRegistered(result []byte) bool {
	text := strings.ToLower(string(result))
	says := func(phrase string) bool { return strings.Contains(text, phrase) }
	// A feed that could not start, or could not reach its provider, has not looked.
	if slices.ContainsFunc([]string{
		"initialization has failed", "cannot find module", "no module named", "no such file", "enotfound", "getaddrinfo", "no such host",
	}, says) {
		return false
	}
	return slices.ContainsFunc([]string{
		"not found", "not_found", "notfound", "could not find", "couldn't find", "cannot find", "can't find",
		"not exist", "doesn't exist", "no such", "not registered", "no registration", "unknown trigger", `code":404`,
	}, says)
}
