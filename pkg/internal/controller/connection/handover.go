package connection

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// A handover moves an entity from one resource or Project, the giver, to a sibling,
// the taker, without deleting it. The giver leaves the entity as it is, and the taker
// adopts it with one write. So the mark is all the state there is, and after a restart
// both sides come to the same conclusion again.

const (
	// successorGrace is how long a deletion waits for a taker to be created. Some tools
	// apply a rename by deleting the old resource just before they create the new one.
	successorGrace = 3 * time.Second
	// handoverPoll is how often a resource that waits checks that the sibling is still worth waiting for.
	handoverPoll = 10 * time.Second
)

// handovers is what one plan takes from siblings and leaves to them.
type handovers struct {
	plan.Transfers
	// givers and takers have the sibling for each entity that is taken and left.
	givers, takers map[entity.Name]controller.Object
	// refusal says why a sibling does not let go of an entity that this resource may take.
	refusal error
}

func (h *handovers) count() int { return len(h.Take) + len(h.Leave) }

// Plan plans a request, with the handovers that the resource's siblings call for.
// It returns an error while it is not known yet what a sibling declares.
func (s *Session) Plan(ctx context.Context, request *engine.Request) (*engine.Plan, error) {
	s.forgetExpectations()
	s.handovers = handovers{
		Transfers: plan.Transfers{Take: map[entity.Name]entity.Owner{}, Leave: map[entity.Name]bool{}},
		givers:    map[entity.Name]controller.Object{}, takers: map[entity.Name]controller.Object{},
	}
	request = request.WithUID(string(s.r.Object.GetUID())).WithTransfers(s.handovers.Transfers)
	// Transfers are rare, and only a plan shows which are needed. Each round adds at least one.
	for {
		p, err := s.Engine.Plan(ctx, request)
		if err != nil {
			return nil, err
		}
		before := s.handovers.count()
		if err := s.checkOtherClusters(ctx, request, p); err != nil {
			return nil, err
		}
		if err := s.takeFromSiblings(ctx, p); err != nil {
			return nil, err
		}
		if err := s.leaveToSiblings(p); err != nil {
			return nil, err
		}
		if s.handovers.count() == before {
			return p, nil
		}
	}
}

// PlanRepair plans the repair of a revision that was deployed earlier. A repair hands nothing over.
func (s *Session) PlanRepair(ctx context.Context, request *engine.Request, skip func(*plan.Change) bool) (*engine.Plan, error) {
	s.handovers = handovers{}
	p, err := s.Engine.PlanRepair(ctx, request.WithUID(string(s.r.Object.GetUID())), skip)
	if err != nil {
		return nil, err
	}
	return p, s.checkOtherClusters(ctx, request, p)
}

// takeFromSiblings records the declared entities that their owners have let go of.
func (s *Session) takeFromSiblings(ctx context.Context, p *engine.Plan) error {
	s.handovers.refusal = nil
	var waiting error
	for _, change := range p.Changes {
		live := change.Live
		if change.Desired == nil || !hasOthersMark(p, live) || shapeOf(change.Desired) != shapeOf(&live.Entity) {
			continue
		}
		giver, err := s.findSibling(ctx, live.Mark.Manager)
		if err != nil {
			return controller.Retrying(err)
		}
		if giver == nil || !s.mayTake(s.r.Object, live.Mark.Owner) {
			continue
		}
		if waiting == nil && !s.letsGo(giver, live.Name) && controller.KindOf(giver) == controller.KindProject && writes(giver) {
			// The giver may be about to load the very commit that moves the entity.
			mustSucceed := func(controller.Object) bool { return false }
			waiting = s.awaitLoads([]controller.Object{giver}, mustSucceed, fmt.Sprintf("in case it gives up %s", live))
		}
		if s.letsGo(giver, live.Name) {
			s.handovers.Take[live.Name] = live.Mark.Owner
			s.handovers.givers[live.Name] = giver
		} else if s.handovers.refusal == nil {
			s.handovers.refusal = stillOwned(live, giver)
		}
	}
	return waiting
}

