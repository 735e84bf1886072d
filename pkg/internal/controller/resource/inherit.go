package resource

import (
	"context"
	"maps"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/convert"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	declaration "github.com/wskctl/wskctl/pkg/internal/manifest/resource"
)

// inherit gives an entity the values of its parent package. It takes what the Package
// has applied, and not what it declares, or else a function would be restarted or a
// feed registered before the package has changed.
func (c reconciler) inherit(ctx context.Context, want *entity.Entity, converter *convert.Converter) error {
	if want.InheritsFrom().IsZero() {
		return nil
	}
	declarers := c.findDeclarers(want.InheritsFrom())
	i := slices.IndexFunc(declarers, func(obj controller.Object) bool {
		pkg, ok := obj.(*v1alpha1.Package)
		return ok && pkg.Status.Entity != ""
	})
	if i < 0 {
		return nil
	}
	parent := declarers[i]
	pkg := c.session.Cache.LastResult(parent).Package
	if pkg == nil && controller.IsReady(parent) {
		// The operator has just started, and the Package's reconcile will enqueue this resource.
		return controller.ErrSkip
	}
	if pkg == nil {
		pkg, _ = converter.Convert(ctx, declaration.Resource{Object: parent})
		if pkg == nil || pkg.Incomplete {
			return controller.Waiting("waiting for %s", controller.Describe(parent))
		}
	}
	want.Inherit(pkg)
	return nil
}

// sameInheritance reports whether two versions of a package pass on the same values. The old one may be nil.
func sameInheritance(old, updated *entity.Entity) bool {
	if old == nil {
		return false
	}
	if old.IsBinding() || updated.IsBinding() {
		return maps.Equal(old.Parameters, updated.Parameters)
	}
	var oldChild, newChild entity.Entity
	oldChild.Inherit(old)
	newChild.Inherit(updated)
	return maps.Equal(oldChild.PackageEnv, newChild.PackageEnv) && oldChild.PublishSecrets == newChild.PublishSecrets
}
