package controller

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

func (o *operator) managerPrefix() string { return "k8s:" + o.options.Cluster + "/" }

// ownerOf leaves the UID out, so that a restored cluster carries on.
func (o *operator) ownerOf(obj object) entity.Owner {
	return entity.Owner{
		Project: obj.GetLabels()[v1alpha1.ProjectLabel],
		Manager: o.managerPrefix() + strings.Join([]string{obj.GetNamespace(), outlineOf(obj).kind, obj.GetName()}, "/"),
	}
}

// checkTakeovers returns an outcome if the plan takes an entity from another
// resource that still exists: the two would take it from each other for ever.
func (o *operator) checkTakeovers(ctx context.Context, owner entity.Owner, changes []*plan.Change) (outcome, bool) {
	for _, change := range changes {
		if change.Live == nil || change.Live.Mark == nil || owner.Owns(change.Live.Mark.Owner) {
			continue
		}
		switch exists, err := o.managerExists(ctx, change.Live.Mark.Manager); {
		case err != nil:
			return retrying(err), true
		case exists:
			return stalled(reasonConflict, "%s belongs to %s, which still exists; delete that resource first, or choose another name", change.Live, change.Live.Mark.Owner), true
		}
	}
	return outcome{}, false
}

// managerExists reads uncached, as the resource may be in another shard.
func (o *operator) managerExists(ctx context.Context, manager string) (bool, error) {
	path, inCluster := strings.CutPrefix(manager, o.managerPrefix())
	parts := strings.Split(path, "/")
	if !inCluster || len(parts) != 3 {
		return false, nil
	}
	var resource metav1.PartialObjectMetadata
	resource.SetGroupVersionKind(v1alpha1.GroupVersion.WithKind(parts[1]))
	switch err := o.live.Get(ctx, client.ObjectKey{Namespace: parts[0], Name: parts[2]}, &resource); {
	case apierrors.IsNotFound(err), meta.IsNoMatchError(err):
		return false, nil
	case err != nil:
		return false, fmt.Errorf("looking for the owner %s: %w", manager, err)
	default:
		return true, nil
	}
}
