package openwhisk

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/feed"
)

// ErrNoFeed says that the feed's action is gone, or out of this key's reach.
var ErrNoFeed = errors.New("the feed action does not exist")

// RegisterFeed sends CREATE, once: after ErrTransient the feed may be
// registered, and most feeds would register it again.
func (c *Client) RegisterFeed(ctx context.Context, trigger entity.Name, call *entity.Feed) error {
	if call.Parameters.HasMissing() {
		return errMissingSecret
	}
	_, err := c.callFeed(ctx, "CREATE", trigger, call)
	return err
}

// UnregisterFeed sends DELETE. If the feed says that it has no registration,
// that is no error, and the caller judges whether to believe it.
func (c *Client) UnregisterFeed(ctx context.Context, trigger entity.Name, call *entity.Feed) (feed.Absence, error) {
	result, err := c.callFeedWithRetries(ctx, "DELETE", trigger, call)
	if absence := feed.AbsenceIn(result); errors.Is(err, ErrActionFailed) && absence != feed.NotAbsent {
		return absence, nil
	}
	return feed.NotAbsent, err
}

// UnregisterFeedAs is UnregisterFeed under an earlier key of the namespace. It
// sends the present token, if there is one, since the earlier one may have expired.
func (c *Client) UnregisterFeedAs(ctx context.Context, key entity.Key, trigger entity.Name, call *entity.Feed) error {
	target := c.target
	target.Key = key
	client, err := New(target, c.options)
	if err != nil {
		return err
	}
	defer client.Close()
	_, err = client.UnregisterFeed(ctx, trigger, call)
	return err
}

// ReadFeed sends READ, which a feed need not support.
func (c *Client) ReadFeed(ctx context.Context, trigger entity.Name, call *entity.Feed) (entity.FeedStatus, error) {
	result, err := c.callFeedWithRetries(ctx, "READ", trigger, call)
	switch {
	case errors.Is(err, ErrActionFailed) && feed.AbsenceIn(result) != feed.NotAbsent:
		return entity.FeedStatus{Missing: true}, nil
	case errors.Is(err, ErrActionFailed), errors.Is(err, ErrNoFeed):
		return entity.FeedStatus{Unknown: true}, nil
	case err != nil:
		return entity.FeedStatus{}, fmt.Errorf("reading the feed of trigger %s: %w", trigger, err)
	}
	return feed.ParseStatus(result), nil
}

func (c *Client) callFeedWithRetries(
	ctx context.Context, event string, trigger entity.Name, call *entity.Feed,
) (result json.RawMessage, err error) {
	err = c.Retry(ctx, func() error {
		result, err = c.callFeed(ctx, event, trigger, call)
		return err
	})
	return result, err
}

func (c *Client) callFeed(ctx context.Context, event string, trigger entity.Name, call *entity.Feed) (json.RawMessage, error) {
	if err := c.requireKey("calling a feed"); err != nil {
		return nil, err
	}
	namespace, err := c.Namespace(ctx)
	if err != nil {
		return nil, err
	}
	parameters := feed.EventParameters(call, event, trigger.Qualified(namespace), c.target.Key)
	var result json.RawMessage
	err = c.retryRefused(ctx, func() (err error) {
		result, err = c.invoke(ctx, call.Name, parameters, false)
		if errors.Is(err, ErrActionFailed) && feed.IsThrottled(err.Error()) {
			return c.errorf(errThrottled, "%v", err)
		}
		if errors.Is(err, ErrTransient) && !errors.Is(err, errStalled) {
			// The invocation has already waited for the throttle or the connection, so do not wait again.
			return c.errorf(ErrTransient, "%v", err)
		}
		return err
	})
	if isGone(err) {
		return nil, ErrNoFeed
	}
	return result, err
}
