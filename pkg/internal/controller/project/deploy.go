package project

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"strings"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// directoryOf turns a spec's path into one within the checkout.
func directoryOf(specPath string) string { return path.Clean(strings.TrimLeft(specPath, "/")) }

// loadAndDeploy deploys the revision that the workspace has. isNewest says that it has just been fetched.
func (c *reconciler) loadAndDeploy(ctx context.Context, isNewest bool) error {
	spec := c.project.Spec
	directory := directoryOf(spec.Path)
	if !fs.ValidPath(directory) {
		return controller.Invalid("path leads outside the repository; write one from its root")
	}
	in := c.newInputs()
	if errs := c.readVariables(ctx, in); len(errs) > 0 {
		return c.reject(in, errs)
	}
	// An optional source of variables may be missing, which says nothing about an error in the files.
	in.Missing = false
	end := c.waitFor(ctx, "the files to load, with what they download")
	loaded, err := c.load(ctx, in, c.workspace.checkout, directory)
	end()
	if err != nil {
		return err
	}
	defer loaded.Close()

	request := engine.NewDeployRequest(loaded, c.deployOptions())
	if isNewest {
		// This comes before dependsOn, as a dependency may be waiting to learn what this Project takes over.
		c.session.Declare(c.revision, request)
		if err := c.checkDependencies(ctx); err != nil {
			return err
		}
	}
	loadErrors := loaded.Diagnostics().Errors()
	if len(loadErrors) > 0 && len(spec.VariablesFrom) > 0 && connection.OnlyMissing(loadErrors) {
		// A Secret or a ConfigMap may yet gain the variable. Without variablesFrom, the Project itself must change.
		in.Missing = true
	}
	if len(loadErrors) > 0 || !request.NeedsServer() {
		return c.reject(in, request.Diagnostics().Errors())
	}
	if c.session.IsAtRest(c.workspace.revision, request) {
		c.r.SetReady(v1alpha1.ReasonDeployed, "%s is deployed", c.workspace.revision)
		return nil
	}
	return c.deploy(ctx, in, request)
}

// newInputs returns a reader that has the Project reconciled when something that it has read changes.
func (c *reconciler) newInputs() *controller.Inputs {
	in := c.r.NewInputs()
	in.OnRead = c.workspace.recordRead
	return in
}

func (c *reconciler) deployOptions() engine.DeployOptions {
	owner := c.session.OwnerOf(c.project)
	recording := c.releaseOptions(infoOf(c.workspace.revision))
	// The history may have been off for a while, and a rollback must not go back past what is live.
	recording.RecordLive = true
	return engine.DeployOptions{
		Identity: engine.Identity{Manager: owner.Manager, Name: owner.Project, DefaultName: c.project.Name, Prefix: c.project.Spec.Prefix},
		Policy:   c.session.Policy(c.project.Spec.OperatorSpec),
		// The Connection overrules the server that a manifest names, which often has another address inside a cluster.
		Explicit:    engine.Explicit{Host: true, Key: true, Namespace: true},
		Prune:       c.project.Spec.Prune,
		Checks:      c.r.CheckOptions(c.project.Status.PassedChecks),
		WasDeployed: c.wasDeployed(),
		Release:     recording,
	}
}

// reject reports input that has errors, without asking the server.
func (c *reconciler) reject(in *controller.Inputs, errs diag.List) error {
	errs = c.variables.redact(errs)
	if c.project.Spec.Source.Flux != nil {
		errs = adviseOnFluxExclusions(errs)
	}
	c.setErrors(errs)
	c.recordInvalid()
	return in.Classify(controller.Summarize(errs))
}

// recordInvalid stops relists from enqueuing the Project, unless it has an earlier revision to repair.
func (c *reconciler) recordInvalid() {
	if len(c.project.Status.LiveRevisions) == 0 {
		c.session.RecordInvalid()
	}
}

func (c *reconciler) deploy(ctx context.Context, in *controller.Inputs, request *engine.Request) error {
	c.attemptDigest = c.digestAttempt(request.Desired())
	if err := c.skipIfRolledBack(); err != nil {
		return err
	}
	c.waitingFor = "OpenWhisk"
	p, err := c.session.Plan(ctx, request)
	if err != nil {
		return c.session.Classify(err)
	}
	c.setHistory(p.Releases(), p.PreviousRelease())
	if err := c.skipIfFailedBefore(p); err != nil {
		return err
	}
	p.Diagnostics = c.variables.redact(p.Diagnostics)
	c.setErrors(p.Diagnostics.Errors())
	if c.lacksInventory() {
		c.setInventory(inventoryOf(p.Desired))
	}
	if errors.Is(p.Err(), engine.ErrDrift) {
		c.setPendingChanges(p)
	}
	if err := c.session.Check(ctx, p); err != nil {
		return err
	}
	revision := c.workspace.revision
	if c.project.Spec.PlanOnly {
		counts := c.setPendingChanges(p)
		c.session.RecordPlanned()
		c.r.SetReady(v1alpha1.ReasonPlanned, "%s would create %d, update %d and delete %d",
			revision, counts.Create, counts.Update, counts.Delete)
		return nil
	}
	if err := c.checkDeletions(p); err != nil {
		return err
	}
	p, err = c.build(ctx, in, p)
	if err != nil {
		return err
	}

	if err := c.apply(ctx, p); err != nil {
		return err
	}
	c.session.RecordDeployed(p, nil)
	c.project.Status.LastAppliedRevision = revision
	c.project.Status.LiveRevisions = []v1alpha1.LiveRevision{c.currentRevision()}
	c.workspace.generation = c.project.Generation
	c.setURLs(p.URLs())
	c.r.SetReady(v1alpha1.ReasonDeployed, "%s is deployed", revision)
	return nil
}

// checkDeletions refuses a plan that prunes more than maxDeletions allows.
func (c *reconciler) checkDeletions(p *engine.Plan) error {
	var pruned []string
	for _, change := range p.Changes {
		if change.Action == plan.Delete {
			pruned = append(pruned, change.Subject().String())
		}
	}
	limit := c.project.Spec.MaxDeletions
	if limit == nil || len(pruned) <= int(*limit) {
		return nil
	}
	c.setPendingChanges(p)
	return controller.Stalled(v1alpha1.ReasonTooManyDeletions,
		"nothing is written, as pruning would delete %d and maxDeletions is %d: %s; raise maxDeletions if that is meant",
		len(pruned), *limit, joinSome(pruned))
}
