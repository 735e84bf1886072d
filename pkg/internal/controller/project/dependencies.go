package project

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
)

// checkDependencies returns an error while dependsOn holds the revision back. It does
// not hold back one that is deployed, so one Project's failure does not spread to others.
func (c *reconciler) checkDependencies(ctx context.Context) error {
	cycle, err := c.findCycle(ctx, []string{c.project.Name}, c.project, sets.New[string]())
	switch {
	case err != nil:
		return err
	case cycle != nil:
		return controller.Stalled(v1alpha1.ReasonDependencyCycle,
			"dependsOn has a cycle: %s; remove one of these dependencies", strings.Join(cycle, " -> "))
	case controller.IsReady(c.project) && c.before.Status.LastAttemptedRevision == c.revision:
		return nil
	case c.workspace.isDeployed(c.project):
		// Only an outage, or a Secret that was missing, has ended its readiness.
		return nil
	}
	for _, ref := range c.project.Spec.DependsOn {
		if err := c.checkDependency(ctx, ref.Name); err != nil {
			return err
		}
	}
	return nil
}

func (c *reconciler) checkDependency(ctx context.Context, name string) error {
	dependency, err := c.findProject(ctx, name)
	switch {
	case err != nil:
		return err
	case dependency == nil:
		return controller.Waiting("waiting for Project %s, which does not exist", name)
	case c.project.Spec.Source.SameAs(dependency.Spec.Source) && dependency.Status.LastAttemptedRevision != c.revision:
		// One commit may change both, and the dependency may be ready only because it has not seen that commit yet.
		if c.workspace.askedFor[name] != c.revision {
			c.workspace.askedFor[name] = c.revision
			c.r.Operator.Enqueue(dependency)
		}
		return controller.Waiting("waiting for Project %s to deploy this revision", name)
	case !controller.IsReady(dependency):
		return controller.Waiting("waiting for Project %s, which is not ready", name)
	default:
		return nil
	}
}

// findCycle returns a path through dependsOn from this Project back to itself, or nil. The given path leads to from.
func (c *reconciler) findCycle(ctx context.Context, path []string, from *v1alpha1.Project, seen sets.Set[string]) ([]string, error) {
	for _, ref := range from.Spec.DependsOn {
		longer := append(slices.Clip(path), ref.Name)
		if ref.Name == c.project.Name {
			return longer, nil
		}
		if seen.Has(ref.Name) {
			continue
		}
		seen.Insert(ref.Name)
		next, err := c.findProject(ctx, ref.Name)
		if err != nil {
			return nil, err
		}
		if next == nil {
			continue
		}
		if cycle, err := c.findCycle(ctx, longer, next, seen); cycle != nil || err != nil {
			return cycle, err
		}
	}
	return nil, nil
}

// findProject returns a Project of this namespace, also one of another shard, or nil if there is none.
func (c *reconciler) findProject(ctx context.Context, name string) (*v1alpha1.Project, error) {
	var found v1alpha1.Project
	key := client.ObjectKey{Namespace: c.project.Namespace, Name: name}
	err := c.r.Operator.Client.Get(ctx, key, &found)
	if apierrors.IsNotFound(err) {
		err = c.r.Operator.APIReader.Get(ctx, key, &found)
	}
	switch {
	case apierrors.IsNotFound(err):
		return nil, nil
	case err != nil:
		return nil, fmt.Errorf("reading Project %s: %w", name, err)
	default:
		return &found, nil
	}
}
