// Package project reconciles Projects. It fetches a Project's source, loads the
// manifests in it as the command line would, and has the engine deploy them.
package project

import (
	"context"
	"errors"
	"sync"

	"golang.org/x/sync/semaphore"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/isolate"
)

// parallelLoads bounds the memory that repositories take while they are read.
const parallelLoads = 2

type handler struct {
	connections *connection.Reconciler
	loads       *semaphore.Weighted
	builds      *isolate.Pool
	// workspaces maps the key of a Project to its *workspace.
	workspaces sync.Map
}

// Register adds the controller of Projects.
func Register(ctx context.Context, o *controller.Operator, connections *connection.Reconciler) error {
	return o.Register(ctx, &v1alpha1.Project{}, &handler{
		connections: connections,
		loads:       semaphore.NewWeighted(parallelLoads),
		builds:      isolate.NewPool(o.Options.Builds, o.Fetcher, o.Options.TempDir),
	})
}

// reconciler reconciles one Project once.
type reconciler struct {
	handler   *handler
	r         *controller.Reconciliation
	session   *connection.Session
	project   *v1alpha1.Project
	workspace *workspace
	variables variables
	// before is the Project as the reconcile found it.
	before *v1alpha1.Project
	// revision is the source's revision. It is empty while that is not known.
	revision string
	// applied is the revision whose plan this reconcile has applied, if any.
	applied v1alpha1.LiveRevision
	// settled has the entities that this reconcile has brought up to date, which no older revision may write.
	settled sets.Set[entity.Name]
	// attemptDigest identifies what is being deployed, once the files have been loaded.
	attemptDigest string
	// releaseFailure is set if a write or a check failed in a way that a rollback can undo.
	releaseFailure error
	// waitingFor names what the reconcile waits for, in case its time runs out.
	waitingFor string
}

// Reconcile implements controller.Handler.
func (h *handler) Reconcile(ctx context.Context, r *controller.Reconciliation) error {
	project := r.Object.(*v1alpha1.Project)
	if project.Spec.Suspend {
		return controller.Suspended()
	}
	r.RequeueAfter = connection.Interval(project.Spec.Interval)
	session, err := h.connections.Open(ctx, r)
	if err != nil {
		return err
	}
	defer session.EndAttempt()
	c := &reconciler{
		handler: h, r: r, session: session, project: project, workspace: h.workspaceOf(project),
		before: project.DeepCopy(), settled: sets.New[entity.Name](),
	}
	project.Status.Errors = nil
	project.Status.PendingChanges = nil
	c.fillInLiveRevisions()
	defer func() { c.workspace.keepOnly(project.Status.LiveRevisions) }()

	attempt := c.startAttempt(ctx)
	defer attempt.stop()
	err = c.withTimeout(attempt.ctx, func(ctx context.Context) error { return c.run(ctx, attempt) })
	if err != nil && attempt.ctx.Err() == nil {
		err = c.afterFailure(attempt.ctx, err)
		c.repairLiveRevisions(attempt.ctx)
	}
	if cause := context.Cause(attempt.ctx); err != nil && errors.Is(cause, errSuperseded) {
		return c.giveWay(ctx, cause)
	}
	return c.reportFailure(ctx, err)
}

// run fetches the source's revision and deploys it.
func (c *reconciler) run(ctx context.Context, attempt *attempt) error {
	// A rollback does not wait for the source, which may be down.
	if c.noteRollbackRequest() {
		return errHeldBack
	}
	if err := c.fetch(ctx); err != nil {
		if c.isHeldOnRequest() {
			c.addError(controller.ResultOf(err).Message)
			return errHeldBack
		}
		if c.workspace.isDeployed(c.project) {
			// Changes to Secrets and ConfigMaps are deployed while the source is down, but the status reports its failure.
			_ = c.loadAndDeploy(ctx, false)
		}
		return err
	}
	attempt.watchSource(c.revision)
	if err := c.endOutdatedRollback(ctx); err != nil {
		return err
	}
	if c.isHeldOnRequest() {
		return errHeldBack
	}
	return c.loadAndDeploy(ctx, true)
}
