package engine

import (
	"slices"

	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/plan"
)

// WithTransfers returns a copy of the request that takes entities from other owners, or leaves entities to them.
func (r *Request) WithTransfers(transfers plan.Transfers) *Request {
	changed := *r
	changed.plan.Ownership.Transfers = transfers
	return &changed
}

// WithUID returns a copy of the request whose marks record the UID of the resource that makes it.
func (r *Request) WithUID(uid string) *Request {
	changed := *r
	changed.plan.UID = uid
	return &changed
}

// Declared returns the entities that the request deploys, under the names that they get in
// the namespace. They are complete unless an error or an unreadable file may hide others.
func (r *Request) Declared(namespace string) (entities []*entity.Entity, complete bool) {
	renamed := *r
	renamed.diags = slices.Clone(r.diags)
	if r.options.Prefix != "" {
		renamed.applyPrefix(namespace)
	}
	return renamed.Desired(), !r.diags.HasErrors() && len(r.unread) == 0
}

// WasDeployed reports whether the caller has a record of having deployed the entity.
func (r *Request) WasDeployed(e *entity.Entity) bool {
	return r.plan.Ownership.PreviouslyOwned || r.options.WasDeployed != nil && r.options.WasDeployed(e)
}
