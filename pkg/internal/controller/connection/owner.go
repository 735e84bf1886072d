package connection

import (
	"context"
	"path"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

func managerPrefix(o *controller.Operator) string { return "k8s:" + o.Options.Cluster + "/" }

func managerOf(o *controller.Operator, obj controller.Object) string {
	return managerPrefix(o) + path.Join(obj.GetNamespace(), controller.KindOf(obj), obj.GetName())
}

// OwnerOf returns the owner in the marks of a resource's entities. It leaves the
// UID out, so that a cluster that is restored from a backup still owns them.
func (s *Session) OwnerOf(obj controller.Object) entity.Owner {
	return entity.Owner{
		Project: obj.GetLabels()[v1alpha1.ProjectLabel],
		Manager: managerOf(s.r.Operator, obj),
	}
}

// checkTakeovers refuses a plan that takes an entity from another resource that
// still exists, because the two would take it from each other for ever.
func (s *Session) checkTakeovers(ctx context.Context, p *engine.Plan) error {
	for _, change := range p.Changes {
		live := change.Live
		if live == nil || live.Mark == nil || p.Owner.Owns(live.Mark.Owner) {
			continue
		}
		id, inCluster := strings.CutPrefix(live.Mark.Manager, managerPrefix(s.r.Operator))
		parts := strings.Split(id, "/") // They are the namespace, the kind and the name.
		if !inCluster || len(parts) != 3 {
			continue
		}
		owner := controller.NewMetadata(v1alpha1.GroupVersion.WithKind(parts[1]))
		exists, err := s.r.Operator.Exists(ctx, client.ObjectKey{Namespace: parts[0], Name: parts[2]}, owner)
		if err != nil {
			return err
		}
		if exists {
			return controller.Stalled(v1alpha1.ReasonOwnershipConflict,
				"%s belongs to %s, which still exists; delete that resource first, or choose another name", live, live.Mark.Owner)
		}
	}
	return nil
}
