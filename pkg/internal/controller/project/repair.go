package project

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// maxLiveRevisions bounds the checkouts of a Project whose revisions keep failing halfway.
const maxLiveRevisions = 3

// currentRevision describes the revision that the workspace has.
func (c *reconciler) currentRevision() v1alpha1.LiveRevision {
	return v1alpha1.LiveRevision{
		Revision: c.workspace.revision, Path: c.project.Spec.Path,
		ArtifactURL: c.workspace.artifact.url, ArtifactDigest: c.workspace.artifact.digest,
	}
}

// fillInLiveRevisions completes the status of an earlier release of the operator, which recorded none.
func (c *reconciler) fillInLiveRevisions() {
	status := &c.project.Status
	if len(status.LiveRevisions) == 0 && status.LastAppliedRevision != "" {
		status.LiveRevisions = []v1alpha1.LiveRevision{{Revision: status.LastAppliedRevision, Path: c.project.Spec.Path}}
	}
}

// addLiveRevision records that entities are about to come from the current revision, and reports whether that is news.
func (c *reconciler) addLiveRevision() bool {
	current := c.currentRevision()
	live := c.project.Status.LiveRevisions
	if len(live) > 0 && live[0] == current {
		return false
	}
	live = slices.Insert(slices.Clone(live), 0, current)
	if len(live) > maxLiveRevisions {
		// The oldest was deployed in full, so most entities come from it.
		live = slices.Delete(live, maxLiveRevisions-1, len(live)-1)
	}
	c.project.Status.LiveRevisions = live
	return true
}

// settle records the entities that now match a plan.
func (c *reconciler) settle(p *engine.Plan, results []plan.Result) {
	var unfinished []entity.Name
	for i, change := range p.Changes {
		if i >= len(results) || results[i].Status != plan.Done {
			unfinished = append(unfinished, change.Subject().Name)
		}
	}
	for _, expected := range p.Expectations {
		if !slices.Contains(unfinished, expected.Name()) {
			c.settled.Insert(expected.Name())
		}
	}
}

// repairLiveRevisions looks after what is deployed while the source's revision cannot be: it undoes
// drift and deploys rotated Secrets. Its failures go into the status's errors, after those of the revision.
func (c *reconciler) repairLiveRevisions(ctx context.Context) {
	if c.project.Spec.PlanOnly || !controller.HasFinalizer(c.project) {
		return
	}
	status := &c.project.Status
	errs := status.Errors
	err := c.withTimeout(ctx, c.repairAll)
	status.Errors = errs
	if err != nil {
		c.addError("what is deployed cannot be repaired or given rotated Secrets: " + controller.Wording().Explain(err))
	}
}

// repairScope says which of its two jobs a repair does.
type repairScope struct{ drift, secrets bool }

// repairAll goes by the files, since only they say where every secret comes from, and by the last good release if they are gone.
func (c *reconciler) repairAll(ctx context.Context) error {
	good := c.lastGood()
	hasRelease := good != nil && c.keptReleases() > 0
	if hasRelease && c.isRolledBack() {
		return c.repairRolledBack(ctx, *good)
	}
	both := repairScope{drift: true, secrets: true}
	err := c.repairFromFiles(ctx, both)
	if err != nil && hasRelease {
		return c.repairFromRelease(ctx, *good, both)
	}
	return err
}

// repairRolledBack undoes drift by the release, as the files may give other values by now.
func (c *reconciler) repairRolledBack(ctx context.Context, good v1alpha1.Release) error {
	// A release that was asked for may be old, and its files may hold a secret that has been replaced since.
	if !c.isHeldOnRequest() {
		_ = c.repairFromFiles(ctx, repairScope{secrets: true}) // The release stands in for files that are gone.
	}
	err := c.repairFromRelease(ctx, good, repairScope{drift: true, secrets: true})
	if err == nil {
		return nil
	}
	// The history has only code that was replaced, so only the files can bring back a function that someone has deleted.
	driftErr := c.repairFromFiles(ctx, repairScope{drift: true})
	if secretsErr := c.repairFromRelease(ctx, good, repairScope{secrets: true}); secretsErr != nil || driftErr == nil {
		return secretsErr
	}
	return err
}

