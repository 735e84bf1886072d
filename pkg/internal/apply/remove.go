package apply

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// prepare marks the entity as pending before anything around it changes.
func (j *job) prepare(ctx context.Context) error {
	exists, err := j.recheck(ctx)
	if err != nil || !exists {
		return err
	}
	err = j.markPending(ctx)
	if err != nil || !j.change.Trigger.UnregisterEarly {
		return err
	}
	return j.unregisterStale(ctx, nil)
}

func (j *job) markPending(ctx context.Context) error {
	mark := j.change.PendingMark
	if j.change.Live.Kind == entity.Trigger {
		if _, err := j.mergeConcurrentWrite(ctx); err != nil {
			return err
		}
		mark.Feeds = withFeeds(mark.Feeds, j.staleFeeds)
	}
	put := openwhisk.Put{Entity: &j.change.Live.Entity, Mark: &mark, AnnotationsOnly: true}
	return inStep("marking it as pending", j.putLocked(ctx, put))
}

// remove deletes or orphans the live entity.
func (j *job) remove(ctx context.Context, phase plan.Phase) error {
	live := j.change.Live
	exists, err := j.recheck(ctx)
	switch {
	case err != nil:
		return err
	case j.change.Action == plan.Orphan && exists:
		return j.orphan(ctx)
	case exists && len(j.staleFeeds) > 0:
		if err := j.markPending(ctx); err != nil {
			return err
		}
	}
	// A registration outlives its trigger, so this is needed even if the trigger is gone.
	err = j.unregisterStale(ctx, nil)
	if err != nil || !exists {
		return err
	}

	unlock, err := j.lockTriggerOf(ctx, &live.Entity)
	if err != nil {
		return err
	}
	defer unlock()
	if live.Kind == entity.Trigger {
		return inStep("deleting the trigger", j.deleteTrigger(ctx))
	}
	err = j.client.Delete(ctx, live.Kind, live.Name)
	if errors.Is(err, openwhisk.ErrNotEmpty) && phase == plan.Remove {
		j.warnf("it holds functions that are not ours")
		return errKept
	}
	return inStep("deleting the "+live.Kind.Noun(), err)
}

func (j *job) orphan(ctx context.Context) error {
	err := j.unmark(ctx)
	if err == nil || ctx.Err() != nil || errors.Is(err, openwhisk.ErrTransient) || errors.Is(err, openwhisk.ErrUnauthorized) {
		return inStep("dropping the mark", err)
	}
	// The server refuses any write of a rule whose function is gone, for example.
	j.warnf("it keeps its mark, as the server refused the write: %w", err)
	return errKept
}

func (j *job) unmark(ctx context.Context) error {
	if live := j.change.Live; live.Kind == entity.API {
		return j.client.UnmarkAPI(ctx, live)
	}
	return j.putLocked(ctx, openwhisk.Put{Entity: &j.change.Live.Entity, AnnotationsOnly: true})
}

// recheck makes sure that an entity seen a while ago has not changed hands.
func (j *job) recheck(ctx context.Context) (exists bool, err error) {
	planned := j.change.Live
	if j.change.Trigger.AlreadyDeleted || time.Since(j.Observed) <= observe.FreshFor {
		return !j.change.Trigger.AlreadyDeleted, nil
	}
	now, err := observe.Entity(ctx, j.client, &planned.Entity, planned)
	switch {
	case err != nil || now == nil:
		return false, inStep("checking its owner", err)
	case now.Kind != planned.Kind:
		return false, diag.Advise(fmt.Errorf("it has become a %s since the plan was made", now.Kind.Noun()), "plan again")
	case !j.stillOurs(now):
		return false, diag.Advise(errors.New("its owner or its deletion policy has changed since the plan was made"),
			"plan again")
	default:
		return true, nil
	}
}

func (j *job) stillOurs(now *entity.Live) bool {
	planned := j.change.Live.Mark
	deletes := j.change.Action == plan.Delete || j.change.Action == plan.Replace
	switch {
	case now.Mark == nil:
		return planned == nil
	case now.Mark.Format > entity.MarkFormat, now.Mark.Orphan && deletes && !j.Request.IgnoreOrphan:
		return false
	default:
		return j.Request.Owner.Owns(now.Mark.Owner) || planned != nil && planned.Owner == now.Mark.Owner
	}
}
