package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// errOutOfDate says that the project has changed since the plan was made. Nothing of it was written.
var errOutOfDate = errors.New("someone else keeps changing the project's entities")

// checkPlanHolds lists the namespace again, and returns errOutOfDate if the project or its history has
// changed since the plan was made. A create alone does not show that: the run that had the same number
// may have deleted its record, and the lists of the plan may have been read during that run's last writes.
func (e *Engine) checkPlanHolds(ctx context.Context, p *Plan, ownRecords ...int) error {
	listed := p.request.history
	now, err := e.listAgain(ctx, p, p.state.ListedAPIs)
	if err != nil {
		return err
	}
	others := slices.DeleteFunc(slices.Clone(now.Rows), func(live *entity.Live) bool {
		return slices.ContainsFunc(ownRecords, func(number int) bool { return live.Name == listed.Names.Record(number) })
	})
	found, err := release.NewHistory(p.Owner, others)
	if err != nil {
		return err
	}
	sameRecord := found.Newest.Run == listed.Newest.Run && found.Newest.Locked == listed.Newest.Locked &&
		found.Newest.Renewed.Equal(listed.Newest.Renewed)
	if !sameRecord || !maps.Equal(p.lastWrites(p.state.Rows), p.lastWrites(now.Rows)) {
		return errOutOfDate
	}
	return nil
}

// listAgain lists the namespace that a plan was made for, as it is now.
func (e *Engine) listAgain(ctx context.Context, p *Plan, withAPIs bool) (*plan.State, error) {
	expected := map[entity.Kind]int{entity.Function: len(p.Changes)}
	for _, live := range p.state.Rows {
		expected[live.Kind]++
	}
	if withAPIs {
		expected[entity.API] = 0
	}
	listing := observe.Start(ctx, e.client)
	defer listing.Cancel(nil)
	listing.Extend(expected, nil)
	state, err := listing.Wait(nil)
	if err == nil && errors.Is(state.GatewayFailure, openwhisk.ErrTransient) {
		return nil, state.GatewayFailure
	}
	return state, err
}

// lastWrite tells one write of an entity from another.
type lastWrite struct {
	kind    entity.Kind
	version string
	updated int64
	// The gateway records no time of a write, so for an API only its mark tells.
	markWritten int64
	digest      string
}

// lastWrites returns the last writes of the rows that the project owns or that the plan changes.
func (p *Plan) lastWrites(rows []*entity.Live) map[entity.Name]lastWrite {
	changes := p.changesByName()
	writes := map[entity.Name]lastWrite{}
	for _, live := range rows {
		mark := cmp.Or(live.Mark, &entity.Mark{})
		if changes[live.Name] != nil || p.Owner.Owns(mark.Owner) {
			writes[live.Name] = lastWrite{live.Kind, live.Version, live.Updated.UnixMilli(), mark.Written.Unix(), mark.Digest}
		}
	}
	return writes
}
