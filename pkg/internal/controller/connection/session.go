package connection

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/wskctl/wskctl/pkg/apis/v1alpha1"
	"github.com/wskctl/wskctl/pkg/internal/controller"
	"github.com/wskctl/wskctl/pkg/internal/engine"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Session is one resource's use of its Connection during one reconcile.
type Session struct {
	*Server
	Cache *Cache
	// Last is the result of the resource's previous reconcile.
	Last LastResult

	connections *Reconciler
	r           *controller.Reconciliation
	refresh     plan.Refresh
	opened      time.Time
	// handovers belongs to the last call of Plan.
	handovers handovers
	// inputs is what IsAtRest has computed.
	inputs inputsDigest
	// secretMissing says that a lookup from FeedLookup has failed for good.
	secretMissing atomic.Bool
}

// Open starts a Session for a resource that is to be deployed, and fails unless its
// Connection is ready. Once the Session has planned, each relist enqueues the resource
// until RecordDeployed, RecordPlanned or RecordInvalid is called.
func (c *Reconciler) Open(ctx context.Context, r *controller.Reconciliation) (*Session, error) {
	state, err := c.stateFor(ctx, r.Object)
	if err != nil {
		return nil, err
	}
	if !state.isReady() {
		return nil, state.waitError(r.Object)
	}
	s := c.newSession(r, state)
	s.refresh = s.chooseRefresh()
	s.Last.invalid = false
	s.Cache.setResult(r.Object, s.Last)
	if project, ok := r.Object.(*v1alpha1.Project); ok && Interval(project.Spec.Interval) < state.interval {
		// The next relist adopts the Project's shorter interval.
		c.relistIfOlder(controller.ConnectionOf(project), Interval(project.Spec.Interval))
	}
	return s, nil
}

// forgetExpectations comes before each plan, since the reconcile may change the server and then fail.
func (s *Session) forgetExpectations() {
	s.Last.succeeded = false
	s.Last.expectations = nil
	s.Last.project = nil
	s.Cache.setResult(s.r.Object, s.Last)
	s.Cache.outdated.Delete(idOf(s.r.Object))
}

func (c *Reconciler) newSession(r *controller.Reconciliation, s *state) *Session {
	return &Session{Server: s.server, Cache: s.cache, Last: s.cache.LastResult(r.Object), connections: c, r: r, opened: time.Now()}
}

// Policy returns what the resource's spec and annotations allow the engine to do.
func (s *Session) Policy(spec v1alpha1.OperatorSpec) engine.Policy {
	return engine.Policy{
		Adopt:           spec.Adopt,
		AdoptFrom:       spec.AdoptFrom,
		FailOnDrift:     spec.DriftPolicy == v1alpha1.DriftPolicyReport,
		ForceFeeds:      controller.ForcesFeeds(s.r.Object),
		Refresh:         s.refresh,
		ReregisterFeeds: s.Last.keyFingerprint != s.keyFingerprint(),
	}
}

// chooseRefresh decides how far this reconcile trusts the marks.
func (s *Session) chooseRefresh() plan.Refresh {
	switch checked := s.Last.FeedsCheckedAt; {
	case s.r.SyncRequested(), s.hasMovedSince(s.Last):
		return plan.CompareAll
	case !checked.IsZero() && time.Since(checked) >= FeedCheckInterval:
		return plan.CheckFeeds
	default:
		return plan.TrustMarks
	}
}

// RecordInvalid stops relists from enqueuing the resource while it is stalled, since no change on the server can help it.
func (s *Session) RecordInvalid() {
	s.Last.invalid = true
	s.Cache.setResult(s.r.Object, s.Last)
}

// RecordPlanned stops relists from enqueuing a plan-only resource, as they have nothing to check for it.
func (s *Session) RecordPlanned() {
	s.Cache.setResult(s.r.Object, LastResult{
		succeeded: true, keyFingerprint: s.keyFingerprint(), host: s.Client.Host(), FeedsCheckedAt: s.Last.FeedsCheckedAt,
	})
}

// RecordDeployed records a plan that has been applied, so that a relist enqueues
// the resource only if the server has changed. For a Package, pkg is its entity.
func (s *Session) RecordDeployed(p *engine.Plan, pkg *entity.Entity) LastResult {
	result := LastResult{
		Package: pkg, FeedsCheckedAt: s.Last.FeedsCheckedAt,
		succeeded: true, expectations: p.Expectations, keyFingerprint: s.keyFingerprint(), host: s.Client.Host(),
	}
	if controller.KindOf(s.r.Object) == controller.KindProject {
		result.project = s.newProjectResult(p)
	}
	if s.refresh != plan.TrustMarks || result.FeedsCheckedAt.IsZero() {
		result.FeedsCheckedAt = time.Now()
	}
	s.Cache.setResult(s.r.Object, result)
	return result
}
