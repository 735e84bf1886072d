package controller

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// RemoveAnnotation removes an annotation from the resource, unless the resource has changed meanwhile.
func (r *Reconciliation) RemoveAnnotation(ctx context.Context, name string) error {
	patched := r.metadata()
	patch := fmt.Appendf(nil, `{"metadata":{"resourceVersion":%q,"annotations":{%q:null}}}`, patched.ResourceVersion, name)
	if err := r.Operator.Client.Patch(ctx, patched, client.RawPatch(types.MergePatchType, patch)); err != nil {
		return fmt.Errorf("removing the annotation %s: %w", name, err)
	}
	for _, obj := range []Object{r.Object, r.Saved} {
		delete(obj.GetAnnotations(), name)
		obj.SetResourceVersion(patched.ResourceVersion)
	}
	r.loop.writes.record(r.Object)
	return nil
}