// letsGo reports whether a sibling is being deleted, or is a Project that no longer declares the entity.
func (s *Session) letsGo(giver controller.Object, name entity.Name) bool {
	if controller.IsDeleting(giver) {
		return true
	}
	if controller.KindOf(giver) != controller.KindProject || !writes(giver) {
		return false
	}
	last := s.Cache.loads.of(giver)
	_, declares := last.entities[name]
	return last.complete && last.generation == giver.GetGeneration() && !declares
}

// leaveToSiblings records the entities that the plan would remove and that siblings want.
func (s *Session) leaveToSiblings(p *engine.Plan) error {
	// A package that is kept for its functions needs a new owner too.
	removed := slices.Clone(p.Kept)
	for _, change := range p.Changes {
		if change.Desired == nil {
			removed = append(removed, change.Live)
		}
	}
	removed = slices.DeleteFunc(removed, func(live *entity.Live) bool { return live.Mark == nil || s.handovers.Leave[live.Name] })
	if len(removed) == 0 {
		return nil
	}
	projects := s.findProjects()
	// This comes first, so that the search for takers sees every load that it has waited for.
	waiting := s.awaitPossibleTakers(projects, removed)
	unwanted := false
	for _, live := range removed {
		taker := s.findTaker(projects, &live.Entity, live.Mark.Owner)
		if taker == nil {
			unwanted = true
			continue
		}
		s.handovers.Leave[live.Name] = true
		s.handovers.takers[live.Name] = taker
	}
	if unwanted {
		return waiting
	}
	return nil
}

// awaitPossibleTakers waits for the Projects whose next load may show that they want one of the entities.
func (s *Session) awaitPossibleTakers(projects []controller.Object, removed []*entity.Live) error {
	mayTake := func(project controller.Object) bool {
		return slices.ContainsFunc(removed, func(live *entity.Live) bool { return s.mayTake(project, live.Mark.Owner) })
	}
	possible := slices.DeleteFunc(slices.Clone(projects), func(project controller.Object) bool {
		_, known := s.projectOf(project)
		return known && !mayTake(project) && !sameSource(project, s.r.Object)
	})
	return s.awaitLoads(possible, mayTake, fmt.Sprintf("in case it takes over %s", removed[0]))
}

// planDestroy lets siblings take what they want first, unless the request cleans up after another resource.
func (s *Session) planDestroy(ctx context.Context, request *engine.Request) (*engine.Plan, error) {
	if !s.OwnerOf(s.r.Object).Owns(request.Owner()) {
		return s.Engine.Plan(ctx, request)
	}
	p, err := s.Plan(ctx, request)
	if err != nil {
		return nil, err
	}
	return p, s.awaitTakers()
}

// awaitTakers returns an error while a resource that is being deleted has entities
// that siblings have yet to take. If it went now, nobody would own them meanwhile.
func (s *Session) awaitTakers() error {
	takers := s.handovers.takers
	if len(takers) == 0 {
		return nil
	}
	for _, taker := range takers {
		s.r.Operator.Enqueue(taker)
	}
	s.requeueWithin(handoverPoll)
	return controller.Deleting("waiting for %s to take over %s",
		controller.DescribeSome(slices.Collect(maps.Values(takers))), slices.MinFunc(slices.Collect(maps.Keys(takers)), entity.Name.Compare))
}

// awaitSuccessor returns ErrSkip for the first moments of a deletion.
func awaitSuccessor(r *controller.Reconciliation) error {
	grace := min(successorGrace, r.Operator.Options.HandoverTimeout)
	left := time.Until(r.Object.GetDeletionTimestamp().Add(grace))
	if left <= 0 {
		return nil
	}
	r.RequeueAfter = left
	return controller.ErrSkip
}

// enqueueSiblings enqueues the siblings that may have waited for the changes.
func (s *Session) enqueueSiblings(results []plan.Result) {
	freed := false
	for _, result := range results {
		if result.Status != plan.Done {
			continue
		}
		freed = freed || result.Change.Desired == nil
		if giver := s.handovers.givers[result.Change.Subject().Name]; giver != nil {
			s.Cache.markOutdated(giver)
			s.r.Operator.Enqueue(giver)
		}
	}
	// The loop itself enqueues those that want the entity of a resource that is gone.
	if freed && controller.KindOf(s.r.Object) == controller.KindProject {
		s.enqueueConflicts()
	}
}
