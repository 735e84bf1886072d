package resource

import (
	"context"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// dependentsGrace is how long a deletion waits for the resources that use this one to
// be deleted too. kubectl and the namespace controller delete one resource after another.
const dependentsGrace = 4 * time.Second

// Finalize implements controller.Handler.
func (h handler) Finalize(ctx context.Context, r *controller.Reconciliation) error {
	resource := r.Object.(controller.EntityObject)
	toDelete, _ := convertOffline(ctx, resource)
	if toDelete == nil {
		return nil
	}
	spec := resource.GetEntitySpec()
	return h.connections.RunDeletion(ctx, r, connection.Deletion{
		Subject: toDelete.String(), Suspended: spec.Suspend, Policy: spec.DeletionPolicy,
		Destroy: func(ctx context.Context, session *connection.Session) error {
			return reconciler{r, resource, session}.finalize(ctx, toDelete)
		},
	})
}

func (c reconciler) finalize(ctx context.Context, toDelete *entity.Entity) error {
	if !toDelete.Orphan && !c.session.HasTaker(toDelete) {
		if err := c.waitForDependents(); err != nil {
			return err
		}
	}
	options := c.entityOptions(engine.Policy{ForceFeeds: controller.ForcesFeeds(c.resource)}, c.session.FeedLookup(nil))
	if err := c.destroy(ctx, toDelete, options); err != nil {
		return err
	}
	return c.destroyKeptPackage(ctx, toDelete.Name.Parent())
}

// waitForDependents returns an error while resources that use this one should be deleted first.
func (c reconciler) waitForDependents() error {
	all := c.findDependents(c.resource)
	deleting := slices.DeleteFunc(slices.Clone(all), isStaying)
	cycle := findCycle(c.resource, c.findDeletingDependents)
	graceLeft := time.Until(c.resource.GetDeletionTimestamp().Add(dependentsGrace))
	switch {
	case len(deleting) > 0 && cycle == nil:
		return controller.Deleting("waiting for %s to be deleted first", controller.DescribeSome(deleting))
	case len(all) > len(deleting) && graceLeft > 0:
		c.r.RequeueAfter = graceLeft
		return controller.Deleting("about to be deleted, though used by %s", controller.DescribeSome(all))
	default:
		return nil
	}
}

// destroy deletes or orphans one entity, and records what other resources must clean up after it.
func (c reconciler) destroy(ctx context.Context, toDelete *entity.Entity, options engine.EntityOptions) error {
	unlock, err := c.session.Engine.Lock(ctx, toDelete.Name)
	if err != nil {
		return err
	}
	defer unlock()
	cache := c.session.Cache
	p, results, err := c.session.Destroy(ctx, engine.NewDestroyEntityRequest(toDelete, options))
	if p != nil && slices.ContainsFunc(p.Changes, func(change *plan.Change) bool { return len(change.Live.Links) > 0 }) {
		cache.DeletedTriggers.Store(toDelete.Name, true)
	}
	if err != nil {
		return err
	}
	if len(p.Kept) > 0 || slices.ContainsFunc(results, wasKept) {
		cache.KeptPackages.Store(toDelete.Name, options.Owner)
	} else {
		cache.KeptPackages.Delete(toDelete.Name)
	}
	return nil
}

func wasKept(result plan.Result) bool {
	return result.Status == plan.Kept && result.Change.Action == plan.Delete
}

// destroyAs deletes an entity on behalf of the resource that owns it.
func (c reconciler) destroyAs(ctx context.Context, owner entity.Owner, kind entity.Kind, name entity.Name) error {
	return c.destroy(ctx, &entity.Entity{Kind: kind, Name: name}, engine.EntityOptions{Owner: owner, Catalog: c.session.Catalog})
}

// destroyKeptPackage finishes the deletion of a package that had to stay because it still held this function.
func (c reconciler) destroyKeptPackage(ctx context.Context, name entity.Name) error {
	owner, kept := c.session.Cache.KeptPackages.Load(name)
	if !kept || slices.ContainsFunc(c.findDeclarers(name), isStaying) {
		return nil
	}
	return c.destroyAs(ctx, owner.(entity.Owner), entity.Package, name)
}
