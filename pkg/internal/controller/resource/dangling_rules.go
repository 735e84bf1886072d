package resource

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/entity"
)

// clearDanglingRules handles an entity that takes the name of a deleted trigger. If a
// rule still names that trigger, OpenWhisk could afterwards neither update nor delete
// the rule. So it deletes the rules that are about to go or to move, and waits for others.
func (c reconciler) clearDanglingRules(ctx context.Context, want *entity.Entity) error {
	if _, wasTrigger := c.session.Cache.DeletedTriggers.Load(want.Name); !wasTrigger || want.Kind == entity.Trigger {
		return nil
	}
	rules, err := c.session.Client.List(ctx, entity.Rule, 0)
	if err != nil {
		return c.session.Classify(err)
	}
	for _, rule := range rules {
		if rule.Trigger != want.Name {
			continue
		}
		declarers := c.findDeclarers(rule.Name)
		i := slices.IndexFunc(declarers, func(obj controller.Object) bool { return c.willDetach(obj, rule) })
		if i < 0 {
			return controller.Waiting("%s still has %s for its trigger, and would be beyond repair once a %s had that name; "+
				"delete the rule, or give it another trigger", rule, want.Name, want.Kind.Noun())
		}
		// The rule no longer fires, and its resource cannot be left to do this, as it may be waiting for want.
		if err := c.destroyAs(ctx, rule.Mark.Owner, entity.Rule, rule.Name); err != nil {
			return c.session.Classify(err)
		}
		c.r.Operator.Enqueue(declarers[i])
	}
	c.session.Cache.DeletedTriggers.Delete(want.Name)
	return nil
}

// willDetach reports whether obj owns the rule, and is about to delete it or to move it to another trigger.
func (c reconciler) willDetach(obj controller.Object, rule *entity.Live) bool {
	resource, ok := obj.(*v1alpha1.Rule)
	if !ok || rule.Mark == nil || rule.Mark.Orphan || !c.session.OwnerOf(obj).Owns(rule.Mark.Owner) ||
		resource.Spec.Suspend || resource.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
		return false
	}
	trigger, err := entity.ParseName(entity.Trigger, resource.Spec.Trigger)
	return controller.IsDeleting(obj) || err == nil && trigger.In(c.session.Namespace) != rule.Trigger
}
