package project

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/source"
)

// workspace keeps a Project's files between reconciles, so that an unchanged revision is not fetched again.
type workspace struct {
	// origin, revision and artifact say where checkout came from. Only a Flux source has an artifact.
	origin, revision string
	artifact         artifact
	checkout         *source.Checkout
	// earlier has the files of the older revisions that are still live, by revision.
	// The value is nil for a revision that the source no longer serves.
	earlier map[string]*source.Checkout
	// generation is the Project's generation when checkout was last deployed.
	generation int64
	// askedFor has the revision that each Project in dependsOn was last asked to load, so that it is asked only once.
	askedFor map[string]string
	// reads has as its keys the Secrets and ConfigMaps that this revision has asked for. Watches read it.
	reads sync.Map

	// mu guards dependencies, since a load fetches several repositories at once.
	mu sync.Mutex
	// dependencies is the directory of the repositories that checkout depends on, once it has had any.
	dependencies string
}

func (h *handler) workspaceOf(project *v1alpha1.Project) *workspace {
	empty := &workspace{earlier: map[string]*source.Checkout{}, askedFor: map[string]string{}}
	found, _ := h.workspaces.LoadOrStore(client.ObjectKeyFromObject(project), empty)
	return found.(*workspace)
}

// FindReaders implements controller.ReaderFinder. Only a Project's files say which Secrets and ConfigMaps they need.
func (h *handler) FindReaders(namespace, read string) (readers []reconcile.Request) {
	for key, found := range h.workspaces.Range {
		project := key.(client.ObjectKey)
		if _, reads := found.(*workspace).reads.Load(read); reads && project.Namespace == namespace {
			readers = append(readers, reconcile.Request{NamespacedName: project})
		}
	}
	return readers
}

func (w *workspace) recordRead(key string) { w.reads.Store(key, true) }

// revisionOf returns the revision that is checked out, or "" if the checkout is from another origin.
func (w *workspace) revisionOf(origin string) string {
	if w.origin != origin {
		return ""
	}
	return w.revision
}

// isDeployed reports whether the checkout is what the Project, as it is now, last deployed.
func (w *workspace) isDeployed(project *v1alpha1.Project) bool {
	return w.checkout != nil && w.generation == project.Generation && w.revision == project.Status.LastAppliedRevision &&
		project.Status.Rollback == nil && len(project.Status.LiveRevisions) == 1
}

// replace makes a checkout the current one. The one before it stays until keepOnly finds that it is not live.
func (w *workspace) replace(origin, revision string, checkout *source.Checkout) {
	if w.checkout != nil {
		w.removeEarlier(w.revision)
		w.earlier[w.revision] = w.checkout
	}
	// A push or a corrected URL may have brought back a revision that was gone.
	maps.DeleteFunc(w.earlier, func(_ string, earlier *source.Checkout) bool { return earlier == nil })
	w.origin = origin
	w.revision = revision
	w.artifact = artifact{}
	w.checkout = checkout
	w.reads.Clear()
}

// keepOnly removes the files of the older revisions that are not live.
func (w *workspace) keepOnly(live []v1alpha1.LiveRevision) {
	for revision := range w.earlier {
		isLive := slices.ContainsFunc(live, func(l v1alpha1.LiveRevision) bool { return l.Revision == revision })
		if !isLive || revision == w.revision {
			w.removeEarlier(revision)
		}
	}
}

func (w *workspace) removeEarlier(revision string) {
	if checkout := w.earlier[revision]; checkout != nil {
		_ = checkout.Remove() // A directory that is left among the temporary files does no harm.
	}
	delete(w.earlier, revision)
}

func (w *workspace) remove() {
	w.replace("", "", nil)
	w.keepOnly(nil)
	_ = os.RemoveAll(w.dependencies)
}

// dependencyDir makes the directory on first use.
func (w *workspace) dependencyDir(parent string) (string, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var err error
	if w.dependencies == "" {
		w.dependencies, err = os.MkdirTemp(parent, "wskctl-dependencies-")
	}
	if err != nil {
		return "", fmt.Errorf("making a temporary directory: %w", err)
	}
	return w.dependencies, nil
}
