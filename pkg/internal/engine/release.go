package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/apply"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// lockedRun is the part of a run that concerns the history. Its steps are:
//
//  1. draft works out the record, and writes nothing.
//  2. lock creates the record, makes sure that the plan still holds, and saves the code that is about to leave.
//  3. The plan is applied, while the releases that are no longer kept are deleted.
//  4. unlock records the result.
type lockedRun struct {
	engine *Engine
	plan   *Plan
	// history is the plan's, with the baseline added.
	history  *projectHistory
	capturer *capturer

	header release.Header
	body   *release.Body
	// baseline, unless it is nil, is the release that holds what is live.
	baseline *release.Record
	held     *history.Lock
	// trimming waits for the deletes of step 3.
	trimming func() error
}

// runLocked calls write while it holds the project's lock, and records the result.
func (e *Engine) runLocked(
	ctx context.Context, p *Plan, c *capturer, write func(context.Context) ([]plan.Result, error),
) ([]plan.Result, error) {
	run, err := e.draft(ctx, p, c)
	if err != nil {
		return nil, err
	}
	if err := run.lock(ctx, p.request.spool); err != nil {
		return nil, err
	}
	guarded, cancel := run.held.Guard(ctx)
	defer cancel()
	run.startTrimming(guarded)
	results, err := write(guarded)

	result := release.Failed
	switch rollback := p.outcome.Rollback; {
	case err == nil && firstFailure(results) == nil:
		result = release.Deployed
	case rollback != nil && rollback.Err == nil:
		result = release.RolledBack
	case guarded.Err() != nil, run.held.Err() != nil:
		result = release.Interrupted
		err = errors.Join(err, run.held.Err())
	}
	// A run that was stopped still says how it ended, so that the next need not wait.
	ending, stop := apply.WithGrace(ctx, history.CleanupTimeout)
	defer stop()
	return results, errors.Join(err, run.unlock(ending, result, results))
}

// neededEntries returns what the run's release and those that it keeps hold.
func (run *lockedRun) neededEntries() []release.Entry {
	return slices.Concat(run.body.AllEntries(), run.history.entries(run.header.Keeps))
}

// lock takes the lock. It returns errOutOfDate, and holds no lock, if another run has come in between.
func (run *lockedRun) lock(ctx context.Context, spool *history.Spool) error {
	store := run.history.store
	sources := run.plan.codeToSave(run.neededEntries())
	var downloading errgroup.Group
	downloadCtx, stopDownloads := context.WithCancel(ctx)
	downloading.Go(func() error { return store.Fetch(downloadCtx, spool, sources) })
	defer downloading.Wait() //nolint:errcheck // Where the downloads matter, their error has been returned.
	defer stopDownloads()

	if err := run.createRecords(ctx); errors.Is(err, history.ErrTaken) {
		return errOutOfDate
	} else if err != nil {
		return err
	}
	ctx, cancel := run.held.Guard(ctx)
	defer cancel()
	var saving errgroup.Group
	saving.Go(func() error {
		if err := downloading.Wait(); err != nil {
			return fmt.Errorf("fetching the code that is to be replaced: %w", err)
		}
		var digests []string
		for _, source := range sources {
			// Code that was not found has been lost by another writer, which the history will show.
			if _, found := spool.Size(source.Digest); found {
				digests = append(digests, source.Digest)
			}
		}
		return store.Save(ctx, spool, digests)
	})
	ownRecords := []int{run.header.Number}
	if run.baseline != nil {
		ownRecords = append(ownRecords, run.baseline.Number)
	}
	err := run.engine.checkPlanHolds(ctx, run.plan, ownRecords...)
	saveErr := saving.Wait()
	if errors.Is(err, errOutOfDate) && len(sources) > 0 {
		// A row that is added while the pages of a list are read can hide another.
		err = run.engine.checkPlanHolds(ctx, run.plan, ownRecords...)
	}
	if err := cmp.Or(err, saveErr); err != nil {
		run.giveUp(ctx)
		return err
	}
	return nil
}

func (run *lockedRun) createRecords(ctx context.Context) (err error) {
	h := run.history
	if run.baseline != nil {
		if err := h.store.Create(ctx, run.baseline.Header, h.bodies.Read[run.baseline.Number]); err != nil {
			return fmt.Errorf("recording what is live: %w", err)
		}
	}
	run.held, err = h.store.Lock(ctx, run.header, run.body)
	return err
}