func (c *reconciler) repairFromFiles(ctx context.Context, scope repairScope) error {
	var failures []string
	for _, live := range c.project.Status.LiveRevisions {
		if err := c.repairRevision(ctx, live, scope); err != nil {
			failures = append(failures, live.Revision+": "+controller.Wording().Explain(err))
		}
	}
	if len(failures) == 0 {
		return nil
	}
	return errors.New(strings.Join(failures, ". "))
}

func (c *reconciler) repairFromRelease(ctx context.Context, good v1alpha1.Release, scope repairScope) error {
	request, err := c.newRollbackRequest(ctx, c.newInputs(), engine.RollbackOptions{
		Number: int(good.Number), Checks: engine.CheckOptions{Disabled: true}, Release: engine.ReleaseOptions{Unrecorded: true},
	})
	if err != nil {
		return err
	}
	return c.applyRepair(ctx, request, fmt.Sprintf("release %d (%s)", good.Number, good.Revision), scope)
}

// repairRevision loads a live revision again, and writes only those of its entities that have drifted or have new secrets.
func (c *reconciler) repairRevision(ctx context.Context, live v1alpha1.LiveRevision, scope repairScope) error {
	if live == c.applied {
		return nil
	}
	checkout, err := c.checkoutOf(ctx, live)
	if err != nil {
		return err
	}
	in := c.newInputs()
	if errs := c.readVariables(ctx, in); len(errs) > 0 {
		return errors.New(controller.Summarize(errs))
	}
	loaded, err := c.load(ctx, in, checkout, directoryOf(live.Path))
	if err != nil {
		return err
	}
	defer loaded.Close()
	if errs := loaded.Diagnostics().Errors(); len(errs) > 0 {
		return errors.New(controller.Summarize(c.variables.redact(errs)))
	}
	options := c.deployOptions()
	options.Prune = false
	options.Release = engine.ReleaseOptions{Info: infoOf(live.Revision), Unrecorded: true}
	options.Checks = engine.CheckOptions{Disabled: true}
	return c.applyRepair(ctx, engine.NewDeployRequest(loaded, options), live.Revision, scope)
}

func (c *reconciler) applyRepair(ctx context.Context, request *engine.Request, revision string, scope repairScope) error {
	skip := func(change *plan.Change) bool {
		isDrift := change.Drift != ""
		return c.settled.Has(change.Subject().Name) || isDrift && !scope.drift || !isDrift && !scope.secrets
	}
	p, err := c.session.PlanRepair(ctx, request, skip)
	if err == nil && hasDriftAndSecrets(p) {
		// Undoing drift may need code that cannot be had, as when a registry is down, so the secrets go
		// first. Any that fail are in the next plan again.
		_ = c.applyRepair(ctx, request, revision, repairScope{secrets: true})
		p, err = c.session.PlanRepair(ctx, request, skip)
	}
	if err == nil {
		p, err = c.session.Engine.Build(ctx, p)
	}
	if err != nil {
		return err
	}
	p.Diagnostics = c.variables.redact(p.Diagnostics).Errors()
	if err := c.session.Check(ctx, p); err != nil {
		return err
	}
	results, err := c.session.ApplyRevision(ctx, p, applyOptions())
	c.settle(p, results)
	if changes := describeChanges(results); changes != "" {
		c.r.Event(ctx, corev1.EventTypeNormal, "SecretsRotated", revision+" has its new secrets: "+changes)
	}
	return err
}

// hasDriftAndSecrets reports whether the plan of a repair has both kinds of change.
func hasDriftAndSecrets(p *engine.Plan) bool {
	return slices.ContainsFunc(p.Changes, func(change *plan.Change) bool { return change.Drift != "" }) &&
		slices.ContainsFunc(p.Changes, func(change *plan.Change) bool { return change.Drift == "" })
}
