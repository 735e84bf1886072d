package engine

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

const (
	// minReplans is how often a run plans afresh however short its LockTimeout is.
	minReplans = 3
	// replanDelay bounds the random pause that keeps two runs from giving way to each other again and again.
	replanDelay = 100 * time.Millisecond
)

// errOutOfDate says that the project has changed since the plan was made. Nothing of it was written.
var errOutOfDate = errors.New("someone else keeps changing the project's entities")

// LockedError says that another run held the project's lock for longer than the LockTimeout.
type LockedError struct{ Holder release.Release }

func (e *LockedError) Error() string {
	return "the project is locked by another run, " + e.Holder.DescribeRun()
}

// waiter makes a run wait for its turn.
type waiter struct {
	engine   *Engine
	options  ApplyOptions
	deadline time.Time
	replans  int
	// void is the last run whose lock turned out to be void.
	void string
}

// holder returns the record of the run that held the lock when the plan was made, if one did.
func (w *waiter) holder(p *Plan) (release.Record, bool) {
	h := p.request.history
	if h == nil {
		return release.Record{}, false
	}
	return h.Newest, h.Newest.HoldsLock(p.state.Now) && h.Newest.Run != w.void
}

// planAfresh waits until no run holds the lock, and puts a new plan in the place of p.
func (w *waiter) planAfresh(ctx context.Context, p *Plan) error {
	fresh := p
	for isLocked := true; isLocked; _, isLocked = w.holder(fresh) {
		if err := w.wait(ctx, fresh); err != nil {
			return err
		}
		var err error
		fresh, err = p.request.planAgain(ctx)
		if err != nil {
			return err
		}
	}
	fresh, err := w.engine.Build(ctx, fresh)
	if err != nil {
		return err
	}
	*p = *fresh
	if w.options.OnReplan != nil {
		return w.options.OnReplan(ctx, p)
	}
	return nil
}

func (w *waiter) wait(ctx context.Context, p *Plan) error {
	holder, isLocked := w.holder(p)
	if !isLocked {
		return w.pause(ctx)
	}
	locked := diag.Wrap(&LockedError{holder.Release}, diag.Locked,
		diag.Alternative{Text: "wait longer", Option: diag.OptionLockTimeout},
		diag.Alternative{Text: fmt.Sprintf("try again when it has ended; the lock of a killed run is void after %s", release.LockDuration)})
	if !time.Now().Before(w.deadline) {
		return locked
	}
	if w.options.OnLocked != nil {
		w.options.OnLocked(holder.Release)
	}
	ctx, cancel := context.WithDeadlineCause(ctx, w.deadline, locked)
	defer cancel()
	isVoid, err := p.request.history.store.Await(ctx, holder)
	if isVoid {
		w.void = holder.Run
	}
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

func (w *waiter) pause(ctx context.Context) error {
	w.replans++
	if w.replans > minReplans && time.Now().After(w.deadline) {
		return diag.Wrap(errOutOfDate, diag.Locked, diag.Alternative{Text: "try again when that has ended"})
	}
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(rand.N(time.Duration(w.replans) * replanDelay)):
		return nil
	}
}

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
	if !sameRecord || !maps.Equal(p.lastWrites(p.state.Rows), p.lastWrites(now.Rows)) || p.hasOldTriggers(now) {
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
	mark    entity.JSON
}

// lastWrites returns the last writes of the rows that the project owns or that the plan changes.
func (p *Plan) lastWrites(rows []*entity.Live) map[entity.Name]lastWrite {
	changes := p.changesByName()
	writes := map[entity.Name]lastWrite{}
	for _, live := range rows {
		if changes[live.Name] != nil || live.Mark != nil && p.Owner.Owns(live.Mark.Owner) {
			writes[live.Name] = lastWrite{live.Kind, live.Version, live.Updated.UnixMilli(), entity.Encode(live.Mark)}
		}
	}
	return writes
}

// hasOldTriggers reports whether the plan read one of the project's triggers before its last write. Triggers are
// read alongside the lists, and a change of a rule's status shows nowhere else.
func (p *Plan) hasOldTriggers(now *plan.State) bool {
	return slices.ContainsFunc(owned(p.Owner, p.state.Entities), func(read *entity.Live) bool {
		listed := now.Entities[read.Name]
		return read.Kind == entity.Trigger && listed != nil && !read.Updated.IsZero() && read.Updated.Before(listed.Updated)
	})
}
