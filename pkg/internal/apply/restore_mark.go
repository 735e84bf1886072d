package apply

import (
	"context"
	"fmt"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
)

// RestoreMark gives an entity the mark that it had, or none if it had none, after the owner has
// adopted or orphaned it. It leaves alone an entity that is gone, or that a third party has taken since.
func (a Applier) RestoreMark(ctx context.Context, owner entity.Owner, was *entity.Live) error {
	now, err := observe.Entity(ctx, a.client, &was.Entity, was)
	if err != nil {
		return fmt.Errorf("giving %s back: %w", was, err)
	}
	if now == nil || now.Kind != was.Kind || now.Mark != nil && !owner.Owns(now.Mark.Owner) {
		return nil
	}
	var mark *entity.Mark
	if was.Mark != nil {
		mark = new(*was.Mark)
		if was.MatchesMark() {
			// Otherwise our writes would look like someone else's change.
			mark.Version = now.Version
		}
	}
	if err := a.putMark(ctx, now, mark); err != nil {
		return fmt.Errorf("giving %s back: %w", was, err)
	}
	return nil
}

func (a Applier) putMark(ctx context.Context, live *entity.Live, mark *entity.Mark) (err error) {
	switch {
	case live.Kind != entity.API:
		err = a.client.Put(ctx, openwhisk.Put{Entity: &live.Entity, Mark: mark, AnnotationsOnly: true})
	case mark == nil:
		err = a.client.UnmarkAPI(ctx, live)
	default:
		_, err = a.client.PutAPI(ctx, &live.Entity, *mark)
	}
	return err
}
