package controller

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// awaitVacancy returns an outcome if want must not take its name yet, as a rule
// still has that for its trigger: the server could then neither write nor delete the rule.
func (s *entitySync) awaitVacancy(ctx context.Context, want *entity.Entity) (outcome, bool) {
	if _, vacated := s.link.memory.vacated.Load(want.Name); !vacated || want.Kind == entity.Trigger {
		return outcome{}, false
	}
	rules, err := s.link.client.List(ctx, entity.Rule, 0)
	if err != nil {
		return s.failure(s.link, err), true
	}
	for _, rule := range rules {
		if rule.Trigger != want.Name {
			continue
		}
		claimants, err := s.claimants(ctx, rule.Name)
		if err != nil {
			return retrying(err), true
		}
		i := slices.IndexFunc(claimants, func(c object) bool { return s.isLeaving(c, rule) })
		if i < 0 {
			return waiting("%s still has %s for its trigger, and would be beyond repair once a %s had that name; delete the rule, or give it another trigger",
				rule, want.Name, want.Kind.Noun()), true
		}
		// It fires no more, and its resource may be waiting for want.
		if err := s.remove(ctx, s.link, plan.Request{Owner: rule.Mark.Owner, Retired: []*entity.Entity{{Kind: entity.Rule, Name: rule.Name}}}); err != nil {
			return s.failure(s.link, err), true
		}
		s.wake(claimants[i])
	}
	s.link.memory.vacated.Delete(want.Name)
	return outcome{}, false
}

// isLeaving reports whether obj owns the rule, and is about to delete it or to write it on another trigger.
func (s *entitySync) isLeaving(obj object, rule *entity.Live) bool {
	resource, ok := obj.(*v1alpha1.Rule)
	if !ok || rule.Mark == nil || rule.Mark.Orphan || !s.ownerOf(obj).Owns(rule.Mark.Owner) ||
		resource.Spec.Suspend || resource.Spec.DeletionPolicy == v1alpha1.DeletionPolicyOrphan {
		return false
	}
	trigger, err := entity.ParseName(entity.Trigger, resource.Spec.Trigger)
	return isDeleting(obj) || err == nil && trigger.In(s.link.namespace) != rule.Trigger
}

// noteVacancies remembers the triggers that a listing shows rules on, but lacks.
func (m *memory) noteVacancies(state *plan.State) {
	for _, live := range state.Entities {
		if live.Kind == entity.Rule && state.Entities[live.Trigger] == nil {
			m.vacated.Store(live.Trigger, true)
		}
	}
}