// giveUp frees the lock of a run that has written nothing, and leaves no release.
func (run *lockedRun) giveUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), history.CleanupTimeout)
	defer cancel()
	_ = run.held.Remove(ctx) // The lock becomes void by itself.
}

// startTrimming deletes what the history no longer needs, alongside the plan's writes.
func (run *lockedRun) startTrimming(ctx context.Context) {
	var group errgroup.Group
	run.trimming = group.Wait
	if !run.header.Unrecorded || run.plan.removesHistory() {
		unneeded := run.history.Unneeded(run.header, run.neededEntries())
		group.Go(func() error { return run.history.store.Delete(ctx, unneeded) })
	}
}

// unlock records how the run ended, and frees the lock.
func (run *lockedRun) unlock(ctx context.Context, result release.Result, results []plan.Result) error {
	p := run.plan
	trimErr := run.trimming()
	if run.header.Unrecorded {
		return run.unlockUnrecorded(ctx, trimErr)
	}

	begun := run.header
	run.header = run.history.End(begun, result, release.Totals(plan.Summarize(p.Plan, results)))
	var changedBody *release.Body
	if result != release.Deployed || slices.ContainsFunc(results, func(r plan.Result) bool { return r.Status == plan.Kept }) {
		changedBody = run.actualBody(ctx, results)
	}
	if changedBody != nil || len(run.header.Keeps) < len(begun.Keeps) {
		trimErr = run.trimAgain(ctx, changedBody)
	}
	if trimErr != nil && result != release.Interrupted {
		p.warnf("old releases are left for the next one to delete: %v", trimErr)
	}
	if err := run.held.Unlock(ctx, run.header, changedBody); err != nil {
		p.warnf("the result of release %d could not be recorded, so it will show as interrupted: %v", run.header.Number, err)
		run.header = begun
		run.header.Result = release.Interrupted
	}
	run.header.Locked = false
	p.request.history.History = run.history.With(run.header)
	p.outcome.Release = &run.header.Release
	if rollback := p.outcome.Rollback; rollback != nil {
		rollback.LastGood = run.history.LastGood()
	}
	return nil
}

func (run *lockedRun) unlockUnrecorded(ctx context.Context, trimErr error) error {
	if trimErr != nil {
		// The record must stay, or the releases that are left would count again.
		_ = run.held.Unlock(ctx, run.header, nil)
		return fmt.Errorf("removing the history: %w", trimErr)
	}
	err := run.held.Remove(ctx)
	if err != nil && run.plan.removesHistory() {
		return fmt.Errorf("removing the history: %w", err)
	} else if err != nil {
		run.plan.warnf("the project's lock could not be freed, so the next run may wait %s: %v", release.LockDuration, err)
	}
	return nil
}

// actualBody makes the body list what the project owns after a run that did not go as planned.
// If the server cannot be read, the body keeps the entities as they were planned.
func (run *lockedRun) actualBody(ctx context.Context, results []plan.Result) *release.Body {
	p := run.plan
	h := run.history
	run.body.Changes = listChanges(p.Changes, results)
	state, err := run.engine.listAgain(ctx, p, true)
	if err != nil {
		return run.body
	}
	earlier := h.entries(h.keptNumbers())
	known := slices.Concat(run.body.Entities, earlier)
	if run.header.Result == release.RolledBack {
		// The earlier versions have the checks that belong to what is live.
		known = slices.Concat(earlier, run.body.Entities)
	}
	entries, err := newCapturer(run.engine.client, state, nil).snapshot(ctx, owned(p.Owner, state.Entities), newVersions(known))
	if err == nil {
		run.body.Entities = entries
	}
	return run.body
}

// trimAgain deletes what has become unneeded with the result. It records
// the result first, so that a run that is killed now leaves a good release.
func (run *lockedRun) trimAgain(ctx context.Context, changedBody *release.Body) error {
	if err := run.held.Update(ctx, run.header, changedBody); err != nil {
		return err
	}
	ctx, cancel := run.held.Guard(ctx)
	defer cancel()
	rows, err := run.engine.client.List(ctx, entity.Function, len(run.plan.state.Rows))
	if err != nil {
		return err
	}
	now, err := release.NewHistory(run.plan.Owner, rows)
	if err != nil {
		return err
	}
	return run.history.store.Delete(ctx, now.Unneeded(run.header, run.neededEntries()))
}
