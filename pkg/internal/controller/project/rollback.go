package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// rollBack carries out status.rollback. It may be stopped at any point, and is then run again.
func (c *reconciler) rollBack(ctx context.Context) error {
	rollback := c.project.Status.Rollback
	if rollback.Request == "" {
		return c.restoreLastGood(ctx)
	}
	number, err := strconv.ParseUint(rollback.Request, 10, 31)
	if err != nil || number == 0 {
		return controller.Invalid("the annotation %s is %q, and must be the number of a release; see kubectl wsk history",
			v1alpha1.RollbackAnnotation, controller.TruncateTo(rollback.Request, 20))
	}
	if err := c.readHistory(ctx); err != nil {
		return err
	}
	options := engine.RollbackOptions{
		Number: int(number),
		Checks: c.r.CheckOptions(c.project.Status.PassedChecks),
		// The attempt keeps the retries of a rollback that fails from crowding out the other releases.
		Release: c.releaseOptions(release.Info{Attempt: "rollback " + rollback.Request, Message: "rollback to release " + rollback.Request}),
	}
	if history := c.project.Status.History; len(history) > 0 && isGood(history[0]) && history[0].Restores == int32(number) {
		// Only the status is behind. The release that was asked for may have been trimmed since.
		options.Number = int(history[0].Number)
	}
	return c.restore(ctx, options)
}

// restoreLastGood undoes a revision that failed. It runs no checks: the release has passed
// them, and if they failed now, for a cause outside it, there would be nothing better to run.
func (c *reconciler) restoreLastGood(ctx context.Context) error {
	if err := c.readHistory(ctx); err != nil {
		return err
	}
	good := c.lastGood()
	if good == nil {
		return controller.Invalid("the history has no good release any more; push a fix")
	}
	return c.restore(ctx, engine.RollbackOptions{
		Number:  int(good.Number),
		Checks:  engine.CheckOptions{Disabled: true},
		Release: c.releaseOptions(release.Info{Attempt: "rollback", Message: fmt.Sprintf("rollback to release %d after a failure", good.Number)}),
	})
}

// readHistory brings status.history up to date, which it is not after a restart.
func (c *reconciler) readHistory(ctx context.Context) error {
	history, err := c.session.Engine.History(ctx, c.session.OwnerOf(c.project))
	if err != nil {
		return c.session.Classify(err)
	}
	var releases []release.Release
	for _, details := range history.Releases {
		releases = append(releases, details.Release)
	}
	c.setHistory(releases, history.Default)
	return nil
}

// newRollbackRequest completes the options. A release gets the secrets as they are now, so that a revoked one does not return.
func (c *reconciler) newRollbackRequest(
	ctx context.Context, in *controller.Inputs, options engine.RollbackOptions,
) (*engine.Request, error) {
	lookup, err := c.releaseLookup(ctx, in)
	if err != nil {
		return nil, err
	}
	deploy := c.deployOptions()
	options.Identity = deploy.Identity
	options.Policy = deploy.Policy
	options.Explicit = deploy.Explicit
	options.WasDeployed = deploy.WasDeployed
	options.Lookup = lookup
	options.RefreshSecrets = true
	options.SkipTransferred = true
	// A release has the names that it was deployed under.
	options.Prefix = ""
	return engine.NewRollbackRequest(options), nil
}

// restore makes OpenWhisk match a release, and the status say so.
func (c *reconciler) restore(ctx context.Context, options engine.RollbackOptions) error {
	p, err := c.planRestore(ctx, options)
	if err != nil {
		return err
	}
	number := p.Restores().Number
	if c.isHeldOnRequest() {
		number, _ = strconv.Atoi(c.project.Status.Rollback.Request) // rollBack has checked it.
	}
	live := c.liveRevisionOf(*p.Restores())
	doing := fmt.Sprintf("rolling back to release %d", number)
	if err := c.r.AddFinalizer(ctx); err != nil {
		return err
	}
	if removes := c.dropRemovals(p); removes || len(p.Changes) > 0 && !c.isRetry() {
		if err := c.r.PatchProgress(ctx, doing); err != nil {
			return err
		}
	}
	results, err := c.applyWithProgress(ctx, p, doing)
	if results == nil {
		return c.classifyApply(nil, err)
	}
	c.updateInventory(p, results)
	// What this reconcile deployed before has been undone.
	c.applied = v1alpha1.LiveRevision{}
	c.settled.Clear()
	status := &c.project.Status
	if !options.Checks.Disabled {
		status.PassedChecks = controller.PassedChecks(p)
	}
	if err != nil {
		return c.classifyApply(results, err)
	}

	status.Counts = countsOf(p, results)
	status.LastAppliedRevision = live.Revision
	status.LiveRevisions = []v1alpha1.LiveRevision{live}
	if status.Rollback != nil {
		status.Rollback.Release = int32(number)
	}
	c.setURLs(p.URLs())
	c.r.Event(ctx, corev1.EventTypeNormal, "Restored",
		strings.TrimSuffix(fmt.Sprintf("release %d (%s) is restored: %s", number, live.Revision, describeChanges(results)), ": "))
	return nil
}

// isRetry reports whether the saved status has this rollback already.
func (c *reconciler) isRetry() bool {
	before := c.before.Status.Rollback
	now := c.project.Status.Rollback
	return before != nil && now != nil && *before == *now
}

func (c *reconciler) planRestore(ctx context.Context, options engine.RollbackOptions) (*engine.Plan, error) {
	in := c.newInputs()
	request, err := c.newRollbackRequest(ctx, in, options)
	if err != nil {
		return nil, err
	}
	p, err := c.session.Plan(ctx, request)
	switch {
	case errors.Is(err, engine.ErrNoRelease):
		return nil, controller.StalledBy(v1alpha1.ReasonInvalidSpec, err)
	case err != nil:
		return nil, c.session.Classify(err)
	case in.FailedTransiently():
		return nil, errors.New("a Secret that the release uses could not be read")
	}
	p.Diagnostics = c.variables.redact(p.Diagnostics)
	return p, c.session.Check(ctx, p)
}

// liveRevisionOf returns the revision that is live once a release has been restored.
func (c *reconciler) liveRevisionOf(restored release.Release) v1alpha1.LiveRevision {
	status := c.project.Status
	revision := revisionOf(restored)
	find := func(revision string) int {
		return slices.IndexFunc(status.LiveRevisions, func(live v1alpha1.LiveRevision) bool {
			return infoOf(live.Revision).Commit == infoOf(revision).Commit
		})
	}
	if i := find(revision); i >= 0 {
		return status.LiveRevisions[i]
	}
	// A revision that changes nothing makes no release, so the last good release may be older than the last good revision.
	if i := find(status.LastAppliedRevision); i >= 0 && !c.isHeldOnRequest() {
		return status.LiveRevisions[i]
	}
	return v1alpha1.LiveRevision{Revision: revision, Path: c.project.Spec.Path}
}
