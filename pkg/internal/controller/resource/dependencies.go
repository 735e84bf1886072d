package resource

import (
	"slices"
	"strings"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// findDeclarers returns the resources on this Connection that declare an entity, in a stable order.
func (c reconciler) findDeclarers(name entity.Name) []controller.Object {
	if name.In(c.session.Namespace).IsForeign() {
		return nil
	}
	key := controller.ConnectionOf(c.resource)
	found := c.r.Operator.Find(key.Namespace, controller.DeclaresKey(key.Name, name))
	slices.SortFunc(found, func(a, b controller.Object) int {
		return strings.Compare(controller.Describe(a), controller.Describe(b))
	})
	return found
}

// findUnready returns the resources that obj needs and that are not ready. An entity
// that no resource declares, or only a suspended one, is looked for on the server instead.
func (c reconciler) findUnready(obj controller.Object) (unready []controller.Object) {
	for _, name := range controller.RelationsOf(obj).Needs() {
		declarers := c.findDeclarers(name)
		if len(declarers) > 0 && !slices.ContainsFunc(declarers, isReadyOrSuspended) {
			unready = append(unready, declarers[0])
		}
	}
	return unready
}

func isReadyOrSuspended(obj controller.Object) bool {
	return controller.IsReady(obj) || obj.(controller.EntityObject).GetEntitySpec().Suspend
}

// waitForDependencies returns an error while a resource that this one needs is not ready.
func (c reconciler) waitForDependencies() error {
	unready := c.findUnready(c.resource)
	if len(unready) == 0 {
		return nil
	}
	cycle := findCycle(c.resource, c.findUnready)
	switch {
	case cycle != nil:
		return controller.Invalid("these need one another in a cycle: %s; remove one of the references", strings.Join(cycle, " -> "))
	case !slices.ContainsFunc(append(unready, c.resource), hasSettled):
		// All were just created. Their first status enqueues this resource and usually ends the wait, so save a write.
		return controller.ErrSkip
	default:
		return controller.Waiting("waiting for %s", controller.DescribeSome(unready))
	}
}

// hasSettled is false for a resource that was just created and has no status yet.
func hasSettled(obj controller.Object) bool {
	return controller.ReadyReason(obj) != "" || controller.IsDeleting(obj) || time.Since(obj.GetCreationTimestamp().Time) >= time.Minute
}

// edges returns the resources that one leads to in a graph.
type edges func(from controller.Object) []controller.Object

// findCycle returns the names along a path from start back to itself, or nil if there is none.
func findCycle(start controller.Object, next edges) []string {
	seen := map[string]bool{}
	var search func(at controller.Object) []string
	search = func(at controller.Object) []string {
		name := controller.Describe(at)
		if seen[name] && name == controller.Describe(start) {
			return []string{name}
		}
		if seen[name] {
			return nil
		}
		seen[name] = true
		for _, step := range next(at) {
			if rest := search(step); rest != nil {
				return append([]string{name}, rest...)
			}
		}
		return nil
	}
	return search(start)
}

// findDependents returns the other resources that use obj's entity and may have written their own.
func (c reconciler) findDependents(obj controller.Object) []controller.Object {
	relations := controller.RelationsOf(obj)
	isObj := func(need entity.Name) bool { return need.In(c.session.Namespace) == relations.Name }
	found := c.r.Operator.Find(obj.GetNamespace(), controller.NeedsKey(relations.Connection, relations.Name))
	return slices.DeleteFunc(found, func(other controller.Object) bool {
		needsObj := slices.ContainsFunc(controller.RelationsOf(other).Needs(), isObj)
		return !needsObj || !controller.HasFinalizer(other) || controller.Describe(other) == controller.Describe(obj)
	})
}

func (c reconciler) findDeletingDependents(obj controller.Object) []controller.Object {
	return slices.DeleteFunc(c.findDependents(obj), isStaying)
}

func isStaying(obj controller.Object) bool { return !controller.IsDeleting(obj) }
