package controller

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
)

// AddFinalizer saves the finalizer. It must succeed before the first write to
// OpenWhisk, or a deletion could leave the entity behind.
func (r *Reconciliation) AddFinalizer(ctx context.Context) error {
	return r.patchFinalizers(ctx, controllerutil.AddFinalizer)
}

func (r *Reconciliation) removeFinalizer(ctx context.Context) error {
	return r.patchFinalizers(ctx, controllerutil.RemoveFinalizer)
}

func (r *Reconciliation) patchFinalizers(ctx context.Context, change func(client.Object, string) bool) error {
	ctx, cancel := context.WithTimeout(ctx, apiTimeout)
	defer cancel()
	patched := r.metadata()
	if !change(patched, v1alpha1.Finalizer) {
		return nil
	}
	// The response to a patch that ends the resource may still show the old finalizers.
	finalizers := slices.Clone(patched.Finalizers)
	err := r.Operator.Client.Patch(ctx, patched, client.MergeFromWithOptions(r.metadata(), client.MergeFromWithOptimisticLock{}))
	if err != nil {
		return fmt.Errorf("saving the finalizer: %w", err)
	}
	for _, obj := range []Object{r.Object, r.Saved} {
		obj.SetFinalizers(finalizers)
		obj.SetResourceVersion(patched.ResourceVersion)
	}
	r.loop.writes.record(r.Object)
	return nil
}

// finalize calls the handler unless the resource is being deleted along with its
// CRD, since uninstalling the operator must not delete anyone's functions. It reads
// the CRD from the API server, because a cache could be late.
func (r *Reconciliation) finalize(ctx context.Context) error {
	crd := NewMetadata(schema.GroupVersionKind{Group: "apiextensions.k8s.io", Version: "v1", Kind: "CustomResourceDefinition"})
	err := r.Operator.APIReader.Get(ctx, client.ObjectKey{Name: pluralOf(r.loop.kind) + "." + v1alpha1.Group}, crd)
	switch {
	case apierrors.IsNotFound(err), IsDeleting(crd):
		log.FromContext(ctx).Info("Leaving OpenWhisk as it is, as the resource goes with its CRD")
		return nil
	case err != nil:
		return fmt.Errorf("reading the CRD: %w", err)
	default:
		return r.loop.handler.Finalize(ctx, r)
	}
}
