package engine

import (
	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/observe"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// Spec describes a Request field by field, so that tests can plan entities that no manifest declares.
type Spec struct {
	plan.Request
	Prefix          string
	Checks          CheckOptions
	Release         ReleaseOptions
	Unread          diag.List
	Lookup          entity.Lookup
	ForceFeeds      bool
	RuntimeFallback bool
	SkipUnsupported bool
	KeepSecrets     bool
	LookUpFirst     bool
}

// SetPrune sets what DeployOptions.Prune does for a project that was loaded in full.
func (s *Spec) SetPrune(prune bool) {
	s.Scope = plan.ReportLeftovers
	s.Deletion = plan.DeleteUnwanted
	if prune {
		s.Scope = plan.PruneLeftovers
		s.Deletion = plan.DeleteAndReplace
	}
}

// Listed returns the request, to be planned against a listing.
func (s Spec) Listed() *Request {
	return &Request{
		plan: s.Request, unread: s.Unread, lookup: s.Lookup, skipUnsupported: s.SkipUnsupported, lookUpFirst: s.LookUpFirst,
		options: DeployOptions{
			Identity: Identity{Prefix: s.Prefix}, Policy: Policy{ForceFeeds: s.ForceFeeds},
			Checks: s.Checks, Release: s.Release, RuntimeFallback: s.RuntimeFallback, KeepSecrets: s.KeepSecrets,
		},
	}
}

// Alone returns the request, to be planned without a listing.
func (s Spec) Alone(catalog entity.Catalog) *Request {
	r := s.Listed()
	r.singleEntityCatalog = &catalog
	return r
}

// Age makes the plan's listing too old to be relied on.
func (p *Plan) Age() { p.observed = p.observed.Add(-2 * observe.FreshFor) }

// AgePrefetch makes the prefetched listing too old to be used.
func (e *Engine) AgePrefetch() {
	listing := e.prefetched.Load()
	listing.Started = listing.Started.Add(-2 * observe.FreshFor)
}

// Scope returns what the request does about the entities that it does not name.
func (r *Request) Scope() plan.Scope { return r.plan.Scope }
