package connection

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// A Project looks at its source at every interval. If it finds what it has already
// deployed, it is at rest and asks OpenWhisk nothing, because the Connection's
// relist looks for drift on behalf of all of its Projects.

// inputsDigest covers all that decides a Project's plan, except the server.
type inputsDigest [sha256.Size]byte

// projectResult is what a Project's plan depended on, besides the entities that it declares.
type projectResult struct {
	// inputs is zero if the Project must plan again in any case.
	inputs inputsDigest
	// owned counts the entities that carry the manager's mark, leftovers included.
	manager string
	owned   int
	// needs has the entities of others that the Project refers to.
	needs []entity.Name
}

// IsAtRest reports whether a Project has deployed this request already, and no relist has found a change since.
func (s *Session) IsAtRest(revision string, request *engine.Request) bool {
	project := s.r.Object.(*v1alpha1.Project)
	hash := sha256.New()
	fmt.Fprintln(hash, project.UID, project.Generation, revision, s.keyFingerprint())
	hasFeeds := false
	for _, e := range request.Desired() {
		// A mark has the digests of the code and of the values, which may come from outside the revision.
		fmt.Fprintln(hash, entity.NewMark(e, request.Owner(), s.Client.Key()).JSON())
		hasFeeds = hasFeeds || e.Feed != nil
	}
	s.inputs = inputsDigest(hash.Sum(nil))

	_, outdated := s.Cache.outdated.Load(idOf(project))
	trustsMarks := s.refresh == plan.TrustMarks || s.refresh == plan.CheckFeeds && !hasFeeds
	return !outdated && trustsMarks && s.Last.project != nil && s.Last.project.inputs == s.inputs &&
		controller.IsReady(project) && project.Status.LastAppliedRevision == revision
}

// markOutdated makes a Project plan at its next reconcile.
func (c *Cache) markOutdated(project controller.Object) { c.outdated.Store(idOf(project), true) }

func (s *Session) newProjectResult(p *engine.Plan) *projectResult {
	result := &projectResult{manager: p.Owner.Manager}
	// If a taker gave up, no listing would show it.
	if len(s.handovers.Leave) == 0 {
		result.inputs = s.inputs
	}
	for _, expected := range p.Expectations {
		if expected.Kind() != entity.API {
			result.owned++
		}
	}
	for _, live := range slices.Concat(p.Leftovers, p.Kept) {
		if isCounted(live) {
			result.owned++
		}
	}
	declared := plan.NewIndex(p.Desired)
	for _, e := range p.Desired {
		for _, ref := range e.References() {
			if name := ref.Name.In(p.Namespace); declared[name] == nil && !name.IsForeign() && !slices.Contains(p.Unsupported, e.Name) {
				result.needs = append(result.needs, name)
			}
		}
	}
	return result
}

// isMet reports whether a listing has what the Project owned and needed. marked is the listing's countByManager.
func (r *projectResult) isMet(listing *plan.State, marked map[string]int) bool {
	isMissing := func(name entity.Name) bool {
		// A listing does not show the functions behind a binding.
		pkg := listing.Entities[name.Parent()]
		return listing.Entities[name] == nil && (pkg == nil || !pkg.IsBinding())
	}
	return marked[r.manager] == r.owned && !slices.ContainsFunc(r.needs, isMissing)
}

func countByManager(listing *plan.State) map[string]int {
	counts := map[string]int{}
	for _, live := range listing.Entities {
		if isCounted(live) {
			counts[live.Mark.Manager]++
		}
	}
	return counts
}

// isCounted leaves out APIs, because not every listing asks the gateway.
func isCounted(live *entity.Live) bool { return live.Mark != nil && live.Kind != entity.API }

// relistInterval returns the Connection's interval, or that of a Project if it is shorter,
// so that a Project's drift is found as soon as a change to its source is.
func relistInterval(connection *v1alpha1.Connection, dependents []controller.Object) time.Duration {
	interval := Interval(connection.Spec.RelistInterval)
	for _, dependent := range dependents {
		if project, ok := dependent.(*v1alpha1.Project); ok && writes(project) {
			interval = min(interval, Interval(project.Spec.Interval))
		}
	}
	return interval
}
