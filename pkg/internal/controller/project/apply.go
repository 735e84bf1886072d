package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// lockPoll is how soon to look again at a lock that another run holds.
const lockPoll = 5 * time.Second

// apply carries out the plan for the current revision, and records in the status what became of it.
func (c *reconciler) apply(ctx context.Context, p *engine.Plan) error {
	if err := c.r.AddFinalizer(ctx); err != nil {
		return err
	}
	isRoutine := c.isRoutine(p)
	p.SetAttempt(c.attemptDigest)
	if isRoutine {
		p.SkipRelease()
	}
	c.recordSecretSources(p.Desired)
	doing := "deploying " + c.workspace.revision
	if err := c.saveIntent(ctx, p, doing); err != nil {
		return err
	}
	results, err := c.applyWithProgress(ctx, p, doing)
	if results == nil {
		return c.classifyApply(nil, err)
	}
	c.setResults(p, results)
	c.updateInventory(p, results)
	c.applied = c.currentRevision()
	c.settle(p, results)
	c.project.Status.PassedChecks = controller.PassedChecks(p)
	c.reportRevision(ctx, results, err == nil)
	if err == nil {
		return nil
	}
	err = c.classifyApply(results, err)
	if !isRoutine {
		c.releaseFailure = err
	}
	return err
}

// saveIntent saves what a restarted operator must know of a plan that it did not finish. It also ends the
// Project's readiness, since a new revision, a changed Secret and drift leave the generation as it is.
func (c *reconciler) saveIntent(ctx context.Context, p *engine.Plan, doing string) error {
	if len(p.Changes) == 0 {
		return nil
	}
	removes := c.dropRemovals(p)
	isNew := c.addLiveRevision()
	if !removes && !isNew && !controller.IsReady(c.project) {
		return nil
	}
	return c.r.PatchProgress(ctx, doing)
}

// classifyApply turns the error of a plan that was applied into that of the reconcile.
func (c *reconciler) classifyApply(results []plan.Result, err error) error {
	if locked, ok := errors.AsType[*engine.LockedError](err); ok {
		c.r.RequeueAfter = min(c.r.RequeueAfter, lockPoll)
		return controller.Waiting("%v; the lock of an operator that was killed is void after %s", locked, release.LockDuration)
	}
	pruningWaits := slices.ContainsFunc(results, func(result plan.Result) bool {
		return result.Status == plan.Skipped && result.Change.Action == plan.Delete
	})
	if failures := controller.FailedChecks(err); len(failures) > 0 {
		return controller.CheckFailed(c.reportChecks(failures, pruningWaits), err)
	}
	if pruningWaits {
		err = fmt.Errorf("%w. Pruning waits until that succeeds", err)
	}
	return c.session.Classify(err)
}
