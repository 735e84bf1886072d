package connection

import (
	"context"
	"time"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Two clusters with the same name give their resources the same managers, and so
// do a cluster and its restored copy. The time tells the cases apart. A resource
// inherits what was written before it was created. If a resource with another UID
// has written since, then both exist, and the one that notices stops writing.

// clockTolerance allows for the three times in the comparison, which are all in whole seconds.
const clockTolerance = 3 * time.Second

// checkOtherClusters returns an error if the plan would undo a write from another
// cluster. A resource that is being deleted leaves such entities alone instead.
func (s *Session) checkOtherClusters(ctx context.Context, request *engine.Request, p *engine.Plan) error {
	adoptFrom := operatorSpecOf(s.r.Object).AdoptFrom
	for _, change := range p.Changes {
		live := change.Live
		switch {
		case !s.isWrittenByCompetitor(live) || adoptFrom == live.Mark.Manager:
		case p.Owner.Owns(live.Mark.Owner) && controller.IsDeleting(s.r.Object):
			s.handovers.Leave[live.Name] = true
		case p.Owner.Owns(live.Mark.Owner):
			return controller.Stalled(v1alpha1.ReasonOwnershipConflict,
				"another cluster with the name %q has written %s, so this one has stopped writing; "+
					"give each cluster its own --cluster and its own entities, then take it back with adoptFrom: %q",
				s.r.Operator.Options.Cluster, live, live.Mark.Manager)
		case change.Action == plan.Adopt && request.WasDeployed(change.Desired):
			// Two clusters whose resources both adopt from one project would take turns too.
			exists, err := s.managerExists(ctx, live.Mark.Manager)
			if err != nil {
				return controller.Retrying(err)
			}
			if !exists {
				return controller.Stalled(v1alpha1.ReasonOwnershipConflict,
					"%s was taken by %s, which is not in this cluster, so this one has stopped writing; "+
						"remove it from one of the two, or take it back with adoptFrom: %q", live, live.Mark.Owner, live.Mark.Manager)
			}
		}
	}
	return nil
}

// isWrittenByCompetitor reports whether another resource has written the entity since this one was created.
func (s *Session) isWrittenByCompetitor(live *entity.Live) bool {
	if live == nil || live.Mark == nil || live.Mark.UID == "" || live.Mark.UID == string(s.r.Object.GetUID()) {
		return false
	}
	written := live.Mark.Written.Add(-live.ClockSkew)
	return written.Sub(s.r.Object.GetCreationTimestamp().Time) > clockTolerance
}
