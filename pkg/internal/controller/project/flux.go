package project

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

const fluxGroup = "source.toolkit.fluxcd.io"

// artifact is the status.artifact of a Flux source.
type artifact struct{ url, revision, digest string }

func (c *reconciler) fetchFlux(ctx context.Context, spec *v1alpha1.FluxSource) error {
	a, err := c.readArtifact(ctx, spec)
	switch {
	case meta.IsNoMatchError(err):
		return controller.Waiting("the cluster has no kind %s; install Flux's source-controller, or use source.git", spec.Kind)
	case apierrors.IsNotFound(err):
		return controller.Waiting("%s %s does not exist", spec.Kind, spec.Name)
	case err != nil:
		return fmt.Errorf("reading %s %s: %w", spec.Kind, spec.Name, err)
	case a.url == "" || a.revision == "":
		return controller.Waiting("%s %s has no artifact yet", spec.Kind, spec.Name)
	}

	origin := spec.Kind + "/" + a.digest
	var checkout *source.Checkout
	if c.workspace.revisionOf(origin) != a.revision {
		end := c.waitForSource(ctx)
		checkout, err = c.r.Operator.Fetcher.FetchArtifact(ctx, a.url, a.digest)
		end()
	}
	if err != nil && !source.IsPermanent(err) {
		// Depending on the network plugin, a NetworkPolicy shows as a timeout or as a refused connection.
		err = fmt.Errorf("%w. If source-controller cannot be reached, Flux's NetworkPolicy may admit only its own namespace; "+
			"apply manifests/flux to admit the operator", err)
	}
	if err := c.finishFetch(origin, a.revision, checkout, err); err != nil {
		return err
	}
	c.workspace.artifact = a
	return nil
}

// readArtifact also starts to watch the source's kind.
func (c *reconciler) readArtifact(ctx context.Context, spec *v1alpha1.FluxSource) (artifact, error) {
	mapping, err := c.r.Operator.Client.RESTMapper().RESTMapping(schema.GroupKind{Group: fluxGroup, Kind: spec.Kind})
	if err == nil {
		err = c.r.WatchKind(mapping.GroupVersionKind)
	}
	if err != nil {
		return artifact{}, err
	}
	var found unstructured.Unstructured
	found.SetGroupVersionKind(mapping.GroupVersionKind)
	err = c.r.Operator.APIReader.Get(ctx, client.ObjectKey{Namespace: c.project.Namespace, Name: spec.Name}, &found)
	field := func(name string) string {
		value, _, _ := unstructured.NestedString(found.Object, "status", "artifact", name)
		return value
	}
	return artifact{field("url"), field("revision"), field("digest")}, err
}

// adviseOnFluxExclusions adds to the first error about a missing file that Flux may have left the file out.
func adviseOnFluxExclusions(errs diag.List) diag.List {
	errs = errs.Sorted()
	if i := slices.IndexFunc(errs, func(d diag.Diagnostic) bool { return d.Code == diag.MissingFile }); i >= 0 {
		errs[i].Advisef("if the file is in the repository, set spec.ignore on the Flux source or use source.git, since " +
			"Flux leaves symbolic links out of an artifact, and by default *.jpg, *.jpeg, *.gif, *.png, *.wmv, *.flv, *.tar.gz and *.zip")
	}
	return errs
}
