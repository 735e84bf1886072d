package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/wskctl/wskctl/pkg/internal/diag"
	"github.com/wskctl/wskctl/pkg/internal/entity"
	"github.com/wskctl/wskctl/pkg/internal/history"
	"github.com/wskctl/wskctl/pkg/internal/inventory"
	"github.com/wskctl/wskctl/pkg/internal/openwhisk"
	"github.com/wskctl/wskctl/pkg/internal/plan"
	"github.com/wskctl/wskctl/pkg/internal/release"
)

// historyRows is how many functions a listing expects a history to add, so
// that their pages are asked for together with the first.
const historyRows = 400

// projectHistory is a project's history as one plan found it.
type projectHistory struct {
	*release.History
	client *openwhisk.Client
	store  history.Store
	// err says that a newer wskctl has written to the history.
	err error

	// load sets these fields. It is put off, because a run that changes nothing needs none of them.
	loaded bool
	bodies history.Bodies
	// apis has the namespace's APIs, if the listing did not ask for them.
	apis []*entity.Live

	// info is set by completeInfo.
	info *release.Info
}

// completeInfo returns the result of ReleaseOptions.completeInfo, and remembers it because it is slow.
func (h *projectHistory) completeInfo(ctx context.Context, options ReleaseOptions) release.Info {
	if h.info == nil {
		h.info = new(options.completeInfo(ctx))
	}
	return *h.info
}

func (e *Engine) findHistory(owner entity.Owner, state *plan.State) *projectHistory {
	found, err := release.NewHistory(owner, state.Rows)
	return &projectHistory{History: found, client: e.client, store: history.NewStore(e.client, found.Names, state.Catalog), err: err}
}

// load reads the bodies of the releases, and the APIs if it is asked to.
func (h *projectHistory) load(ctx context.Context, withAPIs bool) error {
	if h.loaded {
		return nil
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		h.bodies, err = h.store.ReadBodies(ctx, h.Kept)
		return err
	})
	if withAPIs {
		group.Go(func() (err error) {
			h.apis, err = h.client.List(ctx, entity.API, 0)
			if !errors.Is(err, openwhisk.ErrTransient) {
				// A project cannot own APIs on a gateway that it cannot use.
				return context.Cause(ctx)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return fmt.Errorf("reading the history: %w", err)
	}
	h.loaded = true
	return nil
}

// entries returns what the releases with these numbers hold, in their order.
func (h *projectHistory) entries(numbers []int) []release.Entry {
	var entries []release.Entry
	for _, number := range numbers {
		if body := h.bodies.Read[number]; body != nil {
			entries = append(entries, body.AllEntries()...)
		}
	}
	return entries
}

// keptNumbers returns the numbers of the releases that are kept, newest first.
func (h *projectHistory) keptNumbers() []int {
	numbers := make([]int, len(h.Kept))
	for i, record := range h.Kept {
		numbers[i] = record.Number
	}
	return numbers
}

// adoptions returns the entities that the releases after one have taken over, oldest first.
func (h *projectHistory) adoptions(after int) []release.Adoption {
	for _, record := range h.Kept {
		if body := h.bodies.Read[record.Number]; body != nil {
			return slices.DeleteFunc(slices.Clone(body.Adopted), func(a release.Adoption) bool { return a.Release <= after })
		}
	}
	return nil
}

// records reports whether a run of the request that changes something is a release.
func (r *Request) records() bool {
	options := r.options.Release
	return r.history != nil && !options.Unrecorded && r.options.Prefix == "" && cmp.Or(options.History, r.history.Newest.Limit) > 0
}

// locks reports whether a run of the request must hold the project's lock to write.
func (r *Request) locks() bool { return r.records() || r.history != nil && r.history.Exists() }

// needsAPIs reports whether the history must ask the gateway. A release holds even the APIs that are no longer declared.
func (r *Request) needsAPIs(state *plan.State) bool {
	return r.records() && !state.ListedAPIs && len(owned(r.Owner(), state.Entities)) > 0
}

// readHistoryAhead starts to load the history if the reads show that the plan will have changes, so that it takes no round trip of its own.
func (r *Request) readHistoryAhead(ctx context.Context, lists *plan.State, reads []plan.Read, reading *sync.WaitGroup) {
	// Triggers are read for every plan.
	if r.locks() && !r.undoes && slices.ContainsFunc(reads, func(read plan.Read) bool { return read.Kind != entity.Trigger }) {
		h := r.history
		withAPIs := r.needsAPIs(lists)
		options := r.options.Release
		reading.Go(func() { _ = h.load(ctx, withAPIs) }) // Apply tries again.
		reading.Go(func() { h.completeInfo(ctx, options) })
	}
}

// owned returns the entities that an owner has.
func owned(owner entity.Owner, entities map[entity.Name]*entity.Live) []*entity.Live {
	owners := inventory.New(entities)
	return slices.DeleteFunc(slices.Clone(owners.Entities()), func(live *entity.Live) bool {
		found := owners.OwnerOf(live)
		// A function that was read through a binding is its target under another name.
		isAlias := live.Mark != nil && live.Mark.Entity != live.Name
		return isAlias || found.IsOtherDeployer() || !owner.Owns(found.Owner)
	})
}

// removesHistory reports whether the plan removes the whole project, and so its history.
func (p *Plan) removesHistory() bool {
	r := &p.request
	// Entities that are left to another cluster of the same name are part of the same history.
	if !r.destroys || !r.locks() || len(r.plan.Ownership.Transfers.Leave) > 0 {
		return false
	}
	changes := p.changesByName()
	return r.plan.Scope == plan.PruneLeftovers || !slices.ContainsFunc(owned(p.Owner, p.state.Entities), func(live *entity.Live) bool {
		return changes[live.Name] == nil && !slices.Contains(p.Kept, live)
	})
}

func (p *Plan) changesByName() map[entity.Name]*plan.Change {
	changes := make(map[entity.Name]*plan.Change, len(p.Changes))
	for _, change := range p.Changes {
		changes[change.Subject().Name] = change
	}
	return changes
}

// checkHistory reports what the history means for the plan.
func (p *Plan) checkHistory() (diags diag.List) {
	h := p.request.history
	switch {
	case h == nil:
	case h.err != nil:
		d := diag.FromError(h.err)
		diags.Errorf(d.Code, diag.Position{}, "%s", d.Summary).Remedy = d.Remedy
	case p.removesHistory():
		diags.Notef(diag.History, diag.Position{}, "the project's history is removed too, so there is no rolling back")
	case p.request.rollback != nil:
		diags = p.checkOldCode()
	}
	return diags
}
