package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

const (
	// minReplans is how often a run plans afresh however short its LockTimeout is.
	minReplans = 3
	// replanDelay bounds the random pause that keeps two runs from giving way to each other again and again.
	replanDelay = 100 * time.Millisecond
)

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
