package connection

import (
	"cmp"
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// The siblings of a resource are the other resources and Projects of its Connection.

func operatorSpecOf(obj controller.Object) v1alpha1.OperatorSpec {
	if project, ok := obj.(*v1alpha1.Project); ok {
		return project.Spec.OperatorSpec
	}
	return obj.(controller.EntityObject).GetEntitySpec().OperatorSpec
}

// writes reports whether a resource will deploy what it declares.
func writes(obj controller.Object) bool {
	project, isProject := obj.(*v1alpha1.Project)
	return !controller.IsDeleting(obj) && !operatorSpecOf(obj).Suspend && (!isProject || !project.Spec.PlanOnly)
}

// sameSource reports whether both are Projects that follow one repository or one Flux source.
func sameSource(a, b controller.Object) bool {
	origin := func(obj controller.Object) string {
		project, ok := obj.(*v1alpha1.Project)
		switch {
		case !ok:
			return ""
		case project.Spec.Source.Flux != nil:
			return controller.ReadsKey(project.Spec.Source.Flux.Kind, project.Spec.Source.Flux.Name)
		default:
			return project.Spec.Source.Git.URL
		}
	}
	return origin(a) != "" && origin(a) == origin(b)
}

// findSibling returns the sibling that a mark names as its manager, or nil if that is no sibling.
func (s *Session) findSibling(ctx context.Context, manager string) (controller.Object, error) {
	kind, key, inCluster := s.parseManager(manager)
	if !inCluster || key.Namespace != s.r.Object.GetNamespace() {
		return nil, nil
	}
	found, err := s.r.Operator.Get(ctx, kind, key)
	if found == nil || kind == controller.KindConnection || controller.ConnectionOf(found) != controller.ConnectionOf(s.r.Object) {
		return nil, err
	}
	return found, nil
}

// findProjects returns the Projects among the siblings that will deploy what they declare.
func (s *Session) findProjects() []controller.Object {
	key := controller.ConnectionOf(s.r.Object)
	found := s.r.Operator.FindKind(controller.KindProject, key.Namespace, controller.UsesKey(key.Name))
	return slices.DeleteFunc(found, func(other controller.Object) bool { return !writes(other) || idOf(other) == idOf(s.r.Object) })
}

// projectOf returns the name of a resource's project. For a Project that has no
// label it is in the files, and so is not known until they have been read.
func (s *Session) projectOf(obj controller.Object) (name string, known bool) {
	label := obj.GetLabels()[v1alpha1.ProjectLabel]
	project, isProject := obj.(*v1alpha1.Project)
	if !isProject {
		return label, true
	}
	if label != "" {
		label = project.Spec.Prefix + label
	}
	name = cmp.Or(label, s.Cache.loads.of(project).project)
	return name, name != ""
}

// mayTake reports whether a resource may take entities that their owner lets go of.
// Resources that have no project label count as one project.
func (s *Session) mayTake(taker controller.Object, from entity.Owner) bool {
	project, known := s.projectOf(taker)
	adoptFrom := operatorSpecOf(taker).AdoptFrom
	return known && project == from.Project || adoptFrom != "" && (adoptFrom == from.Project || adoptFrom == from.Manager)
}

// findTaker returns a sibling that declares an entity and may take it from its owner,
// or nil. A sibling that would have to replace the entity gains nothing by a handover.
func (s *Session) findTaker(projects []controller.Object, e *entity.Entity, from entity.Owner) controller.Object {
	for _, project := range projects {
		if s.Cache.loads.of(project).entities[e.Name] == shapeOf(e) && s.mayTake(project, from) {
			return project
		}
	}
	key := controller.ConnectionOf(s.r.Object)
	resources := s.r.Operator.FindKind(string(e.Kind), key.Namespace, controller.DeclaresKey(key.Name, e.Name))
	for _, resource := range resources {
		pkg, isPackage := resource.(*v1alpha1.Package)
		binds := isPackage && pkg.Spec.Bind != ""
		if idOf(resource) != idOf(s.r.Object) && writes(resource) && binds == e.IsBinding() && s.mayTake(resource, from) {
			return resource
		}
	}
	return nil
}

// HasTaker reports whether a sibling is known to want an entity of this resource's.
func (s *Session) HasTaker(e *entity.Entity) bool {
	return s.findTaker(s.findProjects(), e, s.OwnerOf(s.r.Object)) != nil
}
