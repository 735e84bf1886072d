package project

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/controller/connection"
	"github.com/wskctl/wskctl/pkg/internal/engine"
)

// Finalize implements controller.Handler. It needs no files, because the marks say which entities are the Project's.
func (h *handler) Finalize(ctx context.Context, r *controller.Reconciliation) error {
	spec := r.Object.(*v1alpha1.Project).Spec
	deletion := connection.Deletion{
		Subject: "all that the Project deployed", Suspended: spec.Suspend, Policy: spec.DeletionPolicy,
		Destroy: func(ctx context.Context, session *connection.Session) error {
			owner := session.OwnerOf(r.Object)
			options := engine.DestroyOptions{
				Identity:   engine.Identity{Manager: owner.Manager, Name: owner.Project},
				Orphan:     spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan,
				ForceFeeds: controller.ForcesFeeds(r.Object),
			}
			_, _, err := session.Destroy(ctx, engine.NewDestroyAllRequest(options, session.FeedLookup(spec.VariablesFrom), nil))
			return err
		},
	}
	if spec.PlanOnly {
		return deletion.Abandon(ctx, r, "planOnly is set")
	}
	return h.connections.RunDeletion(ctx, r, deletion)
}

// Forget implements controller.Handler.
func (h *handler) Forget(kind string, key client.ObjectKey) {
	h.connections.ForgetUser(kind, key)
	h.builds.Forget(key.Namespace, key.Name)
	found, ok := h.workspaces.LoadAndDelete(key)
	if ok {
		found.(*workspace).remove()
	}
}
