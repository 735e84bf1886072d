package engine

import (
	"context"
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// PlanRepair is Plan for a project that was deployed earlier, and that a newer version may have partly
// overwritten since. The plan only undoes drift and writes rotated secrets, and deletes nothing. It leaves
// alone the entities whose changes skip selects, and under FailOnDrift those that have drifted.
func (e *Engine) PlanRepair(ctx context.Context, request *Request, skip func(*plan.Change) bool) (*Plan, error) {
	p, err := e.Plan(ctx, request)
	// Leaving an entity out can change what those that refer to it need, so this repeats until none is left out.
	for isFirst := true; err == nil; isFirst = false {
		leftOut := map[entity.Name]bool{}
		for _, change := range p.Changes {
			leftOut[change.Subject().Name] = skip(change) || !p.isRepair(change) || change.Drift != "" && request.options.FailOnDrift
		}
		r := p.request
		r.planAgain = func(ctx context.Context) (*Plan, error) { return e.PlanRepair(ctx, request, skip) }
		r.plan.Scope = plan.DeclaredOnly
		r.plan.Deletion = plan.DeleteUnwanted
		r.plan.Desired = slices.DeleteFunc(r.Desired(), func(e *entity.Entity) bool { return leftOut[e.Name] })
		if !isFirst && len(r.plan.Desired) == len(p.request.plan.Desired) {
			return p, nil
		}
		p, err = e.startPlan(r, p.Namespace, p.state.Catalog).finish(ctx, p.state, p.observed)
	}
	return nil, err
}

// OnlyRepairs reports whether the plan does no more than undo drift and write rotated secrets.
func (p *Plan) OnlyRepairs() bool {
	return !slices.ContainsFunc(p.Changes, func(change *plan.Change) bool { return !p.isRepair(change) })
}

// isRepair reports whether a change keeps to what the entity was last deployed from, secrets aside.
func (p *Plan) isRepair(change *plan.Change) bool {
	switch live := change.Live; {
	case change.Action != plan.Create && change.Action != plan.Update:
		return false
	case change.Drift != "":
		return true
	default:
		return live != nil && live.Mark != nil && p.Owner.Owns(live.Mark.Owner) && live.Mark.Digest == change.Mark.Digest
	}
}
