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

// parseManager returns the resource that a mark's manager names, if that has this cluster's name.
func (s *Session) parseManager(manager string) (kind string, key client.ObjectKey, inCluster bool) {
	id, inCluster := strings.CutPrefix(manager, managerPrefix(s.r.Operator))
	parts := strings.Split(id, "/") // They are the namespace, the kind and the name.
	if !inCluster || len(parts) != 3 {
		return "", key, false
	}
	return parts[1], client.ObjectKey{Namespace: parts[0], Name: parts[2]}, true
}

// managerExists reports whether a mark's manager is a resource in any namespace or shard of this cluster.
func (s *Session) managerExists(ctx context.Context, manager string) (bool, error) {
	kind, key, inCluster := s.parseManager(manager)
	if !inCluster {
		return false, nil
	}
	return s.r.Operator.Exists(ctx, key, controller.NewMetadata(v1alpha1.GroupVersion.WithKind(kind)))
}

func hasOthersMark(p *engine.Plan, live *entity.Live) bool {
	return live != nil && live.Mark != nil && !p.Owner.Owns(live.Mark.Owner)
}

// checkTakeovers refuses a plan that takes an entity from another resource that still exists
// and has not let go of it, because the two would take it from each other for ever.
func (s *Session) checkTakeovers(ctx context.Context, p *engine.Plan) error {
	for _, change := range p.Changes {
		live := change.Live
		if !hasOthersMark(p, live) || s.handovers.Take[live.Name] == live.Mark.Owner {
			continue
		}
		exists, err := s.managerExists(ctx, live.Mark.Manager)
		if err != nil {
			return err
		}
		if exists {
			return controller.Stalled(v1alpha1.ReasonOwnershipConflict,
				"%s belongs to %s, which still exists, and a handover needs the same Connection and the same kind of entity; "+
					"remove it there first, or choose another name", live, live.Mark.Owner)
		}
	}
	return nil
}

// stillOwned is the error of a resource that may take an entity from a sibling that has not let go of it.
func stillOwned(live *entity.Live, giver controller.Object) error {
	why := "which still exists; delete that resource"
	switch {
	case controller.KindOf(giver) != controller.KindProject:
	case writes(giver):
		why = "which still declares it, or cannot load all its files; remove it from that Project's files"
	default:
		why = "which is suspended or only plans; let that Project deploy a revision without it"
	}
	return controller.Stalled(v1alpha1.ReasonOwnershipConflict,
		"%s belongs to %s, %s to hand it over, or choose another name", live, live.Mark.Owner, why)
}
