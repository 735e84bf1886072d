package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// putTrigger never deletes the trigger, so its rules stay linked. While feeds
// are being changed, the pending mark lists each that may be registered.
func (j *job) putTrigger(ctx context.Context) error {
	change := j.change
	if !change.RegisterFeed && len(j.staleFeeds) == 0 {
		return j.putLocked(ctx, j.firstPut(false))
	}
	first := j.firstPut(true)
	first.Mark.Feeds = slices.Clone(j.staleFeeds)
	if change.RegisterFeed && !j.isStale(change.Desired.Feed.Name) {
		first.Mark.Feeds = append(first.Mark.Feeds, change.Mark.Feeds...)
	}
	if err := j.putLocked(ctx, first); err != nil {
		return err
	}

	var err error
	if change.RegisterFeed {
		err = j.switchFeed(ctx)
	} else {
		err = j.unregisterStale(ctx, nil)
	}
	if errors.Is(err, openwhisk.ErrActionFailed) {
		return errors.Join(err, j.putLocked(ctx, j.refusalPut()))
	}
	if err == nil {
		err = j.checkTurn(ctx)
	}
	if err != nil {
		return err
	}
	return step("finishing", j.putLocked(ctx, j.lastPut()))
}

// refusalPut records that the desired feed failed, so that the next run tries to
// unregister it but does not insist: a feed that says no may say so again.
func (j *job) refusalPut() openwhisk.Put {
	mark := j.change.Mark.AsPending()
	mark.Feeds = slices.Clone(j.staleFeeds)
	for _, feed := range j.change.Mark.Feeds {
		if feed.Doubtful = true; !j.isStale(feed.Name) {
			mark.Feeds = append(mark.Feeds, feed)
		}
	}
	return openwhisk.Put{Entity: j.change.Desired, Mark: &mark, AnnotationsOnly: true}
}

func (j *job) isStale(feed entity.Name) bool {
	return slices.ContainsFunc(j.staleFeeds, func(stale entity.FeedMark) bool { return stale.Name == feed })
}

// switchFeed leaves exactly one registration: the desired one.
func (j *job) switchFeed(ctx context.Context) error {
	trigger, feed := j.change.Desired.Name, j.change.Desired.Feed
	if plan.IsAlarm(feed.Name) {
		// CREATE replaces an alarm, with no gap in between.
		if err := j.unregisterStale(ctx, plan.IsAlarm); err != nil {
			return err
		}
		return step("registering the feed "+feed.Name.String(), j.client.Retry(ctx, func() error {
			return j.client.RegisterFeed(ctx, trigger, feed)
		}))
	}

	// A registration outlives a trigger that was deleted behind our back.
	mayExist := !j.isStale(feed.Name)
	if err := j.unregisterStale(ctx, nil); err != nil {
		return err
	}
	return step("registering the feed "+feed.Name.String(), j.client.Retry(ctx, func() error {
		if mayExist {
			// A precaution, so the feed's own complaint is no failure.
			if err := j.client.UnregisterFeed(ctx, trigger, feed.Name); err != nil && !errors.Is(err, openwhisk.ErrActionFailed) {
				return err
			}
		}
		mayExist = true
		return j.client.RegisterFeed(ctx, trigger, feed)
	}))
}

// unregisterStale passes over the feeds that spare, if given, picks.
func (j *job) unregisterStale(ctx context.Context, spare func(entity.Name) bool) error {
	for _, feed := range j.staleFeeds {
		if former := j.former[feed.Key]; former != nil {
			// The old key may be revoked by now, which stops its registration too.
			if err := former.UnregisterFeed(ctx, j.change.Subject().Name, feed.Name); errors.Is(err, openwhisk.ErrTransient) {
				return fmt.Errorf("unregistering the feed %s with the old key: %w", feed.Name, err)
			}
		}
		if spare != nil && spare(feed.Name) {
			continue
		}
		err := j.client.UnregisterFeed(ctx, j.change.Subject().Name, feed.Name)
		if err == nil && j.contested {
			// Each run may have registered it.
			err = j.client.UnregisterFeed(ctx, j.change.Subject().Name, feed.Name)
		}
		switch refused := errors.Is(err, openwhisk.ErrActionFailed); {
		case errors.Is(err, openwhisk.ErrNoFeed):
			j.warnf("could not unregister from %s, as that feed action no longer exists", feed.Name)
		case refused && feed.Doubtful:
			j.warnf("could not unregister from %s: %v", feed.Name, err)
		case refused:
			return fmt.Errorf("unregistering the feed %s: %w; if that feed is beyond repair, delete the trigger with another tool", feed.Name, err)
		case err != nil:
			return fmt.Errorf("unregistering the feed %s: %w", feed.Name, err)
		}
		j.staleFeeds = slices.DeleteFunc(slices.Clone(j.staleFeeds), func(other entity.FeedMark) bool { return other == feed })
	}
	return nil
}

// putLocked takes its turn on the trigger that the write touches, if it touches one.
func (j *job) putLocked(ctx context.Context, put openwhisk.Put) error {
	unlock, err := j.lockTriggerOf(ctx, put.Entity)
	if err != nil {
		return err
	}
	defer unlock()
	if put.Entity.Kind != entity.Trigger {
		return j.client.Put(ctx, put)
	}
	now, err := j.client.PutAndShow(ctx, put)
	if now != nil {
		j.seen = now.Updated
	}
	return err
}

func (j *job) lockTriggerOf(ctx context.Context, e *entity.Entity) (unlock func(), err error) {
	if e.Kind == entity.Trigger {
		return j.triggers.lock(ctx, e.Name)
	}
	return j.triggers.lock(ctx, e.Trigger)
}
